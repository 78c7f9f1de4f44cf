# Makes a target of a library found in the dependency folder or on the system.
function(gyre_find_library target header)
  find_path(${target}_INCLUDE ${header} PATH_SUFFIXES ${target} REQUIRED)
  find_library(${target}_LIBRARY NAMES ${ARGN} REQUIRED)
  add_library(${target} INTERFACE)
  target_include_directories(${target} SYSTEM INTERFACE ${${target}_INCLUDE})
  target_link_libraries(${target} INTERFACE ${${target}_LIBRARY})
endfunction()

gyre_find_library(libuv uv.h uv)
# libcurl is loaded at first use, and so is not linked.
find_path(curl_INCLUDE curl/curl.h REQUIRED)
find_library(curl_LIBRARY curl REQUIRED)
add_library(curl INTERFACE)
target_include_directories(curl SYSTEM INTERFACE ${curl_INCLUDE})
target_compile_definitions(curl INTERFACE GYRE_LIBCURL="${curl_LIBRARY}")
target_link_libraries(curl INTERFACE ${CMAKE_DL_LIBS})
gyre_find_library(cmocka cmocka.h cmocka)
gyre_find_library(tree_sitter_runtime tree_sitter/api.h libtree-sitter.a tree-sitter)

set(grammar ${NODE_MODULES}/tree-sitter-javascript/src)
add_library(tree_sitter STATIC ${grammar}/parser.c ${grammar}/scanner.c)
target_include_directories(tree_sitter PRIVATE ${grammar})
target_link_libraries(tree_sitter PUBLIC tree_sitter_runtime)
