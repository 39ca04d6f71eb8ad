add_executable(oracle-runner runner.c)
target_link_libraries(oracle-runner PRIVATE sb_test_environment sb_test_gpu)
add_dependencies(oracle-runner VkLayer_shaderbreak)

set(python ${Python3_EXECUTABLE} -B)
set(oracle ${python} ${CMAKE_CURRENT_SOURCE_DIR}/oracle.py ${PROJECT_BINARY_DIR})
# Rare shapes that long runs found. They hold until the generator changes.
set(once_wrong 126,234,258,533,535,748,1480,2980,5073,5644)
set(once_wrong_in_slang 46,69,81,84,103,169,183)
add_test(NAME oracle.cases COMMAND ${python} ${CMAKE_CURRENT_SOURCE_DIR}/test_cases.py)
if(SHADERBREAK_SANITIZE)
  add_test(NAME oracle.random COMMAND ${oracle} ${MAIN_DRIVER} 1-10)
else()
  add_test(NAME oracle.random COMMAND ${oracle} ${MAIN_DRIVER} 1-30,${once_wrong} --validate)
  add_test(NAME oracle.swiftshader COMMAND ${oracle} ${SWIFTSHADER} 41-60)
  add_test(NAME oracle.catch COMMAND ${oracle} ${SWIFTSHADER} 61-66)
  add_test(NAME oracle.catch-slang COMMAND ${oracle} ${SWIFTSHADER} 3-4 --language slang)
  set_tests_properties(oracle.catch oracle.catch-slang PROPERTIES ENVIRONMENT_MODIFICATION
                       "VK_SHADERBREAK_CATCH=set:all;PATH=path_list_prepend:${SHADERBREAK_COMPILERS}/bin")
  add_test(NAME oracle.slang COMMAND ${oracle} ${MAIN_DRIVER} 1-6,${once_wrong_in_slang} --language slang --validate)
  set(traces ${python} ${CMAKE_CURRENT_SOURCE_DIR}/traces.py ${PROJECT_BINARY_DIR} ${MAIN_DRIVER})
  add_test(NAME oracle.traces COMMAND ${traces} 1-4,9,12,14,16,21 --validate)
  add_test(NAME oracle.slang-traces COMMAND ${traces} 1-2,7 --language slang)
  set_tests_properties(oracle.slang oracle.slang-traces PROPERTIES
                       ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${SHADERBREAK_COMPILERS}/bin)
endif()
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES TIMEOUT 600 COST 10
                     ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};MAIN_DRIVER=${MAIN_DRIVER}")
