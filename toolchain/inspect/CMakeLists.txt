add_library(ingot_inspect STATIC descriptor.c inspect.c native.c)
# Static, like LLVM, so that the driver needs nothing where it runs.
target_link_libraries(ingot_inspect PUBLIC ingot_target ingot_wasm -l:libjansson.a)
