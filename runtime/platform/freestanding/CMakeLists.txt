target_sources(ingot_runtime PRIVATE defaults.c platform.c)
# Without an FPU for its type, a square root in compiled code is a call.
target_link_libraries(ingot_runtime INTERFACE m)
