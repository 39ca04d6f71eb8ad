# The doctor's shaders are compiled into the command, so that it needs no compiler where it runs.
find_program(GLSLANG glslang HINTS ${SHADERBREAK_SDK}/bin REQUIRED)
function(embed_shader name source)
  set(words ${PROJECT_BINARY_DIR}/generated/doctor_${name}.inc)
  add_custom_command(OUTPUT ${words}
    COMMAND ${GLSLANG} --quiet -V -gVS -x ${ARGN} -I${PROJECT_SOURCE_DIR}/shaders ${source} -o ${words}
    DEPENDS doctor/${source} ${PROJECT_SOURCE_DIR}/shaders/shaderbreak.glsl
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/doctor VERBATIM)
  target_sources(shaderbreak PRIVATE ${words})
endfunction()
foreach(stage comp vert frag)
  embed_shader(${stage} doctor_shader.glsl -S ${stage} -DSTAGE_${stage})
endforeach()
embed_shader(control doctor_control.comp)
