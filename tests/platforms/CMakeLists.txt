# What this machine can test of other platforms. ./dev platforms runs the tests in cross/.
set(manifest ${PROJECT_BINARY_DIR}/manifest/built/explicit/VkLayer_shaderbreak.json)
if(NOT SHADERBREAK_SANITIZE)
  add_test(NAME platforms.android_demo COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/android.sh
           $<TARGET_FILE:VkLayer_android> ${manifest} $<TARGET_FILE:shaderbreak-demo> ${SYSTEM_LAVAPIPE})
endif()
