add_shader(trace-screen screen.vert)
add_executable(trace-subject subject.c ${SHADERS})
target_link_libraries(trace-subject PRIVATE sb_test_environment sb_test_gpu)
add_dependencies(trace-subject VkLayer_shaderbreak shaderbreak)
