# add_suites(<group> <pattern>... LIBRARIES <library>... [DEPENDS <target>...]) makes the program
# <group>_<name> and the test <group>.<name> from each test_<name>.c that a pattern matches.
function(add_suites group)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "LIBRARIES;DEPENDS")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_UNPARSED_ARGUMENTS})
  foreach(source ${sources})
    string(REGEX REPLACE "^.*/test_([^/]*)\\.c$" "\\1" name ${source})
    add_executable(${group}_${name} ${source})
    target_link_libraries(${group}_${name} PRIVATE ${arg_LIBRARIES})
    if(arg_DEPENDS)
      add_dependencies(${group}_${name} ${arg_DEPENDS})
    endif()
    add_test(NAME ${group}.${name} COMMAND ${group}_${name})
  endforeach()
endfunction()

# add_unit_suites(<pattern>...) is for suites that need no driver.
function(add_unit_suites)
  add_suites(unit ${ARGN} LIBRARIES sb_unit_suite DEPENDS shaderbreak test_shaders)
endfunction()

# set_folder_tests(<property> <value>...) applies to the tests that this folder has so far.
function(set_folder_tests)
  get_property(names DIRECTORY PROPERTY TESTS)
  set_tests_properties(${names} PROPERTIES ${ARGN})
endfunction()
