/* Clean shaders as they are shipped, optimized and with no sites, for the automatic checks. */
#include "tests/bench/work.h"

#include <stdlib.h>
#include <string.h>

#define LIGHTS 32
#define INNER_SIZE 64 /* of the matrices, and also their number of tiles */
#define SHORT_RANGE 256

static bool draws(const struct job *job)
{
    return strcmp(job->shader, "shipped-lighting") == 0;
}

static double time_run(const struct contender *contender, const struct job *job, uint32_t times)
{
    VkCommandBuffer commands = contender->commands;
    fill_with_lights(contender);
    begin_commands(contender, draws(job) ? LIGHTS : INNER_SIZE, 0);
    VkPipelineBindPoint point =
        draws(job) ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    vkCmdBindPipeline(commands, point, contender->pipelines[0]);
    vkCmdBindDescriptorSets(commands, point, contender->gpu.layout, 0, 1, &contender->gpu.set, 0,
                            NULL);
    if (draws(job)) {
        canvas_begin(&contender->canvas, commands);
        vkCmdDraw(commands, 3, times, 0, 0);
        canvas_end(&contender->gpu, &contender->canvas, commands);
    }
    for (uint32_t i = 0; !draws(job) && i < times; i++)
        vkCmdDispatch(commands, INNER_SIZE, 1, 1);
    gpu_end(commands);
    double start = seconds();
    gpu_run(&contender->gpu, commands);
    return seconds() - start;
}

/* With the first run, since some drivers compile only then. */
static double time_creation(struct contender *contender, const struct job *job)
{
    const struct gpu *gpu = &contender->gpu;
    vkDestroyPipeline(gpu->device, contender->pipelines[0], NULL);
    struct blob code = load_salted(contender, job->shader, false);
    double start = seconds();
    VkShaderModule module = gpu_module_from(gpu, code);
    if (draws(job)) {
        const VkPipelineShaderStageCreateInfo stages[] = {
            gpu_stage(VK_SHADER_STAGE_VERTEX_BIT, gpu_module(gpu, "bench-screen")),
            gpu_stage(VK_SHADER_STAGE_FRAGMENT_BIT, module)};
        contender->pipelines[0] =
            gpu_create_graphics(gpu, canvas_pipeline_info(gpu, &contender->canvas), stages, 2);
    } else {
        contender->pipelines[0] = gpu_compute_with(gpu, module, NULL);
    }
    double elapsed = seconds() - start;
    free(code.data);
    return elapsed + time_run(contender, job, 1);
}

static void prepare(struct contender *contender, struct job *job)
{
    canvas_open(&contender->gpu, &contender->canvas);
    time_creation(contender, job);
}

static double measure(struct contender *contender, const struct job *job)
{
    return job->phases == CREATE ? time_creation(contender, job)
                                 : time_run(contender, job, job->size);
}

/* The peer lets a bad access happen, so the memory past the range must be there. */
static void fire(struct contender *contender, const struct job *job)
{
    VkDescriptorBufferInfo part = {contender->gpu.buffer, 0, SHORT_RANGE};
    VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = contender->gpu.set, .descriptorCount = 1,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .pBufferInfo = &part};
    vkUpdateDescriptorSets(contender->gpu.device, 1, &write, 0, NULL);
    time_run(contender, job, 1);
    contender->hits_made++;
}

const struct work catch_work = {prepare, measure, fire};
