# Peers that only `make bench` needs.
name: gyre-bench
channels:
  - conda-forge
  - nodefaults
dependencies:
  - bun=1.3.11
