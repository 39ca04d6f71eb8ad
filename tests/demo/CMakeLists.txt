add_shader(particles ${PROJECT_SOURCE_DIR}/shaders/particles.comp)
add_executable(shaderbreak-demo demo.c ${SHADERS})
target_link_libraries(shaderbreak-demo PRIVATE sb_test_gpu)

set(SHADERS)
add_shader(lamp-vert screen.vert)
add_shader(lamp-frag lamp.frag)
add_executable(shaderbreak-lamp lamp.c ${SHADERS})
target_link_libraries(shaderbreak-lamp PRIVATE sb_test_gpu)
