/* Tests each checked access, and keeps a bad one from happening. */
#include "spirv/sanitize/outlining.h"

#define MAX_AXES 3
#define CUBE_FACES 6

/* An access, as far as its limits have been tested. */
struct guard {
    struct sb_sanitizer *s;
    uint32_t holds; /* 0 before the first */
    /* Indexes that are safe in any case. A driver may run a read that a branch was to skip, as
     * lavapipe does where all lanes have the same address. */
    struct sb_substitutes indexes;
};

/* The result of one limit's test. */
struct verdict {
    uint32_t holds;
    uint32_t words[2 * MAX_AXES]; /* for the capture */
};

static uint32_t vector_of(struct sb_builder *b, uint32_t scalar, uint32_t count)
{
    return count == 1 ? scalar : SB_TYPE(b, SpvOpTypeVector, scalar, count);
}

static uint32_t runtime_length(const struct guard *guard, const struct sb_limit *limit)
{
    struct sb_sanitizer *s = guard->s;
    struct sb_builder *b = s->b;
    struct sb_outlining outlining = {s, limit->descriptor ? guard->holds : 0,
                                     .substitutes = guard->indexes};
    sb_begin_outline(&outlining, sb_uint_type(b), SB_OPERANDS(limit->base, limit->descriptor));
    uint32_t block = sb_outlined(&outlining, limit->base);
    if (limit->descriptor) {
        const struct sb_inst *pointer = sb_type_of(b->module, limit->base);
        const struct sb_inst *array = sb_definition(b->module, pointer->words[3]);
        /* A descriptor's index is the first to be tested, if it is at all. */
        const struct sb_substitute *safe = guard->indexes.items;
        bool is_tested = safe && safe->inst->words[safe->word] == limit->descriptor;
        block = SB_VALUE(b, SpvOpAccessChain,
                         SB_TYPE(b, SpvOpTypePointer, pointer->words[2], array->words[2]), block,
                         is_tested ? safe->inner : sb_outlined(&outlining, limit->descriptor));
        if (sb_has_capability(b->module, SpvCapabilityShaderNonUniform))
            SB_DECORATE(b, block, SpvDecorationNonUniform);
    }
    return sb_end_outline(&outlining,
                          SB_VALUE(b, SpvOpArrayLength, sb_uint_type(b), block, limit->length), 0);
}

/* A null descriptor has the size 0. */
static uint32_t or_null(struct sb_sanitizer *s, uint32_t holds, uint32_t size)
{
    struct sb_builder *b = s->b;
    if (!(s->checks->options.robustness & SB_ROBUST_NULL))
        return holds;
    return sb_test(b, SpvOpLogicalOr, holds, sb_test(b, SpvOpIEqual, size, sb_uint(b, 0)));
}

static struct verdict test_index(struct guard *guard, const struct sb_limit *limit)
{
    struct sb_sanitizer *s = guard->s;
    struct sb_builder *b = s->b;
    uint32_t length = limit->kind == SB_LIMIT_KNOWN ? sb_uint(b, limit->length)
                      : limit->kind == SB_LIMIT_ID  ? sb_word_of(s, limit->length, 0)
                                                    : runtime_length(guard, limit);
    uint32_t index = sb_word_of(s, limit->index, 0);
    uint32_t holds = sb_test(b, SpvOpULessThan, index, length);
    holds = limit->kind == SB_LIMIT_RUNTIME ? or_null(s, holds, length) : holds;
    /* Not by the branch's own condition, which a compiler knows to be true in there. */
    uint32_t last = sb_uint(b, limit->length - (limit->length > 0));
    uint32_t safe = limit->is_of_descriptor && limit->kind == SB_LIMIT_KNOWN
                        ? sb_choose(b, sb_test(b, SpvOpULessThan, index, last), index, last)
                        : sb_choose(b, holds, index, sb_uint(b, 0));
    SB_PUSH(b->arena, guard->indexes,
            (struct sb_substitute){limit->link, limit->word, safe, .type = sb_uint_type(b)});
    return (struct verdict){holds, {length}};
}

static struct verdict test_texel(struct guard *guard, const struct sb_limit *limit)
{
    struct sb_sanitizer *s = guard->s;
    struct sb_builder *b = s->b;
    const struct sb_inst *image_type = sb_image_type_of(b->module, limit->base);
    uint32_t axes = sb_coordinates_of(image_type);
    bool is_cube = image_type->words[3] == SpvDimCube;
    uint32_t sizes = axes - (is_cube && !image_type->words[5]);
    uint32_t type = vector_of(b, sb_uint_type(b), sizes);
    sb_require_capability(b, SpvCapabilityImageQuery);

    struct sb_outlining outlining = {s, guard->holds, .substitutes = guard->indexes};
    sb_begin_outline(&outlining, type, &limit->base, 1);
    uint32_t image = sb_outlined(&outlining, limit->base);
    if (sb_type_of(b->module, limit->base) != image_type) {
        image = SB_VALUE(b, SpvOpLoad, image_type->id, image);
        if (sb_is_decorated(s->finder->decorations, limit->base, SpvDecorationNonUniform))
            SB_DECORATE(b, image, SpvDecorationNonUniform);
    }
    uint32_t size = sb_end_outline(&outlining, SB_VALUE(b, SpvOpImageQuerySize, type, image), 0);

