# Points Ingot::runtime at a runtime that matches the project: a prebuilt one if one fits, and
# otherwise the SDK's sources, built with the project's compiler and flags.
#
# Ingot::runtime is always imported, so a project can export targets that link to it. Its properties
# INGOT_SOURCES, INGOT_PREBUILT and INGOT_HEADERS say where the SDK keeps the three.

# The folder in lib/ingot for toolchain_TRIPLE: the triple as Debian spells it.
function(_ingot_runtime_name out)
  string(REGEX REPLACE "-(pc|unknown)-" "-" name "${toolchain_TRIPLE}")
  string(REGEX REPLACE "^armv7-" "arm-" name "${name}")
  string(REGEX REPLACE "-windows-gnu$" "-mingw32" name "${name}")
  set(${out} "${name}" PARENT_SCOPE)
endfunction()

# A prebuilt runtime is plain code for a baseline CPU. On bare metal the C library varies as well.
function(_ingot_find_prebuilt flags out)
  set(${out} "" PARENT_SCOPE)
  get_property(root TARGET Ingot::runtime PROPERTY INGOT_PREBUILT)
  if(NOT root OR INGOT_BUILD_RUNTIME OR CMAKE_SYSROOT OR flags MATCHES "-fsanitize|--sysroot")
    return()
  endif()
  _ingot_derive_target("${flags}")
  _ingot_runtime_name(name)
  if(NOT name MATCHES "-(linux|mingw32)" OR toolchain_PROTECTION
      OR NOT toolchain_ABI MATCHES "^(lp64d)?$" OR NOT EXISTS "${root}/${name}/libingot.a")
    return()
  endif()
  file(READ "${root}/${name}/pkgconfig/ingot.pc" description)
  string(REGEX MATCH "system_libs=([^\n]*)\nglibc=([^\n]*)" description "${description}")
  if(NOT "${toolchain_GLIBC}" VERSION_LESS "${CMAKE_MATCH_2}")
    separate_arguments(system_libs UNIX_COMMAND "${CMAKE_MATCH_1}")
    set(${out} "${root}/${name}/libingot.a" ${system_libs} PARENT_SCOPE)
  endif()
endfunction()

# Runs at find_package() and again at the first add_wasm_aot(), as flags may be added between them.
function(_ingot_select_runtime)
  _ingot_toolchain_flags("${CMAKE_BUILD_TYPE}" flags)
  get_property(sources TARGET Ingot::runtime PROPERTY INGOT_SOURCES)
  if(NOT sources)
    return() # Ingot's own build, or a module's package, has supplied the runtime
  elseif(NOT TARGET ingot_runtime)
    _ingot_find_prebuilt("${flags}" libraries)
    if(libraries)
      get_property(headers TARGET Ingot::runtime PROPERTY INGOT_HEADERS)
      set_target_properties(Ingot::runtime PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${headers}" INTERFACE_LINK_LIBRARIES "${libraries}")
      return()
    endif()
    add_subdirectory("${sources}" "${CMAKE_BINARY_DIR}/ingot-runtime" EXCLUDE_FROM_ALL)
    # The project's choice of dialect, warnings and checkers is for its own code.
    target_compile_options(ingot_runtime PRIVATE -std=gnu11 -w)
    set_target_properties(ingot_runtime PROPERTIES UNITY_BUILD OFF C_CLANG_TIDY ""
      _INGOT_FLAGS "${flags}")
  endif()
  get_property(known TARGET ingot_runtime PROPERTY _INGOT_FLAGS)
  list(REMOVE_ITEM flags ${known} -mllvm)
  list(FILTER flags INCLUDE REGEX "^-(m|f(sanitize|cf-protection|short-)|-?specs=|-sysroot=)")
  target_compile_options(ingot_runtime PRIVATE ${flags})
  set_target_properties(Ingot::runtime PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "" INTERFACE_LINK_LIBRARIES ingot_runtime)
endfunction()

# Describes the target ingot_runtime to pkg-config. `to_prefix` leads from the file to the SDK's root.
function(_ingot_write_pkg_config template path to_prefix libdir)
  _ingot_toolchain_flags("${CMAKE_BUILD_TYPE}" flags)
  _ingot_derive_target("${flags}")
  _ingot_target_options("${CMAKE_BUILD_TYPE}" ingot_flags)
  list(JOIN ingot_flags " " ingot_flags)
  get_target_property(system_libs ingot_runtime LINK_LIBRARIES)
  list(FILTER system_libs EXCLUDE REGEX "^ingot_|^::@")
  list(TRANSFORM system_libs REPLACE "^Threads::Threads$" "-pthread")
  list(TRANSFORM system_libs PREPEND -l REGEX "^[^-]")
  list(REMOVE_DUPLICATES system_libs)
  list(JOIN system_libs " " system_libs)
  configure_file("${template}" "${path}" @ONLY)
endfunction()
