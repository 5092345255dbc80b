add_executable(loops_compare compare.c)
target_link_libraries(loops_compare PRIVATE ingot_runtime)

set(exactness "${CMAKE_CURRENT_SOURCE_DIR}/exactness.sh" $<TARGET_FILE:ingot>
  $<TARGET_FILE:loops_compare> "${INGOT_ASSEMBLER}")
add_test(NAME loops.one_page COMMAND ${exactness} generate.py 1 400 1)
# Only where all 4 GiB exist does an address wrap without trapping.
add_test(NAME loops.whole_memory COMMAND ${exactness} generate.py 2 100 65536)
add_test(NAME loops.gotos COMMAND ${exactness} gotos.py 3 100 1)
add_test(NAME loops.direct_jumps COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/direct_jumps.py"
  $<TARGET_FILE:ingot> "${INGOT_ASSEMBLER}")

# Only a CPU with AVX-512 can fail these.
ingot_assemble(masked_loads masked_loads.wat)
foreach(export splat whole move)
  add_test(NAME loops.masked_${export} COMMAND ingot run --invoke ${export}
    "${CMAKE_CURRENT_BINARY_DIR}/masked_loads.wasm" 70000 9)
  set_tests_properties(loops.masked_${export} PROPERTIES
    PASS_REGULAR_EXPRESSION "out of bounds memory access")
endforeach()

add_test(NAME loops.narrowed_load COMMAND ingot run --cpu x86-64-v2 --invoke half
  "${CMAKE_CURRENT_BINARY_DIR}/masked_loads.wasm" 65528)
set_tests_properties(loops.narrowed_load PROPERTIES
  PASS_REGULAR_EXPRESSION "out of bounds memory access")

add_wasm(shapes_scalar FREESTANDING SOURCES shapes_guest.c OPTIMIZE 3)
add_wasm(shapes_simd FREESTANDING SOURCES shapes_guest.c OPTIMIZE 3 COMPILE_OPTIONS -msimd128)
add_test(NAME loops.shapes COMMAND python3 "${CMAKE_CURRENT_SOURCE_DIR}/shapes.py"
  $<TARGET_FILE:ingot> "${shapes_scalar_WASM}" "${shapes_simd_WASM}")
