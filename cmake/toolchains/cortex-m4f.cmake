# Arm's MPS2 board with the AN386 image. Data goes in its largest RAM, of 16 MB.
set(CMAKE_SYSTEM_PROCESSOR arm)
set(triple thumbv7em-none-eabihf)
set(compiler arm-none-eabi-gcc)
set(cpu_flags "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16")
set(qemu qemu-system-arm -M mps2-an386)
set(memory_map __flash=0 __flash_size=0x400000 __ram=0x21000000 __ram_size=0x1000000
  __stack_size=0x40000)
include("${CMAKE_CURRENT_LIST_DIR}/parts/bare-metal.cmake")
