find_program(NODE NAMES node nodejs REQUIRED)
find_program(NPM npm REQUIRED)

add_shader(dap-work work.comp)
add_shader(dap-work-break work.comp FLAGS -gVS -DWITH_BREAK)
add_shader(dap-foreign foreign.comp)
add_shader(dap-faulty faulty.comp)
add_custom_target(dap-shaders DEPENDS ${SHADERS})

add_executable(dap-subject subject.c)
target_link_libraries(dap-subject PRIVATE sb_test_environment sb_test_gpu)
add_dependencies(dap-subject VkLayer_shaderbreak shaderbreak dap-shaders test_shaders)

# The client is fetched by a test, so that building needs no network.
configure_file(package.json . COPYONLY)
configure_file(package-lock.json . COPYONLY)
add_test(NAME dap.client COMMAND ${NPM} ci --include=dev --prefer-offline --ignore-scripts --no-audit
                                 --no-fund --no-update-notifier)
set_tests_properties(dap.client PROPERTIES FIXTURES_SETUP dap_client TIMEOUT 300)

set(environment BUILD=${PROJECT_BINARY_DIR} MAIN_DRIVER=${MAIN_DRIVER} LOADER=${SDK_VULKAN_LOADER}
    GLSLANG=${GLSLANG} NODE_PATH=${CMAKE_CURRENT_BINARY_DIR}/node_modules)
foreach(suite messages sessions breakpoints views actions records)
  add_test(NAME dap.${suite} COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.js)
  set_tests_properties(dap.${suite} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300
                       FIXTURES_REQUIRED dap_client)
endforeach()
