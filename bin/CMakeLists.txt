add_executable(ingot build.c cli.c compile.c guest.c image_cache.c input.c inspect.c installation.c jobs.c
  main.c package.c package_runtime.c report.c run.c settings.c targets.c values.c)
ingot_add_llvm_shim(ingot allocation_failure.cpp)
target_link_libraries(ingot PRIVATE ingot_inspect ingot_output ingot_package ingot_runtime)
# The cache of `ingot run` tells builds of the compiler apart by this hash.
target_link_options(ingot PRIVATE LINKER:--build-id=fast)
