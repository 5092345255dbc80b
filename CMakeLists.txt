cmake_minimum_required(VERSION 3.21)
project(Ingot VERSION 0.1.0 LANGUAGES C
  DESCRIPTION "Compiles WebAssembly ahead of time into native objects")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

add_subdirectory(runtime)
add_subdirectory(toolchain)

include(CTest)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
