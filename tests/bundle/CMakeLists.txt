# The bundle takes its tools from the conda environment, whose binaries suit any glibc and whose
# packages have their licences. A sanitized build is not one to ship.
if(SHADERBREAK_SANITIZE)
  return()
elseif(NOT EXISTS ${SHADERBREAK_SDK}/conda-meta)
  add_test(NAME bundle.moved
           COMMAND sh -c "echo '# skipping: the SDK is not that of environment.yml' && exit 77")
  allow_skips()
  return()
endif()

get_property(programs DIRECTORY ../layer PROPERTY BUILDSYSTEM_TARGETS)
list(FILTER programs INCLUDE REGEX "^layer_")
list(APPEND programs describe-device shaderbreak shaderbreak-bench)
set(pack Python3::Interpreter ${PROJECT_SOURCE_DIR}/scripts/bundle.py ${PROJECT_BINARY_DIR}
         ${SHADERBREAK_SDK} ${programs})
add_custom_target(bundle COMMAND ${pack} --output ${PROJECT_BINARY_DIR}/shaderbreak-bundle.tar.gz
                  USES_TERMINAL VERBATIM)
add_dependencies(bundle ${programs})

list(TRANSFORM pack REPLACE "^Python3::Interpreter$" ${Python3_EXECUTABLE})
add_test(NAME bundle.moved
         COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/moved.sh ${SWIFTSHADER} ${pack})
set_tests_properties(bundle.moved PROPERTIES TIMEOUT 300)
