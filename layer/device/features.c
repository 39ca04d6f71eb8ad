#include "layer/device/features.h"

#include "layer/common/chain.h"

#include <string.h>

#define FEATURES(name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##name##_FEATURES
#define COHERENT_MEMORY_FEATURES VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COHERENT_MEMORY_FEATURES_AMD

#define NO_ADDRESSES_UNDER_1_0 "the driver has no bufferDeviceAddress under Vulkan 1.0; ask for 1.1"
#define FIRST_LAVAPIPE_WITH_LONG_LOOPS 25
#define SWIFTSHADER_VENDOR 0x1ae0
#define SWIFTSHADER_DEVICE 0xc0de

static bool offers(const struct sb_physical_device *physical, const char *name)
{
    SB_EACH (extension, physical->extensions)
        if (strcmp(extension->extensionName, name) == 0)
            return true;
    return false;
}

static bool can_query(const struct sb_instance *instance, const struct sb_physical_device *physical)
{
    return physical->usable_version >= VK_API_VERSION_1_1 || instance->extended_for_1_0;
}

static const char *driver_name(struct sb_arena *arena, const struct sb_instance *instance,
                               const struct sb_physical_device *physical)
{
    if (!can_query(instance, physical) || (physical->usable_version < VK_API_VERSION_1_2 &&
                                           !offers(physical, "VK_KHR_driver_properties")))
        return sb_format(arena, "version 0x%x", physical->properties.driverVersion);
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
    (instance->extended_for_1_0
         ? instance->next.GetPhysicalDeviceProperties2KHR
         : instance->next.GetPhysicalDeviceProperties2)(physical->handle, &properties);
    return sb_format(arena, "%s%s%s", driver.driverName, *driver.driverInfo ? " " : "",
                     driver.driverInfo);
}

void sb_inspect_physical_device(struct sb_arena *arena, const struct sb_instance *instance,
                                VkPhysicalDevice handle, struct sb_physical_device *physical)
{
    physical->handle = handle;
    instance->next.GetPhysicalDeviceProperties(handle, &physical->properties);
    uint32_t version = physical->properties.apiVersion;
    physical->usable_version = version < instance->api_version ? version : instance->api_version;

    uint32_t count = 0;
    instance->next.EnumerateDeviceExtensionProperties(handle, NULL, &count, NULL);
    VkExtensionProperties *items = physical->extensions.items =
        sb_alloc(arena, count, sizeof *items);
    if (instance->next.EnumerateDeviceExtensionProperties(handle, NULL, &count, items) >= 0)
        physical->extensions.count = count;
    physical->driver = driver_name(arena, instance, physical);
}

static bool is_swiftshader(const struct sb_physical_device *physical)
{
    return physical->properties.vendorID == SWIFTSHADER_VENDOR &&
           physical->properties.deviceID == SWIFTSHADER_DEVICE;
}

struct sb_driver_traits sb_driver_traits_of(const struct sb_physical_device *physical,
                                            const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceShaderRelaxedExtendedInstructionFeaturesKHR *relaxed = sb_find_struct(
        info->pNext,
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_RELAXED_EXTENDED_INSTRUCTION_FEATURES_KHR);
    bool is_lavapipe = physical->properties.vendorID == VK_VENDOR_ID_MESA &&
                       physical->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    bool is_old_lavapipe = is_lavapipe && VK_API_VERSION_MAJOR(physical->properties.driverVersion) <
                                              FIRST_LAVAPIPE_WITH_LONG_LOOPS;
    return (struct sb_driver_traits){
        .non_semantic = physical->usable_version >= VK_API_VERSION_1_3 ||
                        sb_lists_name(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                                      VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME),
        .forward_references = relaxed && relaxed->shaderRelaxedExtendedInstruction,
        /* SwiftShader crashes on any version of the debug info but 100. */
        .newest_debug_info = is_swiftshader(physical) ? 100 : UINT32_MAX,
        .ignores_volatile = is_swiftshader(physical) || is_lavapipe,
        .needs_uniform_lengths = is_swiftshader(physical),
        .runs_spirv_opt = is_swiftshader(physical),
        .scatters_stores = is_lavapipe,
        .limits_loops = is_old_lavapipe,
        .waits_at_barriers = is_old_lavapipe,
    };
}

