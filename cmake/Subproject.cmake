# Ingot inside another project, through add_subdirectory() or FetchContent. That project's compiler
# builds the runtime. The driver runs on the build machine, so it has a build of its own.
set(INGOT_EXECUTABLE "" CACHE FILEPATH "A driver of this same version, to use and not build one")
set(INGOT_HOST_ARGUMENTS "" CACHE STRING "CMake arguments for the driver's build")

add_executable(Ingot::ingot IMPORTED GLOBAL)
set(driver "${INGOT_EXECUTABLE}")
if(NOT driver)
  set(driver "${CMAKE_CURRENT_BINARY_DIR}/ingot_driver/bin/ingot")
  ingot_nested_build(ingot_driver SOURCE "${PROJECT_SOURCE_DIR}" TARGET ingot OUTPUT "${driver}"
    WATCH bin runtime toolchain ARGUMENTS -DBUILD_TESTING=OFF ${INGOT_HOST_ARGUMENTS})
  add_dependencies(Ingot::ingot ingot_driver)
endif()
set_property(TARGET Ingot::ingot PROPERTY IMPORTED_LOCATION "${driver}")

set_property(TARGET Ingot::runtime PROPERTY INGOT_SOURCES "${PROJECT_SOURCE_DIR}/runtime")
_ingot_select_runtime()
