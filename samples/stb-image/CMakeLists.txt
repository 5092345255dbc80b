cmake_minimum_required(VERSION 3.21)
project(stb-image C)

# Debian's libstb-dev has the header. It is for the guest, so it is not sought in a sysroot.
find_path(STB_INCLUDE_DIR stb_image.h HINTS /usr/include/stb PATH_SUFFIXES stb REQUIRED
  NO_CMAKE_FIND_ROOT_PATH)

find_package(Ingot REQUIRED)
add_wasm_aot(stb SOURCES guest.c INCLUDE_DIRECTORIES "${STB_INCLUDE_DIR}"
  EXPORTS decode malloc STACK_SIZE 256K MAX_MEMORY 8M FUEL)

add_executable(pictures main.c)
target_link_libraries(pictures PRIVATE stb Ingot::libc_hooks) # the hooks give bare metal a heap

enable_testing()
add_test(NAME stb-image COMMAND pictures)
set_tests_properties(stb-image PROPERTIES PASS_REGULAR_EXPRESSION
  "png: 4 x 2, mean 96\nbomb.tga: [^\n]*fuel[^\n]*\nletter.txt: not a.*pgm: 2 x 2, mean 128")
