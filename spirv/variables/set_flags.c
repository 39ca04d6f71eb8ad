#include "spirv/variables/set_flags.h"

#include "spirv/variables/assigned.h"

/* Each may take a register. */
#define MAX_WORDS 256

struct sb_set_flags *sb_new_set_flags(struct sb_flow *flow, struct sb_value_type_limits limits)
{
    struct sb_set_flags *flags = sb_alloc(flow->arena, 1, sizeof *flags);
    *flags = (struct sb_set_flags){flow, .value_types.limits = limits};
    return flags;
}

static bool sees_all_writes(const struct sb_flow *flow, const struct sb_inst *root)
{
    struct sb_accesses accesses = sb_accesses_of(flow, root->id);
    SB_EACH (access, accesses)
        if (access->inst->op != SpvOpLoad && !sb_writes_through(flow->module, access))
            return false;
    return root->op == SpvOpVariable;
}

static const struct sb_flagged_variable *variable_of(struct sb_set_flags *flags,
                                                     const struct sb_inst *root)
{
    struct sb_flow *flow = flags->flow;
    struct sb_flagged_variable *variable =
        SB_MEMO(flow->arena, &flags->by_root, struct sb_flagged_variable, root->id);
    if (variable->root)
        return variable;
    if (!flags->variables.count)
        flags->value_types = sb_new_value_types(flow, flow->arena, flags->value_types.limits);
    const struct sb_value_type *value_type =
        sb_stored_value_type(&flags->value_types, sb_type_of(flow->module, root->id)->words[3]);
    uint32_t words = (value_type->scalars + SB_FLAGS_PER_WORD - 1) / SB_FLAGS_PER_WORD;
    uint32_t first_id = flow->module->bound + flags->words;
    if (flags->words + words > MAX_WORDS || first_id + words >= SB_MAX_ID_BOUND)
        words = 0;
    *variable = (struct sb_flagged_variable){root, value_type, first_id, words,
                                             sees_all_writes(flow, root)};
    flags->words += words;
    SB_PUSH(flow->arena, flags->variables, variable);
    return variable;
}

struct sb_set_flag sb_set_flag_of(struct sb_set_flags *flags, const struct sb_inst *root,
                                  const struct sb_scalar_place *scalar)
{
    const struct sb_flagged_variable *variable = variable_of(flags, root);
    const struct sb_value_type *value_type = variable->value_type;
    uint32_t number = 0;
    for (uint32_t i = 0; i < scalar->depth; i++) {
        if (scalar->indexes[i] >= value_type->shown)
            return (struct sb_set_flag){0};
        struct sb_part part = sb_part(value_type, scalar->indexes[i]);
        number += part.first_scalar;
        value_type = part.value_type;
    }
    return (struct sb_set_flag){
        variable->words ? variable->first_id + number / SB_FLAGS_PER_WORD : 0,
        number % SB_FLAGS_PER_WORD, variable->sees_all_writes ? SB_UNSET : sb_may_be_unset};
}
