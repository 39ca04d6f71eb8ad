#include "spirv/emit/private_words.h"

uint32_t sb_load_word(struct sb_builder *b, uint32_t pointer)
{
    return SB_VALUE(b, SpvOpLoad, sb_uint_type(b), pointer);
}

uint32_t sb_unite(struct sb_builder *b, uint32_t left, uint32_t right)
{
    if (!left || !right || left == right)
        return left ? left : right;
    return sb_compute(b, SpvOpBitwiseOr, left, right);
}

void sb_add_to_word(struct sb_builder *b, uint32_t variable, uint32_t bits)
{
    uint32_t united = sb_unite(b, sb_load_word(b, variable), bits);
    SB_EMIT(b, SpvOpStore, variable, united);
}

void sb_call_at_return(struct sb_entry_inputs *inputs, const struct sb_flow *flow,
                       uint32_t function)
{
    struct sb_builder *b = inputs->b;
    struct sb_inst_list returns = flow->function_by_id[inputs->entry->function]->returns;
    if (returns.count == 1) {
        sb_insert_before(b, returns.items[0]);
        SB_VALUE(b, SpvOpFunctionCall, sb_void_type(b), function);
    } else if (returns.count) {
        uint32_t wrapped = sb_entry_function(inputs);
        inputs->wrapper = sb_begin_function(b, sb_void_type(b), NULL, 0);
        SB_VALUE(b, SpvOpFunctionCall, sb_void_type(b), wrapped);
        SB_VALUE(b, SpvOpFunctionCall, sb_void_type(b), function);
        sb_end_function(b, 0);
    }
}
