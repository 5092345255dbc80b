set(INGOT_WASI_TESTS "" CACHE PATH "A built checkout of the official WASI test suite; skipped if empty")
if(NOT TARGET ingot)
  return()
endif()

set(guest programs/guest)
add_wasm(wasi_checks_guest SOURCES ${guest}/confinement.c ${guest}/files.c ${guest}/streams.c)
add_wasm(wasi_command_guest EXECUTABLE SOURCES ${guest}/command.c)
add_wasm(wasi_firmware_guest FREESTANDING SOURCES ${guest}/firmware.c PAGE_SIZE 1 STACK_SIZE 512)
ingot_assemble(wasi_modules ${guest}/threads.wat ${guest}/thread_command.wat)
cmake_path(GET wasi_checks_guest_WASM PARENT_PATH MODULES)
add_subdirectory(programs)

add_test(NAME wasi.driver COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/driver.sh" $<TARGET_FILE:ingot>
  "${MODULES}/thread_command.wasm")
add_test(NAME wasi.official COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/official.py" $<TARGET_FILE:ingot>
  "${INGOT_WASI_TESTS}")
set_tests_properties(wasi.official PROPERTIES SKIP_RETURN_CODE 77)

# The test wasi.NAME builds `programs` with the options that follow, and runs its tests.
function(add_wasi_build name)
  add_test(NAME wasi.${name} COMMAND "${CMAKE_CTEST_COMMAND}"
    --build-and-test "${CMAKE_CURRENT_SOURCE_DIR}/programs" "${CMAKE_CURRENT_BINARY_DIR}/${name}"
    --build-generator "${CMAKE_GENERATOR}" --build-noclean
    --build-options "-DIngot_DIR=${PROJECT_BINARY_DIR}/lib/cmake/Ingot" "-DMODULES=${MODULES}" ${ARGN}
    --test-command "${CMAKE_CTEST_COMMAND}" --output-on-failure --no-tests=error --timeout 120)
endfunction()

add_wasi_build(thread-sanitizer "-DCMAKE_C_COMPILER=${INGOT_CLANG}"
  "-DCMAKE_C_FLAGS=-g -O1 -fsanitize=thread")

# One target of each kind: 32-bit, big-endian, another libc, Windows, and bare metal.
foreach(target IN ITEMS i686-linux-gnu s390x-linux-gnu x86_64-linux-musl x86_64-w64-mingw32
    cortex-m4f)
  if(target IN_LIST INGOT_CROSS_TARGETS)
    add_wasi_build(${target} --toolchain "${PROJECT_SOURCE_DIR}/cmake/toolchains/${target}.cmake")
  endif()
endforeach()
