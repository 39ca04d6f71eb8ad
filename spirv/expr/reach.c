/* How far into a buffer an invocation goes by itself, which is as far as ours may read.
 *
 * An application need not bind a descriptor that an invocation does not use, nor more of a
 * buffer than it accesses. At an assert only the accesses on every path to it count, since the
 * next may be the one that crashes. At a breakpoint, all that were made count, and those on
 * every path from there. */
#include "spirv/expr/emitter.h"

#include <string.h>

#define MAX_WITNESSES 8
#define MAX_RECOMPUTED_DEPTH 8
#define MAX_REACH 0x7fffffffU

/* How far one access goes. */
struct extent {
    uint32_t descriptor;  /* the id of its index in an array of them, or 0 */
    uint32_t least, most; /* with the first and the last value of each index that is not constant */
    uint32_t count;
    struct {
        uint32_t id, stride;
    } indexes[SB_MAX_PATH_DEPTH];
};

/* Private words in which the shader notes its accesses to one buffer. */
struct notes {
    uint32_t reach, descriptor;
};

static uint32_t plus(uint32_t left, uint64_t right)
{
    return left + right < MAX_REACH ? (uint32_t)(left + right) : MAX_REACH;
}

static uint32_t layout_of(const struct sb_emitter *e, const struct sb_inst *type, uint32_t member)
{
    uint32_t bytes = 0;
    sb_find_decoration(e->externals->decorations, type->id, member,
                       member == SB_NO_MEMBER ? SpvDecorationArrayStride : SpvDecorationOffset,
                       &bytes);
    return bytes;
}

/* The offset within a type of its last vector or matrix. */
struct tail {
    bool is_known, has_array;
    uint32_t offset;
};

static struct tail tail_of(struct sb_emitter *e, uint32_t id, uint32_t depth)
{
    const struct sb_inst *type = sb_definition(e->b->module, id);
    struct tail *tail = SB_MEMO(e->m.arena, &e->reaches, struct tail, id, UINT32_MAX);
    if (tail->is_known || !type || depth == SB_MAX_VALUE_TYPE_DEPTH)
        return *tail;
    *tail = (struct tail){true, type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray, 0};
    uint32_t length = 0;
    if (type->op == SpvOpTypeArray &&
        sb_constant_value(e->externals->flow->constants, type->words[3], &length) && length)
        tail->offset = plus(tail_of(e, type->words[2], depth + 1).offset,
                            (uint64_t)(length - 1) * layout_of(e, type, SB_NO_MEMBER));
    for (uint32_t i = 0; type->op == SpvOpTypeStruct && i + 2 < type->length; i++) {
        struct tail member = tail_of(e, type->words[2 + i], depth + 1);
        member.offset = plus(member.offset, layout_of(e, type, i));
        tail->offset = member.offset > tail->offset ? member.offset : tail->offset;
        tail->has_array |= member.has_array;
    }
    return *tail;
}

static void advance(struct extent *extent, uint64_t bytes)
{
    extent->least = plus(extent->least, bytes);
    extent->most = plus(extent->most, bytes);
}

/* Its reaches are 0 unless the instruction accesses that buffer. An element of an array counts as a
 * whole, unless it has arrays of its own. */
static struct extent extent_of(struct sb_emitter *e, const struct sb_external *buffer,
                               const struct sb_inst *inst)
{
    const struct sb_module *module = e->b->module;
    const struct sb_constants *constants = e->externals->flow->constants;
    struct sb_path path = sb_path_of(module, sb_buffer_pointer(module, inst));
    const struct sb_inst *type = sb_block_type(module, buffer->type);
    uint32_t step = type && type->id != buffer->type;
    if (path.root != buffer->inst || !type || path.depth < step)
        return (struct extent){0};
    struct extent extent = {step ? path.indexes[0] : 0, 1, .most = 1};
    if (inst->op == SpvOpArrayLength)
        return extent;
    advance(&extent, 1);
    for (; type && step < path.depth; step++) {
        uint32_t index = 0;
        uint32_t length = 0;
        bool is_constant = sb_constant_value(constants, path.indexes[step], &index);
        if (type->op == SpvOpTypeStruct) {
            advance(&extent, layout_of(e, type, index));
            type = sb_definition(module, sb_word(type, 2 + (size_t)index));
            continue;
        }
        if (type->op != SpvOpTypeArray || !sb_constant_value(constants, type->words[3], &length))
            return extent;
        uint32_t stride = layout_of(e, type, SB_NO_MEMBER);
        advance(&extent, index < length ? (uint64_t)index * stride : 0);
        if (!is_constant) {
            extent.most = plus(extent.most, (uint64_t)(length - 1) * stride);
            extent.indexes[extent.count].id = path.indexes[step];
            extent.indexes[extent.count++].stride = stride;
        }
        type = sb_definition(module, type->words[2]);
        if (type && !tail_of(e, type->id, 0).has_array)
            break;
    }
    advance(&extent, type ? tail_of(e, type->id, 0).offset : 0);
    return extent;
}

