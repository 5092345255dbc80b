# Programs for this machine, or as a project of its own for another target,
# built as a user would build them. MODULES is the folder of the .wasm files, and
# REFERENCE is guest.c built for the build machine.
cmake_minimum_required(VERSION 3.21)
project(CrossPrograms LANGUAGES C)
if(PROJECT_IS_TOP_LEVEL)
  find_package(Ingot REQUIRED)
  enable_testing()
endif()
add_link_options(LINKER:--fatal-warnings)

if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  set(load ingot_image_in_place)
else()
  set(load ingot_image_load)
endif()
if(NEWLIB)
  set(startup newlib_vectors.c)
  add_link_options(LINKER:--section-start=.vectors=0)
endif()

function(add_program name source module)
  add_executable(${name} ${source} ${startup})
  target_link_libraries(${name} PRIVATE ${module})
  if(${module}_IMAGE)
    target_compile_definitions(${name} PRIVATE IMAGE="${${module}_IMAGE}" LOAD=${load})
  endif()
endfunction()

function(add_guest_test name program)
  add_test(NAME cross.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/../same_output.sh" "${REFERENCE}"
    ${CMAKE_CROSSCOMPILING_EMULATOR} "${program}")
endfunction()

add_wasm_aot(boundary WASM "${MODULES}/boundary.wasm")
add_wasm_aot(boundary_aot MODULE NAME boundary WASM "${MODULES}/boundary.wasm")
add_wasm_aot(every_opcode WASM "${MODULES}/every_opcode.wasm")
add_program(boundary_linked boundary.c boundary)
add_program(boundary_image boundary.c boundary_aot)
add_program(links links.c every_opcode)
target_link_libraries(links PRIVATE Ingot::libc_hooks)
foreach(name IN ITEMS boundary_linked boundary_image links)
  add_test(NAME cross.${name} COMMAND ${name})
endforeach()

# -O1 inlines nothing, and -g keeps the frames of what -O2 inlines.
set(traced WASM "${MODULES}/traced.wasm" NAME traced IMPORTS runtime BACKTRACE)
add_wasm_aot(traced_linked ${traced} OPTIMIZE 1)
add_wasm_aot(traced_image MODULE ${traced} OPTIMIZE 1)
add_wasm_aot(traced_debug ${traced} OPTIMIZE 2 OPTIONS -g)
string(REPLACE in_place in_place_full load ${load}) # for its exception
foreach(form IN ITEMS linked image debug)
  set(program $<TARGET_FILE:backtrace_${form}>)
  add_program(backtrace_${form} backtrace.c traced_${form})
  add_test(NAME cross.backtrace_${form} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/../backtraces.py"
    $<TARGET_FILE:Ingot::ingot> "$<IF:$<STREQUAL:${form},image>,${traced_image_IMAGE},${program}>"
    ${CMAKE_CROSSCOMPILING_EMULATOR} ${program})
endforeach()

set(guest "${MODULES}/cross_guest.wasm")
add_wasm_aot(guest_linked EXECUTABLE NAME guest WASM "${guest}")
add_guest_test(guest_linked $<TARGET_FILE:guest_linked>)
if(CMAKE_SYSTEM_NAME STREQUAL "Generic")
  target_sources(guest_linked PRIVATE ${startup})
  return()
endif()

add_wasm_aot(guest_aot MODULE WASM "${guest}")
add_program(run_image run_image.c guest_aot)
add_guest_test(guest_image $<TARGET_FILE:run_image>)
if(UNIX)
  add_program(far_apart far_apart.c guest_aot)
  add_test(NAME cross.far_apart COMMAND far_apart)
endif()

set(program "${CMAKE_CURRENT_BINARY_DIR}/guest_exe${CMAKE_EXECUTABLE_SUFFIX}")
add_custom_command(OUTPUT "${program}" DEPENDS "${guest}" Ingot::ingot VERBATIM
  COMMAND Ingot::ingot compile "${guest}" -O1 --target ${TRIPLE} --emit exe -o "${program}")
add_custom_target(emit_exe ALL DEPENDS "${program}")
add_dependencies(emit_exe guest_linked)
add_guest_test(guest_exe "${program}")
