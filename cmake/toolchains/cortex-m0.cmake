# The BBC micro:bit, with 256 KB of flash and 16 KB of RAM. QEMU can pretend that it has more:
# set BOARD_RAM_SIZE. An eighth of the RAM is the main stack.
if(NOT BOARD_RAM_SIZE)
  set(BOARD_RAM_SIZE 0x4000)
endif()
math(EXPR stack_size "${BOARD_RAM_SIZE} / 8")
set(CMAKE_SYSTEM_PROCESSOR arm)
set(triple thumbv6m-none-eabi)
set(compiler arm-none-eabi-gcc)
set(cpu_flags "-mcpu=cortex-m0 -mthumb")
set(qemu qemu-system-arm -M microbit -global nrf51-soc.sram-size=${BOARD_RAM_SIZE})
set(memory_map __flash=0 __flash_size=0x40000 __ram=0x20000000 __ram_size=${BOARD_RAM_SIZE}
  __stack_size=${stack_size})
include("${CMAKE_CURRENT_LIST_DIR}/parts/bare-metal.cmake")
