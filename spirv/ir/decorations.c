#include "spirv/ir/decorations.h"

#include "base/table.h"

struct sb_decorations sb_index_decorations(struct sb_arena *arena, const struct sb_module *module)
{
    struct sb_decorations decorations = {0};
    struct sb_insts annotations = sb_section(module, SB_SECTION_ANNOTATIONS);
    SB_EACH (inst, annotations) {
        bool of_member = inst->op == SpvOpMemberDecorate;
        if (!of_member && inst->op != SpvOpDecorate)
            continue;
        const uint32_t key[] = {inst->words[1], of_member ? inst->words[2] : SB_NO_MEMBER,
                                inst->words[2 + of_member]};
        *sb_table_slot(arena, &decorations.table, key, sizeof key) = (void *)inst;
    }
    return decorations;
}

bool sb_find_decoration(struct sb_decorations decorations, uint32_t id, uint32_t member,
                        SpvDecoration decoration, uint32_t *value)
{
    const uint32_t key[] = {id, member, decoration};
    const struct sb_inst *inst = sb_table_find(decorations.table, key, sizeof key);
    if (inst && value)
        *value = sb_word(inst, member == SB_NO_MEMBER ? 3 : 4);
    return inst;
}
