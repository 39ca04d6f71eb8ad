add_test(NAME tools.skips COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_skips.py
                                  ${CMAKE_CTEST_COMMAND})
foreach(suite docs includes)
  add_test(NAME tools.${suite}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
endforeach()
if(NOT SHADERBREAK_SANITIZE)
  add_test(NAME tools.guides
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_guides.py)
  set_tests_properties(tools.guides PROPERTIES TIMEOUT 300
                       ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};MAIN_DRIVER=${MAIN_DRIVER}")
endif()
