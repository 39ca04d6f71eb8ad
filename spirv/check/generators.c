#include "spirv/check/generators.h"

#define ASSEMBLER 7

/* By their numbers in Khronos's registry. */
const char *sb_generator_name(uint32_t generator)
{
    static const char *const tools[] = {
        [ASSEMBLER] = "spirv-as", [8] = "glslang", [13] = "shaderc", [14] = "DXC",  [15] = "rspirv",
        [17] = "spirv-link",      [18] = "vkd3d",  [21] = "clspv",   [23] = "Tint", [24] = "ANGLE",
        [27] = "rust-gpu",        [28] = "Naga",   [40] = "Slang",   [41] = "Zig",  [43] = "LLVM",
    };
    return generator >> 16 < SB_COUNT(tools) ? tools[generator >> 16] : NULL;
}

/* NULL if the finding is not the compiler's fault. */
static const char *remedy(const struct sb_findings *findings, enum sb_rule rule)
{
    switch (rule) {
    case SB_RULE_NOT_SPIRV:
    case SB_RULE_MALFORMED:
    case SB_RULE_LIMIT:
    case SB_RULE_VERSION_NEWER:
    case SB_RULE_OPERAND_UNKNOWN:
    case SB_RULE_PRINTF_FORMAT:
        return NULL;
    case SB_RULE_DUPLICATE_ID:
        return "passes the module on unwatched";
    default:
        return sb_has_invalid_debug_info(findings) ? "keeps the debug info from the driver"
               : findings->invalid_breaks          ? "keeps the breaks from the driver"
                                                   : "allows for it";
    }
}

void sb_name_generator(struct sb_arena *arena, uint32_t generator, struct sb_findings *findings)
{
    const char *tool = generator >> 16 == ASSEMBLER ? NULL : sb_generator_name(generator);
    SB_EACH (finding, findings->list)
        if (tool && remedy(findings, finding->rule))
            finding->message = sb_format(arena, "%s. The module is from %s, and the layer %s",
                                         finding->message, tool, remedy(findings, finding->rule));
}
