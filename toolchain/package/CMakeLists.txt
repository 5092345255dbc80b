add_library(ingot_package STATIC contents.c release.c tarball.c)
# Static, as LLVM is, so that the driver needs only the C library where it runs.
target_link_libraries(ingot_package PUBLIC ingot_output
  PRIVATE -l:libarchive.a -l:libjansson.a -l:libmd.a -l:libz.a)
