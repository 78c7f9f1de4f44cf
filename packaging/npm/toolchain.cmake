# conda-forge's compiler for GYRE_PROCESSOR, in the folder GYRE_COMPILER, with its old C library.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES GYRE_PROCESSOR GYRE_COMPILER)
set(triple ${GYRE_PROCESSOR}-conda-linux-gnu)
set(CMAKE_C_COMPILER ${GYRE_COMPILER}/bin/${triple}-gcc)
if(NOT GYRE_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ${GYRE_PROCESSOR})
  set(CMAKE_CROSSCOMPILING_EMULATOR
    ${GYRE_COMPILER}/bin/qemu-execve-${GYRE_PROCESSOR} -L ${GYRE_COMPILER}/${triple}/sysroot)
endif()
# conda-forge's specs would have every program search the compiler's folder for libraries.
file(GLOB specs ${GYRE_COMPILER}/lib/gcc/${triple}/*/builtin.specs)
foreach(kind EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-specs=${specs} -Wl,--enable-new-dtags")
endforeach()
