# The distribution's Python is the one that has its packages.
find_program(SYSTEM_PYTHON python3 HINTS /usr/bin REQUIRED)

add_shader(trace-screen ../demo/screen.vert)
add_shader(trace-rounds rounds.comp)
add_shader(trace-rounds-optimized rounds.comp OPTIMIZE)
add_shader(trace-rounds-lines rounds.comp OPTIMIZE FLAGS -g)
add_shader(trace-rounds-bare rounds.comp FLAGS -g0)
add_shader(trace-memory memory.comp FLAGS -gVS --target-env vulkan1.2)
add_shader(trace-asserting asserting.comp)
add_shader(trace-copies copies.spvasm)
add_shader(trace-reads reads.comp OPTIMIZE)
add_shader(trace-tinted layers.frag)
add_shader(trace-discarding layers.frag FLAGS -gVS -DLEAVE=discard)
add_shader(trace-demoting layers.frag FLAGS -gVS -DLEAVE=demote)
add_executable(trace-subject subject.c ${SHADERS})
target_link_libraries(trace-subject PRIVATE sb_test_environment sb_test_gpu)
add_dependencies(trace-subject VkLayer_shaderbreak shaderbreak)

add_unit_suites(test_*.c)
add_dependencies(unit_replay trace-subject)

set(suites recording reading)
if(SHADERBREAK_SANITIZE)
  # The light tests that reach the most code that handles memory.
  set(only -k Cuts -k history -k hits_again -k damaged -k page_has)
else()
  add_dependencies(trace-subject shaderbreak-lamp)
endif()
foreach(suite ${suites})
  add_test(NAME trace.${suite}
           COMMAND ${SYSTEM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py ${only})
  set_tests_properties(trace.${suite} PROPERTIES TIMEOUT 300 ENVIRONMENT
    "BUILD=${PROJECT_BINARY_DIR};MAIN_DRIVER=${MAIN_DRIVER};OTHER_DRIVERS=${SYSTEM_LAVAPIPE}:${SWIFTSHADER}")
endforeach()
