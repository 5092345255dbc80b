set(embedded_rows "")
set(embedded_paths "")

# Makes the file at `path` one that embedded_find knows by `name`.
macro(ingot_embed name path)
  string(MAKE_C_IDENTIFIER "${name}" identifier)
  string(APPEND embedded_rows "EMBED(${identifier}, \"${name}\", \"${path}\")\n")
  list(APPEND embedded_paths "${path}")
endmacro()

# One build of libcalls/, for the least CPU of those whose targets name it as their `library`.
file(GLOB libcalls_files "${CMAKE_CURRENT_SOURCE_DIR}/libcalls/*")
macro(ingot_libcalls name triple)
  set(object "${CMAKE_CURRENT_BINARY_DIR}/libcalls-${name}.o")
  add_custom_command(OUTPUT "${object}"
    COMMAND "${INGOT_CLANG}" -c "${CMAKE_CURRENT_SOURCE_DIR}/libcalls/libcalls.c" -o "${object}"
      --target=${triple} ${ARGN} -O2 -ffreestanding -nostdlibinc -fvisibility=hidden
      -Xclang -mrelocation-model -Xclang pic -Xclang -pic-level -Xclang 2
      -ffunction-sections -fdata-sections -fno-asynchronous-unwind-tables -fno-unwind-tables
      -fno-stack-protector -fno-ident
    DEPENDS ${libcalls_files} COMMENT "Building libcalls for ${name}" VERBATIM)
  ingot_embed(${name} "${object}")
endmacro()

ingot_libcalls(x86_64 x86_64-linux-gnu)
ingot_libcalls(x86_64-windows x86_64-pc-windows-elf)
ingot_libcalls(i686 i686-linux-gnu -march=pentium4)
ingot_libcalls(aarch64 aarch64-linux-gnu -ffixed-x18)
ingot_libcalls(arm armv7-linux-gnueabihf -mfpu=vfpv3-d16)
ingot_libcalls(riscv64 riscv64-linux-gnu -march=rv64imafd -mno-relax)
ingot_libcalls(s390x s390x-linux-gnu -march=z196)
ingot_libcalls(ppc64le powerpc64le-linux-gnu -mno-altivec)
ingot_libcalls(thumbv6m thumbv6m-unknown-none-eabi)
ingot_libcalls(thumbv7m thumbv7m-unknown-none-eabi)
ingot_libcalls(thumbv7em-hard thumbv7em-unknown-none-eabihf -mfpu=fpv4-sp-d16)
ingot_libcalls(riscv32 riscv32-unknown-elf -march=rv32im -mabi=ilp32 -mno-relax)
ingot_libcalls(riscv32-single riscv32-unknown-elf -march=rv32imf -mabi=ilp32f -mno-relax)
ingot_libcalls(riscv32-double riscv32-unknown-elf -march=rv32imfd -mabi=ilp32d -mno-relax)
ingot_embed(image.ld "${CMAKE_CURRENT_SOURCE_DIR}/image.ld")
file(CONFIGURE OUTPUT embedded.def CONTENT "${embedded_rows}")
set_source_files_properties(embedded.c PROPERTIES OBJECT_DEPENDS "${embedded_paths}")

add_library(ingot_output STATIC archive.c c_text.c embedded.c executable.c header.c link.c
  name.c output.c process.c)
ingot_add_llvm_shim(ingot_output lld_entry.cpp)
target_include_directories(ingot_output PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(ingot_output PUBLIC ingot_codegen ingot_target ingot_wasm
  PRIVATE "${llvm_lib}/liblldELF.a" "${llvm_lib}/liblldCommon.a" ingot_llvm)

# lld names every back end and Polly for link-time optimisation, which it is never asked for here.
ingot_ask_llvm(left_out --targets-built)
separate_arguments(left_out)
list(REMOVE_ITEM left_out ${llvm_back_ends})
set(stand_ins "_Z18getPollyPluginInfov = lld_left_out;\n")
foreach(back_end IN LISTS left_out)
  foreach(part TargetInfo Target TargetMC AsmPrinter AsmParser)
    string(APPEND stand_ins "LLVMInitialize${back_end}${part} = lld_left_out;\n")
  endforeach()
endforeach()
file(CONFIGURE OUTPUT left_out.ld CONTENT "${stand_ins}")
target_link_options(ingot_output INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/left_out.ld")
