add_test(NAME tools.skips COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_skips.py
                                  ${CMAKE_CTEST_COMMAND})
foreach(suite docs includes)
  add_test(NAME tools.${suite}
           COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
endforeach()
