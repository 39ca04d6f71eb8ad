/* An ordinary Vulkan program with a debug-utils messenger. Its shader, particles.comp, has a bug.
 * An argument names another build of that shader. */
#include "tests/support/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PARTICLES 1024

struct particle {
    float position[3], mass;
    float velocity[3], burn_rate;
};

static VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                 VkDebugUtilsMessageTypeFlagsEXT type,
                                                 const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                 void *hits)
{
    (void)severity, (void)type;
    const char *id = data->pMessageIdName ? data->pMessageIdName : "";
    if (strcmp(id, "Loader Message") != 0)
        (void)printf("\n%s\n", data->pMessage);
    *(int *)hits += strcmp(id, "SHADERBREAK-hit") == 0;
    return VK_FALSE;
}

static void simulate(const struct gpu *gpu, const char *module)
{
    struct particle *particles = (struct particle *)gpu->data;
    for (int i = 0; i < PARTICLES; i++)
        particles[i] = (struct particle){{0.5F, 1, 0}, 1, {0, 2, 0}, 0.5F};
    particles[777].mass = 0.125F;
    const float dt = 0.5F;

    struct blob code = module ? read_file(module) : load_shader("particles");
    VkPipeline pipeline = gpu_compute_with(gpu, gpu_module_from(gpu, code), NULL);
    free(code.data);
    VkCommandBuffer commands = gpu_begin(gpu);
    gpu_name(gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "particles");
    gpu_name(gpu, VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)commands, "frame");
    gpu_label(commands, "simulate");
    vkCmdPushConstants(commands, gpu->layout, VK_SHADER_STAGE_ALL, 0, sizeof dt, &dt);
    gpu_dispatch(commands, pipeline, PARTICLES / 64);
    vkCmdEndDebugUtilsLabelEXT(commands);
    gpu_end(commands);
    gpu_run(gpu, commands);
    vkDestroyPipeline(gpu->device, pipeline, NULL);
}

int main(int argc, char **argv)
{
    struct gpu gpu;
    struct gpu_options options = {0};
    gpu_load_vulkan(NULL);
    bool has_device = gpu_open_instance(&gpu, &options);
    if (argc > 1 && strcmp(argv[1], "--has-gpu") == 0)
        return !has_device || gpu.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    if (!has_device)
        die("There is no Vulkan device.");
    (void)printf("Running on %s\n", gpu.properties.deviceName);

    int hits = 0;
    VkDebugUtilsMessengerCreateInfoEXT info = gpu_messenger_info(on_message, &hits);
    VkDebugUtilsMessengerEXT messenger;
    VK_OK(vkCreateDebugUtilsMessengerEXT(gpu.instance, &info, NULL, &messenger));
    /* Before Vulkan 1.3, a shader with debug info or breaks needs this extension. */
    const char *extensions[] = {VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME, NULL};
    if (gpu_has_extension(&gpu, extensions[0]))
        options.device_extensions = extensions;
    gpu_open_device(&gpu, &options);
    simulate(&gpu, argc > 1 ? argv[1] : NULL);
    gpu_close_device(&gpu);
    vkDestroyDebugUtilsMessengerEXT(gpu.instance, messenger, NULL);
    gpu_close_instance(&gpu);

    /* Another build of the shader may have the bug fixed. */
    if (hits || argc > 1)
        return 0;
    (void)puts("No assert fired. Is VK_INSTANCE_LAYERS set to VK_LAYER_NSDI_shaderbreak?");
    return 1;
}
