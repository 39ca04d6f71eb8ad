#include "spirv/catch/accesses.h"

#include "spirv/catch/ranges.h"
#include "spirv/ir/operands.h"
#include <stdlib.h>
#include <xxhash.h>

#define MAX_LINKS 32
#define MAX_TYPE_DEPTH 16

struct search {
    struct sb_finder *finder;
    struct sb_checked_access access;
    bool is_unchecked;
    bool has_strange_pointer; /* which a function of ours could not be given */
    uint8_t *roles;
    struct sb_memo loads, bases, extents;
    uint32_t base_count;
    const struct sb_value_type *lengths[4]; /* by the number of components */
};

/* Where an access chain has come to. */
struct walk {
    const struct sb_inst *base, *type;
    SpvStorageClass storage;
    uint32_t depth;
    uint32_t descriptor, member; /* the index of each, if it has passed one */
    const struct sb_inst *block;
    bool ends_block; /* nothing of the block lies behind this part */
};

static bool is_handle(const struct sb_inst *type)
{
    return type &&
           (type->op == SpvOpTypeImage || type->op == SpvOpTypeSampler ||
            type->op == SpvOpTypeSampledImage || type->op == SpvOpTypeAccelerationStructureKHR);
}

static bool is_pointer(const struct sb_inst *type)
{
    return type && (type->op == SpvOpTypePointer || type->op == SpvOpTypeUntypedPointerKHR);
}

static bool is_chain(const struct sb_inst *inst)
{
    return inst->op == SpvOpAccessChain || inst->op == SpvOpInBoundsAccessChain;
}

bool sb_derives_reference(const struct sb_module *module, const struct sb_inst *inst)
{
    const struct sb_inst *type = sb_type_of(module, inst->id);
    if (inst->op == SpvOpLoad || inst->op == SpvOpCopyObject)
        return is_handle(type) || (inst->op == SpvOpCopyObject && is_pointer(type));
    return is_chain(inst) || inst->op == SpvOpImageTexelPointer || inst->op == SpvOpSampledImage ||
           inst->op == SpvOpImage;
}

/* Of numbers that the module need not have a type for. */
static const struct sb_value_type *words_type(struct search *search, enum sb_scalar_kind kind,
                                              uint32_t count)
{
    struct sb_arena *arena = search->finder->lasting;
    struct sb_value_type scalar = {SB_FORM_SCALAR, kind == SB_SIGNED ? "int" : "uint",
                                   .scalars = 1,   .words = 1,
                                   .kind = kind,   .width = 32};
    struct sb_value_type vector = {SB_FORM_VECTOR,
                                   sb_format(arena, "%cvec%u", *scalar.name, count),
                                   .scalars = count,
                                   count,
                                   count,
                                   count,
                                   sb_copy(arena, &scalar, 1, sizeof scalar)};
    return count == 1 ? vector.element : sb_copy(arena, &vector, 1, sizeof vector);
}

static const struct sb_value_type *length_type(struct search *search, uint32_t count)
{
    if (!search->lengths[count])
        search->lengths[count] = words_type(search, SB_UNSIGNED, count);
    return search->lengths[count];
}

static struct sb_capture *add_limit(struct search *search, struct sb_limit limit,
                                    enum sb_suspicion suspicion, uint32_t subject)
{
    struct sb_finder *finder = search->finder;
    struct sb_capture *capture = sb_alloc(finder->lasting, 1, sizeof *capture);
    limit.suspect = sb_copy(
        finder->scratch,
        &(struct sb_suspect){search->access.inst,
                             limit.kind == SB_LIMIT_ADDRESS ? SB_CATCH_ADDRESS : SB_CATCH_BOUNDS,
                             suspicion, .subject = subject, capture},
        1, sizeof *limit.suspect);
    SB_PUSH(finder->scratch, search->access.limits, limit);
    return capture;
}

