# libingot.so, from the static runtime's objects. It shows only what the installed headers name,
# the builtins that compiled modules call, and what gdb looks for.
file(GLOB_RECURSE public_headers CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/runtime/include/ingot/*.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${public_headers})
set(symbols "")
foreach(header IN LISTS public_headers)
  file(READ "${header}" text)
  string(REGEX MATCHALL "ingot_[a-z0-9_]+" names "${text}")
  list(APPEND symbols ${names})
endforeach()
list(REMOVE_DUPLICATES symbols)
# As patterns, which a linker lets match nothing: most of these names are types.
list(TRANSFORM symbols REPLACE "^ingot" "[i]ngot")
set(script "${CMAKE_CURRENT_BINARY_DIR}/libingot.map")
file(CONFIGURE OUTPUT "${script}" CONTENT "{ global: @symbols@; ingot_rt_*; __jit_debug_*; local: *; };\n" @ONLY)

add_library(ingot_shared SHARED $<TARGET_OBJECTS:ingot_runtime>)
target_link_libraries(ingot_shared PRIVATE ingot_runtime)
target_link_options(ingot_shared PRIVATE "LINKER:--version-script=${script}")
# Before 1.0, each minor version may change the ABI.
set_target_properties(ingot_shared PROPERTIES OUTPUT_NAME ingot LINKER_LANGUAGE C
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib" LINK_DEPENDS "${script}"
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
install(TARGETS ingot_shared DESTINATION lib)
