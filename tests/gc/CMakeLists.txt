# The collector and the code that relies on it, through the public API.
if(NOT TARGET ingot)
  return()
endif()

string(REPEAT "(struct.new $box (i32.const 3)) " 150 crowd)
configure_file(modules/roots.wat.in roots.wat @ONLY)
ingot_assemble(gc_modules modules/graph.wat modules/load.wat modules/stranger.wat
  "${CMAKE_CURRENT_BINARY_DIR}/roots.wat")

# The test gc_NAME_OLEVEL, with the MODULES compiled at that level and with these OPTIONS.
add_custom_target(gc_tests)
function(gc_test name level)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "MODULES;OPTIONS")
  set(target gc_${name}_O${level})
  add_executable(${target} test_${name}.c)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(${target} PRIVATE PkgConfig::cmocka)
  foreach(module IN LISTS arg_MODULES)
    add_wasm_aot(${target}_${module} WASM "${CMAKE_CURRENT_BINARY_DIR}/${module}.wasm"
      NAME ${module} OPTIMIZE ${level} IMPORTS runtime ${arg_OPTIONS})
    target_link_libraries(${target} PRIVATE ${target}_${module})
  endforeach()
  add_dependencies(gc_tests ${target})
  add_test(NAME ${target} COMMAND ${target})
  set_tests_properties(${target} PROPERTIES TIMEOUT 120)
endfunction()

gc_test(roots 0 MODULES roots stranger)
gc_test(roots s MODULES roots stranger OPTIONS FUEL INTERRUPTIBLE)
gc_test(roots 2 MODULES roots stranger)
gc_test(graphs 0 MODULES graph)
gc_test(graphs 2 MODULES graph)
gc_test(limits 2 MODULES load)

# Every spec script that can allocate, with a collection at each allocation.
if(INGOT_SPEC_TESTS)
  file(GLOB_RECURSE scripts "${INGOT_SPEC_TESTS}/*.json")
  list(FILTER scripts INCLUDE REGEX
    "/(array|br_on|extern|i31|ref_|rethrow|struct|tag|throw|try_|type-)[^/]*$")
endif()
foreach(level IN ITEMS 0 2)
  if(scripts)
    add_test(NAME gc_spec_O${level} COMMAND spec -O${level} --verify ${scripts})
  else()
    add_test(NAME gc_spec_O${level} COMMAND sh -c "exit 77")
  endif()
  set_tests_properties(gc_spec_O${level} PROPERTIES
    ENVIRONMENT INGOT_STRESS_HEAP=1 SKIP_RETURN_CODE 77)
endforeach()