static void add_index(struct search *search, struct sb_limit limit, uint32_t subject)
{
    struct sb_finder *finder = search->finder;
    const struct sb_value_type *index = sb_shadowed_type_of(finder, limit.index);
    if (!index || index->form != SB_FORM_SCALAR)
        sb_arena_fail(finder->scratch, "an index is no integer");
    if (limit.kind == SB_LIMIT_KNOWN &&
        sb_upper_bound(finder, limit.index, search->access.inst) < limit.length)
        return;
    struct sb_capture *capture = add_limit(
        search, limit, limit.is_of_descriptor ? SB_INDEXES_DESCRIPTORS : SB_INDEXES, subject);
    sb_capture_value(finder, capture, limit.index);
    sb_add_operand(finder, capture,
                   (struct sb_captured){length_type(search, 1), 0, limit.kind == SB_LIMIT_KNOWN,
                                        limit.length});
}

int sb_compare_bindings(const void *a, const void *b)
{
    const struct sb_descriptor_count *left = a;
    const struct sb_descriptor_count *right = b;
    if (left->set != right->set)
        return left->set < right->set ? -1 : 1;
    return (left->binding > right->binding) - (left->binding < right->binding);
}

static bool find_count(const struct sb_finder *finder, uint32_t variable, uint32_t *count)
{
    struct sb_descriptor_counts all = finder->options->descriptors;
    struct sb_descriptor_count key = {0};
    bool is_bound = sb_find_decoration(finder->decorations, variable, SB_NO_MEMBER,
                                       SpvDecorationDescriptorSet, &key.set) &&
                    sb_find_decoration(finder->decorations, variable, SB_NO_MEMBER,
                                       SpvDecorationBinding, &key.binding);
    const struct sb_descriptor_count *found =
        is_bound && all.count ? bsearch(&key, all.items, all.count, sizeof key, sb_compare_bindings)
                              : NULL;
    *count = found ? found->count : 0;
    return found;
}

static bool is_buffer(SpvStorageClass storage)
{
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer;
}

/* Past an array that ends its block lies the end of the range, where robustness takes over. */
static bool is_robust(const struct search *search, const struct walk *walk)
{
    const struct sb_finder *finder = search->finder;
    if (!is_buffer(walk->storage) || !walk->ends_block)
        return false;
    bool is_storage =
        walk->storage == SpvStorageClassStorageBuffer ||
        sb_is_decorated(finder->decorations, walk->block->id, SpvDecorationBufferBlock);
    return finder->options->robustness & (is_storage ? SB_ROBUST_STORAGE : SB_ROBUST_UNIFORM);
}

static void check_step(struct search *search, const struct walk *walk, struct sb_limit limit)
{
    struct sb_finder *finder = search->finder;
    const struct sb_inst *type = walk->type;
    bool is_array = type->op == SpvOpTypeArray || type->op == SpvOpTypeRuntimeArray;
    if (!sb_catches(finder->options, SB_CATCH_BOUNDS) || (is_array && is_robust(search, walk)))
        return;
    if (type->op == SpvOpTypeVector || type->op == SpvOpTypeMatrix) {
        limit.length = type->words[3];
    } else if (type->op == SpvOpTypeArray || type->op == SpvOpTypeVectorIdEXT) {
        if (!sb_constant_value(finder->flow->constants, type->words[3], &limit.length)) {
            limit.kind = SB_LIMIT_ID;
            limit.length = type->words[3];
        }
    } else if (type->op == SpvOpTypeRuntimeArray && is_buffer(walk->storage) && walk->block) {
        limit.kind = SB_LIMIT_RUNTIME;
        limit.length = walk->member;
        limit.base = walk->base->id;
        limit.descriptor = walk->descriptor;
    } else if (!limit.is_of_descriptor || !find_count(finder, walk->base->id, &limit.length)) {
        search->is_unchecked |= walk->storage != SpvStorageClassPhysicalStorageBuffer ||
                                !sb_catches(finder->options, SB_CATCH_ADDRESS);
        return;
    }
    add_index(search, limit, limit.link->id);
}

