/* What Mesa's disk cache is worth under the layer. Each run is a process of its own, as a user's
 * is, so that addresses differ as they would.
 *
 * bench-cache                             prints the table
 * bench-cache CONTENDER SITES PIPELINES   one run: prints its milliseconds */
#include "tests/bench/contender.h"
#include "tests/support/tools.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define WARM_RUNS 3

static struct contender contenders[] = {
    {.layer = NO_LAYER}, {.layer = OURS}, {OURS, .key = "ADDRESSING", .value = "pushed"}};
static unsigned entries;

static double milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void run_once(struct contender *contender, const char *sites, unsigned long pipelines)
{
    prepare_process();
    unsetenv("MESA_SHADER_CACHE_DISABLE");
    open_contender(contender);
    const struct gpu *gpu = &contender->gpu;
    struct blob code = load_shader(text("bench-sites-%s", sites));
    double start = milliseconds();
    begin_commands(contender, 1, NEVER_HIT);
    for (unsigned long i = 0; i < pipelines && i < MOST_PIPELINES; i++) {
        contender->pipelines[i] = gpu_compute_with(gpu, gpu_module_from(gpu, code), NULL);
        gpu_dispatch(contender->commands, contender->pipelines[i], 1);
        gpu_order(contender->commands);
    }
    gpu_end(contender->commands);
    gpu_run(gpu, contender->commands);
    (void)printf("%f\n", milliseconds() - start);
    free(code.data);
    close_contender(contender);
}

static double run(const char *self, size_t contender, const char *sites, const char *pipelines)
{
    struct blob output;
    if (run_program((const char *[]){self, text("%zu", contender), sites, pipelines, NULL},
                    &output))
        die("A run has failed: %s", (const char *)output.data);
    double time = strtod(output.data, NULL);
    free(output.data);
    return time;
}

/* The cache's own files lie at its top. */
static int count_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)path, (void)status;
    entries += type == FTW_F && place->level > 2;
    return 0;
}

static unsigned count_entries(const char *folder)
{
    entries = 0;
    nftw(folder, count_entry, 8, FTW_PHYS);
    return entries;
}

static void print_row(const char *self, size_t contender, double *without_layer)
{
    char *folder = strdup(scratch_path(text("cache-%zu", contender)));
    if (!folder)
        die("There is no memory.");
    setenv("MESA_SHADER_CACHE_DIR", folder, 1);
    setenv("MESA_DISK_CACHE_MULTI_FILE", "1", 1);
    double cold = run(self, contender, "100", "1");
    double warm = run(self, contender, "100", "1");
    for (int i = 1; i < WARM_RUNS; i++) {
        double time = run(self, contender, "100", "1");
        warm = time < warm ? time : warm;
    }
    *without_layer = contender ? *without_layer : warm;
    unsigned files[] = {count_entries(folder), 0, 0};
    for (int i = 1; i < 3; i++) {
        run(self, contender, "1", "50");
        files[i] = count_entries(folder);
    }
    (void)printf("| %s | %.0f | %.0f | %.1fx | %u | %u |\n", contender_name(&contenders[contender]),
                 cold, warm, warm / *without_layer, files[1] - files[0], files[2] - files[1]);
    free(folder);
}

int main(int argc, char **argv)
{
    const size_t count = sizeof contenders / sizeof *contenders;
    if (argc == 4) {
        run_once(&contenders[strtoul(argv[1], NULL, 10) % count], argv[2],
                 strtoul(argv[3], NULL, 10));
        return 0;
    }
    (void)puts("| | 100 sites, cold: ms | Warm: ms | Against no layer | 50 equal pipelines: new "
               "files | In a second run |\n|---|--:|--:|--:|--:|--:|");
    double without_layer = 0;
    for (size_t i = 0; i < count; i++)
        print_row(argv[0], i, &without_layer);
    return 0;
}
