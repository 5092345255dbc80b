cmake_minimum_required(VERSION 3.21)
file(STRINGS runtime/version.txt version)
project(Ingot VERSION ${version} LANGUAGES C
  DESCRIPTION "Compiles WebAssembly ahead of time into native objects")

include(cmake/Ingot.cmake)
include(cmake/NestedBuild.cmake)
add_library(Ingot::runtime INTERFACE IMPORTED GLOBAL)

if(NOT PROJECT_IS_TOP_LEVEL)
  include(cmake/Subproject.cmake)
  return()
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

add_subdirectory(runtime)
add_subdirectory(toolchain)
add_subdirectory(bin)
add_executable(Ingot::ingot ALIAS ingot)
target_link_libraries(Ingot::runtime INTERFACE ingot_runtime)
add_subdirectory(sdk)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
