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
  if(name MATCHES "-(linux|mingw32)" AND NOT toolchain_PROTECTION
      AND toolchain_ABI MATCHES "^(lp64d)?$" AND EXISTS "${root}/${name}/libingot.a")
    set(${out} "${root}/${name}/libingot.a" PARENT_SCOPE)
  endif()
endfunction()

# Runs at find_package() and again at the first add_wasm_aot(), as flags may be added between them.
function(_ingot_select_runtime)
  _ingot_toolchain_flags("${CMAKE_BUILD_TYPE}" flags)
  if(NOT TARGET ingot_runtime)
    _ingot_find_prebuilt("${flags}" library)
    if(library)
      get_property(headers TARGET Ingot::runtime PROPERTY INGOT_HEADERS)
      set(libraries "${library}")
      if(NOT WIN32)
        list(APPEND libraries m -pthread)
      endif()
      set_target_properties(Ingot::runtime PROPERTIES
        INTERFACE_INCLUDE_DIRECTORIES "${headers}" INTERFACE_LINK_LIBRARIES "${libraries}")
      return()
    endif()
    get_property(sources TARGET Ingot::runtime PROPERTY INGOT_SOURCES)
    set(CMAKE_POSITION_INDEPENDENT_CODE ${UNIX})
    add_subdirectory("${sources}" "${CMAKE_BINARY_DIR}/ingot-runtime" EXCLUDE_FROM_ALL)
    set_property(TARGET ingot_runtime PROPERTY _INGOT_FLAGS "${flags}")
  endif()
  get_property(known TARGET ingot_runtime PROPERTY _INGOT_FLAGS)
  list(REMOVE_ITEM flags ${known} "")
  list(FILTER flags INCLUDE REGEX "^-(m|f(sanitize|cf-protection|short-)|-?specs=|-sysroot=)")
  target_compile_options(ingot_runtime PRIVATE ${flags})
  set_target_properties(Ingot::runtime PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "" INTERFACE_LINK_LIBRARIES ingot_runtime)
endfunction()
