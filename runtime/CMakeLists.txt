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