static const struct sb_inst_list *certain_accesses(struct sb_emitter *e)
{
    struct sb_viewpoint *point = e->view->point;
    bool with_later = e->proof != SB_BY_EARLIER_ACCESSES;
    struct known {
        bool is_known;
        struct sb_inst_list list;
    } *known = SB_MEMO(e->externals->flow->arena, &point->accesses, struct known, with_later);
    if (!known->is_known)
        *known = (struct known){
            true, sb_certain_accesses(&e->externals->certainty, point->before, with_later)};
    return &known->list;
}

/* False if either is not constant. */
static bool is_same_descriptor(const struct sb_emitter *e, const struct extent *extent,
                               struct sb_operand descriptor)
{
    uint32_t index = 0;
    return !extent->descriptor ||
           (descriptor.is_literal &&
            sb_constant_value(e->externals->flow->constants, extent->descriptor, &index) &&
            index == descriptor.type.bits);
}

struct known_reach {
    bool is_known;
    struct sb_reach reach;
    uint32_t cell;
};

static struct known_reach *known_reach(struct sb_emitter *e, const struct sb_external *buffer,
                                       struct sb_operand descriptor)
{
    return SB_MEMO(e->m.arena, &e->reaches, struct known_reach, buffer->inst->id,
                   descriptor.is_literal,
                   descriptor.is_literal ? (uint32_t)descriptor.type.bits : descriptor.cells[0]);
}

struct sb_reach sb_reach_of(struct sb_emitter *e, const struct sb_external *buffer,
                            struct sb_operand descriptor)
{
    struct known_reach *known = known_reach(e, buffer, descriptor);
    if (known->is_known)
        return known->reach;
    known->is_known = true;
    const struct sb_inst_list *certain = certain_accesses(e);
    SB_EACH (inst, *certain) {
        struct extent extent = extent_of(e, buffer, *inst);
        if (extent.least > known->reach.sure && is_same_descriptor(e, &extent, descriptor))
            known->reach.sure = extent.least;
    }
    struct sb_accesses accesses = sb_accesses_of(e->externals->flow, buffer->inst->id);
    SB_EACH (access, accesses) {
        uint32_t most = extent_of(e, buffer, access->inst).most;
        known->reach.possible = most > known->reach.possible ? most : known->reach.possible;
    }
    return known->reach;
}

static uint32_t as_word(struct sb_builder *b, uint32_t original, uint32_t id)
{
    const struct sb_inst *type = sb_type_of(b->module, original);
    if (!type || type->id == sb_uint_type(b))
        return id;
    return SB_VALUE(b, sb_word(type, 2) == 32 ? SpvOpBitcast : SpvOpUConvert, sb_uint_type(b), id);
}

static uint32_t larger(struct sb_builder *b, uint32_t left, uint32_t right)
{
    return sb_choose(b, sb_test(b, SpvOpULessThan, left, right), right, left);
}

/* `values` has what stands for each index at the cursor. */
static uint32_t emit_extent(struct sb_builder *b, const struct extent *extent,
                            const uint32_t *values)
{
    uint32_t reach = sb_uint(b, extent->least);
    for (uint32_t i = 0; i < extent->count; i++)
        reach =
            sb_compute(b, SpvOpIAdd, reach,
                       sb_with_literal(b, SpvOpIMul, as_word(b, extent->indexes[i].id, values[i]),
                                       extent->indexes[i].stride));
    return reach;
}

static uint32_t declare_word(struct sb_emitter *e)
{
    struct sb_builder *b = e->b;
    uint32_t type = SB_TYPE(b, SpvOpTypePointer, SpvStorageClassPrivate, sb_uint_type(b));
    uint32_t zero = sb_uint(b, 0);
    uint32_t id = sb_new_id(b);
    SB_DECLARE(b, SB_SECTION_GLOBALS, SpvOpVariable, type, id, SpvStorageClassPrivate, zero);
    if (b->module->version >= SB_SPIRV_1_4)
        SB_PUSH(b->arena, e->inputs->added, id);
    return id;
}

