# GCC and picolibc; programs run on a QEMU board, and reach the console and files by semihosting.
# The including file sets CMAKE_SYSTEM_PROCESSOR, `triple`, `compiler`, `cpu_flags`, `qemu` and the
# board's `memory_map`, as symbols of picolibc's linker script.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER ${compiler})
set(CMAKE_C_FLAGS_INIT "${cpu_flags} --specs=picolibc.specs -ffunction-sections -fdata-sections")

# The symbols must be defined before the script is read, so the script is named after them.
list(TRANSFORM memory_map PREPEND "-Wl,--defsym=")
list(JOIN memory_map " " memory_map)
set(CMAKE_EXE_LINKER_FLAGS_INIT "--oslib=semihost --crt0=semihost ${memory_map} -Tpicolibc.ld")

set(CMAKE_CROSSCOMPILING_EMULATOR ${qemu} -display none -monitor none -serial none
  -chardev stdio,id=console -semihosting-config enable=on,target=native,chardev=console -kernel)
