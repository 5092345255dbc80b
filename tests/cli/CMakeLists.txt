if(NOT TARGET ingot)
  return()
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB modules CONFIGURE_DEPENDS modules/*.wat)
ingot_assemble(cli_modules ${modules})
add_wasm(cli_tool EXECUTABLE SOURCES modules/tool_guest.c)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" test_*.py)
list(TRANSFORM suites REPLACE "^test_(.*)\\.py$" "\\1")
foreach(suite IN LISTS suites)
  add_test(NAME cli.${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_property(TEST cli.${suite} PROPERTY ENVIRONMENT
    "INGOT=$<TARGET_FILE:ingot>"
    "INGOT_MODULES=${CMAKE_CURRENT_BINARY_DIR}"
    "INGOT_TOOL=${cli_tool_WASM}"
    "INGOT_RUNTIME=$<TARGET_FILE:ingot_runtime>"
    "INGOT_C_FLAGS=${CMAKE_C_FLAGS}"
    "INGOT_CC=${CMAKE_C_COMPILER}"
    "INGOT_CLANG=${INGOT_CLANG}")
endforeach()
