target_sources(ingot_runtime PRIVATE imports.c)
if(INGOT_PLATFORM STREQUAL "freestanding")
  target_sources(ingot_runtime PRIVATE freestanding/calls.c freestanding/main.c)
  return()
endif()

set(system_sources file.c name.c process.c transfer.c)
list(TRANSFORM system_sources PREPEND ${INGOT_PLATFORM}/)
target_sources(ingot_runtime PRIVATE ${system_sources}
  context.c descriptor.c file.c main.c path.c poll.c process.c resolve.c threads.c transfer.c)
if(WIN32)
  target_link_libraries(ingot_runtime PUBLIC bcrypt ntdll shell32 ws2_32)
endif()
