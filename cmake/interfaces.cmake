# Generates PART/interfaces.h from the tables in each part's sources and the IDL of @webref/idl.
find_program(QJS qjs REQUIRED)
set(bound_parts web dom node)
set(idl ${PROJECT_BINARY_DIR}/idl)
list(TRANSFORM bound_parts REPLACE ".+" "src/\\0/*.[ch]" OUTPUT_VARIABLE patterns)
list(TRANSFORM bound_parts REPLACE ".+" "${idl}/\\0/interfaces.h" OUTPUT_VARIABLE headers)
file(GLOB_RECURSE idl_inputs CONFIGURE_DEPENDS cmake/idl/* ${patterns})
add_custom_command(OUTPUT ${headers}
  COMMAND ${CMAKE_COMMAND} -E env QJS=${QJS} ${NODE} cmake/idl/generate.mjs src ${idl} ${bound_parts}
  DEPENDS ${idl_inputs} ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM COMMENT "Generating interfaces")
add_custom_target(interfaces DEPENDS ${headers})
add_dependencies(gyre_web interfaces)
target_include_directories(gyre_web PUBLIC ${idl})
