# What find_package(Ingot) reads. Every path is relative to this file, so the SDK can be moved.
if(CMAKE_VERSION VERSION_LESS 3.21 OR NOT CMAKE_C_COMPILER_LOADED)
  set(Ingot_FOUND FALSE)
  set(Ingot_NOT_FOUND_MESSAGE "Ingot needs CMake 3.21 or later, and C among project()'s languages")
  return()
endif()
include("${CMAKE_CURRENT_LIST_DIR}/Ingot.cmake")

# On Debian, CMake may have come by way of the link from /lib to /usr/lib.
get_filename_component(_ingot_prefix "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
get_filename_component(_ingot_prefix "${_ingot_prefix}/../../.." ABSOLUTE)
if(NOT TARGET Ingot::ingot)
  add_executable(Ingot::ingot IMPORTED GLOBAL)
  set_property(TARGET Ingot::ingot PROPERTY IMPORTED_LOCATION "${_ingot_prefix}/bin/ingot")
endif()
if(NOT TARGET Ingot::runtime)
  add_library(Ingot::runtime INTERFACE IMPORTED GLOBAL)
  set_target_properties(Ingot::runtime PROPERTIES
    INGOT_HEADERS "${_ingot_prefix}/include"
    INGOT_PREBUILT "${_ingot_prefix}/lib/ingot"
    INGOT_SOURCES "${_ingot_prefix}/share/ingot/runtime")
  _ingot_select_runtime()
endif()
unset(_ingot_prefix)
