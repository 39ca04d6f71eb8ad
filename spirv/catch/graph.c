/* The nodes of values. */
#include "spirv/catch/graph.h"

#include <math.h>

#define MAX_MATRIX_SIDE 4

uint32_t sb_add_node(struct sb_graph *graph, struct sb_node node, const uint32_t *inputs,
                     size_t count)
{
    struct sb_arena *arena = graph->finder->scratch;
    node.inst = node.inst ? node.inst : graph->inst;
    node.is_in_loop = graph->is_in_loop;
    node.first_input = (uint32_t)graph->inputs.count;
    node.inputs = (uint32_t)count;
    for (size_t i = 0; i < count; i++)
        SB_PUSH(arena, graph->inputs, inputs ? inputs[i] : SB_CLEAN);
    SB_PUSH(arena, graph->nodes, node);
    return (uint32_t)graph->nodes.count - 1;
}

bool sb_is_float_at(const struct sb_value_type *value_type, uint32_t scalar)
{
    enum sb_scalar_kind kind = sb_find_scalar(value_type, scalar).value_type->kind;
    return kind == SB_FLOAT || kind == SB_DOUBLE || kind == SB_HALF;
}

uint32_t sb_used_node(struct sb_graph *graph, uint32_t node)
{
    if (node != SB_CONSTANT_NAN && node != SB_UNDEF)
        return node;
    if (!graph->own_fixed[node])
        graph->own_fixed[node] = sb_add_node(
            graph, (struct sb_node){.scalar = node, .is_float = node == SB_CONSTANT_NAN}, NULL, 0);
    return graph->own_fixed[node];
}

static uint32_t node_of_number(enum sb_scalar_kind kind, uint32_t width, uint64_t bits)
{
    double number = sb_is_float(kind) ? sb_as_double((struct sb_number){kind, width, bits}) : 0;
    return isnan(number) ? SB_CONSTANT_NAN : isinf(number) ? SB_CONSTANT_INFINITY : SB_CLEAN;
}

static uint32_t *new_nodes(struct sb_graph *graph, const struct sb_value_type *value_type)
{
    return sb_alloc(graph->finder->scratch, value_type->scalars, sizeof(uint32_t));
}

/* The operands from word 3 on, one after another. */
static void concatenate(struct sb_graph *graph, const struct sb_inst *inst, uint32_t *nodes,
                        uint32_t room)
{
    for (uint32_t word = 3; word < inst->length; word++) {
        const struct sb_inst *part = sb_definition(graph->finder->module, inst->words[word]);
        const struct sb_value_type *type = sb_shadowed_type_of(graph->finder, inst->words[word]);
        if (!type || part >= inst || type->scalars > room)
            return;
        memcpy(nodes, sb_nodes_of(graph, part->id), type->scalars * sizeof *nodes);
        nodes += type->scalars;
        room -= type->scalars;
    }
}

/* Anything that has no nodes by now is a constant, or stands in a block that nothing reaches. */
const uint32_t *sb_nodes_of(struct sb_graph *graph, uint32_t id)
{
    const struct sb_value_type *value_type = sb_shadowed_type_of(graph->finder, id);
    if (!value_type || graph->by_id[id])
        return value_type ? graph->by_id[id] : NULL;
    const struct sb_inst *inst = sb_definition(graph->finder->module, id);
    uint32_t *nodes = new_nodes(graph, value_type);
    graph->by_id[id] = nodes;
    if (inst->op == SpvOpConstant)
        *nodes = node_of_number(value_type->kind, value_type->width,
                                inst->words[3] | (uint64_t)sb_word(inst, 4) << 32);
    for (uint32_t i = 0; inst->op == SpvOpUndef && i < value_type->scalars; i++)
        nodes[i] = SB_UNDEF;
    return nodes;
}

