set(INGOT_SPEC_TESTS "" CACHE PATH "The WebAssembly spec tests, as JSON scripts; skipped if empty")

find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)

# A cmocka program made from NAME.c, linked with the libraries that follow.
function(ingot_unit_test name)
  add_executable(${name} ${name}.c)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(${name} PRIVATE PkgConfig::cmocka ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
endfunction()

# Every folder with a CMakeLists.txt is a suite.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt unit/*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
