# MinGW-w64's GCC; programs run under Wine.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
# The overrides keep Wine from offering to install .NET and a browser, or opening a debugger.
set(CMAKE_CROSSCOMPILING_EMULATOR
  env WINEDEBUG=-all "WINEDLLOVERRIDES=mscoree,mshtml,winedbg.exe=" wine)
