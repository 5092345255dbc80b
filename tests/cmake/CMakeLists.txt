# The SDK as its users meet it: from the tarball, outside the checkout.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(sdk_test name)
  add_test(NAME sdk.${name} COMMAND Python3::Interpreter -B ${ARGN}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties(sdk.${name} PROPERTIES
    ENVIRONMENT "INGOT_BUILD_DIR=${PROJECT_BINARY_DIR}" TIMEOUT 900)
endfunction()

sdk_test(unpack sdk.py unpack)
sdk_test(remove sdk.py remove)
set_tests_properties(sdk.unpack PROPERTIES FIXTURES_SETUP sdk)
set_tests_properties(sdk.remove PROPERTIES FIXTURES_CLEANUP sdk)

foreach(suite IN ITEMS function coverage targets samples fetch_content pkg_config package contents)
  sdk_test(${suite} -m unittest -v test_${suite})
  set_tests_properties(sdk.${suite} PROPERTIES FIXTURES_REQUIRED sdk)
endforeach()