/* Of an array of descriptors, only the last that was used is remembered. */
static void note_access(struct sb_builder *b, struct notes notes, const struct extent *extent)
{
    uint32_t values[SB_MAX_PATH_DEPTH] = {0};
    for (uint32_t i = 0; i < extent->count; i++)
        values[i] = extent->indexes[i].id;
    uint32_t reach = emit_extent(b, extent, values);
    uint32_t so_far = SB_VALUE(b, SpvOpLoad, sb_uint_type(b), notes.reach);
    if (extent->descriptor) {
        uint32_t index = as_word(b, extent->descriptor, extent->descriptor);
        uint32_t last = SB_VALUE(b, SpvOpLoad, sb_uint_type(b), notes.descriptor);
        so_far = sb_choose(b, sb_test(b, SpvOpIEqual, last, index), so_far, sb_uint(b, 0));
        SB_EMIT(b, SpvOpStore, notes.descriptor, index);
    }
    reach = larger(b, so_far, reach);
    SB_EMIT(b, SpvOpStore, notes.reach, reach);
}

static struct notes notes_of(struct sb_emitter *e, const struct sb_external *buffer, bool is_array)
{
    struct sb_builder *b = e->b;
    struct notes *notes = SB_MEMO(b->arena, &e->inputs->declared, struct notes, buffer->inst->id);
    if (notes->reach)
        return *notes;
    notes->reach = declare_word(e);
    notes->descriptor = is_array ? declare_word(e) : 0;
    struct sb_words *cursor = b->cursor;
    struct sb_accesses accesses = sb_accesses_of(e->externals->flow, buffer->inst->id);
    SB_EACH (access, accesses) {
        struct extent extent = extent_of(e, buffer, access->inst);
        if (!extent.least)
            continue;
        sb_insert_after(b, access->inst);
        note_access(b, *notes, &extent);
    }
    b->cursor = cursor;
    return *notes;
}

/* True if a load ahead of the point would give the same at the point. */
static bool is_unchanged(const struct sb_emitter *e, const struct sb_inst *load)
{
    const struct sb_module *module = e->b->module;
    struct sb_path path = sb_path_of(module, load->words[3]);
    SpvStorageClass storage = path.root ? path.type->words[2] : SpvStorageClassMax;
    if (storage == SpvStorageClassInput || storage == SpvStorageClassPushConstant)
        return true;
    for (const struct sb_inst *inst = e->view->point->before; inst < load; inst++) {
        const struct sb_inst *target =
            inst->op == SpvOpStore ? sb_path_of(module, inst->words[1]).root : path.root;
        bool may_write =
            inst->op == SpvOpStore || inst->op == SpvOpFunctionCall || inst->op == SpvOpCopyMemory;
        if (may_write && (!target || target == path.root || target->op != SpvOpVariable ||
                          (path.root && path.root->op != SpvOpVariable)))
            return false;
    }
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
}

/* The value at the point of an id that the point's block may compute only later; 0 if that cannot
 * be had. The block runs the same instructions in any case. */
static uint32_t recompute(struct sb_emitter *e, uint32_t id, const struct sb_inst *access,
                          uint32_t depth)
{
    const struct sb_inst *inst = sb_definition(e->b->module, id);
    if (!inst || inst < e->view->point->before || inst > access)
        return inst ? id : 0;
    uint32_t ids = inst->length - 3U;
    switch (inst->op) {
    case SpvOpLoad:
        if (!is_unchanged(e, inst))
            return 0;
        ids = 1;
        break;
    case SpvOpCompositeExtract:
        ids = 1;
        break;
    case SpvOpAccessChain:
    case SpvOpCopyObject:
    case SpvOpBitcast:
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpIMul:
    case SpvOpUDiv:
    case SpvOpUMod:
    case SpvOpBitwiseAnd:
    case SpvOpShiftRightLogical:
    case SpvOpShiftLeftLogical:
    case SpvOpConvertFToU:
    case SpvOpConvertFToS:
    case SpvOpSDiv:
    case SpvOpSMod:
        break;
    default:
        return 0;
    }
    uint32_t *operands = sb_copy(e->m.arena, inst->words + 3, inst->length - 3U, sizeof *operands);
    for (uint32_t i = 0; i < ids; i++)
        if (depth == MAX_RECOMPUTED_DEPTH ||
            !(operands[i] = recompute(e, operands[i], access, depth + 1)))
            return 0;
    return sb_value(e->b, inst->op, inst->words[1], operands, inst->length - 3U);
}

