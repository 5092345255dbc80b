add_executable(ingot backtrace.c build.c cli.c compile.c coverage.c guest.c input.c inspect.c installation.c jobs.c
  main.c package.c package_runtime.c progress.c report.c run.c settings.c targets.c time_report.c values.c)
ingot_add_llvm_shim(ingot allocation_failure.cpp)
target_link_libraries(ingot PRIVATE ingot_allocator ingot_inspect ingot_output ingot_package ingot_runtime
  -l:libjansson.a)
# gdb finds loaded images by these, even once the driver is stripped.
target_link_options(ingot PRIVATE "LINKER:--export-dynamic-symbol=__jit_debug_*")
