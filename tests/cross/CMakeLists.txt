# Whole programs on other targets. tests/spec has the conformance tests for the same targets.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")

set(opcodes "${PROJECT_SOURCE_DIR}/toolchain/wasm/opcodes.def")
set(every_opcode "${CMAKE_CURRENT_BINARY_DIR}/every_opcode.wat")
add_custom_command(OUTPUT "${every_opcode}" DEPENDS every_opcode.py "${opcodes}" VERBATIM
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/every_opcode.py" "${opcodes}" "${every_opcode}")
ingot_assemble(cross_modules boundary.wat heap.wat traced.wat "${every_opcode}")

set(stb -isystem /usr/include/stb)
add_wasm(cross_guest EXECUTABLE SOURCES guest.c COMPILE_OPTIONS ${stb} OPTIMIZE s)
add_executable(cross_reference guest.c)
# stb shifts into the sign bit.
target_compile_options(cross_reference PRIVATE ${stb} -O0 -ffp-contract=off -fno-sanitize=shift)
target_link_libraries(cross_reference PRIVATE m)

cmake_path(GET INGOT_CLANG PARENT_PATH llvm_bin)
add_test(NAME cross.build-only COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/build_only.py"
  $<TARGET_FILE:ingot> "${llvm_bin}" "${CMAKE_CURRENT_BINARY_DIR}")

set(MODULES "${CMAKE_CURRENT_BINARY_DIR}")
set(REFERENCE $<TARGET_FILE:cross_reference>)
set(TRIPLE ${INGOT_HOST})
add_subdirectory(programs)

# The test cross.NAME builds a project for a target, with the options that follow, and runs its tests.
function(add_project name source target)
  add_test(NAME cross.${name} COMMAND "${CMAKE_CTEST_COMMAND}"
    --build-and-test "${source}" "${CMAKE_CURRENT_BINARY_DIR}/${name}"
    --build-generator "${CMAKE_GENERATOR}" --build-noclean
    --build-options "-DIngot_DIR=${PROJECT_BINARY_DIR}/lib/cmake/Ingot"
      --toolchain "${PROJECT_SOURCE_DIR}/cmake/toolchains/${target}.cmake" ${ARGN}
    --test-command "${CMAKE_CTEST_COMMAND}" --output-on-failure --no-tests=error --timeout 60)
endfunction()

function(add_programs name target)
  add_project(${name} "${CMAKE_CURRENT_SOURCE_DIR}/programs" ${target} -DCMAKE_BUILD_TYPE=Release
    "-DMODULES=${MODULES}" -DREFERENCE=${REFERENCE}
    -DTRIPLE=${target} --no-warn-unused-cli -DBOARD_RAM_SIZE=0x400000 ${ARGN})
endfunction()

foreach(target IN LISTS INGOT_CROSS_TARGETS)
  add_programs(${target} ${target})
  if(NOT target MATCHES "^cortex-m")
    continue()
  endif()
  foreach(sample IN ITEMS firmware-tasks firmware-plugin)
    add_project(${sample}.${target} "${PROJECT_SOURCE_DIR}/samples/${sample}" ${target}
      -DCMAKE_BUILD_TYPE=MinSizeRel)
  endforeach()
endforeach()

# Unoptimised, the runtime has its largest frames.
if("cortex-m4f" IN_LIST INGOT_CROSS_TARGETS)
  add_project(stack "${CMAKE_CURRENT_SOURCE_DIR}/stack" cortex-m4f "-DMODULES=${MODULES}")
endif()

# newlib's start-up code does not switch the FPU on, so this is the soft-float ABI.
if("cortex-m4f" IN_LIST INGOT_CROSS_TARGETS)
  add_programs(newlib cortex-m4f
    "-DCMAKE_C_FLAGS=-mcpu=cortex-m4 -mthumb -DINGOT_UNKNOWN_STACK=8192"
    -DCMAKE_EXE_LINKER_FLAGS=--specs=rdimon.specs -DNEWLIB=ON)
endif()
