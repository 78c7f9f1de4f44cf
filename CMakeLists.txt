cmake_minimum_required(VERSION 3.25)
project(gyre VERSION 0.1.0 LANGUAGES C)

option(GYRE_WERROR "Treat warnings as errors" OFF)
option(GYRE_SANITIZE "Build with ASan and UBSan, and allocate with plain malloc" OFF)
option(GYRE_TESTS "Build the tests and benchmarks, which need cmocka, libev and libevent" ON)
option(GYRE_PORTABLE "Link libuv in, and name no library by its path on this machine" OFF)
option(GYRE_FUZZ "Link the libFuzzer targets; needs clang" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Optimized)
endif()
set(CMAKE_C_FLAGS_OPTIMIZED "-O2 -g1") # Assertions stay on: a crash is better than a wrong answer.
set(CMAKE_C_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON) # The binary and the shared libraries link the same objects.
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(NODE_MODULES ${PROJECT_SOURCE_DIR}/node_modules)

add_library(gyre_language INTERFACE)
target_include_directories(gyre_language INTERFACE include src)
target_compile_definitions(gyre_language INTERFACE _GNU_SOURCE GYRE_VERSION="${PROJECT_VERSION}")
target_compile_options(gyre_language INTERFACE -Wall -Wextra -Wshadow -Wstrict-prototypes
  -Wmissing-prototypes -Wno-unused-parameter -Wno-missing-field-initializers
  -fno-semantic-interposition
  $<$<BOOL:${GYRE_WERROR}>:-Werror>)
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64) # A schedule must replay alike on each processor.
  target_compile_options(gyre_language INTERFACE -fsigned-char -ffp-contract=off)
endif()
add_library(gyre_settings INTERFACE)
target_link_libraries(gyre_settings INTERFACE gyre_language)
if(GYRE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_options(gyre_settings INTERFACE ${sanitizers} -O1 -g -fno-omit-frame-pointer)
  target_compile_definitions(gyre_settings INTERFACE GYRE_PLAIN_MALLOC)
  target_link_options(gyre_settings INTERFACE ${sanitizers})
endif()

include(cmake/libraries.cmake)
include(cmake/quickjs.cmake)

# A part is a folder of src/, and links the parts that it may include.
function(gyre_part name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${name}/*.c)
  add_library(gyre_${name} STATIC ${sources})
  target_link_libraries(gyre_${name} PUBLIC gyre_settings ${ARGN})
endfunction()

gyre_part(base m)
gyre_part(loop gyre_base libuv)
# Vectorised, each gyre_work goes through the stack, which stalls for longer than a task takes.
target_compile_options(gyre_loop PRIVATE -fno-tree-slp-vectorize -fno-plt)
gyre_part(syntax gyre_base tree_sitter)
gyre_part(js gyre_loop gyre_syntax quickjs)
gyre_part(web gyre_js)
gyre_part(dom gyre_web)
gyre_part(node gyre_web)
gyre_part(host gyre_dom gyre_node gyre_web curl)
gyre_part(explore gyre_loop)
gyre_part(check gyre_host gyre_explore)
gyre_part(report gyre_check)
gyre_part(test gyre_report)
gyre_part(trace gyre_check)
gyre_part(view gyre_trace gyre_report ${CMAKE_DL_LIBS})
gyre_part(embed gyre_check pthread)
gyre_part(wire)
gyre_part(live gyre_view gyre_test gyre_wire)
include(cmake/live.cmake)
include(cmake/interfaces.cmake)
include(cmake/bundles.cmake)
include(cmake/viewer.cmake)

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.c)
add_executable(gyre ${cli_sources})
target_link_libraries(gyre PRIVATE gyre_live)

include(cmake/install.cmake)
include(cmake/npm.cmake)
if(GYRE_TESTS)
  enable_testing()
  include(cmake/tests.cmake)
  include(cmake/bench.cmake)
endif()
