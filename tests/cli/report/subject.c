/* Draws one triangle with farm.vert and farm.frag. An argument changes that:
 *   before  is the build of a day before the bug;
 *   twin    also draws with another file that is named farm.frag;
 *   die     is killed after the draw. */
#include "tests/support/canvas.h"

#include <signal.h>
#include <string.h>

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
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
    VkPipeline twin = strcmp(mode, "twin")
                          ? VK_NULL_HANDLE
                          : canvas_pipeline(&gpu, &canvas, "farm-vert", "farm-twin");
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_push(&gpu, commands, strcmp(mode, "before") ? gpu.properties.vendorID : 0, 0);
    canvas_begin(&canvas, commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdDraw(commands, 3, 1, 0, 0);
    if (twin) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, twin);
        vkCmdDraw(commands, 3, 1, 0, 0);
    }
    canvas_end(&gpu, &canvas, commands);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    if (strcmp(mode, "die") == 0)
        (void)raise(SIGKILL);

    vkDestroyPipeline(gpu.device, pipeline, NULL);
    vkDestroyPipeline(gpu.device, twin, NULL);
    canvas_close(&gpu, &canvas);
    gpu_close_device(&gpu);
    gpu_close_instance(&gpu);
    return 0;
}
