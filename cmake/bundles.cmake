# Compiles glue/NAME.js, and the npm packages that it imports, to bytecode inside a part.
# src/js/bindings/bundle.h loads the result.
find_program(QJSC qjsc REQUIRED)
file(GLOB_RECURSE glue_sources CONFIGURE_DEPENDS glue/*.js)

# gyre_bundle(PART NAME [PACKAGE=./REPLACEMENT or --OPTION of esbuild ...])
function(gyre_bundle part name)
  set(script ${PROJECT_BINARY_DIR}/bundles/${name}.js)
  set(source ${PROJECT_BINARY_DIR}/bundles/${name}.c)
  list(TRANSFORM ARGN PREPEND --alias: REGEX "^[^-]" OUTPUT_VARIABLE aliases)
  string(REGEX REPLACE "^(node|test)_" "\\1/" entry ${name})
  string(REPLACE "/bindings_" "/bindings/" entry ${entry})
  # With no debug information (-s), a bundle's frames name no file or line.
  add_custom_command(OUTPUT ${source} BYPRODUCTS ${script}
    COMMAND ${NODE_MODULES}/.bin/esbuild glue/${entry}.js --bundle --format=cjs --minify-syntax
      --supported:for-await=false
      --log-level=warning --external:gyre:* ${aliases} --outfile=${script}
      "--banner:js=(function (module, require) {" "--footer:js=})"
    COMMAND ${QJSC} -c -s -N gyre_${name}_bytecode -o ${source} ${script}
    DEPENDS ${glue_sources} ${PROJECT_SOURCE_DIR}/package-lock.json
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM COMMENT "Bundling ${name}")
  target_sources(gyre_${part} PRIVATE ${source})
endfunction()

gyre_bundle(js locale)
gyre_bundle(js intl --inject:./glue/intl/scope.js)
set(locale_data ${PROJECT_BINARY_DIR}/bundles/locale_data)
add_custom_command(OUTPUT ${locale_data} COMMAND ${NODE} cmake/locale_data.mjs ${locale_data}
  DEPENDS cmake/locale_data.mjs ${PROJECT_SOURCE_DIR}/package-lock.json
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} VERBATIM COMMENT "Gathering the data of locales")
set_source_files_properties(src/js/repairs/locale.c PROPERTIES OBJECT_DEPENDS ${locale_data}
  COMPILE_DEFINITIONS GYRE_LOCALE_DATA="${locale_data}")
gyre_bundle(web bytes)
gyre_bundle(web idna)
gyre_bundle(web streams)
gyre_bundle(web url
  tr46=./glue/url/lazy-idna.js
  @exodus/bytes/encoding.js=./glue/url/utf8-only.js
  @exodus/bytes/whatwg.js=./glue/url/utf8-only.js)

# src/node/builtins.c lists the same.
foreach(name async_hooks bodies builtins crypto lexer library process worker_threads)
  gyre_bundle(node node_${name})
endforeach()
gyre_bundle(node node_bindings_buffer)
gyre_bundle(node node_bindings_fs)
include(${CMAKE_CURRENT_LIST_DIR}/node_library.cmake)
gyre_bundle(dom entities)
gyre_bundle(dom html entities/decode=./glue/html/lazy-entities.js)

gyre_bundle(test test_frameworks)
gyre_bundle(test test_expect)
gyre_bundle(test test_fake_timers util=./glue/test/host_util.js)
