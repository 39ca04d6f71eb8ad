#include "layer/pipelines/shader_binaries.h"

#include "layer/common/chain.h"
#include "layer/pipelines/state.h"
#include "layer/settings/policy.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define REFUSED(why) "its binary " why ", so it was refused as incompatible"
#define SUBGROUP_SIZE VK_STRUCTURE_TYPE_SHADER_REQUIRED_SUBGROUP_SIZE_CREATE_INFO_EXT
#define MAPPINGS VK_STRUCTURE_TYPE_SHADER_DESCRIPTOR_SET_AND_BINDING_MAPPING_INFO_EXT

/* Starts every binary, and salts shaderBinaryUUID. A new layout needs a new one. */
static const char format[VK_UUID_SIZE] = "shaderbreak 1";

/* A VkSpecializationMapEntry that needs no more alignment than SPIR-V. */
struct constant {
    uint32_t id, offset, size;
};

/* The parts follow it in the order of their sizes here. */
struct sb_shader_binary {
    char format[VK_UUID_SIZE];
    uint64_t checksum; /* of all that follows it */
    uint8_t driver_uuid[VK_UUID_SIZE];
    uint64_t parameters;
    uint32_t subgroup_size; /* 0 if none is required */
    uint32_t lost_pointers; /* some mappings could not be saved whole */
    uint32_t mappings_size, constants_size, code_size, values_size;
    uint32_t name_size, unused; /* so that there is no padding */
};

/* A size that this process cannot hold comes out as the largest. */
static size_t size_of(const struct sb_shader_binary *binary)
{
    uint64_t size = sizeof *binary + (uint64_t)binary->mappings_size + binary->constants_size +
                    binary->code_size + binary->values_size + binary->name_size;
    return size < SIZE_MAX ? (size_t)size : SIZE_MAX;
}

static uint64_t checksum_of(const void *binary, size_t size)
{
    const size_t start = offsetof(struct sb_shader_binary, driver_uuid);
    return XXH3_64bits((const char *)binary + start, size - start);
}

static bool is_saved(const VkBaseInStructure *link)
{
    return link->sType == SUBGROUP_SIZE || link->sType == MAPPINGS;
}

/* What SPIR-V needs to be given again, and a binary does not hold. Push constant ranges are left
 * out, because the setting `attribution` changes them. */
static uint64_t parameters_of(const VkShaderCreateInfoEXT *info)
{
    uint32_t other_structs = 0;
    for (const VkBaseInStructure *link = info->pNext; link; link = link->pNext)
        if (!is_saved(link))
            other_structs += link->sType;
    const uint32_t parameters[] = {
        info->flags & ~(uint32_t)VK_SHADER_CREATE_LINK_STAGE_BIT_EXT,
        info->stage,
        info->setLayoutCount,
        other_structs,
        sizeof(VkDescriptorSetAndBindingMappingEXT),
    };
    return XXH3_64bits(parameters, sizeof parameters);
}

static bool holds_pointers(const VkDescriptorSetAndBindingMappingEXT *mapping)
{
    const VkDescriptorMappingSourceDataEXT *data = &mapping->sourceData;
    if (mapping->pNext)
        return true;
    switch (mapping->source) {
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_CONSTANT_OFFSET_EXT:
        return data->constantOffset.pEmbeddedSampler;
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_PUSH_INDEX_EXT:
        return data->pushIndex.pEmbeddedSampler;
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_EXT:
        return data->indirectIndex.pEmbeddedSampler;
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_INDIRECT_INDEX_ARRAY_EXT:
        return data->indirectIndexArray.pEmbeddedSampler;
    case VK_DESCRIPTOR_MAPPING_SOURCE_HEAP_WITH_SHADER_RECORD_INDEX_EXT:
        return data->shaderRecordIndex.pEmbeddedSampler;
    default:
        return false;
    }
}

/* The saved structs take the place of any that the application gives, which a driver would ignore.
 */
