/* An ordinary program for capture tools to record: usage: capture-subject FILE.spv
 * It runs one dispatch in which only value 777 is bad, and prints what its messenger hears, the
 * tools that it sees and the first word of its data. Under RenderDoc it asks for a capture. */
#include "tests/support/gpu.h"

#include <dlfcn.h>
#include <renderdoc_app.h>
#include <stdio.h>
#include <stdlib.h>

#define VALUES 1024
#define MAX_TOOLS 8

static VKAPI_ATTR VkBool32 VKAPI_CALL on_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                 VkDebugUtilsMessageTypeFlagsEXT type,
                                                 const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                 void *unused)
{
    (void)severity, (void)type, (void)unused;
    (void)printf("heard %s: %s\n", data->pMessageIdName ? data->pMessageIdName : "",
                 data->pMessage);
    return VK_FALSE;
}

static const RENDERDOC_API_1_1_2 *find_renderdoc(void)
{
    void *library = dlopen("librenderdoc.so", RTLD_NOW | RTLD_NOLOAD);
    if (!library)
        return NULL;
    pRENDERDOC_GetAPI get = NULL;
    *(void **)&get = dlsym(library, "RENDERDOC_GetAPI");
    void *api = NULL;
    if (!get || !get(eRENDERDOC_API_Version_1_1_2, &api))
        die("RenderDoc is loaded, but gives no interface");
    return api;
}

static void print_tools(const struct gpu *gpu)
{
    VkPhysicalDeviceToolProperties tools[MAX_TOOLS];
    uint32_t count = MAX_TOOLS;
    for (uint32_t i = 0; i < count; i++)
        tools[i] = (VkPhysicalDeviceToolProperties){
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES};
    VK_OK(vkGetPhysicalDeviceToolPropertiesEXT(gpu->physical, &count, tools));
    for (uint32_t i = 0; i < count; i++)
        (void)printf("tool: %s\n", tools[i].name);
}

static void draw_frame(const struct gpu *gpu, VkPipeline pipeline)
{
    for (uint32_t i = 0; i < VALUES; i++)
        gpu->data[i] = i == 777 ? 0xbad : i;
    VkCommandBuffer commands = gpu_begin(gpu);
    gpu_label(commands, "scrambling");
    gpu_dispatch(commands, pipeline, VALUES / 64);
    vkCmdEndDebugUtilsLabelEXT(commands);
    gpu_end(commands);
    gpu_run(gpu, commands);
    (void)printf("first word: %u\n", gpu->data[0]);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        die("usage: capture-subject FILE.spv");
    struct gpu gpu;
    struct gpu_options options = {.device_extensions = (const char *[]){
                                      VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME, NULL}};
    gpu_load_vulkan(NULL);
    if (!gpu_open_instance(&gpu, &options))
        die("There is no Vulkan device.");
    VkDebugUtilsMessengerCreateInfoEXT info = gpu_messenger_info(on_message, NULL);
    VkDebugUtilsMessengerEXT messenger;
    VK_OK(vkCreateDebugUtilsMessengerEXT(gpu.instance, &info, NULL, &messenger));
    print_tools(&gpu);
    gpu_open_device(&gpu, &options);
    struct blob code = read_file(argv[1]);
    VkPipeline pipeline = gpu_compute_with(&gpu, gpu_module_from(&gpu, code), NULL);
    free(code.data);
    gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "scrambler");

    const RENDERDOC_API_1_1_2 *renderdoc = find_renderdoc();
    if (renderdoc) {
        renderdoc->SetCaptureFilePathTemplate("./frame");
        renderdoc->StartFrameCapture(NULL, NULL);
    }
    draw_frame(&gpu, pipeline);
    if (renderdoc && !renderdoc->EndFrameCapture(NULL, NULL))
        die("RenderDoc took no capture");

    vkDestroyPipeline(gpu.device, pipeline, NULL);
    gpu_close_device(&gpu);
    vkDestroyDebugUtilsMessengerEXT(gpu.instance, messenger, NULL);
    gpu_close_instance(&gpu);
    return 0;
}
