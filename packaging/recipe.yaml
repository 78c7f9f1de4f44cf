# The conda package; see docs/installing.md.
package:
  name: gyre
  version: 0.1.0

source:
  path: ..

build:
  number: 0
  skip: not linux
  script:
    - npm ci
    # The last build type wins, and gyre's own keeps assertions on.
    - cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Optimized
      -DCMAKE_PREFIX_PATH="$PREFIX" -DGYRE_BUNDLE=OFF -DGYRE_TESTS=OFF
      -DNODE_API_INCLUDE="$BUILD_PREFIX/include/node"
    - cmake --build build --target package_files
    - cmake --install build --prefix "$PREFIX"

requirements:
  build:
    - ${{ compiler('c') }}
    - sysroot_${{ target_platform }} 2.34.*
    - cmake 4.*
    - ninja 1.*
    - nodejs 26.10.0.*
  host:
    - quickjs 2025.09.13.* *_1
    - libuv 1.52.1.*
    - libcurl 8.*
    - libmicrohttpd 1.0.10.*
    - libtree-sitter 0.26.9.*
  ignore_run_exports:
    from_package: [quickjs, libtree-sitter] # Linked statically.

tests:
  - script:
      - gyre check "$PREFIX/share/doc/gyre/examples/timer-vs-message.js" > report || test $? = 1
      - grep -i racy report
      - gyre site public
      - cp -r "$PREFIX/share/doc/gyre/examples/flaky-test" project && cd project
      - echo '{"scripts":{"test":"node --test"}}' > package.json
      - gyre test --host live --budget 60 > ../live || test $? = 1
      - grep FLAKY ../live
    requirements:
      run: [nodejs]
  - package_contents:
      bin: [gyre]
      lib: [gyre, gyre-script]
      include: [gyre/loop.h]

about:
  summary: Runs JavaScript on an exact event loop, and finds every order it may take
  license: MIT
  license_file: [LICENSE, NOTICES.md]
