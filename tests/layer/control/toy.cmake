# Also included by the cross builds.
add_library(sb_control_toy STATIC ${CMAKE_CURRENT_LIST_DIR}/toy.c)
target_link_libraries(sb_control_toy PUBLIC sb_layer)
target_link_options(sb_control_toy INTERFACE LINKER:--wrap=sb_os_is_elevated)
add_executable(control_program ${CMAKE_CURRENT_LIST_DIR}/program.c)
target_link_libraries(control_program PRIVATE sb_control_toy)
