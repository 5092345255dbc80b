# docs/fuzzing.md describes these.
add_test(NAME differential.generate
  COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/generate.mjs" "${CMAKE_CURRENT_BINARY_DIR}/random" 0 12)
set_tests_properties(differential.generate PROPERTIES FIXTURES_SETUP random_modules)

# Plays them with the options of `spec` that follow. tests/spec adds one for each configuration.
function(add_differential_test name)
  add_test(NAME differential.${name}
    COMMAND spec "${PROJECT_BINARY_DIR}/tests/fuzz/random" --verify ${ARGN})
  set_tests_properties(differential.${name} PROPERTIES FIXTURES_REQUIRED random_modules)
endfunction()
add_differential_test(Os-guard -Os --bounds guard)
add_differential_test(Os-check -Os --bounds check)

option(INGOT_FUZZERS "Link the libFuzzer programs; tests/fuzz/run sets the flags they need" OFF)
foreach(name reader compile)
  if(INGOT_FUZZERS)
    add_executable(fuzz_${name} fuzz_${name}.c)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT fuzz_${name}.c)
  endif()
endforeach()
target_link_libraries(fuzz_reader PRIVATE ingot_wasm)
target_link_libraries(fuzz_compile PRIVATE ingot_output)