/* The cell of what a certain access shows of that descriptor's reach by its indexes; or 0. */
static uint32_t emit_witness(struct sb_emitter *e, const struct extent *extent,
                             const struct sb_inst *access, uint32_t descriptor)
{
    struct sb_builder *b = e->b;
    const struct sb_flow *flow = e->externals->flow;
    const struct sb_inst *before = e->view->point->before;
    bool is_ahead = access >= before &&
                    sb_block_of(flow->dominators, access) == sb_block_of(flow->dominators, before);
    if (!is_ahead && (sb_function_at(flow, access) != sb_function_at(flow, before) ||
                      !sb_precedes(flow->dominators, access, before)))
        return 0;
    uint32_t values[SB_MAX_PATH_DEPTH + 1] = {0};
    for (uint32_t i = 0; i <= extent->count; i++) {
        uint32_t id = i < extent->count ? extent->indexes[i].id : extent->descriptor;
        values[i] = id && is_ahead ? recompute(e, id, access, 0) : id;
        if (id && !values[i])
            return 0;
    }
    uint32_t reach = emit_extent(b, extent, values);
    if (!extent->descriptor)
        return reach;
    return sb_choose(
        b,
        sb_test(b, SpvOpIEqual, as_word(b, extent->descriptor, values[extent->count]), descriptor),
        reach, sb_uint(b, 0));
}

bool sb_is_storage_buffer(const struct sb_emitter *e, const struct sb_external *buffer)
{
    const struct sb_inst *block = sb_block_type(e->b->module, buffer->type);
    return buffer->storage == SpvStorageClassStorageBuffer ||
           (block &&
            sb_is_decorated(e->externals->decorations, block->id, SpvDecorationBufferBlock));
}

bool sb_may_diverge(const struct sb_emitter *e, const struct sb_external *buffer)
{
    return sb_has_capability(e->b->module, sb_is_storage_buffer(e, buffer)
                                               ? SpvCapabilityStorageBufferArrayNonUniformIndexing
                                               : SpvCapabilityUniformBufferArrayNonUniformIndexing);
}

uint32_t sb_emit_reach(struct sb_emitter *e, const struct sb_external *buffer,
                       struct sb_operand descriptor)
{
    struct sb_builder *b = e->b;
    struct known_reach *known = known_reach(e, buffer, descriptor);
    if (known->cell)
        return known->cell;
    uint32_t index =
        descriptor.is_literal ? sb_uint(b, (uint32_t)descriptor.type.bits) : descriptor.cells[0];
    uint32_t reach = sb_uint(b, sb_reach_of(e, buffer, descriptor).sure);
    /* Unless they may differ, all invocations that read must have the index of one and the same
     * access. */
    bool must_agree = !descriptor.is_literal && !sb_may_diverge(e, buffer);
    const struct sb_inst_list *certain = certain_accesses(e);
    uint32_t witnesses = 0;
    for (size_t i = 0; e->proof == SB_BY_LOCAL_VALUES && i < certain->count &&
                       witnesses < (must_agree ? 1 : MAX_WITNESSES);
         i++) {
        struct extent extent = extent_of(e, buffer, certain->items[i]);
        uint32_t constant = 0;
        bool says_more = extent.count || !is_same_descriptor(e, &extent, descriptor);
        if (!says_more || (must_agree && sb_constant_value(e->externals->flow->constants,
                                                           extent.descriptor, &constant)))
            continue;
        uint32_t witness = emit_witness(e, &extent, certain->items[i], index);
        witnesses += witness != 0;
        reach = witness ? larger(b, reach, witness) : reach;
    }
    if (must_agree && !witnesses)
        sb_refuse(&e->m,
                  "%.80s is an array of descriptors that the shader does not index here, so its "
                  "index must be a plain number",
                  buffer->name);
    if (must_agree)
        return known->cell = witnesses ? reach : 0;
    if (!witnesses)
        e->unsure = buffer->name;
    struct notes notes =
        notes_of(e, buffer, !sb_definition_as(b->module, buffer->type, SpvOpTypeStruct));
    uint32_t noted = SB_VALUE(b, SpvOpLoad, sb_uint_type(b), notes.reach);
    if (notes.descriptor) {
        uint32_t last = SB_VALUE(b, SpvOpLoad, sb_uint_type(b), notes.descriptor);
        noted = sb_choose(b, sb_test(b, SpvOpIEqual, last, index), noted, sb_uint(b, 0));
    }
    return known->cell = larger(b, reach, noted);
}
