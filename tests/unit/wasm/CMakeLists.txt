add_library(wasm_builder STATIC builder.c)
target_link_libraries(wasm_builder PUBLIC ingot_wasm PkgConfig::cmocka)
ingot_unit_test(test_wasm_reader wasm_builder)
ingot_unit_test(test_wasm_validator wasm_builder)
set_tests_properties(test_wasm_reader PROPERTIES TIMEOUT 60)

add_executable(spec_verdicts spec_verdicts.c)
set_target_properties(spec_verdicts PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(spec_verdicts PRIVATE ingot_wasm PkgConfig::jansson)
add_test(NAME wasm_spec_verdicts COMMAND spec_verdicts "${INGOT_SPEC_TESTS}")
set_tests_properties(wasm_spec_verdicts PROPERTIES SKIP_RETURN_CODE 77)
