/* Computes the shadows of the graph's nodes, and notes those that escape. */
#include "spirv/sanitize/sanitizer.h"

struct shading {
    struct sb_sanitizer *s;
    struct sb_builder *b;
    const struct sb_graph *graph;
    uint32_t *shadows[SB_SHADOWED_FAMILIES]; /* by node; 0 if it is always clean */

    /* Of the instruction at hand. */
    const struct sb_capture *capture;
    uint32_t fires;
    const struct sb_spot *indexed_spot;
    uint32_t index;
};

static uint32_t fixed_shadow(const struct sb_node *node, enum sb_family family)
{
    const struct sb_suspect *suspect = node->suspects[family];
    if (suspect)
        return suspect->code | (family == SB_NONFINITE ? SB_SHADOW_NAN | SB_SHADOW_PRESENT : 0);
    _Static_assert(SB_SHADOW_CONSTANT == SB_SHADOW_UNSET, "one bit serves both families");
    return SB_SHADOW_CONSTANT;
}

static uint32_t input_shadow(const struct shading *h, const struct sb_node *node, uint32_t place,
                             enum sb_family family)
{
    uint32_t index = sb_inputs_of(h->graph, node)[place];
    const struct sb_node *input = &h->graph->nodes.items[index];
    if (!sb_is_shadowed(input, family) || (family == SB_NONFINITE && node->role == SB_ENTERS))
        return 0;
    return input->kind == SB_NODE_FIXED ? sb_uint(h->b, fixed_shadow(input, family))
                                        : h->shadows[family][index];
}

static uint32_t or_clean(const struct shading *h, uint32_t shadow)
{
    return shadow ? shadow : sb_uint(h->b, 0);
}

static uint32_t choose(const struct shading *h, uint32_t condition, uint32_t yes, uint32_t no)
{
    uint32_t chosen = or_clean(h, yes);
    return yes == no ? yes : sb_choose(h->b, condition, chosen, or_clean(h, no));
}

static uint32_t unite_inputs(const struct shading *h, const struct sb_node *node,
                             enum sb_family family)
{
    uint32_t united = 0;
    for (uint32_t i = 0; i < node->inputs; i++) {
        uint32_t shadow = input_shadow(h, node, i, family);
        if (!i || shadow != input_shadow(h, node, i - 1, family))
            united = sb_unite(h->b, united, shadow);
    }
    return united;
}

static void note_firing(struct shading *h, const struct sb_suspect *suspect, uint32_t fires)
{
    if (!suspect->capture)
        return;
    h->capture = suspect->capture;
    h->fires = h->fires ? sb_test(h->b, SpvOpLogicalOr, h->fires, fires) : fires;
}

static uint32_t nonfinite_result(struct shading *h, const struct sb_node *node)
{
    struct sb_builder *b = h->b;
    const struct sb_suspect *suspect = node->suspects[SB_NONFINITE];
    uint32_t given = unite_inputs(h, node, SB_NONFINITE);
    if (!suspect && node->role != SB_ABSORBS)
        return given;
    struct sb_magnitude size = sb_magnitude_of(h->s, node->value, node->scalar);
    uint32_t is_bad = sb_test(b, SpvOpUGreaterThanEqual, size.bits, size.infinity);
    if (!suspect)
        return choose(h, is_bad, given, 0);
    uint32_t as_infinity = sb_uint(b, suspect->code | SB_SHADOW_PRESENT);
    uint32_t as_nan = sb_uint(b, suspect->code | SB_SHADOW_PRESENT | SB_SHADOW_NAN);
    if (suspect->suspicion == SB_BRINGS_IN_EITHER)
        return choose(h, is_bad, as_nan, 0);

    uint32_t is_nan = sb_test(b, SpvOpUGreaterThan, size.bits, size.infinity);
    uint32_t own = sb_choose(b, is_nan, as_nan, as_infinity);
    uint32_t fires = is_bad;
    if (given) {
        /* It makes a NaN of an infinity, unless unwatched arithmetic may have done that. */
        uint32_t least = sb_uint(b, SB_SHADOW_PRESENT);
        if (!suspect->bystanders.count)
            least = sb_choose(b, is_nan, sb_uint(b, SB_SHADOW_NAN), least);
        uint32_t is_new = sb_test(b, SpvOpULessThan, given, least);
        own = sb_choose(b, is_new, own, given);
        fires = sb_test(b, SpvOpLogicalAnd, is_bad, is_new);
    }
    note_firing(h, suspect, fires);
    if (sb_catches(&h->s->checks->options, SB_CATCH_ANY_NAN) && suspect->suspicion == SB_COMPUTES)
        sb_add_to_word(b, h->s->notes[h->graph->rest[SB_CATCH_NAN] - 1].shadow,
                       choose(h, sb_test(b, SpvOpLogicalAnd, fires, is_nan), as_nan, 0));
    return choose(h, is_bad, own, 0);
}

