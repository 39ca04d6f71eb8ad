# A toolchain file: the layer alone, for 32-bit programs on x86-64 Linux. It installs into the same
# prefix as a native build. SHADERBREAK_I386 names Debian's i386 C library and json-c, unpacked.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR i686)
set(CMAKE_LIBRARY_ARCHITECTURE i386-linux-gnu)
# SSE rounds as the 64-bit layer does. Old games and Wine align their stacks to only 4 bytes.
set(CMAKE_C_FLAGS_INIT
    "-m32 -msse2 -mfpmath=sse -mincoming-stack-boundary=2 -D_FILE_OFFSET_BITS=64")
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SHADERBREAK_I386)
set(CMAKE_SYSROOT ${SHADERBREAK_I386})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind EXE MODULE)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT "-B${SHADERBREAK_I386}/usr/lib/i386-linux-gnu")
endforeach()

# Loaders before 1.3.219 ignore `library_arch`, and take the first manifest of a name. So this
# layer has names of its own, and neither can hide the other.
set(SHADERBREAK_SUFFIX _32)
