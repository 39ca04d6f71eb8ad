# A sanitized library needs the sanitizers' runtimes, so it is not the one to judge.
if(NOT SHADERBREAK_SANITIZE)
  add_test(NAME install.library
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/library.sh $<TARGET_FILE:VkLayer_shaderbreak>)
  add_test(NAME install.trees
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/trees.sh ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}
                   "${SHADERBREAK_SDK}" ${MAIN_DRIVER})
  set_tests_properties(install.trees PROPERTIES COST 10)
endif()
