#include "spirv/ir/addresses.h"

#define SPIRV_1_5 0x10500U

bool sb_has_vulkan_model(const struct sb_module *module)
{
    return module->memory_model->words[2] == SpvMemoryModelVulkan;
}

static SpvScope choose_scope(struct sb_builder *b, bool forbid_device_scope)
{
    bool vulkan_model = sb_has_vulkan_model(b->module);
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

uint32_t sb_use_addresses(struct sb_builder *b, bool forbid_device_scope)
{
    sb_require_capability(b, SpvCapabilityPhysicalStorageBufferAddresses);
    if (b->module->version < SPIRV_1_5)
        sb_require_extension(b, "SPV_KHR_physical_storage_buffer");
    const struct sb_inst *model = b->module->memory_model;
    sb_replace(b, model);
    SB_EMIT(b, SpvOpMemoryModel, SpvAddressingModelPhysicalStorageBuffer64, model->words[2]);
    return sb_uint(b, choose_scope(b, forbid_device_scope));
}

void sb_declare_address(struct sb_builder *b, const uint32_t spec_ids[2], uint32_t halves[2])
{
    uint32_t uint_type = sb_uint_type(b);
    for (int half = 0; half < 2; half++) {
        uint32_t id = halves[half] = sb_new_id(b);
        SB_DECLARE(b, SB_SECTION_GLOBALS, SpvOpSpecConstant, uint_type, id, 0);
        SB_DECORATE(b, id, SpvDecorationSpecId, spec_ids[half]);
    }
}

static void decorate_member(struct sb_builder *b, uint32_t block, SpvDecoration decoration)
{
    SB_DECLARE(b, SB_SECTION_ANNOTATIONS, SpvOpMemberDecorate, block, 0, decoration);
}

uint32_t sb_declare_words(struct sb_builder *b, bool is_volatile)
{
    return sb_declare_elements(b, sb_uint_type(b), sizeof(uint32_t), is_volatile);
}

uint32_t sb_declare_elements(struct sb_builder *b, uint32_t type, uint32_t bytes, bool is_volatile)
{
    uint32_t array = sb_new_id(b);
    uint32_t block = sb_new_id(b);
    SB_DECLARE(b, SB_SECTION_GLOBALS, SpvOpTypeRuntimeArray, array, type);
    SB_DECLARE(b, SB_SECTION_GLOBALS, SpvOpTypeStruct, block, array);
    SB_DECORATE(b, array, SpvDecorationArrayStride, bytes);
    SB_DECORATE(b, block, SpvDecorationBlock);
    SB_DECLARE(b, SB_SECTION_ANNOTATIONS, SpvOpMemberDecorate, block, 0, SpvDecorationOffset, 0);
    /* The Vulkan model bans these, and has operands of each access instead. */
    if (is_volatile && !sb_has_vulkan_model(b->module)) {
        decorate_member(b, block, SpvDecorationCoherent);
        decorate_member(b, block, SpvDecorationVolatile);
    }
    return SB_TYPE(b, SpvOpTypePointer, SpvStorageClassPhysicalStorageBuffer, block);
}

/* A bitcast from two words needs no 64-bit integers. */
uint32_t sb_words_at(struct sb_builder *b, uint32_t type, const uint32_t halves[2])
{
    uint32_t pair_type = SB_TYPE(b, SpvOpTypeVector, sb_uint_type(b), 2);
    uint32_t pair = sb_value(b, SpvOpCompositeConstruct, pair_type, halves, 2);
    return SB_VALUE(b, SpvOpBitcast, type, pair);
}

uint32_t sb_word_pointer(struct sb_builder *b, uint32_t words, uint32_t index)
{
    uint32_t type =
        SB_TYPE(b, SpvOpTypePointer, SpvStorageClassPhysicalStorageBuffer, sb_uint_type(b));
    return SB_VALUE(b, SpvOpAccessChain, type, words, sb_uint(b, 0), index);
}
