/* Where a bad value is a fault, and the notes that each such place writes. */
#include "spirv/catch/graph.h"

#include <spirv/unified1/GLSL.std.450.h>

/* Of the notes that escapes other than outputs share. */
#define GROUPS 4
#define ROOMY_ESCAPES 8

#define HASH_FACTOR 0x9e3779b97f4a7c15U

static void add_escape(struct sb_graph *graph, struct sb_node like, enum sb_family family,
                       uint32_t input)
{
    like.kind = SB_NODE_ESCAPE;
    like.family = (uint8_t)family;
    like.is_float = family == SB_NONFINITE;
    sb_add_node(graph, like, &input, 1);
}

/* Translated shaders keep buffers as words. */
static void add_packed_floats(struct sb_graph *graph, struct sb_node like, uint32_t node)
{
    const struct sb_node bits = graph->nodes.items[node];
    if (bits.kind != SB_NODE_RESULT || bits.inputs != 1 ||
        (bits.inst->op != SpvOpBitcast &&
         sb_standard_function(graph->finder->module, bits.inst) != GLSLstd450PackHalf2x16))
        return;
    uint32_t from = *sb_inputs_of(graph, &bits);
    const struct sb_node joined = graph->nodes.items[from];
    bool is_joined = joined.kind == SB_NODE_RESULT && !joined.value;
    like.is_as_bits = true;
    for (uint32_t i = 0; i < (is_joined ? joined.inputs : 1); i++) {
        uint32_t input = is_joined ? sb_inputs_of(graph, &joined)[i] : from;
        if (graph->nodes.items[input].is_float)
            add_escape(graph, like, SB_NONFINITE, input);
    }
}

/* The first `count` scalars, at most. */
static void add_scalars(struct sb_graph *graph, struct sb_node like,
                        const struct sb_value_type *value_type, const uint32_t *nodes,
                        uint32_t count, bool leaves)
{
    for (uint32_t i = 0; value_type && i < value_type->scalars && i < count; i++) {
        uint32_t node = sb_used_node(graph, nodes[i]);
        like.scalar = i;
        add_escape(graph, like, SB_UNDEFINED, node);
        if (leaves && sb_is_float_at(value_type, i))
            add_escape(graph, like, SB_NONFINITE, node);
        else if (leaves && !like.spot)
            add_packed_floats(graph, like, node);
    }
}

static void add_value(struct sb_graph *graph, struct sb_node like, uint32_t id, uint32_t count,
                      bool leaves)
{
    add_scalars(graph, like, sb_shadowed_type_of(graph->finder, id), sb_nodes_of(graph, id), count,
                leaves);
}

static void add_written_scalars(struct sb_graph *graph, uint32_t pointer,
                                const struct sb_value_type *value_type, const uint32_t *nodes)
{
    struct sb_finder *finder = graph->finder;
    const struct sb_inst *type = sb_type_of(finder->module, pointer);
    SpvStorageClass storage = type ? sb_word(type, 2) : SpvStorageClassFunction;
    if (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate)
        return;
    struct sb_spot spot = sb_spot_of(graph, pointer);
    struct sb_node like = {.subject = pointer};
    if (spot.store && spot.store->is_output && value_type &&
        value_type->scalars == spot.value_type->scalars)
        like.spot = sb_copy(finder->scratch, &spot, 1, sizeof spot);
    finder->checks->unchecked += !value_type;
    add_scalars(graph, like, value_type, nodes, UINT32_MAX, storage != SpvStorageClassWorkgroup);
}

static void add_write(struct sb_graph *graph, uint32_t pointer, uint32_t value)
{
    add_written_scalars(graph, pointer, sb_shadowed_type_of(graph->finder, value),
                        sb_nodes_of(graph, value));
}

/* 0 if the format is not known. */
static uint32_t channels_of(SpvImageFormat format)
{
    switch (format) {
    case SpvImageFormatUnknown:
        return 0;
    case SpvImageFormatR32f:
    case SpvImageFormatR16f:
    case SpvImageFormatR16:
    case SpvImageFormatR8:
    case SpvImageFormatR16Snorm:
    case SpvImageFormatR8Snorm:
    case SpvImageFormatR32i:
    case SpvImageFormatR16i:
    case SpvImageFormatR8i:
    case SpvImageFormatR32ui:
    case SpvImageFormatR16ui:
    case SpvImageFormatR8ui:
    case SpvImageFormatR64ui:
    case SpvImageFormatR64i:
        return 1;
    case SpvImageFormatRg32f:
    case SpvImageFormatRg16f:
    case SpvImageFormatRg16:
    case SpvImageFormatRg8:
    case SpvImageFormatRg16Snorm:
    case SpvImageFormatRg8Snorm:
    case SpvImageFormatRg32i:
    case SpvImageFormatRg16i:
    case SpvImageFormatRg8i:
    case SpvImageFormatRg32ui:
    case SpvImageFormatRg16ui:
    case SpvImageFormatRg8ui:
        return 2;
    default:
        return format == SpvImageFormatR11fG11fB10f ? 3 : 4;
    }
}

