include(llvm.cmake)

# Each part uses only those before it.
foreach(part support wasm target analysis ir lower loops codegen inspect output package)
  add_subdirectory(${part})
endforeach()
