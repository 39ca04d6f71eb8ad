# The doctor's shaders are compiled into the command, so that it needs no compiler where it runs.
find_program(GLSLANG glslang HINTS ${SHADERBREAK_SDK}/bin REQUIRED)
foreach(stage comp vert frag)
  set(words ${PROJECT_BINARY_DIR}/generated/doctor_${stage}.inc)
  add_custom_command(OUTPUT ${words}
    COMMAND ${GLSLANG} --quiet -V -gVS -x -S ${stage} -DSTAGE_${stage} -I${PROJECT_SOURCE_DIR}/shaders
            doctor_shader.glsl -o ${words}
    DEPENDS doctor_shader.glsl ${PROJECT_SOURCE_DIR}/shaders/shaderbreak.glsl
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} VERBATIM)
  target_sources(shaderbreak PRIVATE ${words})
endforeach()
