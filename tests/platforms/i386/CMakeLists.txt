# 32-bit builds of two test programs, which run on Debian's 32-bit loader and lavapipe.
set(SHADERBREAK_I386_RUNTIME "" CACHE PATH "Debian's mesa-vulkan-drivers:i386 and all it needs")
set(tests ${PROJECT_SOURCE_DIR}/tests)
set(native ${SHADERBREAK_HOST_BUILD})
set(runtime ${SHADERBREAK_I386_RUNTIME})
include(${tests}/Tree.cmake)
link_in_tree(shaders ${native}/shaders)

load_cache(${native} READ_WITH_PREFIX native_ VOLK_FOLDER)
# A copy, since volk may lie among the host's headers.
file(COPY ${native_VOLK_FOLDER}/volk.c ${native_VOLK_FOLDER}/volk.h DESTINATION volk)
set(volk ${CMAKE_CURRENT_BINARY_DIR}/volk)
set_source_files_properties(${volk}/volk.c PROPERTIES COMPILE_OPTIONS -w)
add_library(sb_i386_support STATIC ${volk}/volk.c ${tests}/support/canvas.c
            ${tests}/support/files.c ${tests}/support/gpu.c ${tests}/support/tree.c)
target_include_directories(sb_i386_support SYSTEM PUBLIC ${volk})
target_link_libraries(sb_i386_support PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(sb_i386_support INTERFACE
                    LINKER:--dynamic-linker=${runtime}/lib/i386-linux-gnu/ld-linux.so.2)
add_executable(shaderbreak-lamp ${tests}/demo/lamp.c)
# run-subject names the spy layer's state, which no test here uses.
file(CONFIGURE OUTPUT no_spy.c CONTENT "#include \"tests/support/mocks/spy.h\"\nstruct spy spy;\n")
add_executable(run-subject ${tests}/cli/run/subject.c ${CMAKE_CURRENT_BINARY_DIR}/no_spy.c)
target_link_libraries(shaderbreak-lamp PRIVATE sb_i386_support)
target_link_libraries(run-subject PRIVATE sb_i386_support)

load_cache(${native} READ_WITH_PREFIX native_ SDK_VULKAN_LOADER SYSTEM_VULKAN_LOADER SYSTEM_LAVAPIPE)
add_test(NAME i386 COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_i386.py)
set(environment BUILD=${native} I386_BUILD=${PROJECT_BINARY_DIR} I386_RUNTIME=${runtime}
    CMAKE=${CMAKE_COMMAND} MAIN_DRIVER=${native_SYSTEM_LAVAPIPE} PYTHONPATH=${tests}/cli/run
    NEW_LOADER=${native_SDK_VULKAN_LOADER} OLD_LOADER=${native_SYSTEM_VULKAN_LOADER})
set_tests_properties(i386 PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 300)
