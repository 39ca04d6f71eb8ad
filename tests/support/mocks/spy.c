#include "tests/support/mocks/spy.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <vulkan/vk_layer.h>

#define INSTANCE_HOOKS(X)                                                                          \
    X(CreateDevice)                                                                                \
    X(GetPhysicalDeviceFeatures2)                                                                  \
    X(GetPhysicalDeviceProperties)                                                                 \
    X(EnumerateDeviceExtensionProperties) X(GetPhysicalDeviceMemoryProperties)
#define DEVICE_HOOKS(X)                                                                            \
    X(CreateShaderModule)                                                                          \
    X(DestroyShaderModule)                                                                         \
    X(CreateShadersEXT)                                                                            \
    X(CreateComputePipelines)                                                                      \
    X(AllocateMemory)                                                                              \
    X(FreeMemory)                                                                                  \
    X(MapMemory)                                                                                   \
    X(CreateBuffer)                                                                                \
    X(DestroyBuffer)                                                                               \
    X(GetBufferMemoryRequirements)                                                                 \
    X(BindBufferMemory)                                                                            \
    X(DestroyPipeline)                                                                             \
    X(CmdBindPipeline)                                                                             \
    X(CmdDispatch)                                                                                 \
    X(GetDeviceQueue)                                                                              \
    X(DestroyFence)                                                                                \
    X(ResetFences)                                                                                 \
    X(CreateFence)                                                                                 \
    X(GetFenceStatus)                                                                              \
    X(WaitForFences)                                                                               \
    X(QueueWaitIdle)                                                                               \
    X(DeviceWaitIdle)                                                                              \
    X(QueueSubmit)                                                                                 \
    X(CmdPipelineBarrier)                                                                          \
    X(CmdBeginDebugUtilsLabelEXT)                                                                  \
    X(CmdEndDebugUtilsLabelEXT)
#define SWALLOWED ((VkShaderModule)&spy)

struct spy spy;

/* Several instances and devices can share these, as long as the same layers lie below them. */
static struct {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
#define POINTER(name) PFN_vk##name name;
    INSTANCE_HOOKS(POINTER)
    DEVICE_HOOKS(POINTER)
} next;

static VkDevice latest_device;

static struct {
    void *loader_data; /* the address of this is the queue's handle */
    VkQueue real;
    struct held {
        VkCommandBuffer commands;
        VkFence fence;
    } held[16];
    size_t held_count;
} second;
#define SECOND_QUEUE ((VkQueue)&second)
/* The application may use its two queues at once. */
static pthread_mutex_t real_queue_lock = PTHREAD_MUTEX_INITIALIZER;

bool spy_fails(enum spy_target target)
{
    struct spy_fault *fault = &spy.fault;
    if (fault->target != target)
        return false;
    unsigned call = ++fault->calls;
    return fault->number && (fault->lasts ? call >= fault->number : call == fault->number);
}

#define MAY_FAIL(call) (spy_fails(SPY_DRIVER_CALLS) ? VK_ERROR_OUT_OF_HOST_MEMORY : (call))
#define MAY_FAIL_IF(ours, call) ((ours) ? MAY_FAIL(call) : (call))

static VkResult count_if_made(atomic_long *live, VkResult result)
{
    *live += result == VK_SUCCESS;
    return result;
}

static VkResult unless_lost(VkResult result)
{
    return spy.lose_device ? VK_ERROR_DEVICE_LOST : result;
}

static void *find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return (void *)link;
}

