# The BBC micro:bit, with 256 KB of flash and 16 KB of RAM. QEMU can pretend that it has more:
# set BOARD_RAM_SIZE.
if(BOARD_RAM_SIZE)
  set(ram_size ${BOARD_RAM_SIZE})
  set(stack_size 0x40000)
else()
  set(ram_size 0x4000)
  set(stack_size 0x800)
endif()
set(CMAKE_SYSTEM_PROCESSOR arm)
set(triple thumbv6m-none-eabi)
set(compiler arm-none-eabi-gcc)
set(cpu_flags "-mcpu=cortex-m0 -mthumb")
set(qemu qemu-system-arm -M microbit -global nrf51-soc.sram-size=${ram_size})
set(memory_map __flash=0 __flash_size=0x40000 __ram=0x20000000 __ram_size=${ram_size}
  __stack_size=${stack_size})
include("${CMAKE_CURRENT_LIST_DIR}/parts/bare-metal.cmake")
