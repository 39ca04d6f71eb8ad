foreach(stage rgen rmiss rcall rint rahit rchit)
  string(TOUPPER ${stage} macro)
  add_shader(rays-${stage} rays.glsl FLAGS -gVS --target-env vulkan1.2 -S ${stage} -D${macro})
endforeach()
add_shader(two-stages two-stages.spvasm)
add_custom_target(pipelines-shaders DEPENDS ${SHADERS})
add_dependencies(test_shaders pipelines-shaders)

target_sources(layer_rays PRIVATE scene.c)
