cmake_minimum_required(VERSION 3.21)
project(calc C)

find_package(Ingot REQUIRED)
add_wasm_aot(calc SOURCES guest.c FREESTANDING PAGE_SIZE 1 STACK_SIZE 512)

add_executable(app main.c)
target_link_libraries(app PRIVATE calc Ingot::libc_hooks) # the hooks give bare metal a heap

enable_testing()
add_test(NAME calc COMMAND app)
set_tests_properties(calc PROPERTIES PASS_REGULAR_EXPRESSION
  "the guest logs 2\n2 \\+ 3 = 5\n1 / 0: integer divide by zero")
