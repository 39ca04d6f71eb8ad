# Test shaders are compiled from source into one folder, where programs load them by name.
find_program(GLSLANG glslang HINTS ${SHADERBREAK_SDK}/bin REQUIRED)
find_program(SPIRV_AS spirv-as HINTS ${SHADERBREAK_SDK}/bin REQUIRED)
find_program(SPIRV_OPT spirv-opt HINTS ${SHADERBREAK_SDK}/bin REQUIRED)
find_program(SPIRV_VAL spirv-val HINTS ${SHADERBREAK_SDK}/bin REQUIRED)
set(SHADER_FOLDER ${PROJECT_BINARY_DIR}/shaders)
file(MAKE_DIRECTORY ${SHADER_FOLDER})

# add_shader(<name> <source> [COMPILER <glslang>] [OPTIMIZE] [FLAGS <flag>...]) makes <name>.spv
# from GLSL or from .spvasm, and appends it to the caller's list SHADERS. The compiler runs in the
# source's folder, so debug info holds the bare file name. FLAGS default to -gVS for GLSL.
function(add_shader name source)
  cmake_parse_arguments(PARSE_ARGV 2 arg OPTIMIZE COMPILER FLAGS)
  get_filename_component(source ${source} ABSOLUTE)
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(file ${source} NAME)
  set(output ${SHADER_FOLDER}/${name}.spv)
  if(file MATCHES "\\.spvasm$")
    set(commands COMMAND ${SPIRV_AS} --target-env vulkan1.1 ${arg_FLAGS} ${file} -o ${output})
  else()
    if(NOT arg_COMPILER)
      set(arg_COMPILER ${GLSLANG})
    endif()
    if(NOT arg_FLAGS)
      set(arg_FLAGS -gVS)
    endif()
    set(commands COMMAND ${arg_COMPILER} --quiet -V ${arg_FLAGS} -I${PROJECT_SOURCE_DIR}/shaders
                         ${file} -o ${output})
  endif()
  if(arg_OPTIMIZE)
    list(APPEND commands COMMAND ${SPIRV_OPT} -O ${output} -o ${output})
  endif()
  file(GLOB includes ${folder}/*.glsl)
  add_custom_command(OUTPUT ${output} ${commands} WORKING_DIRECTORY ${folder} VERBATIM
                     DEPENDS ${source} ${includes} ${PROJECT_SOURCE_DIR}/shaders/shaderbreak.glsl)
  set(SHADERS ${SHADERS} ${output} PARENT_SCOPE)
endfunction()