struct request {
    struct sb_arena *arena;
    const struct sb_physical_device *physical;
    VkDeviceCreateInfo *info;
    VkPhysicalDeviceFeatures2 offered;
    VkPhysicalDeviceBufferDeviceAddressFeatures offered_addresses;
    VkPhysicalDeviceVulkanMemoryModelFeatures offered_model;
    VkPhysicalDeviceCoherentMemoryFeaturesAMD offered_coherence;
    VkPhysicalDeviceShaderAtomicInt64Features offered_atomics;
};

/* The field of a struct in the chain, or NULL. */
static const VkBool32 *find_feature(const struct request *request, VkStructureType type,
                                    size_t offset)
{
    const char *structure = sb_find_struct(request->info->pNext, type);
    return structure ? (const VkBool32 *)(structure + offset) : NULL;
}

/* The struct is in the chain. False if it cannot be edited. */
static bool turn_on(struct request *request, VkStructureType type, size_t offset)
{
    if (*find_feature(request, type, offset))
        return true;
    char *structure = sb_edit_struct(request->arena, &request->info->pNext, type);
    if (structure)
        *(VkBool32 *)(structure + offset) = VK_TRUE;
    return structure != NULL;
}

static bool enable_extension(struct request *request, const char *name)
{
    if (!offers(request->physical, name))
        return false;
    sb_add_name(request->arena, &request->info->ppEnabledExtensionNames,
                &request->info->enabledExtensionCount, name);
    return true;
}

static bool enable_addresses(struct request *request)
{
    const void *chain = request->info->pNext;
    if (sb_find_struct(chain, FEATURES(VULKAN_1_2)))
        return turn_on(request, FEATURES(VULKAN_1_2),
                       offsetof(VkPhysicalDeviceVulkan12Features, bufferDeviceAddress));
    if (sb_find_struct(chain, FEATURES(BUFFER_DEVICE_ADDRESS)))
        return turn_on(request, FEATURES(BUFFER_DEVICE_ADDRESS),
                       offsetof(VkPhysicalDeviceBufferDeviceAddressFeatures, bufferDeviceAddress));
    VkPhysicalDeviceBufferDeviceAddressFeatures added = {.sType = FEATURES(BUFFER_DEVICE_ADDRESS),
                                                         .pNext = (void *)chain,
                                                         .bufferDeviceAddress = VK_TRUE};
    request->info->pNext = sb_copy(request->arena, &added, 1, sizeof added);
    return true;
}

/* `offset` is within VkPhysicalDeviceFeatures. */
static bool enable_core_feature(struct request *request, size_t offset)
{
    if (!*(const VkBool32 *)((const char *)&request->offered.features + offset))
        return false;
    VkDeviceCreateInfo *info = request->info;
    if (sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2))
        return turn_on(request, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                       offsetof(VkPhysicalDeviceFeatures2, features) + offset);
    VkPhysicalDeviceFeatures *features = sb_alloc(request->arena, 1, sizeof *features);
    if (info->pEnabledFeatures)
        *features = *info->pEnabledFeatures;
    *(VkBool32 *)((char *)features + offset) = VK_TRUE;
    info->pEnabledFeatures = features;
    return true;
}

