#include "tests/support/gpu.h"

#include <stdlib.h>
#include <string.h>

#define MAX_NAMES 16

void check_result(VkResult result, const char *call)
{
    if (result != VK_SUCCESS)
        die("%s gave VkResult %d", call, result);
}

#ifndef _WIN32
#include <dlfcn.h>

void gpu_load_vulkan(const char *loader)
{
    if (!loader && volkInitialize() == VK_SUCCESS)
        return;
    void *library = dlopen(loader ? loader : SDK_VULKAN_LOADER, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        die("cannot load Vulkan: %s", dlerror());
    PFN_vkGetInstanceProcAddr get = NULL;
    *(void **)&get = dlsym(library, "vkGetInstanceProcAddr");
    volkInitializeCustom(get);
}
#endif

static uint32_t add_names(const char **to, uint32_t count, const char *const *names)
{
    for (; names && *names && count < MAX_NAMES; names++)
        to[count++] = *names;
    return count;
}

bool gpu_open_instance(struct gpu *gpu, const struct gpu_options *options)
{
    const char *layers[MAX_NAMES];
    const char *extensions[MAX_NAMES] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = "sample",
        .apiVersion = options->api_version ? options->api_version : VK_API_VERSION_1_1,
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pNext = options->instance_next,
        .pApplicationInfo = &application,
        .enabledLayerCount = add_names(layers, 0, options->layers),
        .ppEnabledLayerNames = layers,
        .enabledExtensionCount = add_names(extensions, 1, options->instance_extensions),
        .ppEnabledExtensionNames = extensions,
    };
    *gpu = (struct gpu){0};
    VK_OK(vkCreateInstance(&info, NULL, &gpu->instance));
    volkLoadInstance(gpu->instance);

    VkPhysicalDevice devices[16];
    uint32_t count = 16;
    if (vkEnumeratePhysicalDevices(gpu->instance, &count, devices) < 0)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(devices[i], &properties);
        if (!gpu->physical || (gpu->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU &&
                               properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)) {
            gpu->physical = devices[i];
            gpu->properties = properties;
        }
    }
    return gpu->physical;
}

bool gpu_has_extension(const struct gpu *gpu, const char *name)
{
    static VkExtensionProperties extensions[1024];
    uint32_t count = 1024;
    VK_OK(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, extensions));
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(extensions[i].extensionName, name) == 0)
            return true;
    return false;
}

static VkDeviceMemory allocate(const struct gpu *gpu, VkMemoryRequirements requirements,
                               VkMemoryPropertyFlags flags, const void *next)
{
    VkPhysicalDeviceMemoryProperties properties;
    vkGetPhysicalDeviceMemoryProperties(gpu->physical, &properties);
    uint32_t type = 0;
    while (!(requirements.memoryTypeBits & 1U << type) ||
           (properties.memoryTypes[type].propertyFlags & flags) != flags)
        if (++type == properties.memoryTypeCount)
            die("no memory type has the properties 0x%x", flags);
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, requirements.size,
                                 type};
    VkDeviceMemory memory;
    VK_OK(vkAllocateMemory(gpu->device, &info, NULL, &memory));
    return memory;
}

VkDeviceMemory gpu_back_image(const struct gpu *gpu, VkImage image)
{
    VkMemoryRequirements requirements;
    vkGetImageMemoryRequirements(gpu->device, image, &requirements);
    VkDeviceMemory memory = allocate(gpu, requirements, 0, NULL);
    VK_OK(vkBindImageMemory(gpu->device, image, memory, 0));
    return memory;
}

struct buffer gpu_open_buffer(const struct gpu *gpu, const VkBufferCreateInfo *info,
                              bool has_address)
{
    static const VkMemoryAllocateFlagsInfo addressable = {
        VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL, VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT,
        0};
    struct buffer buffer = {0};
    VK_OK(vkCreateBuffer(gpu->device, info, NULL, &buffer.handle));
    VkMemoryRequirements requirements;
    vkGetBufferMemoryRequirements(gpu->device, buffer.handle, &requirements);
    buffer.memory =
        allocate(gpu, requirements,
                 VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                 has_address ? &addressable : NULL);
    VK_OK(vkBindBufferMemory(gpu->device, buffer.handle, buffer.memory, 0));
    VK_OK(vkMapMemory(gpu->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, (void **)&buffer.words));
    memset(buffer.words, 0, (size_t)info->size);
    VkBufferDeviceAddressInfo whose = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                       buffer.handle};
    if (has_address)
        buffer.address = vkGetBufferDeviceAddress(gpu->device, &whose);
    return buffer;
}

void gpu_close_buffer(const struct gpu *gpu, struct buffer buffer)
{
    vkDestroyBuffer(gpu->device, buffer.handle, NULL);
    vkFreeMemory(gpu->device, buffer.memory, NULL);
}

