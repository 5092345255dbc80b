# Static programs against musl, which run directly on an x86-64 Linux machine.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_C_COMPILER musl-gcc)
# musl-gcc wraps the system's GCC, and so reports glibc's triple as its own.
set(CMAKE_C_COMPILER_TARGET x86_64-linux-musl)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_CROSSCOMPILING_EMULATOR env)
