# What the npm package is built from, for each processor. environment.yml gives the tools.
name: gyre-npm
channels:
  - conda-forge
  - nodefaults
dependencies:
  - quickjs=2025.09.13=*_1
  # The last version of which conda-forge has a static library.
  - libuv=1.51.0
  - libcurl=8.*
  - libmicrohttpd=1.0.10
  - libtree-sitter=0.26.9