/* With vulkanMemoryModel on, Device scope needs a second feature, whatever the shader's model. */
static bool allow_device_scope(struct request *request)
{
    static const struct {
        VkStructureType type;
        size_t model, scope;
    } places[] = {
        {FEATURES(VULKAN_1_2), offsetof(VkPhysicalDeviceVulkan12Features, vulkanMemoryModel),
         offsetof(VkPhysicalDeviceVulkan12Features, vulkanMemoryModelDeviceScope)},
        {FEATURES(VULKAN_MEMORY_MODEL),
         offsetof(VkPhysicalDeviceVulkanMemoryModelFeatures, vulkanMemoryModel),
         offsetof(VkPhysicalDeviceVulkanMemoryModelFeatures, vulkanMemoryModelDeviceScope)},
    };
    for (size_t i = 0; i < SB_COUNT(places); i++) {
        const VkBool32 *model = find_feature(request, places[i].type, places[i].model);
        if (model && *model)
            return request->offered_model.vulkanMemoryModelDeviceScope &&
                   turn_on(request, places[i].type, places[i].scope);
    }
    return true;
}

static bool enable_coherent_memory(struct request *request)
{
    if (!request->offered_coherence.deviceCoherentMemory)
        return false;
    const void *chain = request->info->pNext;
    if (!sb_find_struct(chain, COHERENT_MEMORY_FEATURES)) {
        VkPhysicalDeviceCoherentMemoryFeaturesAMD added = {COHERENT_MEMORY_FEATURES, (void *)chain,
                                                           VK_TRUE};
        request->info->pNext = sb_copy(request->arena, &added, 1, sizeof added);
    }
    return turn_on(request, COHERENT_MEMORY_FEATURES,
                   offsetof(VkPhysicalDeviceCoherentMemoryFeaturesAMD, deviceCoherentMemory)) &&
           enable_extension(request, VK_AMD_DEVICE_COHERENT_MEMORY_EXTENSION_NAME);
}

/* They spare each site the code that carries into the high word of its count. */
static bool enable_long_atomics(struct request *request, const struct sb_instance *instance)
{
    if (!request->offered_atomics.shaderBufferInt64Atomics ||
        !enable_core_feature(request, offsetof(VkPhysicalDeviceFeatures, shaderInt64)))
        return false;
    if (request->physical->usable_version < VK_API_VERSION_1_2 || instance->raised_from_1_1)
        enable_extension(request, VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME);
    const void *chain = request->info->pNext;
    if (sb_find_struct(chain, FEATURES(VULKAN_1_2)))
        return turn_on(request, FEATURES(VULKAN_1_2),
                       offsetof(VkPhysicalDeviceVulkan12Features, shaderBufferInt64Atomics));
    if (!sb_find_struct(chain, FEATURES(SHADER_ATOMIC_INT64))) {
        VkPhysicalDeviceShaderAtomicInt64Features added = {FEATURES(SHADER_ATOMIC_INT64),
                                                           .pNext = (void *)chain};
        request->info->pNext = sb_copy(request->arena, &added, 1, sizeof added);
    }
    return turn_on(request, FEATURES(SHADER_ATOMIC_INT64),
                   offsetof(VkPhysicalDeviceShaderAtomicInt64Features, shaderBufferInt64Atomics));
}

static void query_features(struct request *request, const struct sb_instance *instance)
{
    const struct sb_physical_device *physical = request->physical;
    bool core = physical->usable_version >= VK_API_VERSION_1_2;
    request->offered.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2;
    request->offered_addresses.sType = FEATURES(BUFFER_DEVICE_ADDRESS);
    request->offered_model.sType = FEATURES(VULKAN_MEMORY_MODEL);
    if (core || offers(physical, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME))
        request->offered.pNext = &request->offered_addresses;
    if (core || offers(physical, VK_KHR_VULKAN_MEMORY_MODEL_EXTENSION_NAME))
        request->offered_addresses.pNext = &request->offered_model;
    if (offers(physical, VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME)) {
        request->offered_atomics.sType = FEATURES(SHADER_ATOMIC_INT64);
        request->offered_atomics.pNext = request->offered.pNext;
        request->offered.pNext = &request->offered_atomics;
    }
    if (offers(physical, VK_AMD_DEVICE_COHERENT_MEMORY_EXTENSION_NAME)) {
        request->offered_coherence.sType = COHERENT_MEMORY_FEATURES;
        request->offered_coherence.pNext = request->offered.pNext;
        request->offered.pNext = &request->offered_coherence;
    }
    (instance->extended_for_1_0
         ? instance->next.GetPhysicalDeviceFeatures2KHR
         : instance->next.GetPhysicalDeviceFeatures2)(physical->handle, &request->offered);
}