/* The scalars that literal indexes, from that word on, choose. */
static struct sb_part part_at(const struct sb_value_type *whole, const struct sb_inst *inst,
                              uint32_t word)
{
    struct sb_part chosen = {.value_type = whole};
    for (; word < inst->length; word++) {
        if (!chosen.value_type || inst->words[word] >= chosen.value_type->shown)
            return (struct sb_part){0};
        struct sb_part part = sb_part(chosen.value_type, inst->words[word]);
        chosen.first_scalar += part.first_scalar;
        chosen.value_type = part.value_type;
    }
    return chosen;
}

static uint32_t scalars_of(struct sb_graph *graph, uint32_t id)
{
    const struct sb_value_type *value_type = sb_shadowed_type_of(graph->finder, id);
    return value_type ? value_type->scalars : 0;
}

/* SB_CLEAN past the value's end. */
static uint32_t node_at(struct sb_graph *graph, uint32_t id, uint32_t scalar)
{
    return scalar < scalars_of(graph, id) ? sb_nodes_of(graph, id)[scalar] : SB_CLEAN;
}

/* An operand with fewer scalars than the result repeats. */
static uint32_t input_at(struct sb_graph *graph, uint32_t id, uint32_t scalar)
{
    uint32_t count = scalars_of(graph, id);
    return count ? sb_used_node(graph, node_at(graph, id, scalar % count)) : SB_CLEAN;
}

static uint32_t moved_node(struct sb_graph *graph, const struct sb_inst *inst,
                           const struct sb_value_type *result, uint32_t scalar)
{
    uint32_t from = inst->words[3];
    switch (inst->op) {
    case SpvOpCompositeExtract:
        return node_at(graph, from,
                       part_at(sb_shadowed_type_of(graph->finder, from), inst, 4).first_scalar +
                           scalar);
    case SpvOpCompositeInsert: {
        uint32_t within = scalar - part_at(result, inst, 5).first_scalar;
        return within < scalars_of(graph, from) ? node_at(graph, from, within)
                                                : node_at(graph, inst->words[4], scalar);
    }
    case SpvOpVectorShuffle: {
        uint32_t chosen = sb_word(inst, 5 + (size_t)scalar);
        uint32_t first = scalars_of(graph, from);
        return chosen < first ? node_at(graph, from, chosen)
                              : node_at(graph, inst->words[4], chosen - first);
    }
    case SpvOpTranspose: {
        uint32_t rows = result->element ? result->element->scalars : 1;
        return node_at(graph, from, scalar % rows * result->length + scalar / rows);
    }
    default:
        return node_at(graph, from, scalar);
    }
}

/* GLSL has no other way to spell an infinity. */
static bool casts_constant(struct sb_graph *graph, const struct sb_inst *inst,
                           const struct sb_value_type *result, uint32_t *nodes)
{
    uint32_t bits = 0;
    if (inst->op != SpvOpBitcast || result->kind != SB_FLOAT || result->scalars != 1 ||
        !sb_constant_value(graph->finder->flow->constants, inst->words[3], &bits))
        return false;
    *nodes = node_of_number(SB_FLOAT, 32, bits);
    return true;
}

static bool add_move(struct sb_graph *graph, const struct sb_inst *inst,
                     const struct sb_value_type *result)
{
    uint32_t *nodes = new_nodes(graph, result);
    switch (inst->op) {
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct:
        concatenate(graph, inst, nodes, result->scalars);
        break;
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
    case SpvOpTranspose:
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
        if (!scalars_of(graph, inst->words[3]))
            return false;
        for (uint32_t i = 0; i < result->scalars; i++)
            nodes[i] = moved_node(graph, inst, result, i);
        break;
    default:
        if (!casts_constant(graph, inst, result, nodes))
            return false;
    }
    graph->by_id[inst->id] = nodes;
    return true;
}

static uint32_t add_result(struct sb_graph *graph, struct sb_node like, uint32_t scalar,
                           const uint32_t *inputs, size_t count)
{
    like.value = graph->inst->id;
    like.scalar = scalar;
    like.is_float = sb_is_float_at(sb_shadowed_type_of(graph->finder, like.value), scalar);
    return sb_add_node(graph, like, inputs, count);
}