static VkResult CreateInstance(const VkInstanceCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link = (void *)info;
    do
        link = find(link->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    while (link->function != VK_LAYER_LINK_INFO);
    next.GetInstanceProcAddr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    VkResult result = ((PFN_vkCreateInstance)next.GetInstanceProcAddr(NULL, "vkCreateInstance"))(
        info, allocator, instance);
#define LOAD_INSTANCE(name)                                                                        \
    next.name = (PFN_vk##name)next.GetInstanceProcAddr(*instance, "vk" #name);
    if (result == VK_SUCCESS) {
        INSTANCE_HOOKS(LOAD_INSTANCE)
    }
    return result;
}

static void GetPhysicalDeviceProperties(VkPhysicalDevice physical,
                                        VkPhysicalDeviceProperties *properties)
{
    next.GetPhysicalDeviceProperties(physical, properties);
    if (spy.pose_as_gpu)
        properties->deviceType = spy.pose_as_integrated ? VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU
                                                        : VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
}

static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                   uint32_t *count, VkExtensionProperties *items)
{
    uint32_t room = *count;
    VkResult result = next.EnumerateDeviceExtensionProperties(physical, layer, count, items);
    if (!spy.offer_coherent_memory || layer || (items && *count == room))
        return result;
    if (items)
        items[*count] = (VkExtensionProperties){VK_AMD_DEVICE_COHERENT_MEMORY_EXTENSION_NAME, 1};
    ++*count;
    return result;
}

static uint32_t coherent_type;

static void GetPhysicalDeviceMemoryProperties(VkPhysicalDevice physical,
                                              VkPhysicalDeviceMemoryProperties *properties)
{
    next.GetPhysicalDeviceMemoryProperties(physical, properties);
    if (!spy.offer_coherent_memory)
        return;
    coherent_type = properties->memoryTypeCount++;
    properties->memoryTypes[coherent_type] = properties->memoryTypes[0];
    properties->memoryTypes[coherent_type].propertyFlags |=
        VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD;
}

static void GetPhysicalDeviceFeatures2(VkPhysicalDevice physical,
                                       VkPhysicalDeviceFeatures2 *features)
{
    next.GetPhysicalDeviceFeatures2(physical, features);
    VkPhysicalDeviceBufferDeviceAddressFeatures *addresses =
        find(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES);
    VkPhysicalDeviceVulkanMemoryModelFeatures *model =
        find(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES);
    if (addresses && spy.hide_addresses)
        addresses->bufferDeviceAddress = VK_FALSE;
    if (model && spy.hide_device_scope)
        model->vulkanMemoryModelDeviceScope = VK_FALSE;
    VkPhysicalDeviceCoherentMemoryFeaturesAMD *coherent =
        find(features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COHERENT_MEMORY_FEATURES_AMD);
    if (coherent && spy.offer_coherent_memory)
        coherent->deviceCoherentMemory = VK_TRUE;
    if (spy.hide_vertex_stores)
        features->features.vertexPipelineStoresAndAtomics = VK_FALSE;
}

/* The driver would refuse the extension and its feature. Tests leave it to shaderbreak to ask. */
static void take_coherent_memory(VkDeviceCreateInfo *info, const char **names)
{
    VkPhysicalDeviceCoherentMemoryFeaturesAMD *coherent =
        find(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COHERENT_MEMORY_FEATURES_AMD);
    uint32_t count = 0;
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (strcmp(info->ppEnabledExtensionNames[i],
                   VK_AMD_DEVICE_COHERENT_MEMORY_EXTENSION_NAME) != 0)
            names[count++] = info->ppEnabledExtensionNames[i];
    spy.coherent_memory_enabled =
        count < info->enabledExtensionCount && coherent && coherent->deviceCoherentMemory;
    if (spy.coherent_memory_enabled)
        coherent->deviceCoherentMemory = VK_FALSE;
    info->ppEnabledExtensionNames = names;
    info->enabledExtensionCount = count;
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkLayerDeviceCreateInfo *link = (void *)info;
    do
        link = find(link->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    while (link->function != VK_LAYER_LINK_INFO);
    next.GetDeviceProcAddr = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    const VkPhysicalDeviceBufferDeviceAddressFeatures *addresses =
        find(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES);
    spy.addresses_enabled = addresses && addresses->bufferDeviceAddress;
    if (spy.addresses_enabled && spy.refuse_addresses)
        return VK_ERROR_FEATURE_NOT_PRESENT;
    VkDeviceQueueCreateInfo queue = *info->pQueueCreateInfos;
    VkDeviceCreateInfo with_one_queue = *info;
    queue.queueCount = 1;
    with_one_queue.pQueueCreateInfos = &queue;
    VkDeviceCreateInfo down = info->queueCreateInfoCount == 1 ? with_one_queue : *info;
    const char *names[16];
    if (spy.offer_coherent_memory && info->enabledExtensionCount <= sizeof names / sizeof *names)
        take_coherent_memory(&down, names);
    VkResult result = next.CreateDevice(physical, &down, allocator, device);
#define LOAD_DEVICE(name) next.name = (PFN_vk##name)next.GetDeviceProcAddr(*device, "vk" #name);
    if (result == VK_SUCCESS) {
        latest_device = *device;
        DEVICE_HOOKS(LOAD_DEVICE)
    }
    return result;
}

static VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    if (info->pCode != spy.fault.application_code && spy_fails(SPY_DRIVER_CALLS))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    *module = SWALLOWED;
    if (spy.swallow_pipelines)
        return VK_SUCCESS;
    unsigned index = spy.module_count++;
    uint32_t *words = malloc(info->codeSize + 1);
    if (!words || index >= SPY_MAX_MODULES)
        abort();
    memcpy(words, info->pCode, info->codeSize);
    spy.modules[index] = (struct spy_module){info->pCode, .size = info->codeSize};
    spy.modules[index].words = words;
    return spy.swallow_modules ? VK_SUCCESS
                               : next.CreateShaderModule(device, info, allocator, module);
}

static void DestroyShaderModule(VkDevice device, VkShaderModule module,
                                const VkAllocationCallbacks *allocator)
{
    if (module != SWALLOWED)
        next.DestroyShaderModule(device, module, allocator);
}

static VkResult CreateShadersEXT(VkDevice device, uint32_t count,
                                 const VkShaderCreateInfoEXT *infos,
                                 const VkAllocationCallbacks *allocator, VkShaderEXT *shaders)
{
    uint32_t accepted = 0;
    while (accepted < count &&
           !(spy.refuse_address_constants && infos[accepted].pSpecializationInfo))
        accepted++;
    memset(shaders, 0, count * sizeof(VkShaderEXT));
    VkResult result =
        accepted ? next.CreateShadersEXT(device, accepted, infos, allocator, shaders) : VK_SUCCESS;
    return accepted < count ? VK_ERROR_INITIALIZATION_FAILED : result;
}

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *allocator,
                                       VkPipeline *pipelines)
{
    VkResult result = VK_SUCCESS;
    for (uint32_t i = 0; i < count; i++) {
        /* A swallowed pipeline needs only a handle of its own. */
        pipelines[i] = spy.swallow_pipelines ? malloc(1) : VK_NULL_HANDLE;
        if (pipelines[i])
            continue;
        VkResult one = infos[i].stage.pSpecializationInfo &&
                               (spy.refuse_address_constants || spy_fails(SPY_DRIVER_CALLS))
                           ? VK_ERROR_UNKNOWN
                           : next.CreateComputePipelines(device, cache, 1, &infos[i], allocator,
                                                         &pipelines[i]);
        result = one ? one : result;
    }
    return result;
}

