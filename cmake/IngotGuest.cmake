# add_wasm(): builds C and C++ to a WebAssembly module, whatever the project's own compiler is.

# The keywords of add_wasm(), which add_wasm_aot() takes too.
macro(_ingot_guest_keywords)
  set(guest_flags FREESTANDING)
  set(guest_values STACK_SIZE INITIAL_MEMORY PAGE_SIZE)
  set(guest_lists SOURCES EXPORTS INCLUDE_DIRECTORIES DEFINITIONS COMPILE_OPTIONS LINK_OPTIONS
    DEPENDS)
endmacro()

function(_ingot_check_arguments caller)
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    list(GET arg_UNPARSED_ARGUMENTS 0 first)
    if(first MATCHES "[.]")
      message(FATAL_ERROR "${caller}: ${first} needs a keyword before it, such as WASM or SOURCES")
    endif()
    message(FATAL_ERROR "${caller}: unknown keyword ${first}")
  elseif(DEFINED arg_KEYWORDS_MISSING_VALUES)
    list(GET arg_KEYWORDS_MISSING_VALUES 0 first)
    message(FATAL_ERROR "${caller}: ${first} needs a value")
  endif()
  # A misspelt keyword after a list would otherwise join that list.
  foreach(word IN LISTS arg_SOURCES arg_INCLUDE_DIRECTORIES arg_COMPILE_OPTIONS arg_LINK_OPTIONS
      arg_OPTIONS arg_FEATURES)
    if(word MATCHES "^[A-Z][A-Z_]+$" AND NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${word}")
      message(FATAL_ERROR "${caller}: unknown keyword ${word}")
    endif()
  endforeach()
  foreach(keyword IN ITEMS STACK_SIZE INITIAL_MEMORY PAGE_SIZE MAX_MEMORY)
    if(NOT DEFINED arg_${keyword})
      continue()
    elseif(NOT arg_${keyword} MATCHES "^[0-9]+[KMG]?$")
      message(FATAL_ERROR "${caller}: ${keyword} is a size such as 4096, 16K or 8M, "
        "not ${arg_${keyword}}")
    endif()
    string(REPLACE "G" "<<30" bytes "${arg_${keyword}}")
    string(REPLACE "M" "<<20" bytes "${bytes}")
    string(REPLACE "K" "<<10" bytes "${bytes}")
    math(EXPR bytes "${bytes}")
    set(arg_${keyword} ${bytes} PARENT_SCOPE)
  endforeach()
  if(DEFINED arg_OPTIMIZE AND NOT arg_OPTIMIZE MATCHES "^[0123s]$")
    message(FATAL_ERROR "${caller}: OPTIMIZE is 0, 1, 2, 3 or s, not ${arg_OPTIMIZE}")
  endif()
endfunction()

# The -O and -g options, which Clang and the driver spell alike.
function(_ingot_optimization out)
  set(level "$<IF:$<CONFIG:Debug>,0,$<IF:$<CONFIG:MinSizeRel>,s,2>>")
  if(DEFINED arg_OPTIMIZE)
    set(level ${arg_OPTIMIZE})
  endif()
  set(${out} "-O${level}" "$<$<CONFIG:Debug,RelWithDebInfo>:-g>" PARENT_SCOPE)
endfunction()

# Where results go: beside the directory's other products, with a folder for each configuration.
function(_ingot_output_folder out)
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    set(${out} "${CMAKE_CURRENT_BINARY_DIR}/$<CONFIG>" PARENT_SCOPE)
  else()
    set(${out} "${CMAKE_CURRENT_BINARY_DIR}" PARENT_SCOPE)
  endif()
endfunction()

# A relative path is in the source folder, unless a rule makes it in the build folder.
function(_ingot_absolute_path path out)
  if(NOT path MATCHES "^\\$<")
    set(base "${CMAKE_CURRENT_SOURCE_DIR}")
    get_source_file_property(generated "${CMAKE_CURRENT_BINARY_DIR}/${path}" GENERATED)
    if(generated)
      set(base "${CMAKE_CURRENT_BINARY_DIR}")
    endif()
    cmake_path(ABSOLUTE_PATH path BASE_DIRECTORY "${base}" NORMALIZE)
  endif()
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

# wasi-sdk keeps its libraries under the triple's present name, and Debian under the earlier one,
# of which Clang would warn at every file.
function(_ingot_wasi_target compiler out)
  foreach(target IN ITEMS wasm32-wasip1 "wasm32-wasi;-Wno-deprecated;-Wdeprecated-declarations")
    execute_process(COMMAND ${compiler} --target=${target} -print-file-name=crt1-reactor.o
      OUTPUT_VARIABLE path ERROR_QUIET)
    if(IS_ABSOLUTE "${path}")
      set(${out} ${target} PARENT_SCOPE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "${INGOT_WASM_COMPILER} has no WASI C library. Install wasi-libc, or set "
    "INGOT_WASI_SYSROOT or WASI_SDK_PATH; a guest that needs no C library can be FREESTANDING.")
endfunction()

function(_ingot_guest_compiler out)
  find_program(INGOT_WASM_COMPILER NAMES clang-22 clang NAMES_PER_DIR
    HINTS "${WASI_SDK_PREFIX}" ENV WASI_SDK_PATH /opt/wasi-sdk PATH_SUFFIXES bin
    NO_CMAKE_FIND_ROOT_PATH DOC "The Clang that builds guests to WebAssembly")
  if(NOT INGOT_WASM_COMPILER)
    message(FATAL_ERROR "SOURCES needs a Clang that targets WebAssembly. Install wasi-sdk and set "
      "WASI_SDK_PATH, or install clang, lld and wasi-libc, or set INGOT_WASM_COMPILER.")
  endif()
  if(arg_FREESTANDING)
    set(command "${INGOT_WASM_COMPILER}" --target=wasm32)
  else()
    set(command "${INGOT_WASM_COMPILER}")
    if(INGOT_WASI_SYSROOT)
      list(APPEND command "--sysroot=${INGOT_WASI_SYSROOT}")
    endif()
    _ingot_wasi_target("${command}" target)
    list(APPEND command --target=${target})
  endif()
  set(${out} "${command}" PARENT_SCOPE)
endfunction()

function(_ingot_guest_link_options out)
  # With the stack lowest, its overflow is a trap and not a write over the guest's data.
  set(options -Wl,--stack-first)
  if(NOT arg_COVERAGE)
    list(APPEND options "$<$<NOT:$<CONFIG:Debug,RelWithDebInfo>>:-Wl,--strip-debug>")
  endif()
  if(arg_FREESTANDING)
    list(APPEND options -nostdlib -Wl,--no-entry)
    # Clang calls its own helpers, such as __multi3, even where there is no C library.
    execute_process(COMMAND "${INGOT_WASM_COMPILER}" --target=wasm32-wasip1 -print-libgcc-file-name
      OUTPUT_VARIABLE helpers OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    if(EXISTS "${helpers}")
      list(APPEND options "${helpers}")
    endif()
  elseif(NOT arg_EXECUTABLE)
    list(APPEND options -mexec-model=reactor)
  endif()
  if(DEFINED arg_STACK_SIZE)
    list(APPEND options -Wl,-z,stack-size=${arg_STACK_SIZE})
  endif()
  if(DEFINED arg_INITIAL_MEMORY)
    list(APPEND options -Wl,--initial-memory=${arg_INITIAL_MEMORY})
  endif()
  if(DEFINED arg_PAGE_SIZE)
    list(APPEND options -Wl,--page-size=${arg_PAGE_SIZE})
  endif()
  list(TRANSFORM arg_EXPORTS PREPEND -Wl,--export=)
  set(${out} ${options} ${arg_EXPORTS} ${arg_LINK_OPTIONS} PARENT_SCOPE)
endfunction()

# Adds the rules that build the caller's arg_SOURCES into the file `wasm`.
function(_ingot_build_guest name wasm)
  if(arg_FREESTANDING AND arg_EXECUTABLE)
    message(FATAL_ERROR "${name}: an EXECUTABLE is a WASI program, so it cannot be FREESTANDING")
  elseif(arg_PAGE_SIZE EQUAL 1 AND NOT arg_FREESTANDING)
    message(FATAL_ERROR "${name}: PAGE_SIZE 1 needs FREESTANDING, "
      "because wasi-libc's allocator counts in pages of 64 KiB")
  endif()
  _ingot_guest_compiler(compiler)
  _ingot_optimization(options)
  if(arg_COVERAGE)
    set(options -O0 -g)
  endif()
  if(arg_FREESTANDING)
    list(APPEND options -ffreestanding)
  endif()
  foreach(folder IN LISTS arg_INCLUDE_DIRECTORIES)
    _ingot_absolute_path("${folder}" folder)
    list(APPEND options "$<$<BOOL:${folder}>:-I$<JOIN:${folder},$<SEMICOLON>-I>>")
  endforeach()
  foreach(definition IN LISTS arg_DEFINITIONS)
    list(APPEND options "-D${definition}")
  endforeach()
  _ingot_guest_link_options(link_options)

  cmake_path(GET wasm PARENT_PATH folder)
  set(folder "${folder}/${name}.ingot")
  set(objects "")
  foreach(source IN LISTS arg_SOURCES)
    _ingot_absolute_path("${source}" source)
    set(language_options "")
    if(source MATCHES "\\.(h|hh|hpp|hxx)$")
      continue()
    elseif(source MATCHES "\\.(cc|cpp|cxx|C)$")
      set(language_options -fno-exceptions) # WASI's C++ library is built without them
      list(APPEND link_options --driver-mode=g++)
    elseif(NOT source MATCHES "\\.(c|i|s|S|ll|bc)$")
      message(FATAL_ERROR "${name}: SOURCES are C or C++, and ${source} is neither. Build it into "
        "a module with its own tools, and give that to add_wasm_aot() as WASM.")
    endif()
    cmake_path(GET source FILENAME file)
    list(LENGTH objects index)
    set(object "${folder}/${index}-${file}.o")
    add_custom_command(OUTPUT "${object}"
      COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
      COMMAND ${compiler} ${language_options} ${options} ${arg_COMPILE_OPTIONS}
        -MD -MF "${object}.d" -c "${source}" -o "${object}"
      DEPENDS "${source}" ${arg_DEPENDS} DEPFILE "${object}.d"
      COMMENT "Compiling ${file} to WebAssembly" VERBATIM COMMAND_EXPAND_LISTS)
    list(APPEND objects "${object}")
  endforeach()
  # No -O here: with one, Clang runs whichever wasm-opt is on the PATH.
  add_custom_command(OUTPUT "${wasm}"
    COMMAND ${compiler} ${objects} ${link_options} -o "${wasm}"
    DEPENDS ${objects} ${arg_DEPENDS}
    COMMENT "Linking ${name}.wasm" VERBATIM COMMAND_EXPAND_LISTS)
endfunction()

# Makes a result's path known as the variable NAME_KIND and the target property INGOT_KIND.
macro(_ingot_publish name kind path)
  set_property(TARGET ${name} PROPERTY INGOT_${kind} "${path}")
  set(${name}_${kind} "${path}" PARENT_SCOPE)
endmacro()

function(add_wasm name)
  _ingot_guest_keywords()
  cmake_parse_arguments(PARSE_ARGV 1 arg
    "EXECUTABLE;COVERAGE;${guest_flags}" "OPTIMIZE;${guest_values}" "${guest_lists}")
  _ingot_check_arguments("add_wasm(${name})")
  if(NOT arg_SOURCES)
    message(FATAL_ERROR "add_wasm(${name}) needs SOURCES")
  endif()
  _ingot_output_folder(folder)
  _ingot_build_guest(${name} "${folder}/${name}.wasm")
  add_custom_target(${name} ALL DEPENDS "${folder}/${name}.wasm")
  _ingot_publish(${name} WASM "${folder}/${name}.wasm")
  _ingot_note_producer("${folder}/${name}.wasm" ${name})
endfunction()

# When two targets use one rule's output, Makefiles run the rule in both at once, unless the user of
# the file waits for the target that makes it.
function(_ingot_note_producer path target)
  string(MD5 key "${path}")
  set_property(GLOBAL PROPERTY _INGOT_PRODUCER_${key} ${target})
endfunction()

function(_ingot_wait_for_producer path target)
  string(MD5 key "${path}")
  get_property(producer GLOBAL PROPERTY _INGOT_PRODUCER_${key})
  if(producer)
    add_dependencies(${target} ${producer})
  else()
    _ingot_note_producer("${path}" ${target})
  endif()
endfunction()
