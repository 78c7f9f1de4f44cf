# The library that is preloaded into the user's Node. src/live/process/folder.c takes it into the
# binary, with glue/live. It runs inside other programs, so it is never built with sanitizers.
find_path(NODE_API_INCLUDE node_api.h PATH_SUFFIXES node REQUIRED)
file(GLOB_RECURSE preload_sources CONFIGURE_DEPENDS src/preload/*.c src/wire/*.c)
add_library(preload MODULE ${preload_sources})
set_target_properties(preload PROPERTIES PREFIX "" SUFFIX .node C_VISIBILITY_PRESET hidden
  SKIP_BUILD_RPATH ON)
# The linter takes src/wire as it is compiled here, and must have each file once.
set_target_properties(gyre_wire PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
target_link_libraries(preload PRIVATE gyre_language ${CMAKE_DL_LIBS} pthread)
target_include_directories(preload SYSTEM PRIVATE ${libuv_INCLUDE} ${NODE_API_INCLUDE})
# The checked forms of the C library's functions are macros, which could not be defined again.
target_compile_options(preload PRIVATE -U_FORTIFY_SOURCE)
target_link_options(preload PRIVATE $<$<BOOL:${GYRE_PORTABLE}>:LINKER:--strip-debug>)

file(GLOB live_glue CONFIGURE_DEPENDS glue/live/*js)
set(built ${PROJECT_BINARY_DIR}/preload.node)
add_dependencies(gyre_live preload)
set_source_files_properties(src/live/process/folder.c PROPERTIES
  OBJECT_DEPENDS "${built};${live_glue}" COMPILE_DEFINITIONS
  "GYRE_PRELOAD_BUILT=\"${built}\";GYRE_GLUE_SOURCE=\"${PROJECT_SOURCE_DIR}/glue/live/\"")
