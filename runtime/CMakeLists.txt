# libingot. This folder builds by itself, with any toolchain, or as part of another project.
cmake_minimum_required(VERSION 3.21)
file(STRINGS version.txt version)
project(IngotRuntime VERSION ${version} LANGUAGES C)

# The fingerprint covers all that compiled code and the runtime must agree on.
set(abi_text "")
file(GLOB abi_headers CONFIGURE_DEPENDS include/ingot/abi/*.h include/ingot/status.h
  include/ingot/value.h)
foreach(path IN LISTS abi_headers)
  file(READ "${path}" text)
  string(APPEND abi_text "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
endforeach()
string(REPLACE "\r" "" abi_text "${abi_text}")
string(SHA256 abi_hash "${abi_text}")
string(SUBSTRING "${abi_hash}" 0 8 INGOT_FINGERPRINT)
configure_file(include/ingot/version.h.in include/ingot/version.h @ONLY)

add_library(ingot_headers INTERFACE)
target_include_directories(ingot_headers INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}/include>")

if(WIN32)
  set(platform windows)
elseif(UNIX)
  set(platform posix)
else()
  set(platform freestanding)
endif()
set(INGOT_PLATFORM ${platform} CACHE STRING "The runtime's platform: posix, windows or freestanding")

set(core access atomic backtrace bulk call control cpu error extern function group imports instance
  link memory places profile raise reference reflect shared spawn storage table types)
if(NOT INGOT_PLATFORM STREQUAL "freestanding")
  list(APPEND core deadline fault reservation)
endif()
list(TRANSFORM core REPLACE ".+" "core/\\0.c")

add_library(ingot_runtime STATIC ${core})
set_target_properties(ingot_runtime PROPERTIES OUTPUT_NAME ingot C_STANDARD 11)
target_link_libraries(ingot_runtime PUBLIC ingot_headers)
target_include_directories(ingot_runtime PRIVATE .)
# So that --gc-sections leaves a program only what it calls.
target_compile_options(ingot_runtime PRIVATE -ffunction-sections -fdata-sections)
if(INGOT_PLATFORM STREQUAL "freestanding")
  target_compile_definitions(ingot_runtime PRIVATE INGOT_FREESTANDING)
elseif(INGOT_PLATFORM STREQUAL "posix")
  set_target_properties(ingot_runtime PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(ingot_runtime PRIVATE -fno-semantic-interposition)
endif()

foreach(part platform/${INGOT_PLATFORM} gc loader wasi)
  add_subdirectory(${part})
endforeach()
