/* Many draws of a small triangle, whose fragment shader has a site that is not hit. */
#include "tests/bench/work.h"

#include <stdlib.h>

/* Returns the seconds that it took. */
static double create(struct contender *contender, const struct job *job, VkPipeline *pipeline)
{
    const struct gpu *gpu = &contender->gpu;
    struct blob vertex = load_salted(contender, "vertex", false);
    struct blob fragment =
        load_salted(contender, job->has_no_sites ? "plain" : "draw", !job->has_no_sites);
    vkDestroyPipeline(gpu->device, *pipeline, NULL);

    double start = seconds();
    const VkPipelineShaderStageCreateInfo stages[] = {
        gpu_stage(VK_SHADER_STAGE_VERTEX_BIT, gpu_module_from(gpu, vertex)),
        gpu_stage(VK_SHADER_STAGE_FRAGMENT_BIT, gpu_module_from(gpu, fragment)),
    };
    *pipeline = gpu_create_graphics(gpu, canvas_pipeline_info(gpu, &contender->canvas), stages, 2);
    double elapsed = seconds() - start;

    free(vertex.data);
    free(fragment.data);
    return elapsed;
}

static void record(const struct contender *contender, const struct job *job, uint32_t draws,
                   uint32_t limit)
{
    VkCommandBuffer commands = contender->commands;
    begin_commands(contender, 0, limit);
    canvas_begin(&contender->canvas, commands);
    for (uint32_t i = 0; i < draws; i++) {
        if (i == 0 || job->change == BIND)
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                              contender->pipelines[i % 2]);
        if (job->change == PUSH)
            gpu_push(&contender->gpu, commands, i, limit);
        vkCmdDraw(commands, 3, 1, 0, 0);
    }
    canvas_end(&contender->gpu, &contender->canvas, commands);
    gpu_end(commands);
}

static void run_draws(const struct contender *contender, const struct job *job, uint32_t draws,
                      uint32_t limit)
{
    record(contender, job, draws, limit);
    gpu_run(&contender->gpu, contender->commands);
}

static void prepare(struct contender *contender, struct job *job)
{
    canvas_open(&contender->gpu, &contender->canvas);
    create(contender, job, &contender->pipelines[0]);
    if (job->change == BIND)
        create(contender, job, &contender->pipelines[1]);
    /* Some drivers compile only now. */
    run_draws(contender, job, 2, NEVER_HIT);
}

static double measure(struct contender *contender, const struct job *job)
{
    double total = 0;
    if (job->phases & CREATE) {
        total += create(contender, job, &contender->pipelines[0]);
        double start = seconds();
        run_draws(contender, job, 1, NEVER_HIT);
        total += seconds() - start;
    }
    if (job->phases == CREATE)
        return total;

    double start = seconds();
    record(contender, job, job->size, NEVER_HIT);
    double recorded = seconds();
    if (job->phases & RECORD)
        total += recorded - start;
    if (job->phases & RUN) {
        gpu_run(&contender->gpu, contender->commands);
        total += seconds() - recorded;
    }
    return total;
}

static void fire(struct contender *contender, const struct job *job)
{
    run_draws(contender, job, 1, ALWAYS_HIT);
    contender->hits_made += !job->has_no_sites;
    contender->hits_are_inexact = true;
}

const struct work draw_work = {prepare, measure, fire};
