add_library(ingot_wasm STATIC opcodes.c)
target_link_libraries(ingot_wasm PUBLIC ingot_support)
