target_sources(ingot_runtime PRIVATE accept.c in_place.c in_place_full.c)
if(NOT INGOT_PLATFORM STREQUAL "freestanding")
  target_sources(ingot_runtime PRIVATE gdb.c load.c map_${INGOT_PLATFORM}.c perf.c)
endif()