    struct verdict verdict = {.holds = sb_true(b)};
    for (uint32_t i = 0; i < axes; i++) {
        uint32_t length = i == sizes ? sb_uint(b, 1)
                          : sizes == 1
                              ? size
                              : SB_VALUE(b, SpvOpCompositeExtract, sb_uint_type(b), size, i);
        if (is_cube && i == 2)
            length = sb_with_literal(b, SpvOpIMul, length, CUBE_FACES);
        verdict.words[i] = sb_word_of(s, limit->index, i);
        verdict.words[axes + i] = length;
        verdict.holds = sb_test(b, SpvOpLogicalAnd, verdict.holds,
                                sb_test(b, SpvOpULessThan, verdict.words[i], length));
    }
    verdict.holds = or_null(s, verdict.holds, verdict.words[axes]);
    return verdict;
}

static void test_limit(struct guard *guard, const struct sb_limit *limit)
{
    struct sb_sanitizer *s = guard->s;
    struct sb_builder *b = s->b;
    struct verdict verdict = {0};
    if (limit->kind == SB_LIMIT_ADDRESS)
        verdict.holds = sb_emit_is_live(s, limit->index, limit->length, limit->range);
    else
        verdict = (limit->kind == SB_LIMIT_TEXEL ? test_texel : test_index)(guard, limit);
    const struct sb_suspect *suspect = limit->suspect;
    if (suspect) {
        uint32_t fires = SB_VALUE(b, SpvOpLogicalNot, sb_bool_type(b), verdict.holds);
        fires = guard->holds ? sb_test(b, SpvOpLogicalAnd, guard->holds, fires) : fires;
        uint32_t code = sb_uint(b, suspect->code);
        sb_add_to_word(b, s->notes[suspect->note].shadow, sb_choose(b, fires, code, sb_uint(b, 0)));
        sb_emit_capture(s, suspect->capture, fires, verdict.words);
    }
    guard->holds =
        guard->holds ? sb_test(b, SpvOpLogicalAnd, guard->holds, verdict.holds) : verdict.holds;
}

/* Reading the first element, or our own memory, does no harm and takes no branch. */
static bool can_read_elsewhere(const struct sb_sanitizer *s, const struct sb_checked_access *access)
{
    SpvOp op = access->inst->op;
    /* A word for each of its bytes allows for the gaps in a matrix. */
    SB_EACH (limit, access->limits)
        if (limit->is_of_descriptor || (limit->kind == SB_LIMIT_ADDRESS &&
                                        limit->length > s->transport->plan->layout.ring_words))
            return false;
    return op == SpvOpLoad || op == SpvOpVectorExtractDynamic || op == SpvOpVectorInsertDynamic;
}

static uint32_t copy_read(const struct guard *guard, const struct sb_checked_access *access)
{
    const struct sb_limit *last = &access->limits.items[access->limits.count - 1];
    struct sb_outlining copying = {.s = guard->s};
    if (last->kind == SB_LIMIT_ADDRESS)
        sb_redirect(&copying, last->base,
                    sb_emit_safe_base(guard->s, guard->holds, last->base, last->index));
    else
        copying.substitutes = guard->indexes;
    sb_begin_outline(&copying, 0, NULL, 0);
    return sb_copy_instruction(&copying, access->inst);
}

static void read_elsewhere(const struct guard *guard, const struct sb_checked_access *access)
{
    struct sb_sanitizer *s = guard->s;
    struct sb_builder *b = s->b;
    const struct sb_inst *inst = access->inst;
    uint32_t value = copy_read(guard, access);
    uint32_t own = inst->words[1];
    const struct sb_value_type *result = sb_shadowed_type(s->finder, own);
    if (!result || result->form > SB_FORM_VECTOR || result->kind == SB_ADDRESS) {
        /* Before SPIR-V 1.4, only a branch can choose between those. */
        struct sb_substitute passed = {inst, 2, value, .type = own};
        struct sb_outlining choosing = {s, guard->holds, .substitutes = {&passed, .count = 1}};
        sb_begin_outline(&choosing, own, NULL, 0);
        sb_end_outline(&choosing, passed.inner, inst->id);
        return;
    }

    uint32_t *conditions = sb_alloc(b->arena, result->scalars, sizeof *conditions);
    for (uint32_t i = 0; i < result->scalars; i++)
        conditions[i] = guard->holds;
    uint32_t holds = result->scalars == 1 ? guard->holds
                                          : sb_value(b, SpvOpCompositeConstruct,
                                                     vector_of(b, sb_bool_type(b), result->scalars),
                                                     conditions, result->scalars);
    uint32_t wide = sb_wide_type(s, own);
    if (wide) {
        value = SB_VALUE(b, sb_widening(s, own), wide, value);
        value = SB_VALUE(b, SpvOpSelect, wide, holds, value, sb_null(b, wide));
        SB_EMIT(b, sb_widening(s, own), own, inst->id, value);
    } else {
        SB_EMIT(b, SpvOpSelect, own, inst->id, holds, value,
                inst->op == SpvOpVectorInsertDynamic ? inst->words[3] : sb_null(b, own));
    }
}

void sb_emit_guards(struct sb_sanitizer *s)
{
    SB_EACH (access, *s->checks->accesses) {
        sb_replace(s->b, access->inst);
        struct guard guard = {.s = s};
        SB_EACH (limit, access->limits)
            test_limit(&guard, limit);
        if (can_read_elsewhere(s, access)) {
            read_elsewhere(&guard, access);
            continue;
        }
        struct sb_outlining outlining = {s, guard.holds, .substitutes = guard.indexes};
        sb_begin_outline_of(&outlining, access->inst);
        sb_end_outline(&outlining, sb_copy_instruction(&outlining, access->inst), access->inst->id);
    }
}
