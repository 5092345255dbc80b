add_library(ingot_inspect STATIC coverage.c descriptor.c inspect.c native.c stack.c)
# Static, like LLVM, so that the driver needs nothing where it runs.
target_link_libraries(ingot_inspect PUBLIC ingot_codegen ingot_target ingot_wasm -l:libjansson.a)
