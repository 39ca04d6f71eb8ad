#include "spirv/sanitize/sanitizer.h"

#include "spirv/catch/copies.h"
#include "spirv/variables/loads.h"

#define SIGN_BIT 0x80000000U
#define FLOAT_INFINITY 0x7f800000U
#define DOUBLE_INFINITY 0x7ff00000U /* its high word */

static const struct sb_value_type *first_scalar(const struct sb_value_type *value_type)
{
    return sb_find_scalar(value_type, 0).value_type;
}

uint32_t sb_wide_type(struct sb_sanitizer *s, uint32_t type)
{
    const struct sb_value_type *value_type = sb_shadowed_type(s->finder, type);
    if (!value_type || value_type->form > SB_FORM_VECTOR || !first_scalar(value_type)->only_stored)
        return 0;
    uint32_t scalar = sb_is_float(first_scalar(value_type)->kind)
                          ? SB_TYPE(s->b, SpvOpTypeFloat, 32)
                          : sb_uint_type(s->b);
    return value_type->form == SB_FORM_VECTOR
               ? SB_TYPE(s->b, SpvOpTypeVector, scalar, value_type->length)
               : scalar;
}

SpvOp sb_widening(struct sb_sanitizer *s, uint32_t type)
{
    return sb_is_float(first_scalar(sb_shadowed_type(s->finder, type))->kind) ? SpvOpFConvert
                                                                              : SpvOpSConvert;
}

static const struct sb_value_type *type_of(struct sb_sanitizer *s, uint32_t id)
{
    const struct sb_value_type *value_type = sb_shadowed_type_of(s->finder, id);
    if (!value_type)
        sb_arena_fail(s->b->arena, "an instruction has operands of the wrong kind");
    return value_type;
}

uint32_t sb_scalar_of(struct sb_sanitizer *s, uint32_t id, uint32_t scalar)
{
    const struct sb_value_type *value_type = type_of(s, id);
    struct sb_scalar_place place = sb_find_scalar(value_type, scalar % value_type->scalars);
    return sb_load_scalar(s->b, &(struct sb_holder){.storage = SpvStorageClassMax}, id, &place);
}

uint32_t sb_word_of(struct sb_sanitizer *s, uint32_t id, uint32_t scalar)
{
    struct sb_builder *b = s->b;
    const struct sb_value_type *type = first_scalar(type_of(s, id));
    uint32_t value = sb_scalar_of(s, id, scalar);
    if (type->width < 32)
        return SB_VALUE(b, type->kind == SB_SIGNED ? SpvOpSConvert : SpvOpUConvert, sb_uint_type(b),
                        value);
    uint32_t halves[2] = {0};
    sb_emit_words(b, type, value, halves);
    return halves[1] ? sb_choose(b, sb_test(b, SpvOpIEqual, halves[1], sb_uint(b, 0)), halves[0],
                                 sb_uint(b, UINT32_MAX))
                     : halves[0];
}

static bool holds_address(const struct sb_value_type *value_type)
{
    for (uint32_t i = 0; i < (value_type->element ? 1 : value_type->shown); i++)
        if (holds_address(sb_part(value_type, i).value_type))
            return true;
    return value_type->kind == SB_ADDRESS;
}

/* There is no null constant of an address. */
uint32_t sb_zero_of(struct sb_sanitizer *s, uint32_t type)
{
    struct sb_builder *b = s->b;
    const struct sb_value_type *value_type =
        sb_definition(b->module, type) ? sb_stored_value_type(&s->finder->value_types, type) : NULL;
    if (!value_type || !holds_address(value_type))
        return sb_null(b, type);
    if (value_type->form == SB_FORM_SCALAR)
        return SB_VALUE(b, SpvOpBitcast, type,
                        sb_null(b, SB_TYPE(b, SpvOpTypeVector, sb_uint_type(b), 2)));
    if (value_type->shown < value_type->length)
        return sb_undefined(b, type);
    uint32_t *parts = sb_alloc(b->arena, value_type->length, sizeof *parts);
    for (uint32_t i = 0; i < value_type->length; i++)
        parts[i] = sb_zero_of(s, sb_part(value_type, i).value_type->type);
    return sb_value(b, SpvOpCompositeConstruct, type, parts, value_type->length);
}

struct sb_magnitude sb_magnitude_of(struct sb_sanitizer *s, uint32_t id, uint32_t scalar)
{
    struct sb_builder *b = s->b;
    const struct sb_value_type *copied = sb_shadowed_type(s->finder, sb_pointee_of(b->module, id));
    const struct sb_value_type *whole = copied ? copied : type_of(s, id);
    struct sb_scalar_place place = sb_find_scalar(whole, scalar);
    const struct sb_value_type *type = place.value_type;
    struct sb_holder holder = {.storage = copied ? sb_type_of(b->module, id)->words[2]
                                                 : SpvStorageClassMax};
    uint32_t float_type = type->width == 64 ? 0 : SB_TYPE(b, SpvOpTypeFloat, 32);
    uint32_t wide = copied ? 0 : sb_wide_type(s, whole->type);
    uint32_t value =
        wide ? SB_VALUE(b, SpvOpFConvert, wide, id) : sb_load_scalar(b, &holder, id, &place);
    if (wide && wide != float_type)
        value = SB_VALUE(b, SpvOpCompositeExtract, float_type, value, scalar);
    else if (!wide && type->width < 32)
        value = SB_VALUE(b, SpvOpFConvert, float_type, value);
    if (type->width < 64) {
        uint32_t bits = SB_VALUE(b, SpvOpBitcast, sb_uint_type(b), value);
        bits = sb_with_literal(b, SpvOpBitwiseAnd, bits, ~SIGN_BIT);
        return (struct sb_magnitude){bits, sb_uint(b, FLOAT_INFINITY)};
    }
    uint32_t halves[2];
    sb_emit_words(b, type, value, halves);
    uint32_t has_low = sb_test(b, SpvOpINotEqual, halves[0], sb_uint(b, 0));
    uint32_t low = sb_choose(b, has_low, sb_uint(b, 1), sb_uint(b, 0));
    uint32_t bits = sb_unite(b, sb_with_literal(b, SpvOpBitwiseAnd, halves[1], ~SIGN_BIT), low);
    return (struct sb_magnitude){bits, sb_uint(b, DOUBLE_INFINITY)};
}
