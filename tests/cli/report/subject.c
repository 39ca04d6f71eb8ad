/* Draws one triangle with farm.vert and farm.frag. With an argument, it then dies. */
#include "tests/support/canvas.h"

#include <signal.h>
#include <stddef.h>

int main(int argc, char **argv)
{
    (void)argv;
    struct gpu gpu;
    struct gpu_options options = {0};
    gpu_load_vulkan(SDK_VULKAN_LOADER);
    if (!gpu_open_instance(&gpu, &options))
        die("There is no Vulkan device.");
    const char *extensions[] = {VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME, NULL};
    if (gpu_has_extension(&gpu, extensions[0]))
        options.device_extensions = extensions;
    gpu_open_device(&gpu, &options);

    struct canvas canvas;
    canvas_open(&gpu, &canvas);
    VkPipeline pipeline = canvas_pipeline(&gpu, &canvas, "farm-vert", "farm-frag");
    gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "lighting");
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_push(&gpu, commands, gpu.properties.vendorID, 0);
    canvas_begin(&canvas, commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 0);
    canvas_end(&gpu, &canvas, commands);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    if (argc > 1)
        (void)raise(SIGKILL);

    vkDestroyPipeline(gpu.device, pipeline, NULL);
    canvas_close(&gpu, &canvas);
    gpu_close_device(&gpu);
    gpu_close_instance(&gpu);
    return 0;
}
