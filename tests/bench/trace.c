/* A long shader with no sites, of which one invocation is traced into a log. */
#include "tests/bench/work.h"

#include <stdlib.h>

static double time_run(struct contender *contender, uint32_t groups)
{
    fill_with_lights(contender);
    begin_commands(contender, 0, 0);
    gpu_dispatch(contender->commands, contender->pipelines[0], groups);
    gpu_end(contender->commands);
    double start = seconds();
    gpu_run(&contender->gpu, contender->commands);
    double elapsed = seconds() - start;
    if (contender->layer == OURS && !contender->traces)
        die("shaderbreak traced nothing");
    return elapsed;
}

/* With the first run, since some drivers compile only then. */
static double time_creation(struct contender *contender, const struct job *job)
{
    vkDestroyPipeline(contender->gpu.device, contender->pipelines[0], NULL);
    struct blob code = load_salted(contender, job->shader, false);
    double start = seconds();
    contender->pipelines[0] =
        gpu_compute_with(&contender->gpu, gpu_module_from(&contender->gpu, code), NULL);
    double elapsed = seconds() - start;
    free(code.data);
    contender->traces = 0;
    return elapsed + time_run(contender, 1);
}

static void prepare(struct contender *contender, struct job *job)
{
    time_creation(contender, job);
}

static double measure(struct contender *contender, const struct job *job)
{
    return job->phases == CREATE ? time_creation(contender, job) : time_run(contender, job->size);
}

const struct work trace_work = {prepare, measure, NULL};
