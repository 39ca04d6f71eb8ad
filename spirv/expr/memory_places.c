/* The emitter's reads of inputs, buffers and shared memory. Each index is checked. A read that must
 * not happen goes to element 0 where that is sure to be there, and is otherwise branched around. */
#include "spirv/analysis/value_type_building.h"
#include "spirv/expr/emitter.h"
#include "spirv/ir/addresses.h"

#include <string.h>

#define MAX_STEPS (SB_MAX_VALUE_TYPE_DEPTH + 2)

struct memory {
    struct sb_place place;
    const struct sb_external *external;
    const struct sb_inst *type;
    const struct sb_value_type *described; /* or NULL */
    uint32_t depth, indexes[MAX_STEPS];
    uint32_t checked; /* a bit for each index that may be out of range */
    uint32_t trouble; /* of those */
    uint32_t
        *measure; /* the cells of its length and that length's trouble, once they are emitted */

    /* Of a buffer. Offsets stop at a runtime array, whose own length bounds what is in it. */
    bool is_buffer, is_measured, is_write_only;
    struct sb_operand descriptor;
    uint32_t least_offset, most_offset;
    uint32_t more_offset; /* the cell of what its indexes add to the least, or 0 */
};

/* What a read fetches: its scalars, or an array's length. */
struct fetch {
    const struct sb_value_type *stored; /* NULL for the length */
    struct sb_number type;
    uint32_t levels, sizes[2]; /* of a vector or a matrix */
    uint32_t count;
};

static const struct memory *memory_of(const struct sb_place *place)
{
    return (const struct memory *)(const void *)place;
}

static bool is_descriptor_array(const struct memory *at)
{
    return at->is_buffer && !at->depth && at->type->op != SpvOpTypeStruct;
}

/* A patch has fewer vertices than the arrays of them declare. */
static bool is_patch_input(const struct sb_emitter *e, const struct memory *at)
{
    SpvExecutionModel model = e->inputs->entry->model;
    const struct sb_inst *block = sb_block_type(e->b->module, at->external->type);
    struct sb_decorations decorations = e->externals->decorations;
    const struct sb_built_in *row = at->external->built_in;
    if (row &&
        (row->built_in == SpvBuiltInTessLevelOuter || row->built_in == SpvBuiltInTessLevelInner))
        return false;
    return (model == SpvExecutionModelTessellationControl ||
            model == SpvExecutionModelTessellationEvaluation) &&
           at->external->storage == SpvStorageClassInput && !at->depth &&
           at->type->op == SpvOpTypeArray &&
           !sb_is_decorated(decorations, at->external->inst->id, SpvDecorationPatch) &&
           !(block && sb_find_decoration(decorations, block->id, 0, SpvDecorationPatch, NULL));
}

static uint32_t load_scalar(struct sb_emitter *e, const struct memory *at,
                            const struct fetch *fetch, uint32_t *operands, uint32_t number)
{
    struct sb_builder *b = e->b;
    uint32_t depth = at->depth + fetch->levels - !fetch->stored;
    for (uint32_t level = fetch->levels; level--; number /= fetch->sizes[level])
        operands[1 + at->depth + level] = sb_uint(b, number % fetch->sizes[level]);
    uint32_t pointee =
        fetch->stored ? fetch->stored->type : sb_block_type(b->module, at->external->type)->id;
    uint32_t pointer = depth
                           ? sb_value(b, SpvOpAccessChain,
                                      SB_TYPE(b, SpvOpTypePointer, at->external->storage, pointee),
                                      operands, 1 + depth)
                           : *operands;
    if (!at->descriptor.is_literal && sb_may_diverge(e, at->external))
        SB_DECORATE(b, pointer, SpvDecorationNonUniform);
    if (!fetch->stored)
        return SB_VALUE(b, SpvOpArrayLength, sb_uint_type(b), pointer,
                        sb_block_type(b->module, at->external->type)->length - 3U);
    /* Some built-ins change as a shader runs, and this memory model has no decoration for it. */
    bool is_volatile = at->external->built_in && sb_has_vulkan_model(b->module);
    uint32_t value =
        sb_value(b, SpvOpLoad, pointee, (const uint32_t[]){pointer, SpvMemoryAccessVolatileMask},
                 1 + is_volatile);
    return sb_widen(b, fetch->stored, fetch->type, value);
}

