# The target `npm` packs this build. Only that of `make npm` runs on older systems than this one.
set(GYRE_TARBALLS ${package}/npm CACHE PATH "Where the npm packages are written")
set(staged ${package}/staged)
add_custom_target(npm
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${staged}
  COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --component command --prefix ${staged}
  COMMAND ${NODE} packaging/npm/pack.mjs ${staged} ${CMAKE_STRIP} ${CMAKE_SYSTEM_PROCESSOR}
    ${PROJECT_VERSION} ${GYRE_TARBALLS}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM USES_TERMINAL)
add_dependencies(npm gyre_installed)
