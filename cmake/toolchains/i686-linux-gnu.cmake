# Linux on 32-bit x86.
set(CMAKE_SYSTEM_PROCESSOR i686)
set(triple i686-linux-gnu)
set(qemu qemu-i386)
include("${CMAKE_CURRENT_LIST_DIR}/parts/linux.cmake")