static void load(struct sb_emitter *e, const struct memory *at, const struct fetch *fetch,
                 const uint32_t *indexes, uint32_t *cells)
{
    uint32_t operands[1 + MAX_STEPS + 2] = {at->external->inst->id};
    memcpy(operands + 1, indexes, at->depth * sizeof *indexes);
    for (uint32_t i = 0; i < fetch->count; i++)
        cells[i] = load_scalar(e, at, fetch, operands, i);
}

/* Emits `result function(bool may_read, checked indexes...)`, which gives zeroes if it may not. */
static uint32_t emit_reader(struct sb_emitter *e, const struct memory *at,
                            const struct fetch *fetch, uint32_t result_type)
{
    struct sb_builder *b = e->b;
    uint32_t parameters[1 + MAX_STEPS] = {sb_bool_type(b)};
    size_t count = 1;
    for (uint32_t i = 0; i < at->depth; i++)
        if (at->checked >> i & 1)
            parameters[count++] = sb_uint_type(b);
    uint32_t function = sb_begin_function(b, result_type, parameters, count);
    uint32_t indexes[MAX_STEPS] = {0};
    for (uint32_t i = 0, next = 1; i < at->depth; i++)
        indexes[i] = at->checked >> i & 1 ? parameters[next++] : at->indexes[i];
    uint32_t entry = b->block;
    uint32_t merge = sb_if(b, parameters[0]);
    uint32_t cells[SB_MAX_COMPONENTS] = {0};
    load(e, at, fetch, indexes, cells);
    uint32_t value = sb_value(b, SpvOpCompositeConstruct, result_type, cells, fetch->count);
    uint32_t body = b->block;
    sb_end_if(b, merge);
    sb_end_function(
        b, SB_VALUE(b, SpvOpPhi, result_type, sb_null(b, result_type), entry, value, body));
    return function;
}

/* The branch is in a function of its own, so that no block of the shader's is split. */
static void load_in_branch(struct sb_emitter *e, const struct memory *at, const struct fetch *fetch,
                           uint32_t may_read, uint32_t *cells)
{
    struct sb_builder *b = e->b;
    uint32_t type = sb_cell_type(b, fetch->type);
    uint32_t result_type = SB_TYPE(b, SpvOpTypeArray, type, sb_uint(b, fetch->count));

    /* The cursor may be in the middle of another new function. */
    struct sb_words *cursor = b->cursor;
    uint32_t block = b->block;
    struct sb_words unfinished = b->added[SB_SECTION_FUNCTIONS];
    b->added[SB_SECTION_FUNCTIONS] = (struct sb_words){0};
    uint32_t operands[2 + MAX_STEPS] = {emit_reader(e, at, fetch, result_type), may_read};
    sb_insert_after(b, &b->module->insts.items[b->module->insts.count - 1]);
    SB_EACH (word, b->added[SB_SECTION_FUNCTIONS])
        SB_PUSH(b->arena, *b->cursor, *word);
    b->added[SB_SECTION_FUNCTIONS] = unfinished;
    b->cursor = cursor;
    b->block = block;

    size_t count = 2;
    for (uint32_t i = 0; i < at->depth; i++)
        if (at->checked >> i & 1)
            operands[count++] = at->indexes[i];
    uint32_t result = sb_value(b, SpvOpFunctionCall, result_type, operands, count);
    for (uint32_t i = 0; i < fetch->count; i++)
        cells[i] = SB_VALUE(b, SpvOpCompositeExtract, type, result, i);
}

/* The trouble of a read that the invocation's own accesses do not cover. */
static uint32_t check_reach(struct sb_emitter *e, const struct memory *at, struct sb_reach known)
{
    struct sb_machine *m = &e->m;
    struct sb_builder *b = e->b;
    uint32_t least = at->is_measured ? 1 : SB_REACH_OF_OFFSET(at->least_offset);
    uint32_t most = at->is_measured ? 1 : SB_REACH_OF_OFFSET(at->most_offset);
    const char *name = at->place.variable;
    if (most <= known.sure)
        return 0;
    if (least > known.possible)
        sb_lack(m, name, "the shader never goes that far into its buffer, so it need not be bound");
    else if (e->proof == SB_BY_EARLIER_ACCESSES)
        sb_lack(m, name,
                known.sure ? "this invocation may not have gone that far into its buffer"
                           : "this invocation may not have used its descriptor");
    uint32_t reach = m->fault ? 0 : sb_emit_reach(e, at->external, at->descriptor);
    if (m->fault)
        return 0;
    uint32_t needed = at->more_offset && !at->is_measured
                          ? sb_with_literal(b, SpvOpIAdd, at->more_offset, least)
                          : sb_uint(b, least);
    uint32_t trouble =
        sb_trouble_unless(m, sb_test(b, SpvOpULessThanEqual, needed, reach), SB_PAST_ACCESSES);
    return known.sure ? trouble
                      : sb_join_troubles(
                            m, trouble,
                            sb_trouble_unless(m, sb_test(b, SpvOpINotEqual, reach, sb_uint(b, 0)),
                                              SB_UNUSED_DESCRIPTOR));
}

