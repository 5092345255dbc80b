find_package(Threads REQUIRED)
add_library(ingot_codegen STATIC addresses.c codegen.c context.c emit.c frames.c idle_passes.c notes.c
  object.c pipeline.c selects.c store.c survey.c whole_loads.c)
target_link_libraries(ingot_codegen PUBLIC ingot_lower ingot_loops ingot_target Threads::Threads)
ingot_add_llvm_shim(ingot_codegen printer.cpp)
ingot_add_llvm_shim(ingot_codegen trace.cpp)
# The cache tells builds of the compiler apart by this hash.
target_link_options(ingot_codegen INTERFACE LINKER:--build-id=fast)
