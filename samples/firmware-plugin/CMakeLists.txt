# Cortex-M firmware that runs whichever images it finds in two slots of flash.
#   cmake -B build --toolchain cortex-m0.cmake -DCMAKE_BUILD_TYPE=MinSizeRel
#   cmake --build build && ctest --test-dir build -V
cmake_minimum_required(VERSION 3.21)
project(FirmwarePlugin LANGUAGES C)
find_package(Ingot REQUIRED)

foreach(name IN ITEMS average peak)
  add_wasm_aot(${name} MODULE NAME filter SOURCES guests/${name}.c EXPORTS step
    FREESTANDING PAGE_SIZE 1 STACK_SIZE 256)
endforeach()

# The firmware takes only the header, which is the same for every filter but for its sizes.
add_executable(loader main.c)
target_link_libraries(loader PRIVATE average)

# Runs the one firmware with the images that follow written to its slots.
function(add_flash_test name expected)
  set(slots 0x20000 0x30000)
  foreach(image address IN ZIP_LISTS ARGN slots)
    if(image)
      list(APPEND flash -device "loader,file=${${image}_IMAGE},addr=${address},force-raw=on")
    endif()
  endforeach()
  add_test(NAME ${name} COMMAND loader ${flash})
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

enable_testing()
add_flash_test(as_shipped "slot 0: 10 30 35 55\nslot 1: not a usable image" average)
add_flash_test(updated "slot 0: 40 80 80 80\nslot 1: 10 30 35 55" peak average)
