/* The work that uses compute pipelines. */
#include "tests/bench/work.h"

#include <stdlib.h>

#define GROUP_SIZE 64
#define LOOP_ROUNDS 256
/* Long enough to dwarf a submission. Work that is 100 times slower still beats a 2 s watchdog. */
#define LEAST_LOOP_SECONDS 0.005
#define MOST_LOOP_DISPATCHES 1024
/* Each hit of a flood may cross the bus, so one submission for all could meet the watchdog. */
#define FLOOD_SUBMISSIONS 5
#define EMPTY_SUBMISSIONS 200

static double time_run(const struct contender *contender)
{
    double start = seconds();
    gpu_run(&contender->gpu, contender->commands);
    return seconds() - start;
}

static void record(const struct contender *contender, uint32_t rounds, uint32_t limit,
                   uint32_t groups, uint32_t dispatches)
{
    begin_commands(contender, rounds, limit);
    for (uint32_t i = 0; i < dispatches; i++)
        gpu_dispatch(contender->commands, contender->pipelines[0], groups);
    gpu_end(contender->commands);
}

static VkPipeline create(const struct contender *contender, struct blob code)
{
    return gpu_compute_with(&contender->gpu, gpu_module_from(&contender->gpu, code), NULL);
}

static void prepare_pipelines(struct contender *contender, const char *shader, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        struct blob code = load_salted(contender, shader, true);
        contender->pipelines[i] = create(contender, code);
        free(code.data);
    }
    /* Some drivers compile only now. */
    record(contender, 1, NEVER_HIT, 1, 1);
    gpu_run(&contender->gpu, contender->commands);
}

static void fire_sites(struct contender *contender, uint32_t hits_each)
{
    record(contender, 1, ALWAYS_HIT, 1, 1);
    gpu_run(&contender->gpu, contender->commands);
    contender->hits_made += (uint64_t)hits_each * GROUP_SIZE;
}

static void fire_one_site(struct contender *contender, const struct job *job)
{
    fire_sites(contender, job->fixed_rounds ? job->fixed_rounds : 1);
}

static double measure_loop(struct contender *contender, const struct job *job)
{
    record(contender, LOOP_ROUNDS, NEVER_HIT, job->size, job->dispatches);
    return time_run(contender);
}

static void prepare_loop(struct contender *contender, struct job *job)
{
    prepare_pipelines(contender, job->shader, 1);
    if (job->dispatches)
        return;
    job->dispatches = 1;
    while (job->dispatches < MOST_LOOP_DISPATCHES &&
           measure_loop(contender, job) < LEAST_LOOP_SECONDS)
        job->dispatches *= 2;
}

const struct work loop_work = {prepare_loop, measure_loop, fire_one_site};

static void prepare_flood(struct contender *contender, struct job *job)
{
    prepare_pipelines(contender, job->shader, 1);
}

static double measure_flood(struct contender *contender, const struct job *job)
{
    uint32_t groups = job->size / FLOOD_SUBMISSIONS;
    double total = 0;
    for (int i = 0; i < FLOOD_SUBMISSIONS; i++) {
        record(contender, 1, ALWAYS_HIT, groups, 1);
        total += time_run(contender);
        contender->hits_made += (uint64_t)groups * GROUP_SIZE;
    }
    return total;
}

const struct work flood_work = {prepare_flood, measure_flood, NULL};

/* The first pipeline of a device pays for starting the compiler. */
static void prepare_creation(struct contender *contender, struct job *job)
{
    (void)job;
    prepare_pipelines(contender, "sites-1", 1);
}

static double measure_creation(struct contender *contender, const struct job *job)
{
    vkDestroyPipeline(contender->gpu.device, contender->pipelines[0], NULL);
    struct blob code = load_salted(contender, text("sites-%u", job->size), true);
    double start = seconds();
    contender->pipelines[0] = create(contender, code);
    record(contender, 1, NEVER_HIT, 1, 1);
    gpu_run(&contender->gpu, contender->commands);
    double elapsed = seconds() - start;
    free(code.data);
    return elapsed;
}

static void fire_all_sites(struct contender *contender, const struct job *job)
{
    fire_sites(contender, job->size);
}

const struct work creation_work = {prepare_creation, measure_creation, fire_all_sites};

static void prepare_submits(struct contender *contender, struct job *job)
{
    prepare_pipelines(contender, "sites-1", job->size);
    record(contender, 1, NEVER_HIT, 1, 0);
}

static double measure_submits(struct contender *contender, const struct job *job)
{
    (void)job;
    double start = seconds();
    for (int i = 0; i < EMPTY_SUBMISSIONS; i++)
        gpu_run(&contender->gpu, contender->commands);
    return (seconds() - start) / EMPTY_SUBMISSIONS;
}

const struct work submit_work = {prepare_submits, measure_submits, fire_one_site};
