#include "spirv/variables/loads.h"

uint32_t sb_load_scalar(struct sb_builder *b, const struct sb_holder *holder, uint32_t id,
                        const struct sb_scalar_place *place)
{
    uint32_t type = place->value_type->type;
    bool is_value = holder->storage == SpvStorageClassMax;
    uint32_t operands[1 + SB_MAX_VALUE_TYPE_DEPTH] = {id};
    for (uint32_t i = 0; i < place->depth; i++)
        operands[1 + i] = is_value ? place->indexes[i] : sb_uint(b, place->indexes[i]);
    if (is_value)
        return place->depth ? sb_value(b, SpvOpCompositeExtract, type, operands, 1 + place->depth)
                            : id;
    if (place->depth)
        id = sb_value(b, SpvOpAccessChain, SB_TYPE(b, SpvOpTypePointer, holder->storage, type),
                      operands, 1 + place->depth);
    return SB_VALUE(b, SpvOpLoad, type, id);
}

void sb_emit_words(struct sb_builder *b, const struct sb_value_type *stored, uint32_t value,
                   uint32_t words[2])
{
    uint32_t uint_type = sb_uint_type(b);
    if (stored->kind == SB_BOOL) {
        words[0] = SB_VALUE(b, SpvOpSelect, uint_type, value, sb_uint(b, 1), sb_uint(b, 0));
        return;
    }
    if (stored->width == 64) {
        uint32_t pair = SB_VALUE(b, SpvOpBitcast, SB_TYPE(b, SpvOpTypeVector, uint_type, 2), value);
        for (uint32_t half = 0; half < 2; half++)
            words[half] = SB_VALUE(b, SpvOpCompositeExtract, uint_type, pair, half);
        return;
    }
    SpvOp op = SpvOpBitcast;
    if (stored->width < 32 && !sb_is_float(stored->kind)) {
        op = SpvOpUConvert;
    } else if (stored->only_stored) {
        value = SB_VALUE(b, SpvOpFConvert, SB_TYPE(b, SpvOpTypeFloat, 32), value);
    } else if (stored->width < 32) {
        /* A vector that fills a word needs no small integers, and keeps every bit. */
        uint32_t count = 32 / stored->width;
        value =
            sb_value(b, SpvOpCompositeConstruct, SB_TYPE(b, SpvOpTypeVector, stored->type, count),
                     (const uint32_t[]){value, value, value, value}, count);
    }
    words[0] = stored->type == uint_type ? value : SB_VALUE(b, op, uint_type, value);
}
