#include "tests/layer/spy.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

#define INSTANCE_HOOKS(X) X(CreateDevice) X(GetPhysicalDeviceFeatures2)
#define DEVICE_HOOKS(X)                                                                            \
    X(CreateShaderModule)                                                                          \
    X(DestroyShaderModule)                                                                         \
    X(CreateShadersEXT)                                                                            \
    X(CreateComputePipelines)                                                                      \
    X(AllocateMemory)                                                                              \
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

/* One instance and one device at a time. */
static struct {
    PFN_vkGetInstanceProcAddr GetInstanceProcAddr;
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
#define POINTER(name) PFN_vk##name name;
    INSTANCE_HOOKS(POINTER)
    DEVICE_HOOKS(POINTER)
} next;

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
    if (spy.hide_vertex_stores)
        features->features.vertexPipelineStoresAndAtomics = VK_FALSE;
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
    VkResult result = next.CreateDevice(physical, info, allocator, device);
#define LOAD_DEVICE(name) next.name = (PFN_vk##name)next.GetDeviceProcAddr(*device, "vk" #name);
    if (result == VK_SUCCESS) {
        DEVICE_HOOKS(LOAD_DEVICE)
    }
    return result;
}

static VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    unsigned index = spy.module_count++;
    uint32_t *words = malloc(info->codeSize + 1);
    if (!words || index >= SPY_MAX_MODULES)
        abort();
    memcpy(words, info->pCode, info->codeSize);
    spy.modules[index] = (struct spy_module){.pointer = info->pCode, .size = info->codeSize};
    spy.modules[index].words = words;
    *module = SWALLOWED;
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
        pipelines[i] = VK_NULL_HANDLE;
        VkResult one = spy.refuse_address_constants && infos[i].stage.pSpecializationInfo
                           ? VK_ERROR_UNKNOWN
                           : next.CreateComputePipelines(device, cache, 1, &infos[i], allocator,
                                                         &pipelines[i]);
        result = one ? one : result;
    }
    return result;
}

static VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    spy.allocations++;
    return spy.refuse_memory ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                             : next.AllocateMemory(device, info, allocator, memory);
}

static VkResult CreateFence(VkDevice device, const VkFenceCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkFence *fence)
{
    spy.fences++;
    return spy.refuse_fences ? VK_ERROR_OUT_OF_HOST_MEMORY
                             : next.CreateFence(device, info, allocator, fence);
}

static VkResult GetFenceStatus(VkDevice device, VkFence fence)
{
    return spy.fences_lag ? VK_NOT_READY : next.GetFenceStatus(device, fence);
}

static VkResult WaitForFences(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                              uint64_t timeout)
{
    spy.waits++;
    VkResult result = next.WaitForFences(device, count, fences, all, timeout);
    return spy.lose_device ? VK_ERROR_DEVICE_LOST : result;
}

static VkResult QueueWaitIdle(VkQueue queue)
{
    spy.waits++;
    return next.QueueWaitIdle(queue);
}

static VkResult DeviceWaitIdle(VkDevice device)
{
    spy.waits++;
    return next.DeviceWaitIdle(device);
}

static VkResult QueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo *infos, VkFence fence)
{
    spy.submits++;
    return next.QueueSubmit(queue, count, infos, fence);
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
