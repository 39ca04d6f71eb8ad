add_executable(platforms_os test_os.c)
target_link_libraries(platforms_os PRIVATE sb_layer)
add_test(NAME platforms.os COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/os.sh $<TARGET_FILE:platforms_os>)

# Linked before sb_os, this copy of threads.c takes its place.
add_executable(os_locks test_locks.c ../../os/threads.c)
target_compile_options(os_locks PRIVATE -UNDEBUG)
target_link_libraries(os_locks PRIVATE sb_os sb_test_unit)
add_test(NAME os.locks COMMAND os_locks)

add_library(sb_fake_android STATIC fake/android.c)
target_include_directories(sb_fake_android PUBLIC fake)
# Linked before sb_os, these take the place of its linux.c.
add_library(sb_android_os OBJECT ../../os/linux.c ../../os/android.c)
target_compile_definitions(sb_android_os PRIVATE SB_ANDROID)
target_link_libraries(sb_android_os PUBLIC sb_layer sb_fake_android)
add_library(VkLayer_android MODULE ../../layer/entry.c)
target_link_libraries(VkLayer_android PRIVATE sb_android_os)
link_android_layer(VkLayer_android sb_fake_android)

set(manifest ${PROJECT_BINARY_DIR}/manifest/built/explicit/VkLayer_shaderbreak.json)
add_executable(platforms_android test_android.c)
target_link_libraries(platforms_android PRIVATE sb_android_os sb_test_unit)
target_compile_definitions(platforms_android PRIVATE MANIFEST="${manifest}"
                           ANDROID_LAYER="$<TARGET_FILE:VkLayer_android>")
add_dependencies(platforms_android VkLayer_android)
add_test(NAME platforms.android COMMAND platforms_android)