static bool restore_chain(struct sb_arena *arena, const struct sb_shader_binary *head,
                          const void *mappings, VkShaderCreateInfoEXT *info)
{
    const VkBaseInStructure *rest = info->pNext;
    while (rest && is_saved(rest))
        rest = rest->pNext;
    if (sb_find_struct(rest, SUBGROUP_SIZE) || sb_find_struct(rest, MAPPINGS))
        return false;
    info->pNext = rest;
    if (head->subgroup_size) {
        VkShaderRequiredSubgroupSizeCreateInfoEXT size = {SUBGROUP_SIZE, (void *)info->pNext,
                                                          head->subgroup_size};
        info->pNext = sb_copy(arena, &size, 1, sizeof size);
    }
    if (head->mappings_size) {
        VkShaderDescriptorSetAndBindingMappingInfoEXT list = {
            MAPPINGS, info->pNext, head->mappings_size / sizeof *list.pMappings,
            sb_copy(arena, mappings, head->mappings_size, 1)};
        info->pNext = sb_copy(arena, &list, 1, sizeof list);
    }
    return true;
}

static char *append(char *to, const void *part, size_t size)
{
    if (size)
        memcpy(to, part, size);
    return to + size;
}

struct sb_shader_binary *sb_pack_shader(const struct sb_device *device,
                                        const VkShaderCreateInfoEXT *info)
{
    const VkSpecializationInfo given =
        info->pSpecializationInfo ? *info->pSpecializationInfo : (VkSpecializationInfo){0};
    const VkShaderRequiredSubgroupSizeCreateInfoEXT *subgroup =
        sb_find_struct(info->pNext, SUBGROUP_SIZE);
    const VkShaderDescriptorSetAndBindingMappingInfoEXT *list =
        sb_find_struct(info->pNext, MAPPINGS);
    uint32_t mapping_count =
        list && info->flags & VK_SHADER_CREATE_DESCRIPTOR_HEAP_BIT_EXT ? list->mappingCount : 0;
    struct sb_shader_binary head = {
        .parameters = parameters_of(info),
        .subgroup_size = subgroup ? subgroup->requiredSubgroupSize : 0,
        .mappings_size = mapping_count * (uint32_t)sizeof *list->pMappings,
        .constants_size = given.mapEntryCount * (uint32_t)sizeof(struct constant),
        .code_size = (uint32_t)info->codeSize,
        .values_size = (uint32_t)given.dataSize,
        .name_size = (uint32_t)strlen(info->pName) + 1,
    };
    for (uint32_t i = 0; i < mapping_count; i++)
        head.lost_pointers |= holds_pointers(&list->pMappings[i]);
    memcpy(head.format, format, sizeof format);
    memcpy(head.driver_uuid, device->creation->shader_binary_uuid, sizeof head.driver_uuid);
    struct sb_shader_binary *binary = malloc(size_of(&head));
    if (!binary)
        return NULL;
    char *end = append((char *)binary, &head, sizeof head);
    if (mapping_count)
        end = append(end, list->pMappings, head.mappings_size);
    for (uint32_t i = 0; i < given.mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &given.pMapEntries[i];
        struct constant constant = {entry->constantID, entry->offset, (uint32_t)entry->size};
        end = append(end, &constant, sizeof constant);
    }
    end = append(end, info->pCode, head.code_size);
    end = append(end, given.pData, head.values_size);
    append(end, info->pName, head.name_size);
    binary->checksum = checksum_of(binary, size_of(binary));
    return binary;
}

bool sb_is_packed_shader(const VkShaderCreateInfoEXT *info)
{
    return info->codeSize >= sizeof(struct sb_shader_binary) &&
           memcmp(info->pCode, format, sizeof format) == 0;
}

