# Conformance on every target. docs/testing.md says how to run one script by hand.
add_subdirectory(player)

add_executable(spec tool/constants.c tool/images.c tool/main.c tool/play.c tool/script.c
  tool/values.c)
target_include_directories(spec PRIVATE .)
target_compile_definitions(spec PRIVATE _GNU_SOURCE SPEC_PLAYER="$<TARGET_FILE:spec-player>")
target_link_libraries(spec PRIVATE ingot_allocator ingot_output PkgConfig::jansson)
add_dependencies(spec spec-player spec_scripts)

function(convert_to_script source script)
  add_custom_command(OUTPUT "${script}" DEPENDS "${source}" convert.cmake VERBATIM
    COMMAND "${CMAKE_COMMAND}" "-DSOURCE=${source}" "-DOUTPUT=${script}"
      -P "${CMAKE_CURRENT_SOURCE_DIR}/convert.cmake")
endfunction()

# Not beside the other scripts, so that their folder can be run as a whole.
set(must_fail "${PROJECT_BINARY_DIR}/tests/must_fail.json")
convert_to_script("${CMAKE_CURRENT_SOURCE_DIR}/must_fail.wast" "${must_fail}")
add_test(NAME runner.failures COMMAND spec "${must_fail}")
add_test(NAME runner.crash COMMAND spec "${must_fail}" -- false)
set_tests_properties(runner.failures PROPERTIES
  PASS_REGULAR_EXPRESSION "must_fail.wast:9: expected.*commands: 1 passed, 14 failed")
set_tests_properties(runner.crash PROPERTIES PASS_REGULAR_EXPRESSION "the player crashed")

# The project's own scripts and programs, and those of INGOT_CASES.
file(GLOB own CONFIGURE_DEPENDS scripts/*.wast cases/*.wat)
set(given "")
if(INGOT_CASES)
  file(GLOB given CONFIGURE_DEPENDS "${INGOT_CASES}/*.wat")
endif()
foreach(source IN LISTS own given)
  cmake_path(GET source STEM LAST_ONLY name)
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${name}.json")
  convert_to_script("${source}" "${script}")
  if(source IN_LIST own)
    list(APPEND own_scripts "${script}")
  else()
    list(APPEND given_scripts "${script}")
  endif()
endforeach()
set(programs ${own} ${given})
list(FILTER programs INCLUDE REGEX "\\.wat$")
ingot_assemble(spec_programs ${programs})
add_custom_target(spec_scripts DEPENDS ${own_scripts} ${given_scripts} "${must_fail}")
add_dependencies(spec_scripts spec_programs)

# The tests scripts.NAME, cases.NAME and spec.NAME, with the options and player that follow.
function(add_configuration name)
  add_test(NAME scripts.${name} COMMAND spec ${own_scripts} --verify --constants ${ARGN})
  # Constants are two thirds of a long suite's time, and -O0 does little with them.
  if(NOT "-O0" IN_LIST ARGN)
    set(constants --constants)
  endif()
  foreach(suite IN ITEMS cases spec)
    set(scripts "${INGOT_SPEC_TESTS}")
    if(suite STREQUAL "cases")
      set(scripts "${given_scripts}")
    endif()
    if(scripts)
      add_test(NAME ${suite}.${name} COMMAND spec ${scripts} ${constants} ${ARGN})
    else()
      add_test(NAME ${suite}.${name} COMMAND sh -c "exit 77")
    endif()
    set_tests_properties(${suite}.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 1200)
  endforeach()
  set_tests_properties(spec.${name} PROPERTIES COST 100)
  add_differential_test(${name} ${ARGN})
endfunction()

add_configuration(O0-guard -O0 --bounds guard)
add_configuration(O0-check -O0 --bounds check)
add_configuration(O2-guard -O2 --bounds guard)
add_configuration(O2-check -O2 --bounds check)
# Exact locations take other code.
add_test(NAME scripts.O2-debug COMMAND spec ${own_scripts} --verify -O2 -g --bounds guard)

function(add_target name)
  # The scripts want more than a real micro:bit has.
  set(BOARD_RAM_SIZE 0x8000000)
  set(toolchain "${PROJECT_SOURCE_DIR}/cmake/toolchains/${name}.cmake")
  include("${toolchain}")
  set(player "${CMAKE_CURRENT_BINARY_DIR}/player_${name}/spec-player")
  if(CMAKE_SYSTEM_NAME STREQUAL "Windows")
    string(APPEND player .exe)
  endif()
  ingot_nested_build(player_${name} SOURCE "${CMAKE_CURRENT_SOURCE_DIR}/player" TARGET spec-player
    OUTPUT "${player}" WATCH player ../../runtime ../../cmake
    ARGUMENTS --toolchain "${toolchain}" "-DIngot_DIR=${PROJECT_BINARY_DIR}/lib/cmake/Ingot"
      -DBOARD_RAM_SIZE=${BOARD_RAM_SIZE} --no-warn-unused-cli)
  add_dependencies(player_${name} ingot_runtime_${name})
  if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
    set(level -Os)
    set(options --target ${triple} -- ${CMAKE_CROSSCOMPILING_EMULATOR} "${player}" -append)
  else()
    set(level -O2)
    set(options --target ${name} -- ${CMAKE_CROSSCOMPILING_EMULATOR} "${player}")
  endif()
  add_configuration(${name} ${level} ${options})
  # For tests/fuzz/run, one a line.
  list(JOIN options "\n" lines)
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/${name}.options" "${lines}\n")
  # Debug builds use other instruction selectors.
  add_test(NAME scripts.${name}.O0 COMMAND spec ${own_scripts} --verify -O0 ${options})
endfunction()

foreach(name IN LISTS INGOT_CROSS_TARGETS)
  add_target(${name})
endforeach()
