# cmake -S examples/library -B out -DCMAKE_PREFIX_PATH=PREFIX && cmake --build out
cmake_minimum_required(VERSION 3.25)
project(gyre_examples C)
find_package(gyre 0.1 REQUIRED)
set(FORM "" CACHE STRING "_static to link the static libraries")

add_executable(frames frames.c)
target_link_libraries(frames gyre::loop${FORM})

add_executable(explore explore.c)
target_link_libraries(explore gyre::loop${FORM})

add_executable(script script.c)
target_link_libraries(script gyre::script${FORM} pthread)

find_path(UV_INCLUDE uv.h)
find_library(UV_LIBRARY uv)
if(UV_INCLUDE AND UV_LIBRARY)
  add_executable(nested nested.c)
  target_include_directories(nested PRIVATE ${UV_INCLUDE})
  target_link_libraries(nested gyre::loop${FORM} ${UV_LIBRARY})
else()
  message(STATUS "nested.c is a libuv application: install libuv's headers to build it too")
endif()