static struct sb_operand fetch_safely(struct sb_emitter *e, const struct memory *at,
                                      const struct fetch *fetch)
{
    struct sb_builder *b = e->b;
    struct sb_operand result = {fetch->type, .count = fetch->count, .trouble = at->trouble};
    bool has_safe_start = true;
    if (at->is_buffer) {
        struct sb_reach known = sb_reach_of(e, at->external, at->descriptor);
        result.trouble = sb_join_troubles(&e->m, result.trouble, check_reach(e, at, known));
        has_safe_start = known.sure >= (fetch->stored ? SB_REACH_OF_OFFSET(at->least_offset) : 1);
    }
    if (e->m.fault)
        return result;
    uint32_t may_read =
        result.trouble ? sb_test(b, SpvOpIEqual, result.trouble, sb_uint(b, 0)) : sb_true(b);
    if (!has_safe_start) {
        load_in_branch(e, at, fetch, may_read, result.cells);
        return result;
    }
    uint32_t indexes[MAX_STEPS] = {0};
    for (uint32_t i = 0; i < at->depth; i++)
        indexes[i] = at->checked >> i & 1 ? sb_choose(b, may_read, at->indexes[i], sb_uint(b, 0))
                                          : at->indexes[i];
    load(e, at, fetch, indexes, result.cells);
    return result;
}

static struct sb_operand read_place(struct sb_machine *m, const struct sb_place *place)
{
    struct sb_emitter *e = sb_emitter_of(m);
    const struct memory *at = memory_of(place);
    if (at->is_write_only)
        return sb_lack(m, place->variable, "the shader may only write it");
    struct fetch fetch = {sb_stored_value_type(e->externals->value_types, at->type->id),
                          .count = 1};
    const struct sb_value_type *described = at->described;
    for (; fetch.stored->element && fetch.levels < 2; fetch.stored = fetch.stored->element) {
        fetch.sizes[fetch.levels++] = fetch.stored->length;
        fetch.count *= fetch.stored->length;
        described = described ? described->element : NULL;
    }
    if (fetch.stored->form != SB_FORM_SCALAR || fetch.count > SB_MAX_COMPONENTS)
        return sb_lack(m, place->variable, "its type cannot be shown");
    /* In a buffer a bool is an integer. */
    bool is_bool = described && described->form == SB_FORM_SCALAR && described->kind == SB_BOOL &&
                   !sb_is_float(fetch.stored->kind);
    fetch.type = sb_widened_type(fetch.stored, is_bool ? SB_BOOL : fetch.stored->kind);
    return fetch_safely(e, at, &fetch);
}

static struct sb_operand measure(struct sb_machine *m, const struct sb_place *place)
{
    struct sb_emitter *e = sb_emitter_of(m);
    struct memory at = *memory_of(place);
    struct sb_operand length = {
        {SB_SIGNED, 32, 0}, .count = 1, .cells = {at.measure[0]}, .trouble = at.measure[1]};
    if (length.cells[0])
        return length;
    uint32_t declared = 0;
    if (is_patch_input(e, &at) &&
        sb_constant_value(e->externals->flow->constants, at.type->words[3], &declared)) {
        struct sb_builder *b = e->b;
        uint32_t vertices = 0;
        sb_load_id(e->inputs,
                   &(struct sb_invocation_id){.builtin = SpvBuiltInPatchVertices, SB_SIGNED, 1},
                   &vertices);
        length.cells[0] = sb_choose(b, sb_test(b, SpvOpULessThan, vertices, sb_uint(b, declared)),
                                    vertices, sb_uint(b, declared));
    } else if (at.type->op == SpvOpTypeRuntimeArray && at.is_buffer && !is_descriptor_array(&at)) {
        at.is_measured = true;
        length = fetch_safely(e, &at, &(struct fetch){.type = length.type, .count = 1});
    } else {
        return sb_lack(m, place->variable, "its length is not known");
    }
    at.measure[0] = m->fault ? 0 : length.cells[0];
    at.measure[1] = length.trouble;
    return length;
}

