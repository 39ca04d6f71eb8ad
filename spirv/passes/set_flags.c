/* Keeps the flags of set_flags.h: clears them where a variable begins, and sets them at its stores.
 */
#include "spirv/passes/passes.h"

/* The scalars that one store writes. With an index that is not constant, `first` is only known when
 * the shader runs: it is then an id. */
struct stored {
    uint32_t offset, count;
    uint32_t first, is_in_range; /* ids, or 0 */
};

static void add_index(struct sb_builder *b, struct stored *stored,
                      const struct sb_value_type *value_type, uint32_t index)
{
    const struct sb_inst *type = sb_type_of(b->module, index);
    if (type->id != sb_uint_type(b))
        index = SB_VALUE(b, type->words[2] == 32 ? SpvOpBitcast : SpvOpUConvert, sb_uint_type(b),
                         index);
    uint32_t fits = sb_test(b, SpvOpULessThan, index, sb_uint(b, value_type->shown));
    uint32_t scalars = sb_compute(b, SpvOpIMul, index, sb_uint(b, value_type->element->scalars));
    stored->is_in_range =
        stored->first ? sb_test(b, SpvOpLogicalAnd, stored->is_in_range, fits) : fits;
    stored->first = stored->first ? sb_compute(b, SpvOpIAdd, stored->first, scalars) : scalars;
}

/* No scalars if it writes none that has a flag. */
static struct stored follow(struct sb_builder *b, const struct sb_flow *flow,
                            const struct sb_value_type *value_type, uint32_t pointer)
{
    struct sb_path path = sb_path_of(b->module, pointer);
    struct stored stored = {0};
    for (uint32_t i = 0; i < path.depth; i++) {
        uint32_t index = 0;
        if (!sb_constant_value(flow->constants, path.indexes[i], &index)) {
            const struct sb_inst *type = sb_type_of(b->module, path.indexes[i]);
            if (!value_type->element || !type || type->op != SpvOpTypeInt)
                return (struct stored){0};
            add_index(b, &stored, value_type, path.indexes[i]);
        }
        if (index >= value_type->shown)
            return (struct stored){0};
        struct sb_part part = sb_part(value_type, index);
        stored.offset += part.first_scalar;
        value_type = part.value_type;
    }
    stored.count = value_type->scalars;
    return stored;
}

/* The bits of a word that stand for the scalars below `end`. `base` is the scalar of its bit 0. */
static uint32_t bits_below(uint32_t end, uint32_t base)
{
    return end <= base                       ? 0
           : end - base >= SB_FLAGS_PER_WORD ? UINT32_MAX
                                             : (1U << (end - base)) - 1;
}

static uint32_t emit_bits_below(struct sb_builder *b, uint32_t first, uint32_t offset,
                                uint32_t base)
{
    uint32_t count = sb_compute(b, SpvOpIAdd, first, sb_uint(b, offset - base));
    uint32_t shift = sb_compute(b, SpvOpBitwiseAnd, count, sb_uint(b, SB_FLAGS_PER_WORD - 1));
    uint32_t some = sb_compute(
        b, SpvOpISub, sb_compute(b, SpvOpShiftLeftLogical, sb_uint(b, 1), shift), sb_uint(b, 1));
    uint32_t is_before = sb_test(b, SpvOpSLessThan, count, sb_uint(b, 0));
    return sb_choose(b, sb_test(b, SpvOpIEqual, count, shift), some,
                     sb_choose(b, is_before, sb_uint(b, 0), sb_uint(b, UINT32_MAX)));
}

/* 0 if none can be set. */
static uint32_t emit_bits(struct sb_builder *b, struct stored stored, uint32_t base)
{
    uint32_t end = stored.offset + stored.count;
    if (!stored.first) {
        uint32_t bits = bits_below(end, base) ^ bits_below(stored.offset, base);
        return bits ? sb_uint(b, bits) : 0;
    }
    uint32_t below_end = emit_bits_below(b, stored.first, end, base);
    uint32_t below_first = emit_bits_below(b, stored.first, stored.offset, base);
    return sb_choose(b, stored.is_in_range, sb_compute(b, SpvOpBitwiseXor, below_end, below_first),
                     sb_uint(b, 0));
}