void sb_add_results(struct sb_graph *graph, struct sb_node like, uint32_t input)
{
    const struct sb_value_type *result = sb_shadowed_type_of(graph->finder, graph->inst->id);
    uint32_t *nodes = new_nodes(graph, result);
    for (uint32_t i = 0; i < result->scalars; i++)
        nodes[i] = add_result(graph, like, i, &input, input != SB_CLEAN);
    graph->by_id[graph->inst->id] = nodes;
}

struct inputs {
    uint32_t *items;
    size_t count, capacity;
};

static void gather(struct sb_graph *graph, struct inputs *inputs, uint32_t id, uint32_t first,
                   uint32_t count, uint32_t stride)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t input = input_at(graph, id, first + i * stride);
        SB_PUSH(graph->finder->scratch, *inputs, input);
    }
}

/* One node for what several results share. It empties the list. */
static uint32_t join(struct sb_graph *graph, struct inputs *inputs)
{
    uint32_t node = sb_add_node(graph, (struct sb_node){.kind = SB_NODE_RESULT, .is_float = true},
                                inputs->items, inputs->count);
    inputs->count = 0;
    return node;
}

static uint32_t join_operands(struct sb_graph *graph, const struct sb_inst *inst, uint32_t first)
{
    const struct sb_module *module = graph->finder->module;
    struct inputs inputs = {0};
    if (!sb_uses_image(inst)) {
        for (uint32_t word = first; word < inst->length && (word < 5 || inst->op == SpvOpExtInst);
             word++)
            gather(graph, &inputs, inst->words[word], 0, scalars_of(graph, inst->words[word]), 1);
        return join(graph, &inputs);
    }
    /* A coordinate may have more components than the image uses. */
    const struct sb_inst *image = sb_image_type_of(module, inst->words[3]);
    struct sb_uses uses = sb_uses_of(inst);
    for (uint32_t id; image && sb_next_use(&uses, &id);) {
        uint32_t count = scalars_of(graph, id);
        bool is_longer = uses.word - 1 == 4 && count > sb_coordinates_of(image);
        gather(graph, &inputs, id, 0, is_longer ? sb_coordinates_of(image) : count, 1);
    }
    return join(graph, &inputs);
}

static void add_product(struct sb_graph *graph, struct sb_node like, uint32_t *nodes,
                        uint32_t count)
{
    const struct sb_inst *inst = graph->inst;
    uint32_t left = scalars_of(graph, inst->words[3]);
    uint32_t right = scalars_of(graph, inst->words[4]);
    /* rows * inner, inner * columns and rows * columns are the three counts. */
    uint32_t inner = 1;
    while (inner * inner * count < left * right)
        inner++;
    uint32_t sides[] = {left / inner, right / inner};
    uint32_t joined[2][MAX_MATRIX_SIDE];
    if (sides[0] > MAX_MATRIX_SIDE || sides[1] > MAX_MATRIX_SIDE || sides[0] * sides[1] != count)
        return;
    struct inputs inputs = {0};
    for (uint32_t side = 0; side < 2; side++) {
        for (uint32_t i = 0; i < sides[side]; i++) {
            gather(graph, &inputs, inst->words[3 + side], side ? i * inner : i, inner,
                   side ? 1 : sides[0]);
            joined[side][i] = join(graph, &inputs);
        }
    }
    for (uint32_t column = 0, i = 0; column < sides[1]; column++)
        for (uint32_t row = 0; row < sides[0]; row++, i++)
            nodes[i] =
                add_result(graph, like, i, (uint32_t[]){joined[0][row], joined[1][column]}, 2);
}

