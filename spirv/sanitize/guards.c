/* Tests each checked access, and keeps a bad one from happening. */
#include "spirv/sanitize/outlining.h"

#define MAX_AXES 3
#define CUBE_FACES 6

/* The result of one limit's test. */
struct verdict {
    uint32_t holds;
    uint32_t words[2 * MAX_AXES]; /* for the capture */
};

static uint32_t vector_of(struct sb_builder *b, uint32_t scalar, uint32_t count)
{
    return count == 1 ? scalar : SB_TYPE(b, SpvOpTypeVector, scalar, count);
}

static uint32_t runtime_length(struct sb_sanitizer *s, const struct sb_limit *limit,
                               uint32_t condition)
{
    struct sb_builder *b = s->b;
    struct sb_outlining outlining = {s, .condition = limit->descriptor ? condition : 0};
    sb_begin_outline(&outlining, sb_uint_type(b), SB_OPERANDS(limit->base, limit->descriptor));
    uint32_t block = sb_outlined(&outlining, limit->base);
    if (limit->descriptor) {
        const struct sb_inst *pointer = sb_type_of(b->module, limit->base);
        const struct sb_inst *array = sb_definition(b->module, pointer->words[3]);
        block = SB_VALUE(b, SpvOpAccessChain,
                         SB_TYPE(b, SpvOpTypePointer, pointer->words[2], array->words[2]), block,
                         sb_outlined(&outlining, limit->descriptor));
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

static struct verdict test_index(struct sb_sanitizer *s, const struct sb_limit *limit,
                                 uint32_t condition)
{
    uint32_t length = limit->kind == SB_LIMIT_KNOWN ? sb_uint(s->b, limit->length)
                      : limit->kind == SB_LIMIT_ID  ? sb_word_of(s, limit->length, 0)
                                                    : runtime_length(s, limit, condition);
    uint32_t holds = sb_test(s->b, SpvOpULessThan, sb_word_of(s, limit->index, 0), length);
    return (struct verdict){limit->kind == SB_LIMIT_RUNTIME ? or_null(s, holds, length) : holds,
                            {length}};
}

static struct verdict test_texel(struct sb_sanitizer *s, const struct sb_limit *limit,
                                 uint32_t condition)
{
    struct sb_builder *b = s->b;
    const struct sb_inst *image_type = sb_image_type_of(b->module, limit->base);
    uint32_t axes = sb_coordinates_of(image_type);
    bool is_cube = image_type->words[3] == SpvDimCube;
    uint32_t sizes = axes - (is_cube && !image_type->words[5]);
    uint32_t type = vector_of(b, sb_uint_type(b), sizes);
    sb_require_capability(b, SpvCapabilityImageQuery);

    struct sb_outlining outlining = {s, .condition = condition};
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

/* Returns whether this limit and those before it hold. */
static uint32_t test_limit(struct sb_sanitizer *s, const struct sb_limit *limit, uint32_t so_far)
{
    struct sb_builder *b = s->b;
    struct verdict verdict = {0};
    if (limit->kind == SB_LIMIT_ADDRESS)
        verdict.holds = sb_emit_is_live(s, limit->index, limit->length, limit->base);
    else
        verdict = (limit->kind == SB_LIMIT_TEXEL ? test_texel : test_index)(s, limit, so_far);
    const struct sb_suspect *suspect = limit->suspect;
    if (suspect) {
        uint32_t fires = SB_VALUE(b, SpvOpLogicalNot, sb_bool_type(b), verdict.holds);
        fires = so_far ? sb_test(b, SpvOpLogicalAnd, so_far, fires) : fires;
        uint32_t code = sb_uint(b, suspect->code);
        sb_add_to_word(b, s->notes[suspect->note].shadow, sb_choose(b, fires, code, sb_uint(b, 0)));
        sb_emit_capture(s, suspect->capture, fires, verdict.words);
    }
    return so_far ? sb_test(b, SpvOpLogicalAnd, so_far, verdict.holds) : verdict.holds;
}

/* Reading the first element instead does no harm, and takes no branch. A descriptor or an address
 * has no such safe stand-in. */
static bool can_read_elsewhere(struct sb_sanitizer *s, const struct sb_checked_access *access)
{
    const struct sb_inst *inst = access->inst;
    const struct sb_value_type *result = sb_shadowed_type_of(s->finder, inst->id);
    SB_EACH (limit, access->limits)
        if (limit->is_of_descriptor || limit->kind == SB_LIMIT_ADDRESS)
            return false;
    return result && result->form <= SB_FORM_VECTOR && result->kind != SB_ADDRESS &&
           (inst->op == SpvOpLoad || inst->op == SpvOpVectorExtractDynamic ||
            inst->op == SpvOpVectorInsertDynamic);
}

static void read_elsewhere(struct sb_sanitizer *s, const struct sb_checked_access *access,
                           uint32_t holds)
{
    struct sb_builder *b = s->b;
    const struct sb_inst *inst = access->inst;
    uint32_t *indexes = sb_alloc(b->arena, access->limits.count, sizeof *indexes);
    for (size_t i = 0; i < access->limits.count; i++) {
        uint32_t index = access->limits.items[i].index;
        uint32_t type = sb_type_of(b->module, index)->id;
        indexes[i] = SB_VALUE(b, SpvOpSelect, type, holds, index, sb_null(b, type));
    }
    uint32_t value =
        sb_copy_instruction(&(struct sb_outlining){s, 0, access, .indexes = indexes}, inst);

    uint32_t own = inst->words[1];
    uint32_t wide = sb_wide_type(s, own);
    uint32_t count = sb_shadowed_type(s->finder, own)->scalars;
    uint32_t *conditions = sb_alloc(b->arena, count, sizeof *conditions);
    for (uint32_t i = 0; i < count; i++)
        conditions[i] = holds;
    if (count > 1)
        holds = sb_value(b, SpvOpCompositeConstruct, vector_of(b, sb_bool_type(b), count),
                         conditions, count);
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
        uint32_t holds = 0;
        SB_EACH (limit, access->limits)
            holds = test_limit(s, limit, holds);
        if (can_read_elsewhere(s, access)) {
            read_elsewhere(s, access, holds);
            continue;
        }
        struct sb_outlining outlining = {s, .condition = holds};
        sb_begin_outline_of(&outlining, access->inst);
        sb_end_outline(&outlining, sb_copy_instruction(&outlining, access->inst), access->inst->id);
    }
}
