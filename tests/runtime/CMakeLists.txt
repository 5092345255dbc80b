# The runtime, through its public API and compiled modules. Each program is built once for each
# bounds mode, and those with threads once more with ThreadSanitizer.
if(NOT TARGET ingot OR NOT INGOT_PLATFORM STREQUAL "posix")
  return()
endif()

foreach(letter IN ITEMS a b)
  string(REPEAT ${letter} 40000 letters)
  configure_file(modules/bulky.wat.in bulky_${letter}.wat @ONLY)
endforeach()
# Each type names the one before it twice, so comparing them as trees would never end.
foreach(index RANGE 1 3000)
  math(EXPR last "${index} - 1")
  string(APPEND chain "(type $t${index} (func (param (ref null $t${last}) (ref null $t${last}))))\n")
endforeach()
set(deep_root i32)
configure_file(modules/deep.wat.in deep_a.wat @ONLY)
configure_file(modules/deep.wat.in deep_b.wat @ONLY)
set(deep_root i64)
configure_file(modules/deep.wat.in deep_c.wat @ONLY)

file(GLOB texts CONFIGURE_DEPENDS modules/*.wat)
foreach(name IN ITEMS bulky_a bulky_b deep_a deep_b deep_c)
  list(APPEND texts "${CMAKE_CURRENT_BINARY_DIR}/${name}.wat")
endforeach()
ingot_assemble(runtime_modules ${texts})

string(REGEX MATCH -fsanitize sanitized "${CMAKE_C_FLAGS}")
set(spinner_options INTERRUPTIBLE FUEL)
set(worker_options INTERRUPTIBLE)
foreach(bounds IN ITEMS guard check)
  add_library(runtime_${bounds} INTERFACE)
  target_compile_definitions(runtime_${bounds} INTERFACE _GNU_SOURCE
    GUARDED=$<STREQUAL:${bounds},guard> SANITIZED=$<BOOL:${sanitized}>)
  target_link_libraries(runtime_${bounds} INTERFACE PkgConfig::cmocka m)
  foreach(text IN LISTS texts)
    cmake_path(GET text STEM name)
    add_wasm_aot(runtime_${name}_${bounds} WASM "${CMAKE_CURRENT_BINARY_DIR}/${name}.wasm"
      NAME ${name} BOUNDS ${bounds} IMPORTS runtime ${${name}_options})
    target_link_libraries(runtime_${bounds} INTERFACE runtime_${name}_${bounds})
  endforeach()
endforeach()

add_custom_target(runtime_tests)
function(runtime_test name variant)
  set(target runtime_${name}_${variant})
  add_executable(${target} test_${name}.c)
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_link_libraries(${target} PRIVATE ${ARGN})
  add_dependencies(runtime_tests ${target})
  add_test(NAME ${target} COMMAND ${target})
  set_tests_properties(${target} PROPERTIES TIMEOUT 120)
endfunction()

foreach(name IN ITEMS calls linking groups storage limits host threads scale)
  runtime_test(${name} guard runtime_guard)
  runtime_test(${name} check runtime_check)
endforeach()

runtime_test(images guard runtime_guard)
foreach(name IN ITEMS basics consumer provider)
  add_wasm_aot(runtime_${name}_image MODULE WASM "${CMAKE_CURRENT_BINARY_DIR}/${name}.wasm"
    NAME loaded_${name})
  target_link_libraries(runtime_images_guard PRIVATE runtime_${name}_image)
  string(TOUPPER ${name} macro)
  target_compile_definitions(runtime_images_guard PRIVATE ${macro}="${runtime_${name}_image_IMAGE}")
endforeach()

# A copy of the core, whose objects take the place of the library's.
if(NOT sanitized)
  set(runtime "${PROJECT_SOURCE_DIR}/runtime")
  file(GLOB sources CONFIGURE_DEPENDS "${runtime}/core/*.c" "${runtime}/platform/posix/*.c")
  add_library(runtime_tsan OBJECT ${sources})
  set_target_properties(runtime_tsan PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_include_directories(runtime_tsan PRIVATE "${runtime}")
  target_compile_definitions(runtime_tsan PUBLIC _GNU_SOURCE)
  target_compile_options(runtime_tsan PUBLIC -O1 -g -fsanitize=thread)
  target_link_options(runtime_tsan PUBLIC -fsanitize=thread)
  target_link_libraries(runtime_tsan PRIVATE ingot_headers)
  runtime_test(threads tsan runtime_tsan runtime_guard)
  runtime_test(limits tsan runtime_tsan runtime_guard)
endif()

add_library(runtime_headers_c99 OBJECT headers.c)
set_target_properties(runtime_headers_c99 PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_compile_options(runtime_headers_c99 PRIVATE -Wall -Wextra -pedantic-errors)
target_link_libraries(runtime_headers_c99 PRIVATE runtime_guard)
add_test(NAME runtime_headers_cxx17
  COMMAND "${CMAKE_C_COMPILER}" -x c++ -std=c++17 -Wall -Wextra -Werror -pedantic-errors
    -fsyntax-only "-I$<JOIN:$<TARGET_PROPERTY:runtime_headers_c99,INCLUDE_DIRECTORIES>,;-I>"
    "${CMAKE_CURRENT_SOURCE_DIR}/headers.c" COMMAND_EXPAND_LISTS)