const char *sb_unpack_shader(struct sb_arena *arena, const struct sb_device *device,
                             VkShaderCreateInfoEXT *info)
{
    if (!sb_is_packed_shader(info))
        return REFUSED(
            "was saved without shaderbreak and has no SPIR-V") "; an application with only such "
                                                               "binaries needs breaks=never and "
                                                               "printf=false";
    struct sb_shader_binary head;
    memcpy(&head, info->pCode, sizeof head);
    const char *bytes = info->pCode;
    /* An application may keep a binary in a larger buffer. */
    if (size_of(&head) > info->codeSize || head.checksum != checksum_of(bytes, size_of(&head)) ||
        !head.name_size || bytes[size_of(&head) - 1])
        return REFUSED("is damaged");
    if (memcmp(head.driver_uuid, device->creation->shader_binary_uuid, sizeof head.driver_uuid) !=
        0)
        return REFUSED("was saved on another driver");
    if (head.lost_pointers)
        return REFUSED("lacks the samplers that its descriptor mappings embed");
    const char *mappings = bytes + sizeof head;
    if (head.parameters != parameters_of(info) || !restore_chain(arena, &head, mappings, info))
        return REFUSED("was saved with other flags, layouts or extending structures");

    const char *constants = mappings + head.mappings_size;
    const char *code = constants + head.constants_size;
    const char *values = code + head.code_size;
    uint32_t count = head.constants_size / sizeof(struct constant);
    VkSpecializationMapEntry *entries = sb_alloc(arena, count, sizeof *entries);
    for (uint32_t i = 0; i < count; i++) {
        struct constant constant;
        memcpy(&constant, constants + i * sizeof constant, sizeof constant);
        entries[i] = (VkSpecializationMapEntry){constant.id, constant.offset, constant.size};
    }
    VkSpecializationInfo specialization = {count, entries, head.values_size, values};
    info->pSpecializationInfo =
        count ? sb_copy(arena, &specialization, 1, sizeof specialization) : NULL;
    info->codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT;
    info->codeSize = head.code_size;
    info->pCode = code;
    info->pName = values + head.values_size;
    return NULL;
}

VKAPI_ATTR VkResult VKAPI_CALL sb_GetShaderBinaryDataEXT(VkDevice device, VkShaderEXT shader,
                                                         size_t *pDataSize, void *pData)
{
    struct sb_device *self = sb_device_of(device);
    const struct sb_shader_binary *binary =
        sb_map_get(&self->creation->shader_binaries, SB_KEY(shader));
    /* Where shaders are instrumented, the driver's binary must not get out even if ours is lost. */
    if (!binary)
        return sb_can_report(self)
                   ? VK_ERROR_OUT_OF_HOST_MEMORY
                   : self->next.GetShaderBinaryDataEXT(device, shader, pDataSize, pData);
    size_t size = size_of(binary);
    if (pData && *pDataSize < size) {
        *pDataSize = 0;
        return VK_INCOMPLETE;
    }
    if (pData)
        memcpy(pData, binary, size);
    *pDataSize = size;
    return VK_SUCCESS;
}

static void salt_uuid(const struct sb_instance *instance, VkPhysicalDeviceProperties2 *properties)
{
    if (!sb_watches_anything(&instance->settings))
        return;
    VkPhysicalDeviceShaderObjectPropertiesEXT *objects = (void *)sb_find_struct(
        properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT);
    for (size_t i = 0; objects && i < VK_UUID_SIZE; i++)
        objects->shaderBinaryUUID[i] ^= (uint8_t)format[i];
}

VKAPI_ATTR void VKAPI_CALL sb_GetPhysicalDeviceProperties2(VkPhysicalDevice physicalDevice,
                                                           VkPhysicalDeviceProperties2 *pProperties)
{
    const struct sb_instance *instance = sb_instance_of(physicalDevice);
    instance->next.GetPhysicalDeviceProperties2(physicalDevice, pProperties);
    salt_uuid(instance, pProperties);
}

VKAPI_ATTR void VKAPI_CALL sb_GetPhysicalDeviceProperties2KHR(
    VkPhysicalDevice physicalDevice, VkPhysicalDeviceProperties2 *pProperties)
{
    const struct sb_instance *instance = sb_instance_of(physicalDevice);
    instance->next.GetPhysicalDeviceProperties2KHR(physicalDevice, pProperties);
    salt_uuid(instance, pProperties);
}