static void set(struct sb_builder *b, const struct sb_flagged_variable *variable,
                struct stored stored)
{
    for (uint32_t word = 0; stored.count && word < variable->words; word++) {
        uint32_t bits = emit_bits(b, stored, word * SB_FLAGS_PER_WORD);
        if (!bits)
            continue;
        uint32_t id = variable->first_id + word;
        uint32_t before = SB_VALUE(b, SpvOpLoad, sb_uint_type(b), id);
        uint32_t after = sb_compute(b, SpvOpBitwiseOr, before, bits);
        SB_EMIT(b, SpvOpStore, id, after);
    }
}

static void set_at_stores(struct sb_builder *b, const struct sb_flow *flow,
                          const struct sb_flagged_variable *variable)
{
    struct sb_accesses accesses = sb_accesses_of(flow, variable->root->id);
    SB_EACH (access, accesses) {
        if (!sb_writes_through(b->module, access))
            continue;
        sb_insert_after(b, access->inst);
        struct stored stored = follow(b, flow, variable->value_type, access->pointer);
        uint32_t swizzled = sb_swizzled_components(b->module, access->inst);
        if (!swizzled)
            set(b, variable, stored);
        for (uint32_t i = 0; i < SB_SWIZZLE_COMPONENTS && i < stored.count; i++)
            if (swizzled >> i & 1)
                set(b, variable,
                    (struct stored){stored.offset + i, 1, stored.first, stored.is_in_range});
    }
}

/* Code may not stand among the variables and phis at the start of a block. */
static void clear_at(struct sb_builder *b, const struct sb_flow *flow,
                     const struct sb_flagged_variable *variable, const struct sb_inst *at)
{
    const struct sb_inst *end = sb_function_at(flow, at)->end;
    for (const struct sb_inst *inst = at; inst < end && !sb_ends_block(inst); inst++)
        if (inst->op == SpvOpLabel || inst->op == SpvOpPhi || sb_is_variable(inst))
            at = inst + 1;
    sb_insert_before(b, at);
    for (uint32_t word = 0; word < variable->words; word++)
        SB_EMIT(b, SpvOpStore, variable->first_id + word, sb_uint(b, 0));
}

/* A variable of a loop's body is unset again in each round. */
static void clear_at_declarations(struct sb_builder *b, struct sb_set_flags *flags)
{
    struct sb_insts code = sb_section(b->module, SB_SECTION_FUNCTIONS);
    SB_EACH (inst, code) {
        if (sb_debug_op(b->module, inst) != SB_DEBUG(Declare))
            continue;
        const struct sb_flagged_variable *variable = SB_MEMO(
            b->arena, &flags->by_root, struct sb_flagged_variable, sb_debug_operand(inst, 1));
        if (variable->root && variable->root->op == SpvOpVariable &&
            sb_function_at(flags->flow, variable->root) && sb_cursor_at(flags->flow, inst)->block)
            clear_at(b, flags->flow, variable, inst);
    }
}

static void clear_at_vertices(struct sb_builder *b, const struct sb_flagged_variable *output)
{
    struct sb_insts code = sb_section(b->module, SB_SECTION_FUNCTIONS);
    SB_EACH (inst, code) {
        if (inst->op != SpvOpEmitVertex && inst->op != SpvOpEmitStreamVertex)
            continue;
        sb_insert_after(b, inst);
        for (uint32_t word = 0; word < output->words; word++)
            SB_EMIT(b, SpvOpStore, output->first_id + word, sb_uint(b, 0));
    }
}

void sb_pass_set_flags(struct sb_rewriting *r)
{
    struct sb_builder *b = r->b;
    struct sb_set_flags *flags = r->plan->flags;
    if (!flags->words)
        return;
    uint32_t type = SB_TYPE(b, SpvOpTypePointer, SpvStorageClassPrivate, sb_uint_type(b));
    uint32_t zero = sb_uint(b, 0);
    for (uint32_t id = b->module->bound; id < b->module->bound + flags->words; id++) {
        SB_DECLARE(b, SB_SECTION_GLOBALS, SpvOpVariable, type, id, SpvStorageClassPrivate, zero);
        if (b->module->version >= SB_SPIRV_1_4)
            SB_PUSH(b->arena, r->inputs.added, id);
    }
    SB_EACH (variable, flags->variables) {
        const struct sb_function *function = sb_function_at(flags->flow, (*variable)->root);
        if (function)
            clear_at(b, flags->flow, *variable, function->inst);
        else if (r->plan->entry->model == SpvExecutionModelGeometry &&
                 (*variable)->root->words[3] == SpvStorageClassOutput)
            clear_at_vertices(b, *variable);
        set_at_stores(b, flags->flow, *variable);
    }
    clear_at_declarations(b, flags);
}
