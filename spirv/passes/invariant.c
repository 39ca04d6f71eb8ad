/* A pipeline that is rebuilt with other sites must still give the depths of a prepass that was not.
 * Vulkan promises that only for a position that is invariant in both. */
#include "spirv/passes/passes.h"

#define WHOLE UINT32_MAX

static bool is_position(const struct sb_inst *inst)
{
    size_t word = inst->op == SpvOpMemberDecorate ? 3 : 2;
    return (inst->op == SpvOpDecorate || inst->op == SpvOpMemberDecorate) &&
           sb_word(inst, word) == SpvDecorationBuiltIn && inst->length > word + 1 &&
           inst->words[word + 1] == SpvBuiltInPosition;
}

void sb_pass_fix_positions(struct sb_rewriting *r)
{
    struct sb_builder *b = r->b;
    if (!r->options->fix_positions)
        return;
    struct sb_insts annotations = sb_section(b->module, SB_SECTION_ANNOTATIONS);
    struct sb_memo invariant = {0};
    SB_EACH (inst, annotations) {
        if (inst->op == SpvOpDecorate && inst->words[2] == SpvDecorationInvariant)
            *SB_MEMO(b->arena, &invariant, bool, inst->words[1], WHOLE) = true;
        if (inst->op == SpvOpMemberDecorate && sb_word(inst, 3) == SpvDecorationInvariant)
            *SB_MEMO(b->arena, &invariant, bool, inst->words[1], inst->words[2]) = true;
    }
    SB_EACH (inst, annotations) {
        bool is_member = inst->op == SpvOpMemberDecorate;
        if (!is_position(inst) || *SB_MEMO(b->arena, &invariant, bool, inst->words[1],
                                           is_member ? inst->words[2] : WHOLE))
            continue;
        if (is_member)
            SB_DECLARE(b, SB_SECTION_ANNOTATIONS, SpvOpMemberDecorate, inst->words[1],
                       inst->words[2], SpvDecorationInvariant);
        else
            SB_DECORATE(b, inst->words[1], SpvDecorationInvariant);
    }
}
