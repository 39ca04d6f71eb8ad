#include "spirv/emit/address.h"

#include "spirv/ir/addresses.h"

static uint32_t pair_type(struct sb_builder *b)
{
    return SB_TYPE(b, SpvOpTypeVector, sb_uint_type(b), SB_ADDRESS_WORDS);
}

struct sb_context_address sb_declare_context_address(struct sb_entry_inputs *inputs,
                                                     const struct sb_plan *plan)
{
    struct sb_context_address address = {
        inputs->b, plan,
        .header_type =
            sb_declare_elements(inputs->b, pair_type(inputs->b), sizeof(uint64_t), false)};
    address.words_type = sb_declare_words(inputs->b, false);
    if (!plan->pushed.row)
        sb_declare_address(inputs->b, plan->address_spec_ids, address.baked);
    if (plan->pushed.offset)
        address.pushed = sb_extend_push_block(inputs, plan->pushed.block, plan->pushed.offset);
    return address;
}

static void load_pushed(const struct sb_context_address *address, uint32_t halves[SB_ADDRESS_WORDS])
{
    for (uint32_t half = 0; half < SB_ADDRESS_WORDS; half++)
        halves[half] = sb_load_pushed_word(address->b, &address->pushed, half);
}

static uint32_t load_address(const struct sb_context_address *address, enum sb_context_part part)
{
    struct sb_builder *b = address->b;
    uint32_t row = address->plan->pushed.row;
    uint32_t halves[] = {address->baked[0], address->baked[1]};
    if (row)
        load_pushed(address, halves);
    else if (part == SB_PART_COUNTERS)
        return sb_value(b, SpvOpCompositeConstruct, pair_type(b), address->baked, SB_ADDRESS_WORDS);
    uint32_t header = sb_words_at(b, address->header_type, halves);
    uint32_t type =
        SB_TYPE(b, SpvOpTypePointer, SpvStorageClassPhysicalStorageBuffer, pair_type(b));
    uint32_t pointer = SB_VALUE(b, SpvOpAccessChain, type, header, sb_uint(b, 0),
                                sb_uint(b, (row ? row - 1 : 0) * SB_PART_COUNT + part));
    return SB_VALUE(b, SpvOpLoad, pair_type(b), pointer, SpvMemoryAccessAlignedMask,
                    sizeof(uint64_t));
}

void sb_emit_part_address(const struct sb_context_address *address, enum sb_context_part part,
                          uint32_t halves[SB_ADDRESS_WORDS])
{
    struct sb_builder *b = address->b;
    uint32_t pair = load_address(address, part);
    for (uint32_t half = 0; half < SB_ADDRESS_WORDS; half++)
        halves[half] = SB_VALUE(b, SpvOpCompositeExtract, sb_uint_type(b), pair, half);
}

uint32_t sb_emit_part(const struct sb_context_address *address, enum sb_context_part part)
{
    return SB_VALUE(address->b, SpvOpBitcast, address->words_type, load_address(address, part));
}

uint32_t sb_emit_pushed_address(const struct sb_context_address *address,
                                uint32_t halves[SB_ADDRESS_WORDS])
{
    if (!sb_counts_by_command(address->plan))
        return 0;
    load_pushed(address, halves);
    return SB_ADDRESS_WORDS;
}

uint32_t sb_counter_of(const struct sb_context_address *address, const struct sb_planned_site *site)
{
    return sb_uint(address->b, sb_counts_by_command(address->plan)
                                   ? site->channel.site * SB_COMMAND_WORDS
                                   : site->channel.counter);
}

uint32_t sb_emit_counters(const struct sb_context_address *address, uint32_t *counter)
{
    struct sb_builder *b = address->b;
    uint32_t halves[SB_ADDRESS_WORDS];
    if (!sb_emit_pushed_address(address, halves))
        return sb_emit_part(address, SB_PART_COUNTERS);
    /* The address 0 stands for the pipeline's own rings. */
    uint32_t own[SB_ADDRESS_WORDS];
    sb_emit_part_address(address, SB_PART_RINGS, own);
    uint32_t type = sb_uint_type(b);
    uint32_t bits = SB_VALUE(b, SpvOpBitwiseOr, type, halves[0], halves[1]);
    uint32_t is_own = sb_test(b, SpvOpIEqual, bits, sb_uint(b, 0));
    for (uint32_t half = 0; half < SB_ADDRESS_WORDS; half++)
        halves[half] = SB_VALUE(b, SpvOpSelect, type, is_own, own[half], halves[half]);
    const struct sb_command_counting *counting = &address->plan->by_command;
    uint32_t words = sb_words_at(b, address->words_type, halves);
    uint32_t first = sb_uint(b, counting->first_word);
    if (counting->is_split) {
        /* The rings need not be as long as a command's header. */
        uint32_t index = SB_VALUE(b, SpvOpSelect, type, is_own, sb_uint(b, 0), first);
        first = SB_VALUE(b, SpvOpAtomicLoad, type, sb_word_pointer(b, words, index), address->scope,
                         sb_uint(b, SpvMemorySemanticsMaskNone));
    }
    first = SB_VALUE(b, SpvOpSelect, type, is_own, sb_uint(b, counting->own_word), first);
    *counter = SB_VALUE(b, SpvOpIAdd, type, *counter, first);
    return words;
}
