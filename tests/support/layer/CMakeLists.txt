find_file(VALIDATION_MANIFEST VkLayer_khronos_validation.json
          HINTS ${SHADERBREAK_SDK}/share/vulkan/explicit_layer.d REQUIRED)
find_library(VALIDATION_LIBRARY VkLayer_khronos_validation HINTS ${SHADERBREAK_SDK}/lib REQUIRED)
set(lavapipe lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json)
find_file(MAIN_DRIVER NAMES ${lavapipe} HINTS ${SHADERBREAK_SDK}/share/vulkan/icd.d
          PATHS /usr/share/vulkan/icd.d REQUIRED)
find_file(SYSTEM_LAVAPIPE NAMES ${lavapipe} PATHS /usr/share/vulkan/icd.d NO_DEFAULT_PATH REQUIRED)
find_file(SWIFTSHADER vk_swiftshader_icd.json PATHS /usr/lib/chromium /usr/lib64/chromium REQUIRED)
find_library(SYSTEM_VULKAN_LOADER libvulkan.so.1
             NO_CMAKE_PATH NO_CMAKE_ENVIRONMENT_PATH NO_SYSTEM_ENVIRONMENT_PATH REQUIRED)

set(layers ${PROJECT_BINARY_DIR}/tests/layers)
add_library(VkLayer_spy SHARED ../mocks/spy.c ../mocks/spy_heap.c)
target_link_libraries(VkLayer_spy PRIVATE Threads::Threads)
set_target_properties(VkLayer_spy PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${layers}/below/lib)

# Three trees for XDG_DATA_DIRS: ours without and with the explicit manifest, and the layers below.
foreach(tree new old)
  file(COPY ${PROJECT_BINARY_DIR}/manifest/built/implicit/
       DESTINATION ${layers}/${tree}/share/vulkan/implicit_layer.d)
  link_in_tree(tests/layers/${tree}/lib ../../../lib)
endforeach()
file(COPY ${PROJECT_BINARY_DIR}/manifest/built/explicit/
     DESTINATION ${layers}/old/share/vulkan/explicit_layer.d)

# A tree with a copy of the layer whose host allocations go through the spy, and whose tables of
# commands can be looked at.
file(COPY ${PROJECT_BINARY_DIR}/manifest/built/implicit/
     DESTINATION ${layers}/counted/share/vulkan/implicit_layer.d)
add_library(VkLayer_counted MODULE ${PROJECT_SOURCE_DIR}/layer/entry.c ../mocks/inside.c)
target_link_libraries(VkLayer_counted PRIVATE sb_layer VkLayer_spy)
target_link_options(VkLayer_counted PRIVATE LINKER:-z,nodelete
  LINKER:--exclude-libs,ALL
  LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=strdup,--wrap=free)
set_target_properties(VkLayer_counted PROPERTIES OUTPUT_NAME VkLayer_shaderbreak
                      LIBRARY_OUTPUT_DIRECTORY ${layers}/counted/lib)

set(below ${layers}/below/share/vulkan/explicit_layer.d)
file(READ ${VALIDATION_MANIFEST} manifest)
set(library lib/libVkLayer_khronos_validation.so)
link_in_tree(tests/layers/below/${library} ${VALIDATION_LIBRARY})
string(JSON manifest SET "${manifest}" layer library_path "\"../../../${library}\"")
file(WRITE ${below}/validation.json "${manifest}")
file(WRITE ${below}/spy.json [[
{"file_format_version": "1.2.0",
 "layer": {"name": "VK_LAYER_NSDI_spy", "type": "GLOBAL", "description": "For tests",
           "library_path": "../../../lib/libVkLayer_spy.so", "api_version": "1.4.341",
           "implementation_version": "1"}}
]])

# An SDK's drivers may need its own, newer C++ runtime, whichever library asks for one first.
add_library(sb_test_environment INTERFACE)
file(MAKE_DIRECTORY ${layers}/runtime)
foreach(library libstdc++.so.6 libgcc_s.so.1)
  if(EXISTS ${SHADERBREAK_SDK}/lib/${library})
    link_in_tree(tests/layers/runtime/${library} ${SHADERBREAK_SDK}/lib/${library})
    # Through its link, the validation layer looks here.
    link_in_tree(tests/layers/below/lib/${library} ${SHADERBREAK_SDK}/lib/${library})
  endif()
endforeach()
target_link_options(sb_test_environment INTERFACE LINKER:--disable-new-dtags)
target_link_directories(sb_test_environment INTERFACE ${layers}/runtime) # for the search path
target_compile_definitions(sb_test_environment INTERFACE
                           MAIN_DRIVER="${MAIN_DRIVER}" SYSTEM_VULKAN_LOADER="${SYSTEM_VULKAN_LOADER}")
add_library(sb_sanitizer OBJECT ../sanitizer.c)
if(SHADERBREAK_SANITIZE)
  target_link_libraries(sb_test_environment INTERFACE $<TARGET_OBJECTS:sb_sanitizer>)
endif()

add_executable(describe-device ../describe.c)
target_link_libraries(describe-device PRIVATE sb_test_environment sb_test_gpu)

add_library(sb_fixture STATIC fixture.c hit_text.c needs.c)
target_link_libraries(sb_fixture PUBLIC sb_test_environment sb_test_checks sb_test_gpu VkLayer_spy
                      ${JSON_C_LIBRARY} Threads::Threads)

# All that a suite of the layer may use. The linker takes what it does use.
add_library(sb_layer_suite STATIC clients.c objects.c resources.c scene.c ../mocks/cache_mock.c)
target_link_libraries(sb_layer_suite PUBLIC sb_fixture sb_test_tools PRIVATE sb_layer)
