# Part of the tests for this machine, and a project of its own for any other.
cmake_minimum_required(VERSION 3.21)
project(SpecPlayer LANGUAGES C)
if(PROJECT_IS_TOP_LEVEL)
  find_package(Ingot REQUIRED)
endif()

add_executable(spec-player main.c outcome.c spectest.c
  $<IF:$<PLATFORM_ID:Generic>,bare_metal.c,hosted.c>)
target_include_directories(spec-player PRIVATE ..)
target_link_libraries(spec-player PRIVATE Ingot::runtime)
