# Builds the SDK's runtime with any toolchain file, as OUTPUT/libingot.a and
# OUTPUT/pkgconfig/ingot.pc. The SDK's prebuilt runtimes come from here, and so do those of
# `ingot package --toolchain`.
cmake_minimum_required(VERSION 3.21)
project(IngotRuntimeBuild C)

set(OUTPUT "${PROJECT_BINARY_DIR}" CACHE PATH "Where the runtime goes")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${OUTPUT}")
if(CMAKE_SYSTEM_NAME MATCHES "^Generic")
  set(CMAKE_BUILD_TYPE MinSizeRel)
else()
  set(CMAKE_BUILD_TYPE Release)
endif()

set(INGOT_BUILD_RUNTIME ON)
set(Ingot_DIR "${PROJECT_SOURCE_DIR}/../../../lib/cmake/Ingot")
find_package(Ingot REQUIRED)

get_target_property(sources ingot_runtime SOURCE_DIR)
target_compile_options(ingot_runtime PRIVATE
  "-ffile-prefix-map=${sources}=ingot" "-ffile-prefix-map=${PROJECT_BINARY_DIR}=.")
_ingot_write_pkg_config("${PROJECT_SOURCE_DIR}/../ingot.pc.in" "${OUTPUT}/pkgconfig/ingot.pc"
  ../../../.. [[${pcfiledir}/..]])

set(PROGRAM "" CACHE STRING "A WASI command to link as program.bin: its name, then its object")
if(PROGRAM)
  list(POP_FRONT PROGRAM arg_NAME)
  configure_file("${Ingot_DIR}/main.c.in" main.c @ONLY)
  add_executable(program "${PROJECT_BINARY_DIR}/main.c" "${PROGRAM}")
  set_target_properties(program PROPERTIES SUFFIX .bin)
  target_link_libraries(program PRIVATE Ingot::runtime Ingot::libc_hooks)
endif()
