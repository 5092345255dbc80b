# Linux on little-endian POWER.
set(CMAKE_SYSTEM_PROCESSOR ppc64le)
set(triple powerpc64le-linux-gnu)
set(qemu qemu-ppc64le)
include("${CMAKE_CURRENT_LIST_DIR}/parts/linux.cmake")
