cmake_minimum_required(VERSION 3.22)
project(shaderbreak VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Asserts and breakpoints for Vulkan shaders")

option(SHADERBREAK_DEMO "Build the demo; it needs volk and glslang" ON)
option(SHADERBREAK_TESTS "Build the tests and the benchmark" ON)
option(SHADERBREAK_WERROR "Treat warnings as errors" OFF)
set(SHADERBREAK_COMPILERS ${PROJECT_SOURCE_DIR}/.env-compilers CACHE PATH
    "For the tests: a Python environment with requirements-compilers.txt and slangc")
set(SHADERBREAK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
set(SHADERBREAK_EXPLICIT_MANIFEST AUTO CACHE STRING
    "Also install an explicit manifest: ON, OFF, or AUTO if the system's loader needs one")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Platforms.cmake)

if(MSVC)
  string(APPEND CMAKE_C_FLAGS " /W3 /utf-8 /experimental:c11atomics")
else()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                      -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes -Wmissing-prototypes
                      -Wvla -fno-strict-aliasing $<$<BOOL:${SHADERBREAK_WERROR}>:-Werror>)
endif()
add_compile_definitions(XXH_INLINE_ALL)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
if(SHADERBREAK_SANITIZE)
  add_compile_options(-fsanitize=${SHADERBREAK_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${SHADERBREAK_SANITIZE})
  add_compile_definitions(SB_SANITIZE)
  # GCC warns that ThreadSanitizer ignores fences. Ours only order the host against the device.
  add_compile_options($<$<C_COMPILER_ID:GNU>:-Wno-tsan>)
endif()

# The build tree is laid out like an installed one, so the same manifest works in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)

# generate(<variable> <file> <script> <input>) sets the variable to the generated file's path.
function(generate variable file script input)
  set(output ${PROJECT_BINARY_DIR}/generated/${file})
  add_custom_command(OUTPUT ${output}
    COMMAND Python3::Interpreter -B ${PROJECT_SOURCE_DIR}/scripts/${script} ${input} ${output}
    DEPENDS ${PROJECT_SOURCE_DIR}/scripts/${script} ${input} VERBATIM)
  set(${variable} ${output} PARENT_SCOPE)
endfunction()

add_subdirectory(base)
add_subdirectory(spirv)
add_subdirectory(report)
if(NOT ANDROID AND NOT SHADERBREAK_I386)
  add_subdirectory(cli)
endif()
# The folders above see only ISO C, so a call to the system does not compile there.
add_compile_definitions(_GNU_SOURCE)
add_subdirectory(os)
add_subdirectory(layer)
if(NOT ANDROID)
  add_subdirectory(manifest)
endif()
if(SHADERBREAK_TESTS)
  enable_testing()
endif()
if(SHADERBREAK_I386)
  if(SHADERBREAK_TESTS AND SHADERBREAK_HOST_BUILD)
    add_subdirectory(tests/platforms/i386)
  endif()
  return() # the native build has all the rest
elseif(CMAKE_CROSSCOMPILING)
  if(SHADERBREAK_TESTS AND SHADERBREAK_HOST_BUILD)
    add_subdirectory(tests/platforms/cross)
  endif()
elseif(NOT WIN32 AND (SHADERBREAK_DEMO OR SHADERBREAK_TESTS))
  add_subdirectory(tests)
endif()

file(GLOB extension CONFIGURE_DEPENDS editors/vscode/*)
set(vsix ${PROJECT_BINARY_DIR}/shaderbreak.vsix)
add_custom_command(OUTPUT ${vsix} DEPENDS ${extension} LICENSE scripts/pack_vsix.py
  COMMAND Python3::Interpreter scripts/pack_vsix.py editors/vscode LICENSE ${vsix}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_custom_target(vsix ALL DEPENDS ${vsix})
install(FILES ${vsix} DESTINATION ${CMAKE_INSTALL_DATADIR}/shaderbreak)

include(cmake/Packages.cmake)
