add_subdirectory(control)
add_subdirectory(unit)

# Every other suite runs on the main driver.
set(patterns catch commands debugger device hits output pipelines queue shaders)
list(TRANSFORM patterns APPEND /test_*.c)
add_suites(layer ${patterns} test_failures.c test_growth.c LIBRARIES sb_layer_suite
           DEPENDS VkLayer_shaderbreak describe-device shaderbreak test_shaders)
target_link_libraries(layer_expressions PRIVATE sb_random_expressions)
# This one has a build to itself, under ThreadSanitizer, so it asks for little.
add_suites(layer test_threads.c LIBRARIES sb_fixture
           DEPENDS VkLayer_shaderbreak describe-device faults-shaders)
foreach(suite dispatch failures growth)
  add_dependencies(layer_${suite} VkLayer_counted)
endforeach()

# The sanitizers would see the same code of ours again, and slow these drivers' compilers down.
if(NOT SHADERBREAK_SANITIZE)
  # The core suites also run on the distribution's lavapipe and loader, and on SwiftShader.
  foreach(suite activation tools hits graphics completion attribution command features variables
                counting symbols live pause dispatch planted accesses coverage)
    add_test(NAME system.${suite} COMMAND layer_${suite} --old-loader --driver ${SYSTEM_LAVAPIPE})
    add_test(NAME swiftshader.${suite} COMMAND layer_${suite} --driver ${SWIFTSHADER})
  endforeach()
  add_test(NAME swiftshader.depth COMMAND layer_stages --driver ${SWIFTSHADER} *hidden_fragment*)
  # A driver that is newer than its loader has commands that the loader does not know.
  add_test(NAME system.dispatch-new-driver COMMAND layer_dispatch --old-loader)
endif()
set_folder_tests(TIMEOUT 300)
# A fresh build has no times to go by. The longest start first, so that none runs alone at the end.
get_property(tests DIRECTORY PROPERTY TESTS)
list(FILTER tests INCLUDE REGEX "\\.(failures|growth|planted|rays|symbols)$")
set_tests_properties(${tests} PROPERTIES COST 10)
allow_skips()
