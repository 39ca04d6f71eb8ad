# Only `ctest -C editor` has this, as ./dev editor must install VS Code and its driver first.
set(environment BUILD=${PROJECT_BINARY_DIR} MAIN_DRIVER=${MAIN_DRIVER} LOADER=${SDK_VULKAN_LOADER}
    GLSLANG=${GLSLANG} NODE_PATH=${PROJECT_SOURCE_DIR}/build/editor/node_modules)
add_test(NAME editor.vscode CONFIGURATIONS editor
         COMMAND ${PROJECT_SOURCE_DIR}/.env-editor/bin/node ${CMAKE_CURRENT_SOURCE_DIR}/test_vscode.js)
set_tests_properties(editor.vscode PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)

add_test(NAME editor.report CONFIGURATIONS editor
         COMMAND ${PROJECT_SOURCE_DIR}/.env-editor/bin/node ${CMAKE_CURRENT_SOURCE_DIR}/test_report.js)
list(APPEND environment PYTHON=${Python3_EXECUTABLE}
     DRIVERS=${MAIN_DRIVER}:${SYSTEM_LAVAPIPE}:${SWIFTSHADER})
set_tests_properties(editor.report PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 600)
