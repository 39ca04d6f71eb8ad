# What the product is built from. Name the Vulkan SDK with -DSHADERBREAK_SDK or $VULKAN_SDK.
set(SHADERBREAK_SDK "$ENV{VULKAN_SDK}" CACHE PATH "The prefix of a Vulkan SDK, 1.4.341 or newer")

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_package(Threads REQUIRED)
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h HINTS ${SHADERBREAK_SDK}/include REQUIRED)
find_path(SPIRV_INCLUDE_DIR spirv/unified1/spirv.h HINTS ${SHADERBREAK_SDK}/include REQUIRED)
find_file(VULKAN_REGISTRY vk.xml HINTS ${VULKAN_INCLUDE_DIR}/../share/vulkan/registry REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(UTHASH_INCLUDE_DIR uthash.h REQUIRED)
find_path(JSON_C_INCLUDE_DIR json_object.h PATH_SUFFIXES json-c REQUIRED)
# Static, so that the layer brings no library into the application's process.
find_library(JSON_C_LIBRARY NAMES libjson-c.a json-c-static.lib json-c.lib REQUIRED)

file(STRINGS ${VULKAN_INCLUDE_DIR}/vulkan/vulkan_core.h patch REGEX "^#define VK_HEADER_VERSION ")
string(REGEX MATCH "[0-9]+" VULKAN_PATCH_VERSION "${patch}")
if(VULKAN_PATCH_VERSION LESS 341)
  message(FATAL_ERROR "The Vulkan headers in ${VULKAN_INCLUDE_DIR} are older than 1.4.341. "
                      "Set SHADERBREAK_SDK in a new build folder, or let ./dev fetch an SDK.")
endif()

# SPIR-V's folder comes first, since the SDK's has a copy of those headers too.
include_directories(SYSTEM ${SPIRV_INCLUDE_DIR} ${VULKAN_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR}
                    ${UTHASH_INCLUDE_DIR} ${JSON_C_INCLUDE_DIR})