static void add_image_write(struct sb_graph *graph, const struct sb_inst *inst)
{
    const struct sb_inst *image = sb_image_type_of(graph->finder->module, inst->words[1]);
    const struct sb_value_type *texel = sb_shadowed_type_of(graph->finder, inst->words[3]);
    if (!image || !texel)
        return;
    /* With no format, the channels that the shader never sets are taken not to exist. */
    uint32_t channels = channels_of(image->words[8]);
    for (uint32_t i = 0; !channels_of(image->words[8]) && i < texel->scalars; i++)
        if (!i || sb_nodes_of(graph, inst->words[3])[i] != SB_UNDEF)
            channels = i + 1;
    add_value(graph, (struct sb_node){.subject = inst->words[1]}, inst->words[3], channels, true);
    add_value(graph, (struct sb_node){.subject = inst->words[1], .is_index = true}, inst->words[2],
              sb_coordinates_of(image), false);
}

/* At the access, since an address that is never used does no harm. */
static void add_indexes(struct sb_graph *graph, uint32_t pointer)
{
    const struct sb_module *module = graph->finder->module;
    struct sb_node like = {.subject = pointer, .is_index = true};
    const struct sb_inst *link = sb_definition(module, pointer);
    for (int depth = 0; link && depth < SB_MAX_PATH_DEPTH &&
                        (link->op == SpvOpAccessChain || link->op == SpvOpInBoundsAccessChain);
         depth++, link = sb_definition(module, link->words[3]))
        for (uint32_t word = 4; word < link->length; word++)
            if (!sb_definition_as(module, link->words[word], SpvOpConstant))
                add_value(graph, like, link->words[word], 1, false);
    if (link)
        add_value(graph, like, link->id, 1, false); /* a device address */
}

void sb_add_copy_escapes(struct sb_graph *graph, const struct sb_value_type *value_type,
                         const uint32_t *nodes)
{
    const uint32_t *words = graph->inst->words;
    add_written_scalars(graph, words[1], value_type, nodes);
    add_indexes(graph, words[1]);
    add_indexes(graph, words[2]);
}

void sb_add_escapes(struct sb_graph *graph)
{
    const struct sb_inst *inst = graph->inst;
    const uint32_t *words = inst->words;
    if (inst->op == SpvOpStore || inst->op == SpvOpAtomicStore) {
        add_write(graph, words[1], words[inst->op == SpvOpStore ? 2 : 4]);
        add_indexes(graph, words[1]);
    } else if (inst->op == SpvOpLoad || sb_is_atomic(inst)) {
        bool compares = inst->op == SpvOpAtomicCompareExchange;
        if (inst->op != SpvOpLoad && inst->length > 6)
            add_write(graph, words[3], words[6 + compares]);
        add_indexes(graph, words[3]);
    } else if (inst->op == SpvOpImageWrite) {
        add_image_write(graph, inst);
    } else if (inst->op == SpvOpBranchConditional || inst->op == SpvOpSwitch) {
        add_value(graph, (struct sb_node){0}, words[1], 1, false);
    }
}

static bool can_be_bad(const struct sb_graph *graph, const struct sb_node *escape)
{
    const struct sb_node *input = &graph->nodes.items[*sb_inputs_of(graph, escape)];
    if (!(escape->wanted >> escape->family & 1))
        return false;
    if (escape->family == SB_UNDEFINED)
        return input->has & SB_HAS_UNDEFINED_SHADOW;
    /* Code from Direct3D keeps its integers in floats. */
    return input->has & SB_MAY_BE_NONFINITE && !(escape->is_as_bits && input->has & SB_MAY_BE_BITS);
}

static uint32_t add_note(struct sb_graph *graph, struct sb_note note)
{
    SB_PUSH(graph->finder->lasting, graph->finder->checks->notes, note);
    return (uint32_t)graph->finder->checks->notes.count;
}

static bool is_noted(const struct sb_graph *graph, const struct sb_leak *leak, enum sb_catch check)
{
    if (check != SB_CATCH_UNDEFINED && !sb_catches(graph->finder->options, check))
        return false;
    SB_EACH (node, leak->nodes)
        if (graph->nodes.items[*node].family == sb_family_of(check))
            return true;
    return false;
}

