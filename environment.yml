name: gyre
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The build number is pinned too: src/js/engine/engine.h depends on this build's private symbols.
  - quickjs=2025.09.13=*_1
  - libuv=1.52.1
  - libcurl=8.*
  - libmicrohttpd=1.0.10
  - libtree-sitter=0.26.9
  - cmocka=2.0.1
  # Peers for the benchmarks, which the linter reads too.
  - libev=4.33
  - libevent=2.1.12
  - nodejs=26.10.0
  - cmake=4.*
  - ninja=1.*
