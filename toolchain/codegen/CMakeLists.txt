find_package(Threads REQUIRED)
add_library(ingot_codegen STATIC addresses.c codegen.c emit.c pipeline.c)
target_link_libraries(ingot_codegen PUBLIC ingot_lower ingot_loops ingot_target Threads::Threads)
