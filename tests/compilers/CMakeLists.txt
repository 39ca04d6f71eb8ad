set(test ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_compilers.py)
add_test(NAME compilers.slang COMMAND ${test} Slang)
# A layer with sanitizers cannot be loaded into a Python that has none.
if(NOT SHADERBREAK_SANITIZE)
  add_test(NAME compilers.applications COMMAND ${test} Applications)
endif()
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES TIMEOUT 300
  ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};MAIN_DRIVER=${MAIN_DRIVER};COMPILERS=${SHADERBREAK_COMPILERS}"
  ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${SHADERBREAK_COMPILERS}/bin)
