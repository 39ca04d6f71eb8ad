foreach(name tally spin)
  add_shader(${name} ${name}.comp)
endforeach()
add_shader_group(faults)
