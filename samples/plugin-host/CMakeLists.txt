cmake_minimum_required(VERSION 3.21)
project(plugin-host C)

find_package(Ingot REQUIRED)

# The host is built against the header of one plug-in, and loads any with the same exports.
foreach(plugin IN ITEMS shout stuck wild)
  add_wasm_aot(${plugin} MODULE SOURCES guests/${plugin}.c FREESTANDING NAME plugin INTERRUPTIBLE)
endforeach()

add_executable(host main.c)
target_link_libraries(host PRIVATE shout)
add_dependencies(host stuck wild)

enable_testing()
add_test(NAME plugin-host COMMAND host hello "${stuck_IMAGE}" "${wild_IMAGE}" "${shout_IMAGE}")
set_tests_properties(plugin-host PROPERTIES PASS_REGULAR_EXPRESSION
  "stuck.aot: interrupted\n.*wild.aot: out of bounds memory access\n.*shout.aot: HELLO\n")