static void gather_choice(struct sb_graph *graph, struct inputs *inputs, uint32_t scalar)
{
    const uint32_t *words = graph->inst->words;
    if (graph->inst->op == SpvOpVectorExtractDynamic) {
        gather(graph, inputs, words[4], 0, 1, 1);
        gather(graph, inputs, words[3], 0, scalars_of(graph, words[3]), 1);
        return;
    }
    static const uint32_t orders[][3] = {{3, 4, 5}, {5, 4, 3}};
    for (int i = 0; i < 3; i++)
        gather(graph, inputs, words[orders[graph->inst->op != SpvOpSelect][i]], scalar, 1, 1);
}

static void add_operation(struct sb_graph *graph, const struct sb_value_type *result)
{
    const struct sb_inst *inst = graph->inst;
    struct sb_operation operation = sb_operation_of(graph->finder->module, inst);
    struct sb_node like = {
        .kind = SB_NODE_RESULT, (uint8_t)operation.role, (uint8_t)operation.domain};
    bool chooses = inst->op == SpvOpSelect || inst->op == SpvOpVectorExtractDynamic ||
                   inst->op == SpvOpVectorInsertDynamic;
    if (chooses)
        like = (struct sb_node){.kind = SB_NODE_CHOICE};
    else if (inst->op == SpvOpBitcast && scalars_of(graph, inst->words[3]) != result->scalars)
        operation.mixing = SB_MIXES_ALL;
    if (!chooses && operation.mixing <= SB_MIXES_NONE) {
        sb_add_results(graph, like,
                       operation.mixing == SB_MIXES_ALL
                           ? join_operands(graph, inst, operation.first)
                           : SB_CLEAN);
        return;
    }

    uint32_t *nodes = new_nodes(graph, result);
    struct inputs inputs = {0};
    if (operation.mixing == SB_MIXES_AS_PRODUCT)
        add_product(graph, like, nodes, result->scalars);
    for (uint32_t i = 0; operation.mixing != SB_MIXES_AS_PRODUCT && i < result->scalars; i++) {
        bool crosses = operation.mixing == SB_MIXES_AS_CROSS;
        inputs.count = 0;
        if (chooses)
            gather_choice(graph, &inputs, i);
        for (uint32_t word = operation.first; !chooses && word < inst->length; word++)
            gather(graph, &inputs, inst->words[word], i + crosses, 1 + crosses, 1);
        nodes[i] = add_result(graph, like, i, inputs.items, inputs.count);
    }
    graph->by_id[inst->id] = nodes;
}

/* Its inputs may not have nodes yet. */
static void add_phi(struct sb_graph *graph, const struct sb_value_type *result)
{
    uint32_t *nodes = new_nodes(graph, result);
    for (uint32_t i = 0; i < result->scalars; i++)
        nodes[i] = add_result(graph, (struct sb_node){.kind = SB_NODE_PHI}, i, NULL,
                              (graph->inst->length - 3U) / 2);
    graph->by_id[graph->inst->id] = nodes;
}

static void turn_to(struct sb_graph *graph, const struct sb_inst *inst)
{
    if (graph->inst != inst)
        memset(graph->own_fixed, 0, sizeof graph->own_fixed);
    graph->inst = inst;
}

static void finish_phis(struct sb_graph *graph)
{
    for (size_t n = 0; n < graph->nodes.count; n++) {
        const struct sb_node phi = graph->nodes.items[n];
        for (uint32_t i = 0; phi.kind == SB_NODE_PHI && i < phi.inputs; i++) {
            turn_to(graph, phi.inst);
            uint32_t input = input_at(graph, phi.inst->words[3 + 2 * i], phi.scalar);
            graph->inputs.items[phi.first_input + i] = input;
        }
    }
}

static void finish_cells(struct sb_graph *graph)
{
    struct sb_node *nodes = graph->nodes.items;
    SB_EACH (node, graph->nodes)
        if (node->kind == SB_NODE_WRITE)
            nodes[sb_cell_at(node->spot, node->scalar)].inputs++;
    SB_EACH (node, graph->nodes) {
        if (node->kind == SB_NODE_CELL) {
            SB_RESERVE(graph->finder->scratch, graph->inputs, node->inputs);
            node->first_input = (uint32_t)graph->inputs.count;
            graph->inputs.count += node->inputs;
            node->inputs = 0;
        } else if (node->kind == SB_NODE_WRITE) {
            struct sb_node *cell = &nodes[sb_cell_at(node->spot, node->scalar)];
            graph->inputs.items[cell->first_input + cell->inputs++] = (uint32_t)(node - nodes);
        }
    }
}

