cmake_minimum_required(VERSION 3.21)
project(wasi-tool C)

find_package(Ingot REQUIRED)
add_wasm_aot(mandelbrot EXECUTABLE SOURCES guest.c)

enable_testing()
add_test(NAME wasi-tool COMMAND mandelbrot)
set_tests_properties(wasi-tool PROPERTIES PASS_REGULAR_EXPRESSION "397 of 1656 points are in the set")
