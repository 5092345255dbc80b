# docs/fuzzing.md describes these.
add_test(NAME differential.generate
  COMMAND node "${CMAKE_CURRENT_SOURCE_DIR}/generate.mjs" "${CMAKE_CURRENT_BINARY_DIR}/random" 0 30)
set_tests_properties(differential.generate PROPERTIES FIXTURES_SETUP random_modules)

# Plays them with the options of `spec` that follow. tests/spec adds one for each configuration.
function(add_differential_test name)
  add_test(NAME differential.${name}
    COMMAND spec "${PROJECT_BINARY_DIR}/tests/fuzz/random" --verify ${ARGN})
  set_tests_properties(differential.${name} PROPERTIES FIXTURES_REQUIRED random_modules)
endfunction()
add_differential_test(Os-guard -Os --bounds guard)
add_differential_test(Os-check -Os --bounds check)

# Any build compiles the libFuzzer targets, so that they keep up with the code that they test.
option(INGOT_FUZZERS "Link the libFuzzer programs; tests/fuzz/run sets the flags they need" OFF)
function(add_fuzzer name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  if(INGOT_FUZZERS)
    add_executable(fuzz_${name} fuzz_${name}.c ${arg_SOURCES})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT fuzz_${name}.c ${arg_SOURCES})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${arg_LIBRARIES})
endfunction()

add_fuzzer(reader LIBRARIES ingot_inspect)
add_fuzzer(compile SOURCES emit.c LIBRARIES ingot_output)
add_fuzzer(metadata SOURCES emit.c LIBRARIES ingot_inspect ingot_output)
add_fuzzer(loader LIBRARIES ingot_inspect ingot_runtime)
add_fuzzer(paths SOURCES tree.c LIBRARIES ingot_output ingot_runtime)
target_include_directories(fuzz_paths PRIVATE "${PROJECT_SOURCE_DIR}/runtime")
target_link_options(fuzz_paths PRIVATE LINKER:--wrap=ingot_sys_enter_path)
