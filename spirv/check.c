#include "spirv/check.h"

#include <string.h>

void sb_check(struct sb_arena *arena, const struct sb_module *module, struct sb_findings *findings)
{
    SB_EACH (import, module->imports) {
        uint32_t word = sb_offset(module, import->inst);
        if (import->set == SB_SET_BAD_DEBUG_INFO)
            sb_add_finding(arena, findings, SB_RULE_VERSION_INVALID, word,
                           "the import \"%.80s\" must end in a version of 100 or more, such as "
                           "\".100\"; its debug info is not read",
                           import->name);
        else if (import->version > SB_NEWEST_DEBUG_INFO)
            sb_add_finding(arena, findings, SB_RULE_VERSION_NEWER, word,
                           "the import \"%s\" is newer than version %d, the last that shaderbreak "
                           "knows; what it adds is skipped",
                           import->name, SB_NEWEST_DEBUG_INFO);
        else if (strcmp(import->name, "NonSemantic.Shader.DebugInfo") == 0)
            sb_add_finding(arena, findings, SB_RULE_VERSION_MISSING, word,
                           "the import \"%s\" has no version, so no tool reads it as debug info; "
                           "add one, such as \".100\"",
                           import->name);
    }
}
