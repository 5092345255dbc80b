# ingot_llvm: LLVM as static archives, with only the back ends that a target uses. A program linked
# this way needs no LLVM where it runs, and starts several times sooner than with libLLVM.so.
find_program(INGOT_LLVM_CONFIG NAMES llvm-config-22 llvm-config REQUIRED
  DOC "llvm-config of LLVM 22")

function(ingot_ask_llvm result)
  execute_process(COMMAND "${INGOT_LLVM_CONFIG}" ${ARGN} OUTPUT_VARIABLE answer
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

ingot_ask_llvm(llvm_version --version)
if(NOT llvm_version MATCHES "^22\\.")
  message(FATAL_ERROR "Ingot needs LLVM 22, and ${INGOT_LLVM_CONFIG} is ${llvm_version}. "
    "Set INGOT_LLVM_CONFIG.")
endif()
ingot_ask_llvm(llvm_bin --bindir)
ingot_ask_llvm(llvm_include --includedir)
ingot_ask_llvm(llvm_lib --libdir)

set(llvm_back_ends AArch64 ARM PowerPC RISCV SystemZ X86)
ingot_ask_llvm(llvm_archives --link-static --libnames ${llvm_back_ends} passes dtlto lto
  option)
separate_arguments(llvm_archives UNIX_COMMAND "${llvm_archives}")
list(FILTER llvm_archives EXCLUDE REGEX "Polly")
list(TRANSFORM llvm_archives PREPEND "${llvm_lib}/")

add_library(ingot_llvm INTERFACE)
target_include_directories(ingot_llvm SYSTEM INTERFACE "${llvm_include}")
target_link_libraries(ingot_llvm INTERFACE ${llvm_archives}
  -l:libz.a -l:libzstd.a -l:libstdc++.a m pthread)
# Relocating LLVM's tables would take a position-independent program longer than a small compile.
target_link_options(ingot_llvm INTERFACE "-B${llvm_bin}" -fuse-ld=lld -no-pie -static-libgcc
  LINKER:--gc-sections)

# ingot_allocator: LLVM makes many small allocations on each thread. A sanitizer brings its own.
add_library(ingot_allocator INTERFACE)
if(NOT CMAKE_C_FLAGS MATCHES "-fsanitize")
  target_link_libraries(ingot_allocator INTERFACE -l:libjemalloc.a)
  target_link_options(ingot_allocator INTERFACE LINKER:--undefined=malloc)
endif()

find_program(INGOT_CLANG clang HINTS "${llvm_bin}" NO_DEFAULT_PATH REQUIRED DOC "clang of LLVM 22")

# Adds to `library` a few lines of C++ that reach what LLVM's C API lacks. LLVM's own clang builds
# them, so that the project needs no C++ compiler and its programs link as C.
function(ingot_add_llvm_shim library source)
  set(path "${CMAKE_CURRENT_SOURCE_DIR}/${source}")
  add_custom_command(OUTPUT "${source}.o"
    COMMAND "${INGOT_CLANG}" -std=c++17 -O1 -fPIC -fno-exceptions -fno-rtti -DNDEBUG
      -isystem "$<TARGET_PROPERTY:ingot_llvm,INTERFACE_INCLUDE_DIRECTORIES>"
      "-I${CMAKE_CURRENT_FUNCTION_LIST_DIR}"
      -MD -MF "${source}.d" -c "${path}" -o "${CMAKE_CURRENT_BINARY_DIR}/${source}.o"
    DEPENDS "${path}" DEPFILE "${source}.d" COMMENT "Building ${source}" VERBATIM)
  target_sources(${library} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${source}.o")
endfunction()
