#include "spirv/transport.h"

#define SPIRV_1_5 0x10500U

static SpvScope choose_scope(struct sb_builder *b, bool forbid_device_scope)
{
    bool vulkan_model = b->module->memory_model->words[2] == SpvMemoryModelVulkan;
    if (forbid_device_scope && !vulkan_model)
        sb_arena_fail(b->arena,
                      "the device has vulkanMemoryModel on without "
                      "vulkanMemoryModelDeviceScope, and the shader uses the older model");
    if (forbid_device_scope)
        return SpvScopeQueueFamily;
    if (vulkan_model)
        sb_require_capability(b, SpvCapabilityVulkanMemoryModelDeviceScope);
    return SpvScopeDevice;
}

void sb_transport_init(struct sb_transport *transport, struct sb_builder *b,
                       const struct sb_probe *probe, bool forbid_device_scope)
{
    *transport = (struct sb_transport){.b = b, .layout = &probe->layout};
    transport->scope = sb_uint(b, choose_scope(b, forbid_device_scope));

    sb_require_capability(b, SpvCapabilityPhysicalStorageBufferAddresses);
    if (b->module->version < SPIRV_1_5)
        sb_require_extension(b, "SPV_KHR_physical_storage_buffer");
    const struct sb_inst *model = b->module->memory_model;
    sb_replace(b, model);
    SB_EMIT(b, SpvOpMemoryModel, SpvAddressingModelPhysicalStorageBuffer64, model->words[2]);

    uint32_t uint_type = sb_uint_type(b);
    for (int half = 0; half < 2; half++) {
        uint32_t id = transport->address[half] = sb_new_id(b);
        SB_DECLARE(b, SB_SECTION_GLOBALS, SpvOpSpecConstant, uint_type, id, 0);
        SB_DECORATE(b, id, SpvDecorationSpecId, probe->address_spec_ids[half]);
    }
}

void sb_emit_context(struct sb_transport *transport)
{
    struct sb_builder *b = transport->b;
    uint32_t uint_type = sb_uint_type(b);
    uint32_t array = sb_new_id(b);
    uint32_t block = sb_new_id(b);
    SB_DECLARE(b, SB_SECTION_GLOBALS, SpvOpTypeRuntimeArray, array, uint_type);
    SB_DECLARE(b, SB_SECTION_GLOBALS, SpvOpTypeStruct, block, array);
    SB_DECORATE(b, array, SpvDecorationArrayStride, sizeof(uint32_t));
    SB_DECORATE(b, block, SpvDecorationBlock);
    SB_DECLARE(b, SB_SECTION_ANNOTATIONS, SpvOpMemberDecorate, block, 0, SpvDecorationOffset, 0);

    /* A bitcast from two words needs no 64-bit integers. */
    uint32_t pair_type = SB_TYPE(b, SpvOpTypeVector, uint_type, 2);
    uint32_t pair = sb_value(b, SpvOpCompositeConstruct, pair_type, transport->address, 2);
    uint32_t pointer_type =
        SB_TYPE(b, SpvOpTypePointer, SpvStorageClassPhysicalStorageBuffer, block);
    transport->context = SB_VALUE(b, SpvOpBitcast, pointer_type, pair);
}

static uint32_t compute(struct sb_builder *b, SpvOp op, uint32_t left, uint32_t right)
{
    return SB_VALUE(b, op, sb_uint_type(b), left, right);
}

static uint32_t with_literal(struct sb_builder *b, SpvOp op, uint32_t left, uint32_t literal)
{
    return compute(b, op, left, sb_uint(b, literal));
}

/* A pointer to word `first + index * stride` of the context. */
static uint32_t word_at(const struct sb_transport *transport, uint32_t first, uint32_t index,
                        uint32_t stride)
{
    struct sb_builder *b = transport->b;
    uint32_t word = with_literal(b, SpvOpIAdd, with_literal(b, SpvOpIMul, index, stride), first);
    uint32_t uint_type = sb_uint_type(b);
    uint32_t type = SB_TYPE(b, SpvOpTypePointer, SpvStorageClassPhysicalStorageBuffer, uint_type);
    uint32_t member = sb_uint(b, 0);
    return SB_VALUE(b, SpvOpAccessChain, type, transport->context, member, word);
}

static uint32_t counter_word(const struct sb_transport *transport, uint32_t site,
                             enum sb_counter_word word)
{
    return word_at(transport, transport->layout->counters + word, site, SB_COUNTER_WORDS);
}

