target_sources(ingot_runtime PRIVATE faults.c memory.c threads.c)
