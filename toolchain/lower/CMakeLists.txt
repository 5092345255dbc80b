add_library(ingot_lower STATIC
  # The machinery
  blob.c debug.c emitter.c function.c liveness.c lower.c roots.c sections.c ssa.c stack.c state.c
  trail.c unit.c
  # Instruction families
  bounds.c call.c control.c conversion.c counters.c dispatch.c exception.c float.c integer.c memory.c meter.c
  guest_stack.c recursion.c reference.c table.c variable.c
  array.c cast.c gc.c heap.c
  atomic.c simd.c simd_float.c simd_integer.c
  # Generated functions and data
  boundary.c descriptor.c host.c initialize.c)
target_link_libraries(ingot_lower PUBLIC ingot_analysis ingot_ir m)