/* Every access is atomic: that makes it coherent under either memory model. */
static uint32_t load(const struct sb_transport *transport, uint32_t pointer)
{
    struct sb_builder *b = transport->b;
    uint32_t relaxed = sb_uint(b, SpvMemorySemanticsMaskNone);
    return SB_VALUE(b, SpvOpAtomicLoad, sb_uint_type(b), pointer, transport->scope, relaxed);
}

static uint32_t increment(const struct sb_transport *transport, uint32_t pointer)
{
    struct sb_builder *b = transport->b;
    uint32_t relaxed = sb_uint(b, SpvMemorySemanticsMaskNone);
    uint32_t one = sb_uint(b, 1);
    return SB_VALUE(b, SpvOpAtomicIAdd, sb_uint_type(b), pointer, transport->scope, relaxed, one);
}

static void store_in_record(const struct sb_transport *transport, uint32_t slot, uint32_t word,
                            uint32_t value)
{
    struct sb_builder *b = transport->b;
    const struct sb_context_layout *layout = transport->layout;
    uint32_t pointer = word_at(transport, layout->records + word, slot, layout->record_words);
    uint32_t semantics =
        sb_uint(b, word == SB_RECORD_CHECKSUM
                       ? SpvMemorySemanticsReleaseMask | SpvMemorySemanticsUniformMemoryMask
                       : SpvMemorySemanticsMaskNone);
    SB_EMIT(b, SpvOpAtomicStore, pointer, transport->scope, semantics, value);
}

void sb_emit_count(struct sb_transport *transport, uint32_t site)
{
    struct sb_builder *b = transport->b;
    uint32_t before = increment(transport, counter_word(transport, site, SB_COUNTER_LOW));
    uint32_t last = sb_uint(b, UINT32_MAX);
    uint32_t merge = sb_if(b, SB_VALUE(b, SpvOpIEqual, sb_bool_type(b), before, last));
    increment(transport, counter_word(transport, site, SB_COUNTER_HIGH));
    sb_end_if(b, merge);
}

static uint32_t if_in_window(const struct sb_transport *transport, uint32_t ticket, uint32_t window)
{
    struct sb_builder *b = transport->b;
    uint32_t distance = compute(b, SpvOpISub, ticket, window);
    uint32_t samples = sb_uint(b, transport->layout->samples);
    return sb_if(b, SB_VALUE(b, SpvOpULessThan, sb_bool_type(b), distance, samples));
}

struct sb_open_record sb_begin_record(struct sb_transport *transport, uint32_t site)
{
    struct sb_open_record record = {.site = site};
    uint32_t window = load(transport, word_at(transport, 0, site, 1));
    uint32_t tickets = counter_word(transport, site, SB_COUNTER_TICKETS);
    record.merges[0] = if_in_window(transport, load(transport, tickets), window);
    record.ticket = increment(transport, tickets);
    record.merges[1] = if_in_window(transport, record.ticket, window);
    return record;
}

void sb_end_record(struct sb_transport *transport, const struct sb_open_record *record,
                   const uint32_t *payload)
{
    struct sb_builder *b = transport->b;
    const struct sb_context_layout *layout = transport->layout;
    uint32_t first_slot = with_literal(b, SpvOpIMul, record->site, layout->samples);
    uint32_t in_ring = with_literal(b, SpvOpUMod, record->ticket, layout->samples);
    uint32_t slot = compute(b, SpvOpIAdd, first_slot, in_ring);

    store_in_record(transport, slot, SB_RECORD_TICKET, record->ticket);
    uint32_t checksum = with_literal(b, SpvOpBitwiseXor, record->ticket, SB_CHECKSUM_SEED);
    checksum = with_literal(b, SpvOpIMul, checksum, SB_CHECKSUM_FACTOR);
    for (uint32_t i = 0; SB_RECORD_PAYLOAD + i < layout->record_words; i++) {
        store_in_record(transport, slot, SB_RECORD_PAYLOAD + i, payload[i]);
        uint32_t high_bits = with_literal(b, SpvOpShiftRightLogical, checksum, 15);
        checksum = compute(b, SpvOpBitwiseXor, checksum, high_bits);
        checksum = compute(b, SpvOpBitwiseXor, checksum, payload[i]);
        checksum = with_literal(b, SpvOpIMul, checksum, SB_CHECKSUM_FACTOR);
    }
    store_in_record(transport, slot, SB_RECORD_CHECKSUM, checksum);
    sb_end_if(b, record->merges[1]);
    sb_end_if(b, record->merges[0]);
}