static void DestroyPipeline(VkDevice device, VkPipeline pipeline,
                            const VkAllocationCallbacks *allocator)
{
    if (spy.swallow_pipelines)
        free(pipeline);
    else
        next.DestroyPipeline(device, pipeline, allocator);
}

static void CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point,
                            VkPipeline pipeline)
{
    if (!spy.swallow_pipelines)
        next.CmdBindPipeline(commands, point, pipeline);
}

static void CmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    if (!spy.swallow_pipelines)
        next.CmdDispatch(commands, x, y, z);
}

static _Thread_local VkDeviceSize latest_allocation_size;

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    spy.allocations++;
    if (spy.refuse_memory)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    latest_allocation_size = info->allocationSize;
    VkMemoryAllocateInfo down = *info;
    if (spy.offer_coherent_memory && info->memoryTypeIndex == coherent_type) {
        spy.coherent_allocations++;
        down.memoryTypeIndex = 0;
    }
    return count_if_made(&spy.live_memories,
                         MAY_FAIL(next.AllocateMemory(device, &down, allocator, memory)));
}

static void FreeMemory(VkDevice device, VkDeviceMemory memory,
                       const VkAllocationCallbacks *allocator)
{
    spy.live_memories -= memory != VK_NULL_HANDLE;
    next.FreeMemory(device, memory, allocator);
}

