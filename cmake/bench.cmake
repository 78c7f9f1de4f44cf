# The C programs of `make bench`.
gyre_find_library(libev ev.h ev)
gyre_find_library(libevent event2/event.h event_core)
gyre_find_library(libevent_threads event2/thread.h event_pthreads)

add_custom_target(benchmarks)
function(gyre_benchmark source)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} EXCLUDE_FROM_ALL bench/${source})
  target_link_libraries(bench_${name} PRIVATE gyre_settings pthread ${ARGN})
  add_dependencies(benchmarks bench_${name})
endfunction()

gyre_benchmark(cost.c)
gyre_benchmark(library/gyre.c gyre_SHARED)
gyre_benchmark(library/libev.c libev)
gyre_benchmark(library/libuv.c libuv)
gyre_benchmark(library/libevent.c libevent libevent_threads)
target_compile_options(bench_libev PRIVATE -fno-strict-aliasing) # For libev's macros.
