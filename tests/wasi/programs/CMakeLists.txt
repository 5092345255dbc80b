# The WASI tests for one target: part of Ingot's build for the host, and a project of its own for
# other targets and for ThreadSanitizer. MODULES is the folder that holds the guests.
cmake_minimum_required(VERSION 3.21)
project(WasiTests C)
if(PROJECT_IS_TOP_LEVEL)
  find_package(Ingot REQUIRED)
  enable_testing()
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

# Compiled for every target, so that the host's build checks it; linked only for bare metal.
add_wasm_aot(wasi_firmware_module NAME firmware WASM "${MODULES}/wasi_firmware_guest.wasm")
add_library(wasi_firmware_main OBJECT host/firmware.c)
target_link_libraries(wasi_firmware_main PUBLIC wasi_firmware_module)
if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  add_executable(wasi_firmware)
  target_link_libraries(wasi_firmware PRIVATE wasi_firmware_main)
  add_test(NAME wasi.firmware COMMAND wasi_firmware)
  return()
endif()

set(checks "${MODULES}/wasi_checks_guest.wasm")
add_wasm_aot(wasi_checks NAME checks WASM "${checks}" OPTIMIZE 0)
add_wasm_aot(wasi_timed_checks NAME timed_checks WASM "${checks}" OPTIMIZE 0 INTERRUPTIBLE
  IMPORTS runtime BOUNDS check)
add_wasm_aot(wasi_crew NAME crew WASM "${MODULES}/threads.wasm")
add_wasm_aot(wasi_metered_crew NAME metered_crew WASM "${MODULES}/threads.wasm" FUEL BOUNDS check)

add_executable(wasi_host host/files.c host/fixture.c host/streams.c host/threads.c)
target_compile_definitions(wasi_host PRIVATE _GNU_SOURCE _FILE_OFFSET_BITS=64)
target_link_libraries(wasi_host PRIVATE wasi_checks wasi_timed_checks wasi_crew wasi_metered_crew)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_sources(wasi_host PRIVATE host/links.c)
  target_link_options(wasi_host PRIVATE LINKER:--wrap=syscall)
endif()
add_test(NAME wasi.host COMMAND wasi_host)
set_tests_properties(wasi.host PROPERTIES FAIL_REGULAR_EXPRESSION "must not be seen" TIMEOUT 120)

add_wasm_aot(wasi_command EXECUTABLE WASM "${MODULES}/wasi_command_guest.wasm" OPTIMIZE 0)
add_wasm_aot(wasi_thread_command EXECUTABLE WASM "${MODULES}/thread_command.wasm")
add_test(NAME wasi.command COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/command.sh"
  $<TARGET_FILE:wasi_command> $<TARGET_FILE:wasi_thread_command> ${CMAKE_CROSSCOMPILING_EMULATOR})
