add_library(ingot_analysis STATIC
  calls.c closure.c dwarf.c guest_stack.c heat.c imports.c layout.c line_table.c lines.c names.c objects.c partition.c
  plan.c profile.c scan.c scopes.c tables.c type_order.c)
target_link_libraries(ingot_analysis PUBLIC ingot_wasm PRIVATE -l:libiberty.a)
