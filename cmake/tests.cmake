# The C tests, the fuzz targets, and what only the linter needs.
gyre_find_library(cmocka cmocka.h cmocka)
file(GLOB c_tests CONFIGURE_DEPENDS tests/*/*_test.c)
foreach(source ${c_tests})
  cmake_path(GET source STEM name)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME part)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE gyre_${part} cmocka)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_link_options(memory_test PRIVATE LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup)

# ThreadSanitizer must have compiled all that the test runs. tests/library builds and runs it.
if(NOT GYRE_SANITIZE)
  file(GLOB_RECURSE loop_sources CONFIGURE_DEPENDS src/loop/*.c)
  add_executable(threads_tsan EXCLUDE_FROM_ALL tests/library/threads.c ${loop_sources}
    src/base/base.c src/base/map.c src/base/text.c src/base/vector.c)
  set_target_properties(threads_tsan PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_compile_options(threads_tsan PRIVATE -fsanitize=thread -O0)
  target_link_options(threads_tsan PRIVATE -fsanitize=thread)
  target_link_libraries(threads_tsan PRIVATE gyre_settings libuv pthread)
endif()

# Only for the linter: these are built against the installed package, while configuring, or above.
file(GLOB examples CONFIGURE_DEPENDS examples/library/*.c cmake/*.c tests/library/threads.c)
add_library(examples OBJECT EXCLUDE_FROM_ALL ${examples})
target_link_libraries(examples PRIVATE gyre_settings libuv quickjs)

# A target's name starts with the part that it tries. Other builds only compile it.
file(GLOB fuzz_targets CONFIGURE_DEPENDS tests/fuzz/*.c)
foreach(source ${fuzz_targets})
  cmake_path(GET source STEM name)
  string(REGEX MATCH "^[a-z]+" part ${name})
  if(GYRE_FUZZ)
    add_executable(fuzz_${name} ${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${source})
  endif()
  if(part STREQUAL "cli") # It is no library, and libFuzzer has a main of its own.
    target_sources(fuzz_${name} PRIVATE "$<$<BOOL:${GYRE_FUZZ}>:${cli_sources}>")
    target_compile_options(fuzz_${name} PRIVATE -Dmain=cli_main -Wno-missing-prototypes)
    target_link_libraries(fuzz_${name} PRIVATE gyre_live)
  else()
    target_link_libraries(fuzz_${name} PRIVATE gyre_${part})
  endif()
endforeach()
