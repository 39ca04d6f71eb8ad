# The distribution's Python is the one that has its packages.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)

add_executable(run-subject subject.c)
target_link_libraries(run-subject PRIVATE sb_test_environment sb_test_gpu VkLayer_spy)
add_dependencies(run-subject VkLayer_shaderbreak shaderbreak test_shaders)

set(environment BUILD=${PROJECT_BINARY_DIR} MAIN_DRIVER=${MAIN_DRIVER} CMAKE=${CMAKE_COMMAND}
    NEW_LOADER=${SDK_VULKAN_LOADER} OLD_LOADER=${SYSTEM_VULKAN_LOADER})
set(suites command log rescue)
if(SHADERBREAK_SANITIZE)
  # The light tests that reach the most code that handles memory.
  set(only -k Summary -k each_process -k stump -k newline -k deleted)
else()
  list(APPEND suites loaders misses processes)
endif()
foreach(suite ${suites})
  add_test(NAME run.${suite}
           COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py ${only})
  set_tests_properties(run.${suite} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300)
endforeach()
