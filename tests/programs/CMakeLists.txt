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
file(WRITE ${here}/main-driver "${MAIN_DRIVER}")
file(WRITE ${here}/system-driver "${SYSTEM_LAVAPIPE}")

foreach(script gfxreconstruct renderdoc validation)
  add_test(NAME programs.${script}
           COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${script}.sh ${PROJECT_BINARY_DIR})
endforeach()
add_test(NAME programs.vkcube
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/run.sh ${PROJECT_BINARY_DIR} vkcube vkcube-replay)
get_property(tests DIRECTORY PROPERTY TESTS)
set_tests_properties(${tests} PROPERTIES TIMEOUT 300)
