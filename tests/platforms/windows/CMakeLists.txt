# The tests of the Windows build. wine.sh must be around CTest.
add_test(NAME files COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/files.sh ${PROJECT_BINARY_DIR})
add_test(NAME msvc COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/msvc.sh ${PROJECT_SOURCE_DIR}
         ${PROJECT_BINARY_DIR} ${SPIRV_INCLUDE_DIR} ${VULKAN_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR}
         ${JSON_C_INCLUDE_DIR})
find_program(NODE NAMES node nodejs REQUIRED)
add_test(NAME extension COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/extension.js)
add_executable(control_pipe pipe.c)
target_link_libraries(control_pipe PRIVATE sb_control_toy)
add_test(NAME pipe COMMAND control_pipe)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
add_library(vulkan-1 SHARED loader.c)
# Beside the programs, it would hide any other loader.
set_target_properties(vulkan-1 PROPERTIES PREFIX "" RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/loader)
target_link_libraries(vulkan-1 PRIVATE ${JSON_C_LIBRARY})
add_executable(prompt prompt.c)

# A copy, since volk may lie among the host's headers.
load_cache(${native} READ_WITH_PREFIX native_ VOLK_FOLDER)
file(COPY ${native_VOLK_FOLDER}/volk.c ${native_VOLK_FOLDER}/volk.h DESTINATION volk)
set(volk ${CMAKE_CURRENT_BINARY_DIR}/volk)
set_source_files_properties(${volk}/volk.c PROPERTIES COMPILE_OPTIONS -w)
add_library(sb_windows_gpu STATIC ${tests}/support/gpu.c support.c ${volk}/volk.c)
target_include_directories(sb_windows_gpu SYSTEM PUBLIC ${volk})
add_executable(demo ${tests}/demo/demo.c)
add_executable(subject subject.c)
add_executable(gui_subject subject.c)
target_link_libraries(demo PRIVATE sb_windows_gpu)
target_link_libraries(subject PRIVATE sb_windows_gpu -municode)
target_link_libraries(gui_subject PRIVATE sb_windows_gpu -municode -Wl,--subsystem,windows)

# They share one registry. Python is named by its path, or CTest would give it to Wine.
foreach(suite run install dap)
  add_test(NAME ${suite} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${suite}.py)
  set_tests_properties(${suite} PROPERTIES RESOURCE_LOCK registry TIMEOUT 600
                       ENVIRONMENT "BUILD=${PROJECT_BINARY_DIR};NATIVE=${native}")
endforeach()
