file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(sb_base STATIC ${sources})
