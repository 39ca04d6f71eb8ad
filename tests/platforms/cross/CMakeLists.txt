# The tests of a cross build. Shaders and tools are those of the native one.
option(SHADERBREAK_ALL_CROSS_TESTS "Also the slow suites" OFF)
set(tests ${PROJECT_SOURCE_DIR}/tests)
set(scripts ${tests}/platforms)
set(native ${SHADERBREAK_HOST_BUILD})
set(emulator ${CMAKE_CROSSCOMPILING_EMULATOR})

add_executable(platforms_os ${tests}/os/test_os.c)
target_link_libraries(platforms_os PRIVATE sb_layer)
add_test(NAME os COMMAND bash ${tests}/os/os.sh ${emulator} $<TARGET_FILE:platforms_os>)
add_test(NAME same_cli
         COMMAND bash ${scripts}/same_cli.sh ${native} ${emulator} $<TARGET_FILE:shaderbreak>)
include(${tests}/layer/control/toy.cmake)
add_test(NAME ctl COMMAND bash ${tests}/layer/control/ctl.sh $<TARGET_FILE:control_program>
         $<TARGET_FILE:shaderbreak> ${emulator})

if(WIN32)
  add_subdirectory(../windows windows)
  return()
endif()

include(${tests}/Tree.cmake)
link_in_tree(shaders ${native}/shaders)
foreach(tool as dis opt val)
  link_in_tree(tools/bin/spirv-${tool} ${native}/tools/bin/spirv-${tool})
endforeach()
list(JOIN emulator " " prefix)
set(cli ${PROJECT_BINARY_DIR}/tools/bin/shaderbreak)
file(GENERATE OUTPUT ${cli} CONTENT "#!/bin/sh\nexec ${prefix} '$<TARGET_FILE:shaderbreak>' \"$@\"\n"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
find_library(CMOCKA_LIBRARY cmocka REQUIRED)
set(support support/checks.c support/files.c support/promises.c support/tree.c support/unit.c
    spirv/check/fuzz.c spirv/check/modules.c spirv/check/mutate.c spirv/check/pairs.c
    spirv/variables/fuzz.c)
list(TRANSFORM support PREPEND ${tests}/)
add_library(sb_cross_support STATIC ${support})
target_link_libraries(sb_cross_support PUBLIC sb_layer ${CMOCKA_LIBRARY})
find_path(CMOCKA_INCLUDE_DIR cmocka.h REQUIRED)
target_include_directories(sb_cross_support SYSTEM PUBLIC ${CMOCKA_INCLUDE_DIR})
target_compile_definitions(sb_cross_support PUBLIC BUILD_FOLDER="${native}"
                           GRAMMAR_FOLDER="${SPIRV_INCLUDE_DIR}/spirv/unified1")

set(suites check_cases check_table unit_breakpoints unit_context unit_numbers unit_recording
           unit_source_writes unit_sources unit_strings)
if(SHADERBREAK_ALL_CROSS_TESTS)
  list(APPEND suites check_input check_operands check_properties check_rules unit_fuzz
                     unit_semantic_hash unit_strip)
endif()
foreach(name ${suites})
  string(REGEX REPLACE "^[a-z]+_(.*)$" "test_\\1.c" file ${name})
  file(GLOB_RECURSE source ${tests}/spirv/${file} ${tests}/report/${file} ${tests}/cli/${file})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE sb_cross_support)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
if(SHADERBREAK_ALL_CROSS_TESTS)
  target_sources(unit_semantic_hash PRIVATE ${tests}/support/tools.c)
  target_sources(unit_strip PRIVATE ${tests}/support/tools.c)
endif()
allow_skips()
