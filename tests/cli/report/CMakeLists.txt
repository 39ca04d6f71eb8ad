function(add_report_test name)
  add_test(NAME report.${name}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set(environment BUILD=${PROJECT_BINARY_DIR} ${ARGN})
  set_tests_properties(report.${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")
endfunction()
add_report_test(logs)
add_report_test(services)
add_report_test(coverage)

# The sanitizers see the same code of ours in the test above.
if(NOT SHADERBREAK_SANITIZE)
  add_shader(farm-vert farm.vert)
  add_shader(farm-frag farm.frag)
  add_shader(farm-twin twin/farm.frag)
  add_executable(report-subject subject.c ${SHADERS})
  target_link_libraries(report-subject PRIVATE sb_test_gpu sb_test_environment)
  add_dependencies(report-subject VkLayer_shaderbreak shaderbreak)
  add_report_test(farm "DRIVERS=${MAIN_DRIVER}:${SYSTEM_LAVAPIPE}:${SWIFTSHADER}")
endif()

add_custom_target(bench-report USES_TERMINAL
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/bench.py $<TARGET_FILE:shaderbreak>)
add_dependencies(bench-report shaderbreak)
