#include "layer/variants/held_objects.h"

#include "layer/common/chain.h"

#include <stdlib.h>
#include <string.h>

struct sb_held {
    atomic_uint references; /* the application's is one */
    enum sb_held_kind kind;
    union handle {
        uint64_t key;
        VkSamplerYcbcrConversion conversion;
        VkSampler sampler;
        VkDescriptorSetLayout set_layout;
        VkPipelineLayout layout;
        VkRenderPass pass;
    } handle;
    size_t count;
    struct sb_held *named[];
};

struct sb_held *sb_hold(struct sb_device *device, enum sb_held_kind kind, uint64_t handle)
{
    struct sb_held *held = sb_map_get(&device->variants->held[kind], handle);
    if (held)
        held->references++;
    return held;
}

static void destroy(struct sb_device *device, enum sb_held_kind kind, union handle handle,
                    const VkAllocationCallbacks *allocator)
{
    const struct sb_device_commands *next = &device->next;
    if (kind == SB_HELD_CONVERSION)
        (next->DestroySamplerYcbcrConversionKHR
             ? next->DestroySamplerYcbcrConversionKHR
             : next->DestroySamplerYcbcrConversion)(device->handle, handle.conversion, allocator);
    else if (kind == SB_HELD_SAMPLER)
        next->DestroySampler(device->handle, handle.sampler, allocator);
    else if (kind == SB_HELD_SET_LAYOUT)
        sb_DestroyDescriptorSetLayout(device->handle, handle.set_layout, allocator);
    else if (kind == SB_HELD_LAYOUT)
        sb_DestroyPipelineLayout(device->handle, handle.layout, allocator);
    else
        next->DestroyRenderPass(device->handle, handle.pass, allocator);
}

void sb_let_go(struct sb_device *device, struct sb_held *held)
{
    if (!held || --held->references)
        return;
    if (held->handle.key)
        destroy(device, held->kind, held->handle, NULL);
    for (size_t i = 0; i < held->count; i++)
        sb_let_go(device, held->named[i]);
    free(held);
}

void sb_free_held_objects(struct sb_device *device)
{
    for (int kind = SB_HELD_KINDS; kind--;)
        for (struct sb_held *held; (held = sb_map_take_any(&device->variants->held[kind]));)
            sb_let_go(device, held);
}

/* NULL if there is nothing to record, or no memory: the object then cannot be held. */
static struct sb_held *new_record(const struct sb_device *device, VkResult result,
                                  enum sb_held_kind kind, size_t room)
{
    struct sb_held *held = device->variants && result == VK_SUCCESS
                               ? calloc(1, sizeof *held + room * sizeof(struct sb_held *))
                               : NULL;
    if (held) {
        held->references = 1;
        held->kind = kind;
    }
    return held;
}

static void add_named(struct sb_device *device, struct sb_held *held, enum sb_held_kind kind,
                      uint64_t handle)
{
    if (held && handle)
        held->named[held->count++] = sb_hold(device, kind, handle);
}

static VkResult keep(struct sb_device *device, VkResult result, struct sb_held *held,
                     const void *handle)
{
    if (!held)
        return result;
    memcpy(&held->handle, handle, sizeof held->handle);
    bool is_whole = true;
    for (size_t i = 0; i < held->count; i++)
        is_whole &= held->named[i] != NULL;
    if (!is_whole || !sb_map_put(&device->variants->held[held->kind], held->handle.key, held)) {
        held->handle.key = 0;
        sb_let_go(device, held);
    }
    return result;
}

static const VkAllocationCallbacks *allocator_for(const struct sb_device *device,
                                                  const VkAllocationCallbacks *allocator)
{
    return device->variants ? NULL : allocator;
}

#define DEFINE_CREATION(name, kind, Info, Handle)                                                  \
    static VKAPI_ATTR VkResult VKAPI_CALL hold_##name(                                             \
        VkDevice handle, const Info *info, const VkAllocationCallbacks *allocator, Handle made)    \
    {                                                                                              \
        struct sb_device *device = sb_device_of(handle);                                           \
        VkResult result = device->next.name(handle, info, allocator_for(device, allocator), made); \
        return keep(device, result, new_record(device, result, kind, 0), made);                    \
    }
DEFINE_CREATION(CreateRenderPass, SB_HELD_RENDER_PASS, VkRenderPassCreateInfo, VkRenderPass *)
DEFINE_CREATION(CreateRenderPass2, SB_HELD_RENDER_PASS, VkRenderPassCreateInfo2, VkRenderPass *)
DEFINE_CREATION(CreateRenderPass2KHR, SB_HELD_RENDER_PASS, VkRenderPassCreateInfo2, VkRenderPass *)
DEFINE_CREATION(CreateSamplerYcbcrConversion, SB_HELD_CONVERSION,
                VkSamplerYcbcrConversionCreateInfo, VkSamplerYcbcrConversion *)
DEFINE_CREATION(CreateSamplerYcbcrConversionKHR, SB_HELD_CONVERSION,
                VkSamplerYcbcrConversionCreateInfo, VkSamplerYcbcrConversion *)

