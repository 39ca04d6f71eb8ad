/* usage: trace-subject STEP...
 * Runs the steps as one command buffer, and prints the first words of its data.
 *   FILE.comp.spv  a dispatch of one group    label=NAME  puts the next command in a label
 *   FILE.frag.spv  a draw, after those        push=N      the first push constant
 *   rounds=N       runs it that often         until=FILE  or else until that file is there */
#include "tests/support/canvas.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_STEPS 64
#define PRINTED_WORDS 8
#define ROUND_MICROSECONDS 5000
#define MAX_ROUNDS 12000

struct subject {
    struct gpu gpu;
    struct canvas canvas;
    char **steps;
    VkPipeline pipelines[MAX_STEPS]; /* by step */
};

static const char *value_of(const char *step, const char *key)
{
    return strncmp(step, key, strlen(key)) == 0 ? step + strlen(key) : NULL;
}

static VkPipeline make_pipeline(const struct subject *s, const char *path)
{
    struct blob code = read_file(path);
    VkShaderModule module = gpu_module_from(&s->gpu, code);
    free(code.data);
    if (strstr(path, ".comp"))
        return gpu_compute_with(&s->gpu, module, NULL);
    const VkPipelineShaderStageCreateInfo stages[] = {
        gpu_stage(VK_SHADER_STAGE_VERTEX_BIT, gpu_module(&s->gpu, "trace-screen")),
        gpu_stage(VK_SHADER_STAGE_FRAGMENT_BIT, module)};
    return gpu_create_graphics(&s->gpu, canvas_pipeline_info(&s->gpu, &s->canvas), stages, 2);
}

static void run_round(const struct subject *s)
{
    VkCommandBuffer commands = gpu_begin(&s->gpu);
    bool draws = false;
    for (size_t i = 0; s->steps[i]; i++) {
        const char *label = i ? value_of(s->steps[i - 1], "label=") : NULL;
        const char *pushed = value_of(s->steps[i], "push=");
        if (pushed)
            gpu_push(&s->gpu, commands, (uint32_t)strtoul(pushed, NULL, 0), 0);
        if (!s->pipelines[i])
            continue;
        bool is_draw = !strstr(s->steps[i], ".comp");
        if (is_draw && !draws)
            canvas_begin(&s->canvas, commands);
        draws |= is_draw;
        if (label)
            gpu_label(commands, label);
        if (is_draw) {
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, s->pipelines[i]);
            vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, s->gpu.layout, 0, 1,
                                    &s->gpu.set, 0, NULL);
            vkCmdDraw(commands, 3, 1, 0, 0);
        } else {
            gpu_dispatch(commands, s->pipelines[i], 1);
            gpu_order(commands);
        }
        if (label)
            vkCmdEndDebugUtilsLabelEXT(commands);
    }
    if (draws)
        canvas_end(&s->gpu, &s->canvas, commands);
    gpu_end(commands);
    gpu_run(&s->gpu, commands);
    vkFreeCommandBuffers(s->gpu.device, s->gpu.pool, 1, &commands);
}

int main(int argc, char **argv)
{
    struct subject s = {.steps = argv + 1};
    struct gpu_options options = {.api_version = VK_API_VERSION_1_3};
    gpu_load_vulkan(SDK_VULKAN_LOADER);
    if (argc > MAX_STEPS || !gpu_open_instance(&s.gpu, &options))
        die("There are too many steps, or there is no Vulkan device.");
    VkPhysicalDeviceFeatures features;
    vkGetPhysicalDeviceFeatures(s.gpu.physical, &features);
    features =
        (VkPhysicalDeviceFeatures){.shaderFloat64 = features.shaderFloat64, features.shaderInt64};
    options.features = &features;
    options.device_next =
        &(VkPhysicalDeviceVulkan13Features){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                            .shaderDemoteToHelperInvocation = true};
    gpu_open_device(&s.gpu, &options);
    canvas_open(&s.gpu, &s.canvas);
    unsigned long rounds = 1;
    const char *until = NULL;
    for (size_t i = 0; s.steps[i]; i++) {
        if (value_of(s.steps[i], "rounds="))
            rounds = strtoul(value_of(s.steps[i], "rounds="), NULL, 10);
        until = until ? until : value_of(s.steps[i], "until=");
        if (strchr(s.steps[i], '='))
            continue;
        s.pipelines[i] = make_pipeline(&s, s.steps[i]);
        gpu_name(&s.gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)s.pipelines[i], s.steps[i]);
    }
    for (unsigned long round = 0;
         until ? round < MAX_ROUNDS && access(until, F_OK) : round < rounds; round++) {
        run_round(&s);
        if (until)
            (void)usleep(ROUND_MICROSECONDS);
    }
    for (int word = 0; word < PRINTED_WORDS; word++)
        (void)printf("%u%c", s.gpu.data[word], word + 1 < PRINTED_WORDS ? ' ' : '\n');
    for (size_t i = 0; s.steps[i]; i++)
        vkDestroyPipeline(s.gpu.device, s.pipelines[i], NULL);
    canvas_close(&s.gpu, &s.canvas);
    gpu_close_device(&s.gpu);
    gpu_close_instance(&s.gpu);
    return 0;
}
