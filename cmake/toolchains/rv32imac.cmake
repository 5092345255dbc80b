# QEMU's generic RISC-V board, whose first 2 MB of RAM stand in for flash.
set(CMAKE_SYSTEM_PROCESSOR riscv32)
set(triple riscv32-none-elf)
set(compiler riscv64-unknown-elf-gcc)
set(cpu_flags "-march=rv32imac -mabi=ilp32")
set(qemu qemu-system-riscv32 -M virt -cpu sifive-e31 -bios none)
set(memory_map __flash=0x80000000 __flash_size=0x200000 __ram=0x80200000 __ram_size=0x7e00000
  __stack_size=0x40000)
include("${CMAKE_CURRENT_LIST_DIR}/parts/bare-metal.cmake")