static void step(struct search *search, struct walk *walk, const struct sb_inst *link,
                 uint32_t word)
{
    const struct sb_module *module = search->finder->module;
    const struct sb_inst *type = walk->type;
    uint32_t member = 0;
    if (type->op == SpvOpTypeStruct) {
        sb_constant_value(search->finder->flow->constants, link->words[word], &member);
        bool is_last = member + 3U == type->length;
        walk->ends_block = is_last && (walk->ends_block || !walk->block);
        walk->member = walk->block ? walk->member : member;
        walk->block = walk->block ? walk->block : type;
    } else {
        bool is_of_descriptor =
            !walk->depth && walk->base->op == SpvOpVariable &&
            (is_buffer(walk->storage) || walk->storage == SpvStorageClassUniformConstant);
        check_step(search, walk,
                   (struct sb_limit){SB_LIMIT_KNOWN, link, word, link->words[word],
                                     .is_of_descriptor = is_of_descriptor});
        walk->descriptor = is_of_descriptor ? link->words[word] : walk->descriptor;
        walk->ends_block = false;
    }
    walk->type = sb_definition(module, sb_word(type, 2 + (size_t)member));
    walk->depth++;
}

static struct walk follow(struct search *search, const struct sb_inst *link, int links)
{
    const struct sb_module *module = search->finder->module;
    const struct sb_inst *from = is_chain(link) || link->op == SpvOpCopyObject
                                     ? sb_definition(module, link->words[3])
                                     : NULL;
    if (from && links < MAX_LINKS) {
        struct walk walk = follow(search, from, links + 1);
        for (uint32_t word = 4; walk.type && word < link->length; word++)
            step(search, &walk, link, word);
        return walk;
    }
    const struct sb_inst *type = sb_type_of(module, link->id);
    struct walk walk = {link, .storage = type ? sb_word(type, 2) : SpvStorageClassMax};
    if (type && type->op == SpvOpTypePointer)
        walk.type = sb_definition(module, type->words[3]);
    /* Pointer arithmetic, and untyped pointers, leave the arrays behind. */
    bool is_strange = walk.storage != SpvStorageClassPhysicalStorageBuffer &&
                      !sb_is_variable(link) && link->op != SpvOpFunctionParameter;
    search->has_strange_pointer |= is_strange;
    search->is_unchecked |= is_strange && sb_catches(search->finder->options, SB_CATCH_BOUNDS);
    return walk;
}

/* It may fall short, as of a matrix with gaps, but is never too long. */
static uint32_t bytes_of(struct search *search, const struct sb_inst *type, int depth)
{
    struct sb_finder *finder = search->finder;
    if (!type || depth == MAX_TYPE_DEPTH)
        return 1;
    uint32_t *bytes = SB_MEMO(finder->scratch, &search->extents, uint32_t, type->id);
    if (*bytes != 0)
        return *bytes;
    uint32_t last = type->op == SpvOpTypeStruct && type->length > 2 ? type->length - 3U : 0;
    const struct sb_inst *part = sb_definition(finder->module, sb_word(type, 2 + (size_t)last));
    uint32_t offset = 0;
    uint32_t length = 1;
    switch (type->op) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return *bytes = type->words[2] / 8;
    case SpvOpTypePointer:
        return *bytes = sizeof(uint64_t);
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return *bytes = type->words[3] * bytes_of(search, part, depth + 1);
    case SpvOpTypeArray:
        sb_constant_value(finder->flow->constants, type->words[3], &length);
        sb_find_decoration(finder->decorations, type->id, SB_NO_MEMBER, SpvDecorationArrayStride,
                           &offset);
        return *bytes = offset * (length - 1) + bytes_of(search, part, depth + 1);
    case SpvOpTypeStruct:
        sb_find_decoration(finder->decorations, type->id, last, SpvDecorationOffset, &offset);
        return *bytes = offset + bytes_of(search, part, depth + 1);
    default:
        return 1;
    }
}

