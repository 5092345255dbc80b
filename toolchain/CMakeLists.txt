include(llvm.cmake)

# In the order in which data flows.
foreach(part support wasm analysis target lower loops codegen inspect)
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${part}/CMakeLists.txt")
    add_subdirectory(${part})
  endif()
endforeach()
if(TARGET ingot_codegen)
  add_subdirectory(output)
  add_subdirectory(package)
endif()