/* Scalars of outputs share notes if the same stores write them, so a store replaces whole notes. */
static const uint64_t *hash_outputs(struct sb_graph *graph)
{
    uint64_t *hashes = sb_alloc(graph->finder->scratch, graph->nodes.count, sizeof *hashes);
    SB_EACH (node, graph->nodes) {
        if (node->kind != SB_NODE_ESCAPE || !node->spot || node->family != SB_UNDEFINED)
            continue;
        uint64_t *hash = &hashes[sb_cell_at(node->spot, node->scalar)];
        *hash = (*hash ^ *hash >> 29 ^ sb_offset(graph->finder->module, node->inst)) * HASH_FACTOR;
    }
    return hashes;
}

static void find_leaks(struct sb_graph *graph)
{
    struct sb_finder *finder = graph->finder;
    const uint64_t *hashes = hash_outputs(graph);
    struct sb_memo groups = {0};
    struct sb_memo leaks = {0};
    struct sb_memo numbers = {0};
    SB_EACH (node, graph->nodes) {
        bool is_live = node->kind == SB_NODE_ESCAPE && can_be_bad(graph, node);
        if (!is_live && (node->kind != SB_NODE_ESCAPE || !node->spot))
            continue;
        uint32_t word = sb_offset(finder->module, node->inst);
        uint32_t *number = SB_MEMO(finder->scratch, &numbers, uint32_t, word, node->is_index);
        if (!*number) {
            SB_PUSH(finder->lasting, finder->checks->escapes,
                    (struct sb_escape){node->inst, node->subject, .is_index = node->is_index});
            *number = (uint32_t)finder->checks->escapes.count;
        }
        uint64_t hash = node->spot ? hashes[sb_cell_at(node->spot, node->scalar)] : 0;
        size_t *place = SB_MEMO(finder->scratch, &leaks, size_t, *number, (uint32_t)hash,
                                (uint32_t)(hash >> 32));
        if (!*place) {
            struct sb_leak leak = {node->inst, *number, .is_of_output = node->spot};
            if (node->spot)
                leak.notes = sb_memo(finder->scratch, &groups,
                                     (struct sb_memo_key){{(uint32_t)hash, (uint32_t)(hash >> 32)}},
                                     SB_NOTED_CHECKS * sizeof *leak.notes);
            SB_PUSH(finder->scratch, graph->leaks, leak);
            *place = graph->leaks.count;
        }
        if (!is_live)
            continue;
        SB_PUSH(finder->scratch, graph->leaks.items[*place - 1].nodes,
                (uint32_t)(node - graph->nodes.items));
        sb_merge_bystanders(&finder->checks->escapes.items[*number - 1].bystanders,
                            &graph->bystanders[node - graph->nodes.items]);
    }
}

static void need_rest(struct sb_graph *graph, enum sb_catch check)
{
    if (!graph->rest[check])
        graph->rest[check] = add_note(graph, (struct sb_note){check, .is_rest = true});
}

void sb_plan_escapes(struct sb_graph *graph)
{
    struct sb_finder *finder = graph->finder;
    struct sb_checks *checks = finder->checks;
    find_leaks(graph);
    size_t shared = 0;
    SB_EACH (leak, graph->leaks)
        shared += !leak->is_of_output;
    size_t groups =
        shared <= ROOMY_ESCAPES || finder->options->suspects_all ? ROOMY_ESCAPES : GROUPS;
    uint32_t *notes = sb_alloc(finder->scratch, groups * SB_NOTED_CHECKS, sizeof *notes);
    shared = 0;
    SB_EACH (leak, graph->leaks) {
        if (!leak->is_of_output)
            leak->notes = notes + shared++ % groups * SB_NOTED_CHECKS;
        for (enum sb_catch check = 0; check < SB_CATCH_BOUNDS; check++) {
            if (!is_noted(graph, leak, check))
                continue;
            if (!leak->notes[check])
                leak->notes[check] =
                    add_note(graph, (struct sb_note){check, .is_of_output = leak->is_of_output});
            checks->notes.items[leak->notes[check] - 1].escape = leak->escape;
            checks->notes.items[leak->notes[check] - 1].escapes++;
        }
    }
    /* Last, so that a fault is reported with its escape where it has one. */
    for (size_t i = 0, count = checks->notes.count; i < count; i++)
        if (checks->notes.items[i].escapes > 1 &&
            (!checks->notes.items[i].is_of_output ||
             finder->entry->model == SpvExecutionModelGeometry))
            need_rest(graph, checks->notes.items[i].check);
    if (sb_catches(finder->options, SB_CATCH_ANY_NAN) && checks->suspects[SB_NONFINITE].count)
        need_rest(graph, SB_CATCH_NAN);
}