/* `false && x` and `0 & x` are defined whatever x is. Optimizers turn guards into those. */
static uint32_t unless_decided(const struct shading *h, const struct sb_node *node, uint32_t shadow)
{
    struct sb_builder *b = h->b;
    SpvOp op = node->inst->op;
    bool is_logical = op == SpvOpLogicalAnd || op == SpvOpLogicalOr;
    if (!node->value || node->inputs != 2 ||
        !(is_logical || op == SpvOpBitwiseAnd || op == SpvOpIMul))
        return shadow;
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t id = node->inst->words[3 + i];
        uint32_t known = 0;
        if (!input_shadow(h, node, !i, SB_UNDEFINED) ||
            (!is_logical && sb_constant_value(h->s->finder->flow->constants, id, &known) && known))
            continue;
        uint32_t decides =
            is_logical ? sb_scalar_of(h->s, id, node->scalar) : sb_word_of(h->s, id, node->scalar);
        if (op != SpvOpLogicalOr)
            decides = is_logical ? SB_VALUE(b, SpvOpLogicalNot, sb_bool_type(b), decides)
                                 : sb_test(b, SpvOpIEqual, decides, sb_uint(b, 0));
        uint32_t own = input_shadow(h, node, i, SB_UNDEFINED);
        shadow = choose(h, decides, own, shadow);
    }
    return shadow;
}

/* What comes of an undefined value is no second fault. */
static uint32_t undefined_result(struct shading *h, const struct sb_node *node)
{
    const struct sb_suspect *suspect = node->suspects[SB_UNDEFINED];
    uint32_t given = unless_decided(h, node, unite_inputs(h, node, SB_UNDEFINED));
    if (!suspect)
        return given;
    uint32_t fires = sb_emit_outside_domain(h->s, node->inst, node->domain, node->scalar);
    if (given)
        fires = sb_test(h->b, SpvOpLogicalAnd, fires,
                        sb_test(h->b, SpvOpIEqual, given, sb_uint(h->b, 0)));
    note_firing(h, suspect, fires);
    return choose(h, fires, sb_uint(h->b, suspect->code), given);
}

static uint32_t choice(const struct shading *h, const struct sb_node *node, enum sb_family family)
{
    const struct sb_inst *inst = node->inst;
    uint32_t shadow = input_shadow(h, node, node->inputs - 1, family);
    for (uint32_t i = 1; i + 1 < node->inputs; i++) {
        uint32_t condition = 0;
        if (inst->op == SpvOpSelect) {
            condition = sb_scalar_of(h->s, inst->words[3], node->scalar);
        } else {
            uint32_t index = sb_word_of(h->s, inst->words[inst->length - 1], 0);
            condition = sb_test(
                h->b, SpvOpIEqual, index,
                sb_uint(h->b, inst->op == SpvOpVectorExtractDynamic ? i - 1 : node->scalar));
        }
        shadow = choose(h, condition, input_shadow(h, node, i, family), shadow);
    }
    return sb_unite(h->b, shadow, input_shadow(h, node, 0, family));
}

/* The shadow has spare words behind it, for an index past the end. */
static uint32_t index_of(const struct shading *h, const struct sb_spot *spot)
{
    struct sb_builder *b = h->b;
    struct sb_path path = sb_path_of(b->module, spot->pointer);
    const struct sb_value_type *value_type = spot->store->value_type;
    uint32_t index = sb_uint(b, spot->offset);
    uint32_t fits = sb_true(b);
    for (uint32_t i = 0; i < path.depth && value_type->shown; i++) {
        uint32_t known = 0;
        if (!sb_constant_value(h->s->finder->flow->constants, path.indexes[i], &known) ||
            known >= value_type->shown) {
            uint32_t word = sb_word_of(h->s, path.indexes[i], 0);
            uint32_t stride = sb_part(value_type, known = 0).value_type->scalars;
            fits = sb_test(b, SpvOpLogicalAnd, fits,
                           sb_test(b, SpvOpULessThan, word, sb_uint(b, value_type->shown)));
            index = sb_compute(b, SpvOpIAdd, index, sb_with_literal(b, SpvOpIMul, word, stride));
        }
        value_type = sb_part(value_type, known).value_type;
    }
    return sb_choose(b, fits, index, sb_uint(b, spot->store->value_type->scalars));
}

