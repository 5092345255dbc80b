cmake_minimum_required(VERSION 3.21)
project(buffer C)

find_package(Ingot REQUIRED)
add_wasm_aot(base64 SOURCES guest.c EXPORTS encode malloc free MAX_MEMORY 1M)

add_executable(encode main.c)
target_link_libraries(encode PRIVATE base64 Ingot::libc_hooks) # the hooks give bare metal a heap

enable_testing()
add_test(NAME buffer COMMAND encode)
set_tests_properties(buffer PROPERTIES PASS_REGULAR_EXPRESSION "SGVsbG8sIHNhbmRib3g=\n")