static VkResult MapMemory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                          VkDeviceSize size, VkMemoryMapFlags flags, void **data)
{
    if (spy.lose_device)
        return VK_ERROR_MEMORY_MAP_FAILED;
    VkResult result = MAY_FAIL(next.MapMemory(device, memory, offset, size, flags, data));
    if (spy.false_mapping)
        *data = spy.false_mapping;
    unsigned index = spy.mapping_count++;
    if (result == VK_SUCCESS && index < sizeof spy.mappings / sizeof *spy.mappings)
        spy.mappings[index] = (struct spy_mapping){*data, latest_allocation_size};
    return result;
}

static VkResult CreateBuffer(VkDevice device, const VkBufferCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    return count_if_made(&spy.live_buffers,
                         MAY_FAIL(next.CreateBuffer(device, info, allocator, buffer)));
}

static void DestroyBuffer(VkDevice device, VkBuffer buffer, const VkAllocationCallbacks *allocator)
{
    spy.live_buffers -= buffer != VK_NULL_HANDLE;
    next.DestroyBuffer(device, buffer, allocator);
}

static void GetBufferMemoryRequirements(VkDevice device, VkBuffer buffer,
                                        VkMemoryRequirements *requirements)
{
    next.GetBufferMemoryRequirements(device, buffer, requirements);
    if (spy.offer_coherent_memory)
        requirements->memoryTypeBits |= 1U << coherent_type;
}

static VkResult BindBufferMemory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                                 VkDeviceSize offset)
{
    return MAY_FAIL(next.BindBufferMemory(device, buffer, memory, offset));
}

static VkResult CreateFence(VkDevice device, const VkFenceCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkFence *fence)
{
    spy.fences++;
    if (spy.exit_in_create_fence)
        exit(0);
    if (spy.refuse_fences)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    return count_if_made(&spy.live_fences,
                         MAY_FAIL(next.CreateFence(device, info, allocator, fence)));
}

static void DestroyFence(VkDevice device, VkFence fence, const VkAllocationCallbacks *allocator)
{
    spy.live_fences -= fence != VK_NULL_HANDLE;
    next.DestroyFence(device, fence, allocator);
}

static VkResult ResetFences(VkDevice device, uint32_t count, const VkFence *fences)
{
    return MAY_FAIL_IF(*fences != spy.fault.application_fence,
                       next.ResetFences(device, count, fences));
}

static VkResult GetFenceStatus(VkDevice device, VkFence fence)
{
    while (spy.fence_status_hangs)
        usleep(1000);
    if (spy.fences_lag)
        return VK_NOT_READY;
    return unless_lost(
        MAY_FAIL_IF(fence != spy.fault.application_fence, next.GetFenceStatus(device, fence)));
}

static VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                              uint64_t timeout)
{
    spy.waits++;
    spy.last_timeout = timeout;
    return unless_lost(MAY_FAIL_IF(*fences != spy.fault.application_fence,
                                   next.WaitForFences(device, count, fences, all, timeout)));
}

static void GetDeviceQueue(VkDevice device, uint32_t family, uint32_t index, VkQueue *queue)
{
    next.GetDeviceQueue(device, family, 0, queue);
    if (index) {
        second.real = *queue;
        *queue = SECOND_QUEUE;
    }
}

