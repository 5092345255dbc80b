# Cortex-M firmware in which two preempting tasks call a sandboxed library.
#   cmake -B build --toolchain cortex-m0.cmake -DCMAKE_BUILD_TYPE=MinSizeRel
#   cmake --build build && ctest --test-dir build -V
cmake_minimum_required(VERSION 3.21)
project(FirmwareTasks LANGUAGES C)
find_package(Ingot REQUIRED)

# With pages of one byte, the guest's memory is no larger than its stack and data.
add_wasm_aot(crc SOURCES guest.c EXPORTS buffer checksum nest
  FREESTANDING PAGE_SIZE 1 STACK_SIZE 256)

add_executable(tasks main.c scheduler.c)
target_link_libraries(tasks PRIVATE crc)

enable_testing()
add_test(NAME tasks COMMAND tasks)