static const char *member_name(struct sb_machine *m, const struct sb_place *place, uint32_t index)
{
    struct sb_externals *externals = sb_emitter_of(m)->externals;
    const struct memory *at = memory_of(place);
    const char *name = sb_member_name(externals->value_types, at->type->id, index);
    uint32_t built_in = 0;
    if (!name && at->described && index < at->described->shown)
        name = at->described->members[index].name;
    if (!name &&
        sb_find_decoration(externals->decorations, at->type->id, index, SpvDecorationBuiltIn,
                           &built_in) &&
        sb_built_in_row(built_in))
        name = sb_built_in_row(built_in)->names[1];
    return name ? name : sb_format(m->arena, "_%u", index);
}

static const struct sb_place *part(struct sb_machine *m, const struct sb_place *place,
                                   struct sb_operand index);

/* Some structs of one member are only in the SPIR-V: the blocks around HLSL's and WGSL's buffers,
 * and what Slang puts around an array. */
static bool is_wrapper(const struct sb_emitter *e, const struct memory *at)
{
    const struct sb_module *module = e->b->module;
    if (!at->is_buffer || at->type->op != SpvOpTypeStruct || at->type->length != 3)
        return false;
    if (at->type != sb_block_type(module, at->external->type))
        return sb_name(module, at->type->id) &&
               strncmp(sb_name(module, at->type->id), "_Array_", strlen("_Array_")) == 0;
    if (at->external->member != SB_NO_MEMBER || !sb_name(module, at->external->inst->id))
        return false;
    const char *name = sb_member_name(e->externals->value_types, at->type->id, 0);
    return !name || strcmp(name, "__member0") == 0;
}

/* Fills in the place from its type. */
static const struct sb_place *keep(struct sb_emitter *e, struct memory at, uint32_t type)
{
    const struct sb_value_type *stored = sb_stored_value_type(e->externals->value_types, type);
    struct sb_place *place = &at.place;
    at.type = sb_definition(e->b->module, type);
    at.measure = sb_alloc(e->m.arena, 2, sizeof *at.measure);
    if (at.described &&
        (at.described->form != stored->form || at.described->length != stored->length))
        at.described = NULL;
    place->form = stored->form;
    place->type = at.described && at.described->kind == SB_BOOL && stored->form == SB_FORM_SCALAR
                      ? at.described->name
                      : stored->name;
    place->length = place->reachable = stored->length;
    SpvOp op = at.type ? at.type->op : SpvOpNop;
    if (at.depth >= MAX_STEPS - 1) {
        place->unavailable = SB_TOO_DEEP;
    } else if (op == SpvOpTypeRuntimeArray ||
               (op == SpvOpTypeArray && stored->form == SB_FORM_OPAQUE)) {
        place->form = SB_FORM_ARRAY;
    } else if (!place->unavailable) {
        place->unavailable = stored->reason;
    }
    if (at.type && is_patch_input(e, &at))
        place->length = place->reachable = 0;
    place->needs_index = at.type && is_descriptor_array(&at);
    const struct sb_place *kept = sb_copy(e->m.arena, &at, 1, sizeof at);
    return at.type && !place->unavailable && is_wrapper(e, &at)
               ? part(&e->m, kept, sb_literal_word(0))
               : kept;
}

static uint32_t add_bytes(uint32_t offset, uint64_t bytes)
{
    return offset + bytes < INT32_MAX ? (uint32_t)(offset + bytes) : INT32_MAX;
}

static void enter_member(struct sb_emitter *e, struct memory *at, uint32_t member)
{
    struct sb_decorations decorations = e->externals->decorations;
    uint32_t type = at->type->id;
    uint32_t offset = 0;
    if (!at->is_measured)
        sb_find_decoration(decorations, type, member, SpvDecorationOffset, &offset);
    at->least_offset = add_bytes(at->least_offset, offset);
    at->most_offset = add_bytes(at->most_offset, offset);
    at->is_write_only |=
        sb_find_decoration(decorations, type, member, SpvDecorationNonReadable, NULL);
    at->place.is_shared &=
        !sb_find_decoration(decorations, type, member, SpvDecorationNonWritable, NULL);
    /* It may need a capability that the shader lacks. */
    if (sb_find_decoration(decorations, type, member, SpvDecorationBuiltIn, NULL) &&
        !sb_names_member(e->externals->flow, at->external->inst->id, at->depth, member))
        at->place.unavailable = "the shader never uses it";
    at->described = at->described && member < at->described->shown
                        ? at->described->members[member].value_type
                        : NULL;
}

