# What `cpack` makes: a tarball that works wherever it is unpacked, and a Debian package.

# The notices of what the driver embeds, from the Debian packages that supplied it.
foreach(package IN ITEMS llvm-22-dev libstdc++6 zlib1g-dev libzstd-dev libarchive-dev libjansson-dev
    libmd-dev libjemalloc-dev libiberty-dev)
  install(FILES "/usr/share/doc/${package}/copyright" DESTINATION share/doc/ingot/third-party
    RENAME ${package} OPTIONAL)
endforeach()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME ingot)
set(CPACK_PACKAGE_VENDOR "The Ingot project")
set(CPACK_PACKAGE_CONTACT "${CPACK_PACKAGE_VENDOR}" CACHE STRING "The .deb's maintainer")
set(CPACK_PACKAGE_FILE_NAME ingot-${PROJECT_VERSION}-${INGOT_HOST})
set(CPACK_PACKAGE_DESCRIPTION
  "A cross-compiling driver with its own linker, a small runtime, and the CMake
and pkg-config files that make a module part of a C or C++ build.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, pkgconf, clang, lld, wasi-libc")
include(CPack)
