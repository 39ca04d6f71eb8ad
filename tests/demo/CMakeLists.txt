add_shader(particles ${PROJECT_SOURCE_DIR}/shaders/particles.comp)
add_executable(shaderbreak-demo demo.c ${SHADERS})
target_link_libraries(shaderbreak-demo PRIVATE sb_test_gpu)