static void check_pointer(struct search *search, const struct sb_inst *pointer)
{
    struct sb_finder *finder = search->finder;
    struct walk walk = follow(search, pointer, 0);
    if (walk.storage != SpvStorageClassPhysicalStorageBuffer ||
        !sb_catches(finder->options, SB_CATCH_ADDRESS))
        return;
    const struct sb_inst *inst = search->access.inst;
    const struct sb_inst *accessed = walk.type ? walk.type
                                     : inst->op == SpvOpStore
                                         ? sb_type_of(finder->module, inst->words[2])
                                         : sb_type_of(finder->module, inst->id);
    uint32_t source = walk.base->op == SpvOpLoad ? walk.base->words[3] : walk.base->id;
    uint32_t *base = SB_MEMO(finder->scratch, &search->bases, uint32_t, source);
    *base = *base ? *base : ++search->base_count;
    struct sb_limit limit = {SB_LIMIT_ADDRESS, .index = pointer->id, bytes_of(search, accessed, 0),
                             .base = walk.base->id, .range = *base % SB_REMEMBERED_RANGES};
    struct sb_capture *capture = add_limit(search, limit, SB_FOLLOWS_ADDRESS, pointer->id);
    sb_capture_value(finder, capture, pointer->id);
    sb_add_operand(finder, capture,
                   (struct sb_captured){length_type(search, 1), 0, true, limit.length});
}

static void check_texel(struct search *search, uint32_t image, uint32_t coordinate)
{
    struct sb_finder *finder = search->finder;
    const struct sb_inst *type = sb_image_type_of(finder->module, image);
    const struct sb_value_type *given = sb_shadowed_type_of(finder, coordinate);
    if (!type || !sb_catches(finder->options, SB_CATCH_BOUNDS) || type->words[3] > SpvDimBuffer ||
        finder->options->robustness &
            (type->words[3] == SpvDimBuffer ? SB_ROBUST_STORAGE : SB_ROBUST_IMAGES))
        return;
    uint32_t count = sb_coordinates_of(type);
    if (type->words[7] != 2 || !given || given->scalars < count || count > 3 ||
        sb_has_capability(finder->module, SpvCapabilityImageReadWriteLodAMD)) {
        search->is_unchecked = true;
        return;
    }
    struct sb_capture *capture =
        add_limit(search, (struct sb_limit){SB_LIMIT_TEXEL, .index = coordinate, .base = image},
                  SB_NAMES_TEXEL, image);
    sb_add_operand(finder, capture,
                   (struct sb_captured){.value_type = words_type(search, SB_SIGNED, count)});
    sb_add_operand(finder, capture, (struct sb_captured){.value_type = length_type(search, count)});
}

static void check_reference(struct search *search, uint32_t id, int links)
{
    const struct sb_module *module = search->finder->module;
    const struct sb_inst *inst = sb_definition(module, id);
    const struct sb_inst *type = sb_type_of(module, id);
    if (!type || links == MAX_LINKS)
        return;
    if (inst->op == SpvOpImageTexelPointer) {
        check_reference(search, inst->words[3], links + 1);
        check_texel(search, inst->words[3], inst->words[4]);
    } else if (is_pointer(type)) {
        check_pointer(search, inst);
    } else if (is_handle(type) && sb_derives_reference(module, inst)) {
        check_reference(search, inst->words[3], links + 1);
        if (inst->op == SpvOpSampledImage)
            check_reference(search, inst->words[4], links + 1);
    }
}

static bool can_be_skipped(struct search *search, const struct sb_inst *inst)
{
    sb_word_roles(search->finder->module, inst, search->roles);
    return !memchr(search->roles, SB_ROLE_UNKNOWN, inst->length) &&
           (inst->op == SpvOpLoad || inst->op == SpvOpStore || inst->op == SpvOpCopyMemory ||
            inst->op == SpvOpArrayLength || inst->op == SpvOpTraceRayKHR || sb_is_atomic(inst) ||
            inst->op == SpvOpVectorExtractDynamic || inst->op == SpvOpVectorInsertDynamic ||
            sb_uses_image(inst) || sb_standard_function(search->finder->module, inst));
}

