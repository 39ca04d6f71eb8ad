add_unit_suites(test_*.c)
target_sources(unit_options PRIVATE ${PROJECT_SOURCE_DIR}/cli/common/options.c)
foreach(command dap doctor report run)
  add_subdirectory(${command})
endforeach()
if(NOT SHADERBREAK_SANITIZE)
  add_test(NAME cli.install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${PROJECT_BINARY_DIR}
           ${SDK_VULKAN_LOADER} ${MAIN_DRIVER})
endif()
