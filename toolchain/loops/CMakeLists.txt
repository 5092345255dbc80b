add_library(ingot_loops STATIC
  affine.c copy.c entry.c fence.c instruction.c outline.c proof.c reroll.c shape.c
  version.c widen.c)
target_link_libraries(ingot_loops PUBLIC ingot_ir)
