# The runtimes that the SDK carries, and all that it installs. The build tree has the same layout as
# an installed one, so the driver finds its files in both.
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

set(runtimes "${PROJECT_BINARY_DIR}/lib/ingot")
set_property(TARGET ingot_runtime PROPERTY ARCHIVE_OUTPUT_DIRECTORY "${runtimes}/${INGOT_HOST}")
foreach(name IN LISTS INGOT_TARGETS)
  ingot_nested_build(ingot_runtime_${name} SOURCE "${PROJECT_SOURCE_DIR}/runtime"
    TARGET ingot_runtime OUTPUT "${runtimes}/${name}/libingot.a" WATCH ../runtime
    ARGUMENTS --toolchain "${toolchains}/${name}.cmake"
      "-DCMAKE_ARCHIVE_OUTPUT_DIRECTORY=${runtimes}/${name}")
endforeach()
