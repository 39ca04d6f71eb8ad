file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(sb_report STATIC ${sources})
target_link_libraries(sb_report PUBLIC sb_spirv ${JSON_C_LIBRARY})
