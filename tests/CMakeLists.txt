set(INGOT_SPEC_TESTS "" CACHE PATH "The WebAssembly spec tests, as JSON scripts; skipped if empty")
set(INGOT_CASES "" CACHE PATH "A folder of .wat programs that state their results; skipped if empty")

# `node ${INGOT_ASSEMBLER} IN.wat OUT.wasm [IN OUT]...` assembles all of Wasm 3.0.
set(INGOT_ASSEMBLER "${CMAKE_CURRENT_SOURCE_DIR}/tools/assemble.mjs")
execute_process(COMMAND node "${INGOT_ASSEMBLER}" RESULT_VARIABLE no_assembler ERROR_QUIET)
if(no_assembler)
  message(FATAL_ERROR "The tests need Node.js and `npm install --prefix tests/tools`. "
    "./dev test installs all that they need; -DBUILD_TESTING=OFF leaves them out.")
endif()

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

# A target that assembles each NAME.wat that follows to NAME.wasm in this folder's build folder.
function(ingot_assemble target)
  set(outputs "")
  set(pairs "")
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source STEM LAST_ONLY stem)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/${stem}.wasm")
    list(APPEND outputs "${output}")
    list(APPEND pairs "${source}" "${output}")
    _ingot_note_producer("${output}" ${target})
  endforeach()
  add_custom_command(OUTPUT ${outputs} COMMAND node "${INGOT_ASSEMBLER}" ${pairs}
    DEPENDS ${ARGN} COMMENT "Assembling ${target}" VERBATIM)
  add_custom_target(${target} ALL DEPENDS ${outputs})
endfunction()

# Every folder with a CMakeLists.txt is a suite.
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt unit/*/CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