static void make_buffer(struct gpu *gpu)
{
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = GPU_DATA_WORDS * sizeof(uint32_t),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT,
    };
    struct buffer buffer = gpu_open_buffer(gpu, &info, false);
    gpu->buffer = buffer.handle;
    gpu->memory = buffer.memory;
    gpu->data = buffer.words;
}

static void make_layout(struct gpu *gpu)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutBinding binding = {0, type, 1, VK_SHADER_STAGE_ALL, NULL};
    VkDescriptorSetLayoutCreateInfo set_layout = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, NULL, 0, 1, &binding};
    VK_OK(vkCreateDescriptorSetLayout(gpu->device, &set_layout, NULL, &gpu->set_layout));
    VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, GPU_PUSH_WORDS * sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &gpu->set_layout, 1, &range};
    VK_OK(vkCreatePipelineLayout(gpu->device, &layout, NULL, &gpu->layout));

    VkDescriptorPoolSize size = {type, 1};
    VkDescriptorPoolCreateInfo pool = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, NULL, 0, 1, 1, &size};
    VK_OK(vkCreateDescriptorPool(gpu->device, &pool, NULL, &gpu->descriptor_pool));
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       gpu->descriptor_pool, 1, &gpu->set_layout};
    VK_OK(vkAllocateDescriptorSets(gpu->device, &set, &gpu->set));
    VkDescriptorBufferInfo buffer = {gpu->buffer, 0, VK_WHOLE_SIZE};
    VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .dstSet = gpu->set,
                                  .descriptorCount = 1,
                                  .descriptorType = type,
                                  .pBufferInfo = &buffer};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
}

VkResult gpu_try_device(struct gpu *gpu, const struct gpu_options *options)
{
    VkQueueFamilyProperties families[16];
    uint32_t count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(gpu->physical, &count, families);
    const VkQueueFlags wanted = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    while (gpu->family + 1 < count && (families[gpu->family].queueFlags & wanted) != wanted)
        gpu->family++;

    const float priorities[] = {1, 1};
    const char *extensions[MAX_NAMES];
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     NULL,
                                     0,
                                     gpu->family,
                                     options->two_queues ? 2 : 1,
                                     priorities};
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = options->device_next,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = add_names(extensions, 0, options->device_extensions),
        .ppEnabledExtensionNames = extensions,
        .pEnabledFeatures = options->features,
    };
    VkResult result = vkCreateDevice(gpu->physical, &info, NULL, &gpu->device);
    if (result != VK_SUCCESS) {
        gpu->device = VK_NULL_HANDLE;
        return result;
    }
    volkLoadDevice(gpu->device);
    vkGetDeviceQueue(gpu->device, gpu->family, 0, &gpu->queue);

    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, gpu->family};
    VK_OK(vkCreateCommandPool(gpu->device, &pool, NULL, &gpu->pool));
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VK_OK(vkCreateFence(gpu->device, &fence, NULL, &gpu->fence));
    make_buffer(gpu);
    make_layout(gpu);
    return VK_SUCCESS;
}

void gpu_open_device(struct gpu *gpu, const struct gpu_options *options)
{
    check_result(gpu_try_device(gpu, options), "vkCreateDevice");
}

void gpu_select(const struct gpu *gpu)
{
    volkLoadInstance(gpu->instance);
    volkLoadDevice(gpu->device);
}

void gpu_close_device(struct gpu *gpu)
{
    vkDestroyDescriptorPool(gpu->device, gpu->descriptor_pool, NULL);
    vkDestroyPipelineLayout(gpu->device, gpu->layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, gpu->set_layout, NULL);
    vkDestroyBuffer(gpu->device, gpu->buffer, NULL);
    vkFreeMemory(gpu->device, gpu->memory, NULL);
    vkDestroyFence(gpu->device, gpu->fence, NULL);
    vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
    vkDestroyDevice(gpu->device, NULL);
    gpu->device = VK_NULL_HANDLE;
}

void gpu_close_instance(struct gpu *gpu)
{
    vkDestroyInstance(gpu->instance, NULL);
    gpu->instance = VK_NULL_HANDLE;
}

VkDebugUtilsMessengerCreateInfoEXT gpu_messenger_info(PFN_vkDebugUtilsMessengerCallbackEXT callback,
                                                      void *user_data)
{
    return (VkDebugUtilsMessengerCreateInfoEXT){
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT |
                       VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = callback,
        .pUserData = user_data,
    };
}

void gpu_name(const struct gpu *gpu, VkObjectType type, uint64_t handle, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                          type, handle, name};
    VK_OK(vkSetDebugUtilsObjectNameEXT(gpu->device, &info));
}

