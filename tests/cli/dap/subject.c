/* A program to debug, which does what its arguments say: dap-subject LOADER STEP...
 *   open           makes an instance and a device, and turns to them
 *   turn=N         turns to the Nth of those, from 0
 *   pipeline=NAME  makes a pipeline of that shader, in place of the last
 *   triangle       the same, of triangle.vert and triangle.frag, where one pixel breaks
 *   submit, finish start a dispatch or a draw; wait for it and print its results
 *   await=FILE     prints "await FILE", and waits until that exists */
#include "tests/support/canvas.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_DEVICES 2
#define RESULTS 4
#define PATIENCE_MS 120000

struct work {
    struct gpu gpu;
    struct canvas canvas; /* only while the pipeline draws */
    VkPipeline pipeline;
};

static void open_work(struct work *work)
{
    const char *const extensions[] = {VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME, NULL};
    VkPhysicalDeviceVulkan12Features small = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                              .shaderFloat16 = true, .shaderInt8 = true};
    VkPhysicalDeviceFeatures wide = {
        .shaderFloat64 = true, .shaderInt64 = true, .shaderInt16 = true};
    struct gpu_options options = {VK_API_VERSION_1_2, .device_extensions = extensions,
                                  .device_next = &small, .features = &wide};
    if (!gpu_open_instance(&work->gpu, &options))
        die("There is no Vulkan device.");
    gpu_open_device(&work->gpu, &options);
    memset(work->gpu.data, 0, GPU_DATA_WORDS * sizeof *work->gpu.data);
}

static void drop_pipeline(struct work *work)
{
    vkDestroyPipeline(work->gpu.device, work->pipeline, NULL);
    canvas_close(&work->gpu, &work->canvas);
}

static void submit(const struct work *work)
{
    VkCommandBuffer commands = gpu_begin(&work->gpu);
    gpu_label(commands, "simulate");
    if (work->canvas.image) {
        gpu_push(&work->gpu, commands, 0, 2);
        canvas_draw(&work->gpu, &work->canvas, commands, work->pipeline);
    } else {
        gpu_push(&work->gpu, commands, 2, 1);
        gpu_dispatch(commands, work->pipeline, 1);
    }
    vkCmdEndDebugUtilsLabelEXT(commands);
    gpu_end(commands);
    VK_OK(vkResetFences(work->gpu.device, 1, &work->gpu.fence));
    gpu_submit(&work->gpu, commands, work->gpu.fence);
}

static void finish(const struct gpu *gpu)
{
    VK_OK(vkWaitForFences(gpu->device, 1, &gpu->fence, VK_TRUE, UINT64_MAX));
    printf("results");
    for (int i = 0; i < RESULTS; i++)
        printf(" %u", gpu->data[i]);
    printf("\n");
}

static void await_file(const char *path)
{
    printf("await %s\n", path);
    for (int waited = 0; access(path, F_OK) != 0; waited += 5) {
        if (waited > PATIENCE_MS)
            die("%s never came", path);
        poll(NULL, 0, 5);
    }
}

static bool is_step(const char *step, const char *name)
{
    return strncmp(step, name, strlen(name)) == 0;
}

int main(int argc, char **argv)
{
    if (argc < 3 || !is_step(argv[2], "open"))
        die("usage: dap-subject LOADER open STEP...");
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    gpu_load_vulkan(argv[1]);
    struct work works[MAX_DEVICES] = {0};
    struct work *work = works;
    size_t count = 0;
    for (char **step = argv + 2; *step; step++) {
        const char *value = *step + strcspn(*step, "=") + 1;
        if (is_step(*step, "open") && count < MAX_DEVICES) {
            work = &works[count++];
            open_work(work);
        } else if (is_step(*step, "turn=")) {
            work = &works[strtoul(value, NULL, 10) % MAX_DEVICES];
            gpu_select(&work->gpu);
        } else if (is_step(*step, "pipeline=")) {
            drop_pipeline(work);
            work->pipeline = gpu_compute(&work->gpu, value, NULL);
            gpu_name(&work->gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)work->pipeline, value);
        } else if (is_step(*step, "triangle")) {
            drop_pipeline(work);
            canvas_open(&work->gpu, &work->canvas);
            work->pipeline =
                canvas_pipeline(&work->gpu, &work->canvas, "triangle-vert", "triangle-frag");
        } else if (is_step(*step, "submit")) {
            submit(work);
        } else if (is_step(*step, "finish")) {
            finish(&work->gpu);
        } else if (is_step(*step, "await=")) {
            await_file(value);
        } else {
            die("there is no step %s", *step);
        }
    }
    while (count--) {
        gpu_select(&works[count].gpu);
        drop_pipeline(&works[count]);
        gpu_close_device(&works[count].gpu);
        gpu_close_instance(&works[count].gpu);
    }
    return 0;
}
