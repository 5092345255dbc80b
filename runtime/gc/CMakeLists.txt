target_sources(ingot_runtime PRIVATE array.c exception.c handle.c heap.c trace.c)