void gpu_label(VkCommandBuffer commands, const char *name)
{
    VkDebugUtilsLabelEXT label = {
        VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, name, {0, 1, 0, 1}};
    vkCmdBeginDebugUtilsLabelEXT(commands, &label);
}

VkShaderModule gpu_module_from(const struct gpu *gpu, struct blob code)
{
    VkShaderModuleCreateInfo info = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, NULL, 0,
                                     code.size, code.data};
    VkShaderModule module;
    VK_OK(vkCreateShaderModule(gpu->device, &info, NULL, &module));
    return module;
}

VkShaderModule gpu_module(const struct gpu *gpu, const char *shader)
{
    struct blob code = load_shader(shader);
    VkShaderModule module = gpu_module_from(gpu, code);
    free(code.data);
    return module;
}

VkPipelineShaderStageCreateInfo gpu_stage(VkShaderStageFlagBits stage, VkShaderModule module)
{
    return (VkPipelineShaderStageCreateInfo){
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, NULL, 0, stage, module, "main", NULL};
}

VkComputePipelineCreateInfo gpu_compute_info(const struct gpu *gpu, VkShaderModule module)
{
    return (VkComputePipelineCreateInfo){.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = gpu_stage(VK_SHADER_STAGE_COMPUTE_BIT, module),
                                         .layout = gpu->layout};
}

VkPipeline gpu_compute(const struct gpu *gpu, const char *shader,
                       const VkSpecializationInfo *specialization)
{
    return gpu_compute_with(gpu, gpu_module(gpu, shader), specialization);
}

VkPipeline gpu_compute_with(const struct gpu *gpu, VkShaderModule module,
                            const VkSpecializationInfo *specialization)
{
    VkComputePipelineCreateInfo info = gpu_compute_info(gpu, module);
    info.stage.pSpecializationInfo = specialization;
    return gpu_create_compute(gpu, info);
}

VkPipeline gpu_create_compute(const struct gpu *gpu, VkComputePipelineCreateInfo info)
{
    VkPipeline pipeline;
    VK_OK(vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
    return pipeline;
}

VkPipeline gpu_create_graphics(const struct gpu *gpu, VkGraphicsPipelineCreateInfo info,
                               const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    info.stageCount = count;
    info.pStages = stages;
    VkPipeline pipeline;
    VK_OK(vkCreateGraphicsPipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    for (uint32_t i = 0; i < count; i++)
        vkDestroyShaderModule(gpu->device, stages[i].module, NULL);
    return pipeline;
}

VkCommandBuffer gpu_begin(const struct gpu *gpu)
{
    VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              gpu->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands;
    VK_OK(vkAllocateCommandBuffers(gpu->device, &allocation, &commands));
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                      .flags = VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT};
    VK_OK(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->layout, 0, 1, &gpu->set,
                            0, NULL);
    gpu_push(gpu, commands, 0, 0);
    return commands;
}

VkCommandBuffer gpu_begin_secondary(const struct gpu *gpu, VkCommandBufferUsageFlags usage)
{
    VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              gpu->pool, VK_COMMAND_BUFFER_LEVEL_SECONDARY, 1};
    VkCommandBuffer commands;
    VK_OK(vkAllocateCommandBuffers(gpu->device, &allocation, &commands));
    VkCommandBufferInheritanceInfo nothing = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO};
    VkCommandBufferBeginInfo begin = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, NULL, usage,
                                      &nothing};
    VK_OK(vkBeginCommandBuffer(commands, &begin));
    return commands;
}

void gpu_push(const struct gpu *gpu, VkCommandBuffer commands, uint32_t first, uint32_t second)
{
    const uint32_t words[GPU_PUSH_WORDS] = {first, second};
    vkCmdPushConstants(commands, gpu->layout, VK_SHADER_STAGE_ALL, 0, sizeof words, words);
}

void gpu_dispatch(VkCommandBuffer commands, VkPipeline pipeline, uint32_t groups)
{
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdDispatch(commands, groups, 1, 1);
}

void gpu_order(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1, &barrier, 0, NULL, 0, NULL);
}

void gpu_end(VkCommandBuffer commands)
{
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, &barrier, 0, NULL, 0, NULL);
    VK_OK(vkEndCommandBuffer(commands));
}

void gpu_submit(const struct gpu *gpu, VkCommandBuffer commands, VkFence fence)
{
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    VK_OK(vkQueueSubmit(gpu->queue, 1, &submit, fence));
}

void gpu_run(const struct gpu *gpu, VkCommandBuffer commands)
{
    gpu_submit(gpu, commands, gpu->fence);
    VK_OK(vkWaitForFences(gpu->device, 1, &gpu->fence, VK_TRUE, UINT64_MAX));
    VK_OK(vkResetFences(gpu->device, 1, &gpu->fence));
}
