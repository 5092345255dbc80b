# The BBC micro:bit, with 256 KB of flash and 16 KB of RAM.
set(CMAKE_SYSTEM_PROCESSOR arm)
set(compiler arm-none-eabi-gcc)
set(cpu_flags "-mcpu=cortex-m0 -mthumb")
set(qemu qemu-system-arm -M microbit)
set(memory_map __flash=0 __flash_size=0x40000 __ram=0x20000000 __ram_size=0x4000)
include("${CMAKE_CURRENT_LIST_DIR}/parts/bare-metal.cmake")
