# The runtimes that the SDK carries, and all that it installs. The build tree is laid out as an
# installed SDK is, so the driver, find_package() and pkg-config work with either.
set(INGOT_TARGETS "" CACHE STRING
  "Other targets to build the runtime for, and test: default, all, or names from cmake/toolchains")

set(toolchains "${PROJECT_SOURCE_DIR}/cmake/toolchains")
if(INGOT_TARGETS STREQUAL "default")
  set(INGOT_TARGETS aarch64-linux-gnu cortex-m4f)
elseif(INGOT_TARGETS STREQUAL "all")
  file(GLOB INGOT_TARGETS RELATIVE "${toolchains}" "${toolchains}/*.cmake")
  list(TRANSFORM INGOT_TARGETS REPLACE "\\.cmake$" "")
endif()
_ingot_derive_target("")
_ingot_runtime_name(INGOT_HOST)
list(REMOVE_ITEM INGOT_TARGETS ${INGOT_HOST})
set(INGOT_HOST ${INGOT_HOST} PARENT_SCOPE)
set(INGOT_CROSS_TARGETS "${INGOT_TARGETS}" PARENT_SCOPE)

# Installs files and folders in `destination`, and links to them from the build tree.
function(ship destination)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/${destination}")
  foreach(path IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH path NORMALIZE)
    cmake_path(GET path FILENAME name)
    file(CREATE_LINK "${path}" "${PROJECT_BINARY_DIR}/${destination}/${name}" SYMBOLIC)
    if(IS_DIRECTORY "${path}")
      install(DIRECTORY "${path}" DESTINATION ${destination} PATTERN "build" EXCLUDE)
    else()
      install(FILES "${path}" DESTINATION ${destination})
    endif()
  endforeach()
endfunction()

file(GLOB headers CONFIGURE_DEPENDS ../runtime/include/ingot/*.h)
file(GLOB modules CONFIGURE_DEPENDS ../cmake/Ingot*.cmake)
ship(include/ingot ${headers} ../runtime/include/ingot/abi
  "${PROJECT_BINARY_DIR}/runtime/include/ingot/version.h")
ship(lib/cmake/Ingot ${modules} ../cmake/libc_hooks.c ../cmake/main.c.in)
ship(share/ingot ../runtime ../samples "${toolchains}" ingot.pc.in package)
ship(share/ingot/runtime-build runtime-build/CMakeLists.txt)
ship(share/bash-completion/completions completion/ingot)
ship(share/doc/ingot ../LICENSE ../CHANGELOG.md NOTICE ../docs)

include(CMakePackageConfigHelpers)
set(package_folder "${PROJECT_BINARY_DIR}/lib/cmake/Ingot")
# The SDK is for the build machine, whatever the size of the target's pointers.
write_basic_package_version_file("${package_folder}/IngotConfigVersion.cmake"
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES "${package_folder}/IngotConfigVersion.cmake" DESTINATION lib/cmake/Ingot)

# The host's runtime. The static one has a folder of its own, so that -lingot means what the .pc
# file says and a program needs no library path unless it asks for the shared one.
set(runtimes "${PROJECT_BINARY_DIR}/lib/ingot")
set_property(TARGET ingot_runtime PROPERTY ARCHIVE_OUTPUT_DIRECTORY "${runtimes}/${INGOT_HOST}")
_ingot_write_pkg_config(ingot.pc.in "${runtimes}/${INGOT_HOST}/pkgconfig/ingot.pc"
  ../../../.. [[${pcfiledir}/..]])
_ingot_write_pkg_config(ingot.pc.in "${PROJECT_BINARY_DIR}/lib/pkgconfig/ingot.pc"
  ../.. "\${prefix}/lib/ingot/${INGOT_HOST}")
_ingot_write_pkg_config(ingot.pc.in "${PROJECT_BINARY_DIR}/lib/pkgconfig/ingot-shared.pc"
  ../.. [[${prefix}/lib]])
include(SharedRuntime.cmake)

foreach(name IN LISTS INGOT_TARGETS)
  ingot_nested_build(ingot_runtime_${name} SOURCE "${PROJECT_BINARY_DIR}/share/ingot/runtime-build"
    TARGET ingot_runtime OUTPUT "${runtimes}/${name}/libingot.a" WATCH ../runtime ../cmake
    ARGUMENTS --toolchain "${toolchains}/${name}.cmake" "-DOUTPUT=${runtimes}/${name}")
endforeach()
# The runtime of a target that has left the list would go stale.
file(GLOB dropped RELATIVE "${runtimes}" "${runtimes}/*")
list(REMOVE_ITEM dropped ${INGOT_HOST} ${INGOT_TARGETS})
foreach(name IN LISTS dropped)
  file(REMOVE_RECURSE "${runtimes}/${name}")
endforeach()
install(DIRECTORY "${runtimes}" "${PROJECT_BINARY_DIR}/lib/pkgconfig" DESTINATION lib)

install(TARGETS ingot DESTINATION bin)
add_custom_command(OUTPUT ingot.1
  COMMAND "${CMAKE_COMMAND}" "-DINGOT=$<TARGET_FILE:ingot>" -DVERSION=${PROJECT_VERSION}
    "-DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/ingot.1" -P "${CMAKE_CURRENT_SOURCE_DIR}/manual.cmake"
  DEPENDS ingot ingot.1.in manual.cmake VERBATIM)
add_custom_target(manual ALL DEPENDS ingot.1)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/ingot.1" DESTINATION share/man/man1)

include(Release.cmake)
