target_sources(ingot_runtime PRIVATE defaults.c platform.c)