static const char *enable_transport(struct request *request, const struct sb_instance *instance)
{
    const VkDeviceCreateInfo *info = request->info;
    uint32_t version = request->physical->usable_version;
    const VkDeviceGroupDeviceCreateInfo *group =
        sb_find_struct(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    if (group && group->physicalDeviceCount > 1)
        return "the device is a group of several GPUs";
    if (sb_lists_name(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                      VK_EXT_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME))
        return "the application enables VK_EXT_buffer_device_address, which rules out the KHR and "
               "core forms that shaderbreak needs";
    if (!can_query(instance, request->physical) ||
        (version < VK_API_VERSION_1_1 &&
         !enable_extension(request, VK_KHR_DEVICE_GROUP_EXTENSION_NAME)))
        return NO_ADDRESSES_UNDER_1_0;

    query_features(request, instance);
    if (!request->offered_addresses.bufferDeviceAddress)
        return version < VK_API_VERSION_1_1 ? NO_ADDRESSES_UNDER_1_0
                                            : "the device lacks the feature bufferDeviceAddress";
    /* Tools above us go by the application's version, not by the one that we raised it to. */
    if (version < VK_API_VERSION_1_2 || instance->raised_from_1_1)
        enable_extension(request, VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
    if (!enable_addresses(request))
        return "a struct that is newer than shaderbreak, in VkDeviceCreateInfo's chain, keeps it "
               "from turning on bufferDeviceAddress; enable that feature in the application";
    return NULL;
}

static void query_properties(const struct sb_instance *instance,
                             const struct sb_physical_device *physical, void *chain)
{
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = chain};
    instance->next.GetPhysicalDeviceProperties2(physical->handle, &properties);
}

/* A GPU's driver would not take a file's pages, or would make every hit cross the bus. 0 if the
 * device cannot, or need not. */
static VkDeviceSize enable_imports(struct request *request, const struct sb_instance *instance)
{
    const struct sb_physical_device *physical = request->physical;
    if (!instance->settings.values[SB_SETTING_CRASH_FOLDER].text ||
        physical->properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU ||
        physical->usable_version < VK_API_VERSION_1_1 ||
        !enable_extension(request, VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME))
        return 0;
    VkPhysicalDeviceExternalMemoryHostPropertiesEXT imports = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_MEMORY_HOST_PROPERTIES_EXT};
    query_properties(instance, physical, &imports);
    return imports.minImportedHostPointerAlignment;
}

static VkShaderStageFlags find_ballot_stages(const struct sb_instance *instance,
                                             const struct sb_physical_device *physical)
{
    if (physical->usable_version < VK_API_VERSION_1_1)
        return 0;
    VkPhysicalDeviceSubgroupProperties subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    query_properties(instance, physical, &subgroups);
    /* There a fragment that failed the depth test votes, though it is no helper and cannot store.
     */
    if (is_swiftshader(physical))
        subgroups.supportedStages &= VK_SHADER_STAGE_COMPUTE_BIT;
    bool has_ballots = subgroups.supportedOperations & VK_SUBGROUP_FEATURE_BALLOT_BIT;
    return has_ballots && subgroups.subgroupSize > 1 ? subgroups.supportedStages : 0;
}

static bool is_on(const struct request *request, VkStructureType type, size_t offset)
{
    return find_feature(request, type, offset) && *find_feature(request, type, offset);
}

