#include "spirv/emit/control_reads.h"

#include "spirv/ir/addresses.h"

struct sb_control_block sb_declare_control_block(struct sb_builder *b,
                                                 const struct sb_control_plan *plan, uint32_t scope)
{
    struct sb_control_block control_block = {scope, .type = sb_declare_words(b, true),
                                             .anchors_reads = plan->anchors_reads};
    sb_declare_address(b, plan->address_spec_ids, control_block.address);
    return control_block;
}

uint32_t sb_switch_pointer(struct sb_builder *b, const struct sb_control_block *control_block,
                           uint32_t word)
{
    return sb_word_pointer(b, sb_words_at(b, control_block->type, control_block->address),
                           sb_uint(b, word));
}

void sb_anchor_reads(struct sb_builder *b, const struct sb_control_block *control_block)
{
    if (control_block->anchors_reads)
        SB_EMIT(b, SpvOpMemoryBarrier, control_block->scope,
                sb_uint(b, SpvMemorySemanticsAcquireMask | SpvMemorySemanticsUniformMemoryMask));
}

uint32_t sb_read_control_word(struct sb_builder *b, const struct sb_control_block *control_block,
                              uint32_t word)
{
    const uint32_t access = SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask;
    const uint32_t coherent =
        SpvMemoryAccessMakePointerVisibleMask | SpvMemoryAccessNonPrivatePointerMask;
    uint32_t pointer = sb_switch_pointer(b, control_block, word);
    if (!sb_has_vulkan_model(b->module))
        return SB_VALUE(b, SpvOpLoad, sb_uint_type(b), pointer, access, sizeof(uint32_t));
    return SB_VALUE(b, SpvOpLoad, sb_uint_type(b), pointer, access | coherent, sizeof(uint32_t),
                    control_block->scope);
}
