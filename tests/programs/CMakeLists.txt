# Other people's programs cannot load a sanitized library.
if(SHADERBREAK_SANITIZE)
  return()
endif()

find_path(RENDERDOC_HEADERS renderdoc_app.h REQUIRED)
add_executable(capture-subject subject.c)
target_include_directories(capture-subject SYSTEM PRIVATE ${RENDERDOC_HEADERS})
target_link_libraries(capture-subject PRIVATE sb_test_gpu)
add_dependencies(capture-subject VkLayer_shaderbreak shaderbreak test_shaders)

# The scripts take only the build folder, and find the rest here.
set(here ${CMAKE_CURRENT_BINARY_DIR})
file(MAKE_DIRECTORY ${here}/loader)
file(CREATE_LINK ${SDK_VULKAN_LOADER} ${here}/loader/libvulkan.so.1 SYMBOLIC)
file(CREATE_LINK ${SDK_VULKAN_LOADER} ${here}/new-loader.so SYMBOLIC)
file(CREATE_LINK ${SYSTEM_VULKAN_LOADER} ${here}/old-loader.so SYMBOLIC)
# The SDK's lavapipe needs its own, newer copy of this, which Debian's programs would load first.
if(EXISTS ${SHADERBREAK_SDK}/lib/libxcb-dri3.so.0)
  link_in_tree(tests/programs/loader/libxcb-dri3.so.0 ${SHADERBREAK_SDK}/lib/libxcb-dri3.so.0)
endif()
file(WRITE ${here}/main-driver "${MAIN_DRIVER}")
file(WRITE ${here}/system-driver "${SYSTEM_LAVAPIPE}")

foreach(script gfxreconstruct renderdoc validation)
  add_test(NAME programs.${script}
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${PROJECT_BINARY_DIR})
endforeach()
set(run bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${PROJECT_BINARY_DIR})
add_test(NAME programs.vkcube COMMAND ${run} vkcube vkcube-replay)
# Only `ctest -C apps` has these, as ./dev apps must install them first. The slowest come first.
foreach(program llama mpv-next mpv zink libplacebo conda-libplacebo ffmpeg conda-ffmpeg zink-gears
                vkd3d-triangle vkd3d-gears)
  add_test(NAME apps.${program} CONFIGURATIONS apps COMMAND ${run} ${program})
endforeach()
set_folder_tests(TIMEOUT 300)
