# Bundles viewer/ and content/, which src/view/assets.c then takes into the binary.
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS viewer/* content/*)
set(assets viewer.js viewer.css editor.js content.json)
list(TRANSFORM assets PREPEND ${PROJECT_BINARY_DIR}/viewer/)
add_custom_command(OUTPUT ${assets}
  COMMAND ${NODE} viewer/build.mjs ${PROJECT_BINARY_DIR}/viewer
  DEPENDS ${viewer_sources} ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM COMMENT "Bundling the viewer")
set_source_files_properties(src/view/assets.c PROPERTIES OBJECT_DEPENDS "${assets}"
  COMPILE_DEFINITIONS GYRE_ASSETS="${PROJECT_BINARY_DIR}/viewer/")

# Only the header is needed here: `gyre serve` loads the library, so no other command pays for it.
find_path(MICROHTTPD_INCLUDE microhttpd.h REQUIRED)
find_library(MICROHTTPD_LIBRARY microhttpd REQUIRED)
target_include_directories(gyre_view SYSTEM PRIVATE ${MICROHTTPD_INCLUDE})
gyre_last_resort(gyre_view PRIVATE GYRE_MICROHTTPD ${MICROHTTPD_LIBRARY})
