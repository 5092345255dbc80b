# Builds a part of Ingot with a toolchain other than this build's.
#
#   ingot_nested_build(NAME SOURCE folder TARGET target OUTPUT file WATCH folder... ARGUMENTS -D...)
#
# The build is in the folder NAME. It runs when a file under WATCH changes, and makes OUTPUT.
function(ingot_nested_build name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;TARGET;OUTPUT" "WATCH;ARGUMENTS")
  list(TRANSFORM arg_WATCH APPEND "/*")
  file(GLOB_RECURSE inputs ${arg_WATCH})
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}")

  # These describe the outer build's toolchain.
  set(clean CC CXX CFLAGS CXXFLAGS LDFLAGS CMAKE_TOOLCHAIN_FILE PKG_CONFIG_LIBDIR
    PKG_CONFIG_SYSROOT_DIR)
  list(TRANSFORM clean PREPEND --unset=)
  string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
  add_custom_command(OUTPUT "${arg_OUTPUT}"
    COMMAND "${CMAKE_COMMAND}" -E env ${clean}
      "${CMAKE_COMMAND}" -S "${arg_SOURCE}" -B "${folder}" -G "${generator}" --log-level=WARNING
      "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" -DCMAKE_BUILD_TYPE=Release ${arg_ARGUMENTS}
    COMMAND "${CMAKE_COMMAND}" --build "${folder}" --target ${arg_TARGET}
    COMMAND "${CMAKE_COMMAND}" -E touch_nocreate "${arg_OUTPUT}"
    DEPENDS ${inputs} COMMENT "Building ${name}" VERBATIM)
  add_custom_target(${name} ALL DEPENDS "${arg_OUTPUT}")
endfunction()
