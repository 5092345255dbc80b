# Clang and lld against Debian's cross packages; programs run under qemu-user.
# The including file sets CMAKE_SYSTEM_PROCESSOR, `triple` and `qemu`.
set(CMAKE_SYSTEM_NAME Linux)
foreach(language IN ITEMS C ASM)
  set(CMAKE_${language}_COMPILER clang-22)
  set(CMAKE_${language}_COMPILER_TARGET ${triple})
endforeach()
set(CMAKE_CXX_COMPILER clang++-22)
set(CMAKE_CXX_COMPILER_TARGET ${triple})
foreach(kind IN ITEMS EXE SHARED MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT -fuse-ld=lld)
endforeach()
# Without the path, the loader may take the machine's own 32-bit C library, which does not match it.
set(CMAKE_CROSSCOMPILING_EMULATOR ${qemu} -L /usr/${triple} -E LD_LIBRARY_PATH=/usr/${triple}/lib)
