#include "spirv/analysis/undefined.h"

#define ALL UINT32_MAX
/* A sweep carries the facts around one more loop. */
#define MAX_SWEEPS 16

struct sweep {
    const struct sb_module *module;
    uint32_t *masks;
};

static uint32_t mask_of(const struct sweep *sweep, uint32_t id)
{
    return id < sweep->module->id_count ? sweep->masks[id] : 0;
}

/* 1 for anything but a vector. */
static uint32_t components(const struct sweep *sweep, uint32_t id)
{
    const struct sb_inst *type = sb_type_of(sweep->module, id);
    return type && type->op == SpvOpTypeVector && type->words[3] <= 16 ? type->words[3] : 1;
}

/* The bits of the parts that the value has. */
static uint32_t whole(const struct sweep *sweep, uint32_t id)
{
    const struct sb_inst *type = sb_type_of(sweep->module, id);
    uint32_t parts = 1;
    if (type && (type->op == SpvOpTypeVector || type->op == SpvOpTypeMatrix))
        parts = type->words[3];
    else if (type && type->op == SpvOpTypeStruct)
        parts = type->length - 2U;
    else if (type && (type->op == SpvOpTypeArray || type->op == SpvOpTypeVectorIdEXT) &&
             !sb_constant_u32(sweep->module, type->words[3], &parts))
        return ALL;
    return parts < 32 ? (1U << parts) - 1 : ALL;
}

static uint32_t construct(const struct sweep *sweep, const struct sb_inst *inst)
{
    bool is_vector = components(sweep, inst->id) > 1;
    uint32_t mask = 0;
    for (uint32_t word = 3, part = 0; word < inst->length; word++) {
        uint32_t count = is_vector ? components(sweep, inst->words[word]) : 1;
        for (uint32_t i = 0; i < count; i++, part++)
            if (mask_of(sweep, inst->words[word]) & (count > 1 ? sb_part_bit(i) : ALL))
                mask |= sb_part_bit(part);
    }
    return mask;
}

static uint32_t shuffle(const struct sweep *sweep, const struct sb_inst *inst)
{
    uint32_t first_count = components(sweep, inst->words[3]);
    uint32_t mask = 0;
    for (uint32_t word = 5; word < inst->length; word++) {
        uint32_t index = inst->words[word];
        bool second = index >= first_count;
        if (index == UINT32_MAX || mask_of(sweep, inst->words[3 + second]) &
                                       sb_part_bit(second ? index - first_count : index))
            mask |= sb_part_bit(word - 5);
    }
    return mask;
}

static uint32_t insert(const struct sweep *sweep, const struct sb_inst *inst)
{
    uint32_t index = sb_word(inst, 5);
    uint32_t mask = mask_of(sweep, inst->words[4]);
    if (inst->length == 6 && index < 31)
        mask &= ~sb_part_bit(index);
    return mask_of(sweep, inst->words[3]) ? mask | sb_part_bit(index) : mask;
}

static uint32_t from_operands(const struct sweep *sweep, const struct sb_inst *inst)
{
    bool copies = inst->op == SpvOpPhi || inst->op == SpvOpSelect || inst->op == SpvOpCopyObject ||
                  inst->op == SpvOpCopyLogical;
    uint32_t count = components(sweep, inst->id);
    uint32_t mask = 0;
    struct sb_uses uses = sb_uses_of(inst);
    /* Arithmetic on a whole undefined value is the shader's own doing, and its result is real. */
    for (uint32_t id; (copies || count > 1) && sb_next_use(&uses, &id);)
        if (mask_of(sweep, id) &&
            (copies || (mask_of(sweep, id) != whole(sweep, id) && components(sweep, id) == count)))
            mask |= mask_of(sweep, id);
    return mask;
}

static uint32_t compute(const struct sweep *sweep, const struct sb_inst *inst)
{
    switch (inst->op) {
    case SpvOpUndef:
        return ALL;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct:
        return construct(sweep, inst);
    case SpvOpVectorShuffle:
        return shuffle(sweep, inst);
    case SpvOpCompositeInsert:
        return insert(sweep, inst);
    case SpvOpCompositeExtract:
        return mask_of(sweep, inst->words[3]) & sb_part_bit(sb_word(inst, 4)) ? ALL : 0;
    default:
        return from_operands(sweep, inst);
    }
}

const uint32_t *sb_find_undefined(struct sb_arena *arena, const struct sb_module *module)
{
    struct sweep sweep = {module, sb_alloc(arena, module->id_count, sizeof *sweep.masks)};
    bool changed = true;
    for (int round = 0; changed && round <= MAX_SWEEPS; round++) {
        changed = false;
        SB_EACH (inst, module->insts) {
            if (!inst->id)
                continue;
            /* What has not settled by the last sweep cannot be trusted. */
            uint32_t mask =
                round == MAX_SWEEPS && inst->op == SpvOpPhi ? ALL : compute(&sweep, inst);
            mask &= mask ? whole(&sweep, inst->id) : 0;
            changed |= (mask & ~sweep.masks[inst->id]) != 0;
            sweep.masks[inst->id] |= mask;
        }
    }
    return sweep.masks;
}
