# The distribution's Python is the one that has its packages.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)

add_shader(crash crash.comp FLAGS -gVS --target-env vulkan1.2)
add_shader(crash-spin crash.comp FLAGS -gVS --target-env vulkan1.2 -DSPIN)
add_shader(faulty faulty.comp FLAGS -gVS)
add_shader(faulty-bare faulty.comp OPTIMIZE FLAGS -g0)
add_executable(run-subject subject.c ${SHADERS})
target_link_libraries(run-subject PRIVATE sb_test_environment sb_test_gpu VkLayer_spy)
add_dependencies(run-subject VkLayer_shaderbreak shaderbreak test_shaders)

set(environment BUILD=${PROJECT_BINARY_DIR} MAIN_DRIVER=${MAIN_DRIVER} CMAKE=${CMAKE_COMMAND}
    NEW_LOADER=${SDK_VULKAN_LOADER} OLD_LOADER=${SYSTEM_VULKAN_LOADER})
set(suites catch children command crashes log rescue)
if(SHADERBREAK_SANITIZE)
  # The light tests that reach the most code that handles memory.
  set(only -k Summary -k each_process -k stump -k newline -k deleted -k damaged -k missed_the_layer)
else()
  list(APPEND suites android loaders misses processes)
endif()
foreach(suite ${suites})
  add_test(NAME run.${suite}
           COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py ${only})
  set_tests_properties(run.${suite} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300)
endforeach()
