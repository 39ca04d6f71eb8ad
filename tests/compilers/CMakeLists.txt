# Under the sanitizers these are too slow, or would load them into programs that have none.
if(SHADERBREAK_SANITIZE)
  return()
endif()

add_executable(compilers-subject subject.c)
target_link_libraries(compilers-subject PRIVATE sb_test_environment sb_test_gpu)
add_dependencies(compilers-subject VkLayer_shaderbreak shaderbreak shaderbreak-demo)

set(test ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test)
add_test(NAME compilers.dxc COMMAND ${test}_dxc.py Fixtures)
add_test(NAME compilers.dxc-on-path COMMAND ${test}_dxc.py Recompiled)
add_test(NAME compilers.slang COMMAND ${test}_slang.py)
add_test(NAME compilers.manual COMMAND ${test}_manual.py)
add_test(NAME compilers.applications COMMAND ${test}_applications.py)
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77
  ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};MAIN_DRIVER=${MAIN_DRIVER};COMPILERS=${SHADERBREAK_COMPILERS}"
  ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${SHADERBREAK_COMPILERS}/bin)
