/* Passes that take non-semantic instructions out. */
#include "spirv/passes.h"

#include <string.h>

static bool uses_removed(const struct sb_builder *b, const struct sb_inst *inst)
{
    for (size_t word = SB_FIRST_DEBUG_OPERAND; word < inst->length; word++) {
        const struct sb_inst *operand = sb_definition(b->module, inst->words[word]);
        if (operand && sb_is_removed(b, operand))
            return true;
    }
    return false;
}

/* `sets` has a bit for each enum sb_set. */
static void remove_sets(struct sb_builder *b, unsigned sets)
{
    const struct sb_module *module = b->module;
    SB_EACH (import, module->imports)
        if (sets & 1U << import->set)
            sb_remove(b, import->inst);
    SB_EACH (inst, module->insts) {
        const struct sb_import *import = sb_import_of(module, inst);
        if (import && (sets & 1U << import->set ||
                       (import->set == SB_SET_NON_SEMANTIC && uses_removed(b, inst))))
            sb_remove(b, inst);
    }
}

void sb_pass_remove_debug_info(struct sb_builder *b)
{
    remove_sets(b, 1U << SB_SET_SHADER_DEBUG_INFO | 1U << SB_SET_BAD_DEBUG_INFO |
                       1U << SB_SET_OPENCL_DEBUG_INFO | 1U << SB_SET_OLD_DEBUG_INFO);
}

void sb_pass_remove_breaks(struct sb_builder *b)
{
    remove_sets(b, 1U << SB_SET_BREAK);
}

void sb_pass_tidy_extensions(struct sb_builder *b)
{
    static const char non_semantic[] = "NonSemantic.";
    const struct sb_module *module = b->module;
    bool has_non_semantic = false;
    SB_EACH (import, module->imports)
        has_non_semantic |= !sb_is_removed(b, import->inst) &&
                            strncmp(import->name, non_semantic, strlen(non_semantic)) == 0;

    struct sb_insts extensions = sb_section(module, SB_SECTION_EXTENSIONS);
    SB_EACH (inst, extensions) {
        const char *name = inst->op == SpvOpExtension ? sb_literal_string(inst, 1) : "";
        /* glslang 12 declares the set's name as an extension, which no driver has. */
        if (strcmp(name, "NonSemantic.DebugBreak") == 0 ||
            (!has_non_semantic && (strcmp(name, "SPV_KHR_non_semantic_info") == 0 ||
                                   strcmp(name, "SPV_KHR_relaxed_extended_instruction") == 0)))
            sb_remove(b, inst);
    }
}
