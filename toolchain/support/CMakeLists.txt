add_library(ingot_support STATIC diagnostic.c files.c map.c memory.c nearest.c text.c)
target_include_directories(ingot_support PUBLIC ..)
target_compile_definitions(ingot_support PUBLIC _GNU_SOURCE)
target_link_libraries(ingot_support PUBLIC ingot_headers)
