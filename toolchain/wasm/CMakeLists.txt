add_library(ingot_wasm STATIC
  cursor.c instruction.c module.c opcodes.c preamble.c types.c
  read.c read_custom.c read_entities.c read_segments.c read_types.c
  validate.c validate_control.c validate_reference.c validate_stack.c validate_storage.c)
target_link_libraries(ingot_wasm PUBLIC ingot_support)
