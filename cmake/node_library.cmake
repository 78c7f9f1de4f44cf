# Compiles the pinned Node's own JavaScript library, and the lists of its names, into the Node host.
set(node_library ${PROJECT_BINARY_DIR}/node_library)
file(GLOB node_library_inputs CONFIGURE_DEPENDS cmake/node_library/*)
add_custom_command(OUTPUT ${node_library}/library.c ${node_library}/LICENSE
  COMMAND ${NODE} --no-warnings cmake/node_library/generate.mjs ${QJSC} ${node_library}
  DEPENDS ${node_library_inputs} ${NODE} ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM COMMENT "Compiling Node's library")
target_sources(gyre_node PRIVATE ${node_library}/library.c)