static uint32_t point_to_cell(struct shading *h, const struct sb_node *node, enum sb_family family)
{
    struct sb_builder *b = h->b;
    const struct sb_spot *spot = node->spot;
    struct sb_store *store = spot->store;
    uint32_t scalars = store->value_type->scalars;
    if (!store->shadows[family])
        store->shadows[family] = sb_alloc(b->arena, scalars, sizeof(uint32_t));
    uint32_t *variable = &store->shadows[family][sb_cell_at(spot, node->scalar) - store->cell];
    if (!*variable)
        *variable =
            sb_new_private(h->s, store->is_indexed ? SB_TYPE(b, SpvOpTypeArray, sb_uint_type(b),
                                                             sb_uint(b, scalars + 1))
                                                   : 0);
    if (!store->is_indexed)
        return *variable;
    uint32_t index = sb_uint(b, spot->offset + node->scalar);
    if (spot->pointer) {
        h->index = h->indexed_spot == spot ? h->index : index_of(h, spot);
        h->indexed_spot = spot;
        uint32_t end = sb_uint(b, scalars);
        index = sb_with_literal(b, SpvOpIAdd, h->index, node->scalar);
        index = node->scalar ? sb_choose(b, sb_test(b, SpvOpULessThan, index, end), index, end)
                             : h->index;
    }
    return SB_VALUE(b, SpvOpAccessChain,
                    SB_TYPE(b, SpvOpTypePointer, SpvStorageClassPrivate, sb_uint_type(b)),
                    *variable, index);
}

static uint32_t read_cell(struct shading *h, const struct sb_node *node, enum sb_family family)
{
    struct sb_builder *b = h->b;
    uint32_t shadow = sb_load_word(b, point_to_cell(h, node, family));
    const struct sb_suspect *suspect = node->suspects[family];
    if (!suspect)
        return shadow;
    uint32_t is_unset = sb_test(b, SpvOpIEqual, shadow, sb_uint(b, SB_SHADOW_UNSET));
    return sb_choose(b, is_unset, sb_uint(b, suspect->code), shadow);
}

static void write_cell(struct shading *h, const struct sb_node *node, enum sb_family family)
{
    const struct sb_node *cell = &h->graph->nodes.items[sb_cell_at(node->spot, node->scalar)];
    if (!sb_is_shadowed(cell, family) || (family == SB_NONFINITE && !node->is_float))
        return;
    uint32_t pointer = point_to_cell(h, node, family);
    SB_EMIT(h->b, SpvOpStore, pointer, or_clean(h, input_shadow(h, node, 0, family)));
}

static uint32_t shadow_of(struct shading *h, const struct sb_node *node, enum sb_family family)
{
    if (node->kind == SB_NODE_WRITE)
        write_cell(h, node, family);
    if (!sb_is_shadowed(node, family))
        return 0;
    switch (node->kind) {
    case SB_NODE_RESULT:
        return family == SB_NONFINITE ? nonfinite_result(h, node) : undefined_result(h, node);
    case SB_NODE_CHOICE:
        return choice(h, node, family);
    case SB_NODE_PHI:
        return sb_new_id(h->b);
    case SB_NODE_READ:
        return read_cell(h, node, family);
    default:
        return 0;
    }
}

static void finish_instruction(struct shading *h)
{
    if (h->fires)
        sb_emit_capture(h->s, h->capture, h->fires, NULL);
    h->fires = 0;
}

static void finish_phi(const struct shading *h, const struct sb_node *node, enum sb_family family)
{
    struct sb_builder *b = h->b;
    uint32_t *operands = sb_alloc(b->arena, node->inst->length, sizeof *operands);
    operands[0] = sb_uint_type(b);
    operands[1] = h->shadows[family][node - h->graph->nodes.items];
    for (uint32_t i = 0; i < node->inputs; i++) {
        operands[2 + 2 * i] = or_clean(h, input_shadow(h, node, i, family));
        operands[3 + 2 * i] = node->inst->words[4 + 2 * i];
    }
    sb_insert_after(b, node->inst);
    sb_emit(b, SpvOpPhi, operands, 2 + 2 * (size_t)node->inputs);
}