static void enter_element(struct sb_emitter *e, struct memory *at, const struct sb_place *place,
                          struct sb_operand index)
{
    struct sb_machine *m = &e->m;
    uint32_t cell = at->indexes[at->depth];
    bool is_descriptor = is_descriptor_array(at);
    bool is_measured = !place->length && !is_descriptor;
    at->described = at->described ? at->described->element : NULL;
    at->trouble = sb_join_troubles(m, at->trouble, index.trouble);
    at->checked |= (uint32_t)(is_measured || !index.is_literal) << at->depth;
    if (is_descriptor) {
        /* Its reach is 0 unless the shader itself has used that index. */
        at->descriptor = index;
        return;
    }
    if (is_measured || !index.is_literal) {
        struct sb_operand length =
            is_measured ? measure(m, place) : sb_settle(m, sb_literal_word(place->length));
        uint32_t fits = SB_OPERATE(m, SpvOpULessThan, SB_TRUTH, cell, length.cells[0]);
        at->trouble = sb_join_troubles(m, sb_join_troubles(m, at->trouble, length.trouble),
                                       sb_trouble_unless(m, fits, SB_BAD_INDEX));
    }
    at->is_measured |= is_measured;
    uint32_t stride = 0;
    if (at->is_measured || !sb_find_decoration(e->externals->decorations, at->type->id,
                                               SB_NO_MEMBER, SpvDecorationArrayStride, &stride))
        return;
    at->least_offset = add_bytes(at->least_offset, index.is_literal ? index.type.bits * stride : 0);
    at->most_offset = add_bytes(at->most_offset,
                                (index.is_literal ? index.type.bits : place->length - 1) * stride);
    if (!index.is_literal) {
        uint32_t bytes = sb_with_literal(e->b, SpvOpIMul, cell, stride);
        at->more_offset =
            at->more_offset ? sb_compute(e->b, SpvOpIAdd, at->more_offset, bytes) : bytes;
    }
}

static const struct sb_place *part(struct sb_machine *m, const struct sb_place *place,
                                   struct sb_operand index)
{
    struct sb_emitter *e = sb_emitter_of(m);
    struct memory at = *memory_of(place);
    bool is_struct = at.type->op == SpvOpTypeStruct;
    uint32_t number = (uint32_t)index.type.bits;
    at.indexes[at.depth] = index.is_literal ? sb_uint(e->b, number) : index.cells[0];
    if (is_struct)
        enter_member(e, &at, number);
    else
        enter_element(e, &at, place, index);
    at.depth++;
    return m->fault ? NULL : keep(e, at, sb_word(at.type, is_struct ? 2 + (size_t)number : 2));
}

const struct sb_place *sb_memory_place(struct sb_emitter *e, const struct sb_external *external)
{
    static const struct sb_place_kind kind = {member_name, part, read_place, measure, true};
    struct sb_decorations decorations = e->externals->decorations;
    SpvStorageClass storage = external->storage;
    struct memory at = {{.kind = &kind, external->name},
                        external,
                        .described = external->described,
                        .descriptor = sb_literal_word(0)};
    at.is_buffer = storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
                   storage == SpvStorageClassShaderRecordBufferKHR;
    at.is_write_only = sb_is_decorated(decorations, external->inst->id, SpvDecorationNonReadable);
    at.place.is_shared = at.is_buffer ? sb_is_storage_buffer(e, external) &&
                                            !sb_is_decorated(decorations, external->inst->id,
                                                             SpvDecorationNonWritable)
                                      : storage != SpvStorageClassInput;
    if (at.is_buffer && !sb_block_type(e->b->module, external->type))
        at.place.unavailable = "it is no block";
    const struct sb_place *place = keep(e, at, external->type);
    return external->member == SB_NO_MEMBER || place->unavailable
               ? place
               : part(&e->m, place, sb_literal_word(external->member));
}
