# What differs between Linux, Windows and Android.
set(SHADERBREAK_HOST_BUILD "" CACHE PATH
    "A finished native build, whose shaders the tests of a cross or sanitized one take")

set(SHADERBREAK_SYSROOT "" CACHE PATH "An older C library to build against, for packages")
if(SHADERBREAK_SYSROOT)
  # The other libraries are still this machine's: headers, and a static json-c.
  add_compile_options(--sysroot=${SHADERBREAK_SYSROOT} -idirafter/usr/include)
  add_link_options(--sysroot=${SHADERBREAK_SYSROOT} -B${SHADERBREAK_SYSROOT}/usr/lib64
                   -L${SHADERBREAK_SYSROOT}/usr/lib64 -pthread)
endif()

if(WIN32)
  enable_language(RC)
  add_compile_definitions(WIN32_LEAN_AND_MEAN _CRT_SECURE_NO_WARNINGS _CRT_RAND_S)
endif()
if(MSVC)
  # So that no DLL of the compiler's has to be shipped. The manifest is among the resources.
  set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreaded$<$<CONFIG:Debug>:Debug>)
  add_link_options(/MANIFEST:NO /STACK:0x800000)
elseif(WIN32)
  add_compile_definitions(_POSIX_THREAD_SAFE_FUNCTIONS __USE_MINGW_ANSI_STDIO=1)
  # MinGW's isnan and its kin set this off for every double.
  add_compile_options(-Wno-float-conversion)
  # So that no DLL of MinGW's has to be shipped. The stack is as large as on Linux.
  add_link_options(-static LINKER:--stack,0x800000)
  link_libraries(Threads::Threads)
elseif(ANDROID)
  add_compile_definitions(SB_ANDROID)
  add_link_options(LINKER:-z,max-page-size=16384)
endif()

# link_elf_layer(<target> <version script in layer/>)
function(link_elf_layer target exports)
  set(exports ${PROJECT_SOURCE_DIR}/layer/${exports})
  # nodelete keeps device numbers in the log unique when an application makes a second instance.
  target_link_options(${target} PRIVATE LINKER:--version-script=${exports} LINKER:--no-undefined
                      LINKER:--as-needed LINKER:--gc-sections LINKER:-z,nodelete)
  set_target_properties(${target} PROPERTIES LINK_DEPENDS ${exports})
endfunction()

# link_android_layer(<target> <library with logcat's functions>); the tests do it with a fake.
function(link_android_layer target log)
  target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/layer/entry_android.c)
  target_compile_definitions(${target} PRIVATE "SB_DESCRIPTION=\"${PROJECT_DESCRIPTION}\"")
  target_link_libraries(${target} PRIVATE ${log})
  target_link_options(${target} PRIVATE LINKER:-z,max-page-size=16384)
  link_elf_layer(${target} exports_android.map)
endfunction()
