/* Prints the CPU time that it takes to read each module and give it all the automatic checks.
 * usage: bench-instrument FILE... */
#include "spirv/passes/rewrite.h"
#include "spirv/sites/planner.h"
#include "tests/support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROUNDS 5

struct job {
    struct sb_arena arena;
    struct sb_plan plan;
    const struct sb_shader *shader;
};

static void instrument(void *context)
{
    struct job *job = context;
    struct sb_plan_options options = {.samples = 4, .catching.checks = (1U << SB_CATCH_COUNT) - 1};
    sb_make_plan(&job->arena, job->shader, job->shader->module.entry_points.items, &options,
                 &job->plan);
    sb_rewrite(&job->arena, job->shader, &(struct sb_rewrite_options){.plan = &job->plan});
}

static double time_once(struct blob code, size_t *checks)
{
    clock_t start = clock();
    struct sb_shader *shader = sb_shader_read(code.data, code.size);
    struct job job = {.shader = shader};
    if (!shader || !shader->readable || !sb_arena_run(&job.arena, instrument, &job))
        die("A module could not be instrumented.");
    *checks = sb_count_suspects(&job.plan.checks);
    sb_arena_free(&job.plan.arena);
    sb_arena_free(&job.arena);
    sb_shader_free(shader);
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

int main(int argc, char **argv)
{
    (void)puts("| Module | Checks | Time | For each KB |\n|--:|--:|--:|--:|");
    for (int i = 1; i < argc; i++) {
        struct blob code = read_file(argv[i]);
        size_t checks = 0;
        double least = time_once(code, &checks);
        for (int round = 1; round < ROUNDS; round++) {
            double seconds = time_once(code, &checks);
            least = seconds < least ? seconds : least;
        }
        double kilobytes = (double)code.size / 1e3;
        (void)printf("| %.0f KB | %zu | %.0f ms | %.2f ms |\n", kilobytes, checks, least * 1e3,
                     least * 1e3 / kilobytes);
        free(code.data);
    }
    return 0;
}