static VKAPI_ATTR VkResult VKAPI_CALL hold_CreateSampler(VkDevice handle,
                                                         const VkSamplerCreateInfo *info,
                                                         const VkAllocationCallbacks *allocator,
                                                         VkSampler *made)
{
    struct sb_device *device = sb_device_of(handle);
    VkResult result =
        device->next.CreateSampler(handle, info, allocator_for(device, allocator), made);
    struct sb_held *held = new_record(device, result, SB_HELD_SAMPLER, 1);
    const VkSamplerYcbcrConversionInfo *ycbcr =
        sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_SAMPLER_YCBCR_CONVERSION_INFO);
    if (ycbcr)
        add_named(device, held, SB_HELD_CONVERSION, SB_KEY(ycbcr->conversion));
    return keep(device, result, held, made);
}

static uint32_t immutable_samplers(const VkDescriptorSetLayoutBinding *binding)
{
    bool has_samplers = binding->descriptorType == VK_DESCRIPTOR_TYPE_SAMPLER ||
                        binding->descriptorType == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    return has_samplers && binding->pImmutableSamplers ? binding->descriptorCount : 0;
}

static VKAPI_ATTR VkResult VKAPI_CALL
hold_CreateDescriptorSetLayout(VkDevice handle, const VkDescriptorSetLayoutCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDescriptorSetLayout *made)
{
    struct sb_device *device = sb_device_of(handle);
    VkResult result =
        sb_CreateDescriptorSetLayout(handle, info, allocator_for(device, allocator), made);
    size_t samplers = 0;
    for (uint32_t i = 0; i < info->bindingCount; i++)
        samplers += immutable_samplers(&info->pBindings[i]);
    struct sb_held *held = new_record(device, result, SB_HELD_SET_LAYOUT, samplers);
    for (uint32_t i = 0; i < info->bindingCount; i++)
        for (uint32_t n = 0; n < immutable_samplers(&info->pBindings[i]); n++)
            add_named(device, held, SB_HELD_SAMPLER,
                      SB_KEY(info->pBindings[i].pImmutableSamplers[n]));
    return keep(device, result, held, made);
}

static VKAPI_ATTR VkResult VKAPI_CALL
hold_CreatePipelineLayout(VkDevice handle, const VkPipelineLayoutCreateInfo *info,
                          const VkAllocationCallbacks *allocator, VkPipelineLayout *made)
{
    struct sb_device *device = sb_device_of(handle);
    VkResult result = sb_CreatePipelineLayout(handle, info, allocator_for(device, allocator), made);
    struct sb_held *held = new_record(device, result, SB_HELD_LAYOUT, info->setLayoutCount);
    for (uint32_t i = 0; i < info->setLayoutCount; i++)
        add_named(device, held, SB_HELD_SET_LAYOUT, SB_KEY(info->pSetLayouts[i]));
    return keep(device, result, held, made);
}

static void give_up(VkDevice handle, enum sb_held_kind kind, union handle object,
                    const VkAllocationCallbacks *allocator)
{
    struct sb_device *device = sb_device_of(handle);
    struct sb_held *held =
        device->variants ? sb_map_take(&device->variants->held[kind], object.key) : NULL;
    if (held)
        sb_let_go(device, held);
    else
        destroy(device, kind, object, allocator_for(device, allocator));
}

#define DEFINE_DESTRUCTION(name, kind, Handle)                                                     \
    static VKAPI_ATTR void VKAPI_CALL hold_##name(VkDevice device, Handle object,                  \
                                                  const VkAllocationCallbacks *allocator)          \
    {                                                                                              \
        give_up(device, kind, (union handle){SB_KEY(object)}, allocator);                          \
    }
DEFINE_DESTRUCTION(DestroySamplerYcbcrConversion, SB_HELD_CONVERSION, VkSamplerYcbcrConversion)
DEFINE_DESTRUCTION(DestroySamplerYcbcrConversionKHR, SB_HELD_CONVERSION, VkSamplerYcbcrConversion)
DEFINE_DESTRUCTION(DestroySampler, SB_HELD_SAMPLER, VkSampler)
DEFINE_DESTRUCTION(DestroyDescriptorSetLayout, SB_HELD_SET_LAYOUT, VkDescriptorSetLayout)
DEFINE_DESTRUCTION(DestroyPipelineLayout, SB_HELD_LAYOUT, VkPipelineLayout)
DEFINE_DESTRUCTION(DestroyRenderPass, SB_HELD_RENDER_PASS, VkRenderPass)

PFN_vkVoidFunction sb_find_holding_hook(const char *name)
{
#define HOOK(command) {"vk" #command, (PFN_vkVoidFunction)hold_##command},
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } hooks[] = {SB_HELD_OBJECT_CALLS(HOOK) SB_LAYOUT_HOOKS(HOOK)};
    for (size_t i = 0; i < SB_COUNT(hooks); i++)
        if (strcmp(hooks[i].name, name) == 0)
            return hooks[i].function;
    return NULL;
}
