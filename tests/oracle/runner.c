/* usage: oracle-runner FILE.spv...
 * Dispatches each once, and prints a line with the words that it wrote. */
#include "tests/support/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RESULT_WORDS 32

static VKAPI_ATTR VkBool32 VKAPI_CALL hear(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                           VkDebugUtilsMessageTypeFlagsEXT type,
                                           const VkDebugUtilsMessengerCallbackDataEXT *data,
                                           void *unused)
{
    (void)severity, (void)type, (void)unused;
    if (data->pMessageIdName && strncmp(data->pMessageIdName, "VUID", strlen("VUID")) == 0)
        die("%s", data->pMessage);
    return VK_FALSE;
}

int main(int argc, char **argv)
{
    struct gpu gpu;
    const char *const extensions[] = {VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME, NULL};
    struct gpu_options options = {VK_API_VERSION_1_2, .device_extensions = extensions};
    gpu_load_vulkan(SDK_VULKAN_LOADER);
    if (!gpu_open_instance(&gpu, &options))
        die("There is no Vulkan device.");
    VkDebugUtilsMessengerCreateInfoEXT info = gpu_messenger_info(hear, NULL);
    VkDebugUtilsMessengerEXT messenger;
    VK_OK(vkCreateDebugUtilsMessengerEXT(gpu.instance, &info, NULL, &messenger));
    gpu_open_device(&gpu, &options);
    for (int i = 1; i < argc; i++) {
        struct blob code = read_file(argv[i]);
        VkPipeline pipeline = gpu_compute_with(&gpu, gpu_module_from(&gpu, code), NULL);
        free(code.data);
        memset(gpu.data, 0, RESULT_WORDS * sizeof *gpu.data);
        VkCommandBuffer commands = gpu_begin(&gpu);
        gpu_dispatch(commands, pipeline, 1);
        gpu_end(commands);
        gpu_run(&gpu, commands);
        vkDestroyPipeline(gpu.device, pipeline, NULL);
        for (int word = 0; word < RESULT_WORDS; word++)
            printf("%u%c", gpu.data[word], word + 1 < RESULT_WORDS ? ' ' : '\n');
        (void)fflush(stdout);
    }
    gpu_close_device(&gpu);
    vkDestroyDebugUtilsMessengerEXT(gpu.instance, messenger, NULL);
    gpu_close_instance(&gpu);
    return 0;
}
