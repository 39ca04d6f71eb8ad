add_library(sb_test_files STATIC files.c)
target_compile_definitions(sb_test_files PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                           SHADER_FOLDER="${SHADER_FOLDER}" SPIRV_VAL="${SPIRV_VAL}")

find_path(VOLK_FOLDER volk.c HINTS ${SHADERBREAK_SDK}/include PATH_SUFFIXES volk REQUIRED)
find_library(SDK_VULKAN_LOADER libvulkan.so.1 HINTS ${SHADERBREAK_SDK}/lib REQUIRED)
add_library(volk STATIC ${VOLK_FOLDER}/volk.c)
target_include_directories(volk SYSTEM PUBLIC ${VOLK_FOLDER})
target_compile_options(volk PRIVATE -w)
add_library(sb_test_gpu STATIC gpu.c canvas.c)
target_link_libraries(sb_test_gpu PUBLIC sb_test_files volk ${CMAKE_DL_LIBS})
target_compile_definitions(sb_test_gpu PUBLIC SDK_VULKAN_LOADER="${SDK_VULKAN_LOADER}")

if(SHADERBREAK_TESTS)
  find_library(CMOCKA_LIBRARY cmocka REQUIRED)
  add_library(sb_test_checks STATIC checks.c)
  target_link_libraries(sb_test_checks PUBLIC sb_test_files ${CMOCKA_LIBRARY})
endif()

add_library(sb_test_promises STATIC promises.c)
target_link_libraries(sb_test_promises PUBLIC sb_report sb_test_files)