static void add_instruction(struct sb_graph *graph, const struct sb_inst *inst)
{
    const struct sb_import *import = sb_import_of(graph->finder->module, inst);
    if ((import && import->set != SB_SET_SEMANTIC) || inst->op == SpvOpUndef)
        return;
    const struct sb_value_type *result = sb_shadowed_type_of(graph->finder, inst->id);
    sb_add_escapes(graph);
    if (inst->op == SpvOpStore)
        sb_add_store(graph);
    else if (inst->op == SpvOpCopyMemory)
        sb_add_copy(graph);
    else if (inst->op == SpvOpFunctionCall)
        sb_add_call(graph);
    else if (inst->op == SpvOpReturnValue)
        sb_add_return(graph);
    else if (result && inst->op == SpvOpLoad)
        sb_add_load(graph);
    else if (result && inst->op == SpvOpPhi)
        add_phi(graph, result);
    else if (result && !add_move(graph, inst, result))
        add_operation(graph, result);
}

/* Loops go by the order of the blocks, which is good enough for judging cost. */
static void add_function(struct sb_graph *graph, const struct sb_function *function, bool *repeats)
{
    const struct sb_inst *start = NULL;
    for (const struct sb_inst *inst = function->inst; inst <= function->end && !sb_ends_block(inst);
         inst++)
        if (inst->op == SpvOpLabel || sb_is_variable(inst))
            start = inst + 1;
    uint32_t merge = 0;
    for (const struct sb_inst *inst = start; inst && inst <= function->end; inst++) {
        if (inst->op == SpvOpLabel) {
            const struct sb_inst *end =
                sb_block_of(graph->finder->flow->dominators, inst)->terminator;
            merge = inst->id == merge ? 0 : merge;
            merge = !merge && end && end[-1].op == SpvOpLoopMerge ? end[-1].words[1] : merge;
        }
        graph->is_in_loop = merge || repeats[function->inst->id];
        turn_to(graph, inst);
        if (inst == start)
            sb_add_prologue(graph, function);
        if (inst->op == SpvOpFunctionCall)
            repeats[inst->words[3]] |= graph->is_in_loop;
        add_instruction(graph, inst);
    }
}

struct sb_graph *sb_build_graph(struct sb_finder *finder)
{
    const struct sb_module *module = finder->module;
    struct sb_graph *graph = sb_alloc(finder->scratch, 1, sizeof *graph);
    graph->finder = finder;
    SB_RESERVE(finder->scratch, graph->inputs, 1);
    for (uint32_t i = 0; i < SB_FIXED_NODES; i++)
        sb_add_node(graph, (struct sb_node){.scalar = i, .is_float = i == SB_CONSTANT_INFINITY},
                    NULL, 0);
    if (!(finder->options->checks & ~(1U << SB_CATCH_BOUNDS | 1U << SB_CATCH_ADDRESS)))
        return graph;

    graph->by_id = sb_alloc(finder->scratch, module->id_count, sizeof(uint32_t *));
    struct sb_insts globals = sb_section(module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals)
        if ((inst->op == SpvOpConstantComposite || inst->op == SpvOpSpecConstantComposite) &&
            sb_shadowed_type_of(finder, inst->id))
            add_move(graph, inst, sb_shadowed_type_of(finder, inst->id));
    sb_find_stores(graph);
    bool *repeats = sb_alloc(finder->scratch, module->id_count, sizeof *repeats);
    SB_EACH (function, finder->flow->sorted)
        add_function(graph, *function, repeats);
    finish_phis(graph);
    finish_cells(graph);
    return graph;
}
