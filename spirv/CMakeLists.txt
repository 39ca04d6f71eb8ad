generate(grammar spirv_grammar.c generate_spirv_grammar.py
         ${SPIRV_INCLUDE_DIR}/spirv/unified1/spirv.core.grammar.json)
file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(sb_spirv STATIC ${sources} ${grammar})
target_link_libraries(sb_spirv PUBLIC sb_base)