static VkResult QueueWaitIdle(VkQueue queue)
{
    spy.waits++;
    pthread_mutex_lock(&real_queue_lock);
    VkResult result = next.QueueWaitIdle(queue == SECOND_QUEUE ? second.real : queue);
    pthread_mutex_unlock(&real_queue_lock);
    return unless_lost(result);
}

/* It succeeds on a lost device, as Vulkan allows. */
static VkResult DeviceWaitIdle(VkDevice device)
{
    spy.waits++;
    return next.DeviceWaitIdle(device);
}

void spy_finish_work(void)
{
    if (next.DeviceWaitIdle(latest_device) != VK_SUCCESS)
        abort();
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    spy.submits++;
    if (spy.lose_device)
        return VK_ERROR_DEVICE_LOST;
    if (queue == SECOND_QUEUE && spy.hold_second_queue) {
        if (second.held_count == sizeof second.held / sizeof *second.held)
            abort();
        second.held[second.held_count++] =
            (struct held){count ? *infos->pCommandBuffers : NULL, fence};
        return VK_SUCCESS;
    }
    pthread_mutex_lock(&real_queue_lock);
    VkResult result = MAY_FAIL_IF(
        !count, next.QueueSubmit(queue == SECOND_QUEUE ? second.real : queue, count, infos, fence));
    pthread_mutex_unlock(&real_queue_lock);
    return result;
}

void spy_release_second_queue(void)
{
    spy.hold_second_queue = false;
    for (size_t i = 0; i < second.held_count; i++) {
        const struct held *held = &second.held[i];
        VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                             .commandBufferCount = 1,
                             .pCommandBuffers = &held->commands};
        if (QueueSubmit(SECOND_QUEUE, held->commands != NULL, &info, held->fence) != VK_SUCCESS)
            abort();
    }
    second.held_count = 0;
}

static void CmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags from,
                               VkPipelineStageFlags to, VkDependencyFlags flags, uint32_t count,
                               const VkMemoryBarrier *barriers, uint32_t buffer_count,
                               const VkBufferMemoryBarrier *buffers, uint32_t image_count,
                               const VkImageMemoryBarrier *images)
{
    /* The tests' own barriers use VK_ACCESS_MEMORY_WRITE_BIT. */
    spy.barriers += count && barriers->srcAccessMask == VK_ACCESS_SHADER_WRITE_BIT &&
                    barriers->dstAccessMask == VK_ACCESS_HOST_READ_BIT &&
                    to == VK_PIPELINE_STAGE_HOST_BIT;
    next.CmdPipelineBarrier(commands, from, to, flags, count, barriers, buffer_count, buffers,
                            image_count, images);
}

static void CmdBeginDebugUtilsLabelEXT(VkCommandBuffer commands, const VkDebugUtilsLabelEXT *label)
{
    if (!spy.swallow_labels)
        next.CmdBeginDebugUtilsLabelEXT(commands, label);
}

static void CmdEndDebugUtilsLabelEXT(VkCommandBuffer commands)
{
    if (!spy.swallow_labels)
        next.CmdEndDebugUtilsLabelEXT(commands);
}

#define OFFER(hook)                                                                                \
    if (strcmp(name, "vk" #hook) == 0)                                                             \
        return (PFN_vkVoidFunction)hook;

static PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char *name)
{
    OFFER(GetDeviceProcAddr)
    PFN_vkVoidFunction below = next.GetDeviceProcAddr(device, name);
    if (spy.replace && spy.replace(name, below) != below)
        return spy.replace(name, below);
    DEVICE_HOOKS(OFFER)
    return next.GetDeviceProcAddr(device, name);
}

static PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char *name)
{
    OFFER(GetInstanceProcAddr)
    OFFER(CreateInstance)
    INSTANCE_HOOKS(OFFER)
    return next.GetInstanceProcAddr(instance, name);
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = GetDeviceProcAddr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
