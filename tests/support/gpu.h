/* A small Vulkan application that knows nothing of shaderbreak, for the demo, the tests and the
 * benchmark. It talks to one device at a time through volk. What fails ends the process. */
#ifndef SB_TESTS_GPU_H
#define SB_TESTS_GPU_H

#include "tests/support/files.h"

#include <stdbool.h>
#include <volk.h>

#define GPU_DATA_WORDS 16384
#define GPU_PUSH_WORDS 4

#define VK_OK(call) check_result(call, #call)
void check_result(VkResult result, const char *call);

/* Lists end with NULL, and may be NULL. */
struct gpu_options {
    uint32_t api_version; /* 0 for 1.1 */
    const char *const *layers;
    const char *const *instance_extensions; /* besides VK_EXT_debug_utils */
    const char *const *device_extensions;
    const void *instance_next, *device_next;
    const VkPhysicalDeviceFeatures *features;
    bool two_queues;
};

struct gpu {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkPhysicalDeviceProperties properties;
    VkDevice device;
    uint32_t family;
    VkQueue queue;
    VkCommandPool pool;
    VkFence fence;

    /* A storage buffer at set 0, binding 0 of `layout`, which also has push constants. */
    uint32_t *data;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
};

struct buffer {
    VkBuffer handle;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    uint32_t *words; /* mapped, coherent, and zeroed at first */
};

/* NULL takes the system's loader, or else the SDK's. */
void gpu_load_vulkan(const char *loader);
/* Chooses a GPU over a CPU driver. False if there is no device. */
bool gpu_open_instance(struct gpu *gpu, const struct gpu_options *options);
void gpu_open_device(struct gpu *gpu, const struct gpu_options *options);
VkResult gpu_try_device(struct gpu *gpu, const struct gpu_options *options);
/* Points volk's functions at this one, where a program has several. */
void gpu_select(const struct gpu *gpu);
void gpu_close_device(struct gpu *gpu);
void gpu_close_instance(struct gpu *gpu);

bool gpu_has_extension(const struct gpu *gpu, const char *name);
/* Allocates memory, which the caller frees, and binds it. */
VkDeviceMemory gpu_back_image(const struct gpu *gpu, VkImage image);
struct buffer gpu_open_buffer(const struct gpu *gpu, const VkBufferCreateInfo *info,
                              bool has_address);
void gpu_close_buffer(const struct gpu *gpu, struct buffer buffer);
VkDebugUtilsMessengerCreateInfoEXT gpu_messenger_info(PFN_vkDebugUtilsMessengerCallbackEXT callback,
                                                      void *user_data);
void gpu_name(const struct gpu *gpu, VkObjectType type, uint64_t handle, const char *name);
void gpu_label(VkCommandBuffer commands, const char *name);

VkShaderModule gpu_module_from(const struct gpu *gpu, struct blob code);
VkShaderModule gpu_module(const struct gpu *gpu, const char *shader);
VkPipelineShaderStageCreateInfo gpu_stage(VkShaderStageFlagBits stage, VkShaderModule module);
VkComputePipelineCreateInfo gpu_compute_info(const struct gpu *gpu, VkShaderModule module);
VkPipeline gpu_compute(const struct gpu *gpu, const char *shader,
                       const VkSpecializationInfo *specialization);

/* These three destroy the modules. */
VkPipeline gpu_compute_with(const struct gpu *gpu, VkShaderModule module,
                            const VkSpecializationInfo *specialization);
VkPipeline gpu_create_compute(const struct gpu *gpu, VkComputePipelineCreateInfo info);
VkPipeline gpu_create_graphics(const struct gpu *gpu, VkGraphicsPipelineCreateInfo info,
                               const VkPipelineShaderStageCreateInfo *stages, uint32_t count);

/* A reusable primary with the set bound. The pool frees it. */
VkCommandBuffer gpu_begin(const struct gpu *gpu);
/* A secondary that inherits nothing and has nothing bound. */
VkCommandBuffer gpu_begin_secondary(const struct gpu *gpu, VkCommandBufferUsageFlags usage);
void gpu_push(const struct gpu *gpu, VkCommandBuffer commands, uint32_t first, uint32_t second);
void gpu_dispatch(VkCommandBuffer commands, VkPipeline pipeline, uint32_t groups);
/* Makes later commands wait for earlier ones. A GPU overlaps them otherwise. */
void gpu_order(VkCommandBuffer commands);
/* Makes the data visible to the host, and ends the buffer. */
void gpu_end(VkCommandBuffer commands);
void gpu_submit(const struct gpu *gpu, VkCommandBuffer commands, VkFence fence);
/* Submits, and waits for gpu->fence. */
void gpu_run(const struct gpu *gpu, VkCommandBuffer commands);

#endif