/* What one scalar adds to the note of that check, or 0. */
static uint32_t leaked(const struct shading *h, const struct sb_node *escape, enum sb_catch check)
{
    struct sb_builder *b = h->b;
    const struct sb_node *input = &h->graph->nodes.items[*sb_inputs_of(h->graph, escape)];
    uint32_t shadow =
        escape->family == sb_family_of(check) ? input_shadow(h, escape, 0, escape->family) : 0;
    if (check == SB_CATCH_UNDEFINED || escape->family == SB_UNDEFINED)
        return shadow;
    if (input->kind == SB_NODE_FIXED)
        return check == SB_CATCH_NAN ? shadow : 0;
    struct sb_magnitude size = sb_magnitude_of(h->s, input->value, input->scalar);
    uint32_t is_bad = sb_test(b, check == SB_CATCH_NAN ? SpvOpUGreaterThan : SpvOpIEqual, size.bits,
                              size.infinity);
    if (check == SB_CATCH_INF && shadow)
        is_bad = sb_test(b, SpvOpLogicalAnd, is_bad,
                         sb_test(b, SpvOpINotEqual, shadow, sb_uint(b, SB_SHADOW_CONSTANT)));
    return choose(h, is_bad, sb_unite(b, shadow, sb_uint(b, SB_SHADOW_PRESENT)), 0);
}

/* Nothing may come between a merge and its branch. */
static void move_before(struct sb_builder *b, const struct sb_inst *inst)
{
    bool follows_merge = inst[-1].op == SpvOpSelectionMerge || inst[-1].op == SpvOpLoopMerge;
    sb_insert_before(b, inst - follows_merge);
}

static void emit_leak(const struct shading *h, const struct sb_leak *leak)
{
    struct sb_builder *b = h->b;
    move_before(b, leak->inst);
    for (enum sb_catch check = 0; check < SB_CATCH_BOUNDS; check++) {
        if (!leak->notes[check])
            continue;
        uint32_t shadow = 0;
        SB_EACH (node, leak->nodes)
            shadow = sb_unite(b, shadow, leaked(h, &h->graph->nodes.items[*node], check));
        size_t note = leak->notes[check] - 1;
        struct sb_note_words words = (h->s->staged ? h->s->staged : h->s->notes)[note];
        if (leak->is_of_output)
            SB_EMIT(b, SpvOpStore, words.shadow, or_clean(h, shadow));
        if (leak->is_of_output && words.escape)
            SB_EMIT(b, SpvOpStore, words.escape, sb_uint(b, leak->escape));
        if (!leak->is_of_output && shadow)
            sb_add_to_note(h->s, note, shadow, sb_uint(b, leak->escape));
    }
}

void sb_emit_shadows(struct sb_sanitizer *s)
{
    const struct sb_graph *graph = s->checks->graph;
    struct shading h = {s, s->b, .graph = graph};
    for (int family = 0; family < SB_SHADOWED_FAMILIES; family++)
        h.shadows[family] = sb_alloc(s->b->arena, graph->nodes.count, sizeof(uint32_t));
    SB_EACH (node, graph->nodes) {
        if (!node->inst || node->kind == SB_NODE_FIXED || node->kind == SB_NODE_ESCAPE)
            continue;
        if (node->is_before)
            move_before(s->b, node->inst);
        else
            sb_insert_after(s->b, node->inst);
        for (int family = 0; family < SB_SHADOWED_FAMILIES; family++)
            h.shadows[family][node - graph->nodes.items] = shadow_of(&h, node, family);
        const struct sb_node *next = node + 1;
        if (next == graph->nodes.items + graph->nodes.count || next->inst != node->inst)
            finish_instruction(&h);
    }
    SB_EACH (node, graph->nodes)
        for (int family = 0; node->kind == SB_NODE_PHI && family < SB_SHADOWED_FAMILIES; family++)
            if (node->inst && sb_is_shadowed(node, family))
                finish_phi(&h, node, family);
    SB_EACH (leak, graph->leaks)
        emit_leak(&h, leak);
}