static uint32_t find_robustness(const struct request *request)
{
    const VkPhysicalDeviceFeatures *core = request->info->pEnabledFeatures;
    const VkPhysicalDeviceRobustness2FeaturesEXT *second = sb_find_struct(
        request->info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);
    bool buffers = (core && core->robustBufferAccess) ||
                   is_on(request, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                         offsetof(VkPhysicalDeviceFeatures2, features.robustBufferAccess));
    bool images = (second && second->robustImageAccess2) ||
                  is_on(request, FEATURES(VULKAN_1_3),
                        offsetof(VkPhysicalDeviceVulkan13Features, robustImageAccess)) ||
                  is_on(request, FEATURES(IMAGE_ROBUSTNESS),
                        offsetof(VkPhysicalDeviceImageRobustnessFeatures, robustImageAccess));
    return (buffers ? SB_ROBUST_UNIFORM | SB_ROBUST_STORAGE : 0) | (images ? SB_ROBUST_IMAGES : 0) |
           (second && second->nullDescriptor ? SB_ROBUST_NULL : 0);
}

uint32_t sb_robustness_with(uint32_t robustness, const void *chain)
{
    const VkPipelineRobustnessCreateInfo *own =
        sb_find_struct(chain, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO);
    if (!own)
        return robustness;
    /* In the order of the bits. Images number their behaviours as buffers do. */
    const uint32_t asked[] = {own->uniformBuffers, own->storageBuffers, own->images};
    for (uint32_t i = 0; i < SB_COUNT(asked); i++) {
        if (asked[i] == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED)
            robustness &= ~(1U << i);
        else if (asked[i] != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT)
            robustness |= 1U << i;
    }
    return robustness;
}

static uint32_t enable_float_controls(struct request *request, const struct sb_instance *instance)
{
    const struct sb_physical_device *physical = request->physical;
    bool is_core = physical->usable_version >= VK_API_VERSION_1_2 && !instance->raised_from_1_1;
    if (!(instance->settings.checks & (1U << SB_CATCH_NAN | 1U << SB_CATCH_INF)) ||
        physical->usable_version < VK_API_VERSION_1_1 ||
        (!is_core && !enable_extension(request, VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME)))
        return 0;
    VkPhysicalDeviceFloatControlsProperties controls = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
    query_properties(instance, physical, &controls);
    return (controls.shaderSignedZeroInfNanPreserveFloat16 ? 16 : 0) |
           (controls.shaderSignedZeroInfNanPreserveFloat32 ? 32 : 0) |
           (controls.shaderSignedZeroInfNanPreserveFloat64 ? 64 : 0);
}

struct sb_abilities sb_request_features(struct sb_arena *arena, const struct sb_instance *instance,
                                        const struct sb_physical_device *physical,
                                        VkDeviceCreateInfo *info)
{
    struct request request = {.arena = arena, .physical = physical, .info = info};
    struct sb_abilities abilities = {.obstacle = enable_transport(&request, instance)};
    if (abilities.obstacle)
        return abilities;

    abilities.core_addresses =
        !sb_lists_name(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                       VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME);
    abilities.vertex_stores = enable_core_feature(
        &request, offsetof(VkPhysicalDeviceFeatures, vertexPipelineStoresAndAtomics));
    abilities.fragment_stores =
        enable_core_feature(&request, offsetof(VkPhysicalDeviceFeatures, fragmentStoresAndAtomics));
    abilities.forbid_device_scope = !allow_device_scope(&request);
    abilities.coherent_memory =
        sb_reads_running_shaders(&instance->settings) && enable_coherent_memory(&request);
    abilities.long_atomics = enable_long_atomics(&request, instance);
    abilities.import_alignment = enable_imports(&request, instance);
    abilities.robustness = find_robustness(&request);
    abilities.preserved_widths = enable_float_controls(&request, instance);
    abilities.ballot_stages = find_ballot_stages(instance, physical);
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++)
        if (info->pQueueCreateInfos[i].flags & VK_DEVICE_QUEUE_CREATE_PROTECTED_BIT)
            abilities.has_protected_queues = true;
    return abilities;
}
