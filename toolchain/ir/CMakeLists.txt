add_library(ingot_ir STATIC attributes.c values.c)
target_link_libraries(ingot_ir PUBLIC ingot_support ingot_llvm)