static void check_operands(struct search *search, const struct sb_inst *inst)
{
    struct sb_finder *finder = search->finder;
    const uint32_t *words = inst->words;
    bool moves_addresses = inst->op != SpvOpLoad && inst->op != SpvOpStore &&
                           inst->op != SpvOpCopyMemory && !sb_is_atomic(inst) &&
                           !strstr(sb_opcode(inst->op)->name, "Cooperative");
    struct sb_uses uses = sb_uses_of(inst);
    uses.shape = inst->op == SpvOpExtInst ? "trilI" : inst->op == SpvOpStore ? "i" : uses.shape;
    for (uint32_t id; sb_next_use(&uses, &id);) {
        const struct sb_inst *type = sb_type_of(finder->module, id);
        if (!moves_addresses || !is_pointer(type) ||
            type->words[2] != SpvStorageClassPhysicalStorageBuffer)
            check_reference(search, id, 0);
    }
    if (inst->op == SpvOpImageRead || inst->op == SpvOpImageSparseRead)
        check_texel(search, words[3], words[4]);
    if (inst->op == SpvOpImageWrite)
        check_texel(search, words[1], words[2]);
    if (inst->op == SpvOpVectorExtractDynamic || inst->op == SpvOpVectorInsertDynamic) {
        const struct sb_value_type *vector = sb_shadowed_type_of(finder, words[3]);
        uint32_t word = inst->length - 1U;
        if (vector && sb_catches(finder->options, SB_CATCH_BOUNDS))
            add_index(search,
                      (struct sb_limit){SB_LIMIT_KNOWN, inst, word, words[word],
                                        .length = vector->length},
                      0);
    }
}

/* The members of one element are often loaded one by one. */
static bool repeats_a_load(struct search *search, const struct sb_limit *limit)
{
    struct sb_finder *finder = search->finder;
    const struct sb_inst *inst = search->access.inst;
    if (inst->op != SpvOpLoad || limit->kind > SB_LIMIT_RUNTIME || limit->descriptor)
        return false;
    uint32_t before =
        (uint32_t)XXH3_64bits(limit->link->words + 4, (limit->word - 4) * sizeof(uint32_t));
    const struct sb_inst **first =
        SB_MEMO(finder->scratch, &search->loads, const struct sb_inst *, limit->index,
                limit->link->words[3], limit->word, before);
    if (*first && *first != inst && sb_precedes(finder->flow->dominators, *first, inst))
        return true;
    *first = inst;
    return false;
}

static void add_access(struct search *search, struct sb_checked_accesses *all,
                       const struct sb_inst *inst)
{
    struct sb_finder *finder = search->finder;
    const struct sb_import *import = sb_import_of(finder->module, inst);
    if (!sb_opcode(inst->op) || (import && !sb_standard_function(finder->module, inst)) ||
        sb_derives_reference(finder->module, inst) || sb_is_variable(inst))
        return;
    search->access = (struct sb_checked_access){.inst = inst};
    search->is_unchecked = search->has_strange_pointer = false;
    check_operands(search, inst);
    bool is_checked =
        search->access.limits.count && !search->has_strange_pointer && can_be_skipped(search, inst);
    finder->checks->unchecked +=
        search->is_unchecked || (search->access.limits.count && !is_checked);
    if (!is_checked)
        return;
    SB_EACH (limit, search->access.limits) {
        finder->checks->reads_addresses |= limit->kind == SB_LIMIT_ADDRESS;
        limit->suspect =
            repeats_a_load(search, limit) ? NULL : sb_add_suspect(finder, *limit->suspect);
    }
    SB_PUSH(finder->scratch, *all, search->access);
}

struct sb_checked_accesses *sb_find_accesses(struct sb_finder *finder)
{
    struct sb_checked_accesses *all = sb_alloc(finder->scratch, 1, sizeof *all);
    if (!sb_catches(finder->options, SB_CATCH_BOUNDS) &&
        !sb_catches(finder->options, SB_CATCH_ADDRESS))
        return all;
    struct search search = {finder,
                            .roles = sb_alloc(finder->scratch, SB_MAX_INSTRUCTION_WORDS, 1)};
    SB_EACH (function, finder->flow->sorted)
        for (const struct sb_inst *inst = (*function)->inst; inst <= (*function)->end; inst++)
            add_access(&search, all, inst);
    return all;
}
