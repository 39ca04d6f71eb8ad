add_library(sb_test_files STATIC files.c)
target_compile_definitions(sb_test_files PUBLIC SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                           SHADER_FOLDER="${SHADER_FOLDER}" SPIRV_VAL="${SPIRV_VAL}")

if(SHADERBREAK_TESTS)
  find_library(CMOCKA_LIBRARY cmocka REQUIRED)
  add_library(sb_test_checks STATIC checks.c)
  target_link_libraries(sb_test_checks PUBLIC sb_test_files ${CMOCKA_LIBRARY})
endif()
