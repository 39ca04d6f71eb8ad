/* Measures the same work with no layer, with shaderbreak and with the validation layer,
 * taking turns, and prints a table. docs/performance.md has the method. */
#include "tests/bench/footprint.h"
#include "tests/bench/rows.h"

#include <fnmatch.h>
#include <getopt.h>
#include <malloc.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <xxhash.h>

#define MOST_ROUNDS 1001
#define MOST_CONTENDERS (MOST_LINES + 2)
#define ROW_SECONDS 20 /* a row starts no further round after this, unless --rounds was given */
#define MEGABYTE 1e6
#define TABLE_LINE "| %-13s | %-34s | %9s | %-24s | %-24s | %-8s |\n"

static struct {
    clockid_t clock;
    bool tiny;
    unsigned rounds;   /* 0 for each row's own */
    int alone;         /* a contender's number, or -1 */
    unsigned patience; /* seconds */
} options = {CLOCK_MONOTONIC, .patience = 60, .alone = -1};

/* Its checks of descriptors crash lavapipe 26, also in the simplest program. */
static bool peer_cannot_catch;

/* A row as it is measured. No layer comes first, then each of its lines, then the peer. */
struct race {
    const struct row *row;
    struct job job;
    int count;
    struct contender contenders[MOST_CONTENDERS];
    unsigned rounds;
    bool ran_out_of_time;
    double figures[MOST_CONTENDERS][MOST_ROUNDS]; /* infinite if the turn was given up */
    uint32_t results[MOST_CONTENDERS];            /* hashes, from the latest turns */
};

static double read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double seconds(void)
{
    return read_clock(options.clock);
}

static void line_up(struct race *race, const struct row *row)
{
    *race = (struct race){.row = row, .job = row->job, .count = 1};
    if (options.tiny) {
        race->job.size = row->tiny_size;
        race->job.dispatches = 1;
    }
    for (const struct line *line = row->lines; line->title; line++)
        race->contenders[race->count++] = (struct contender){
            .layer = OURS, .key = line->key, .value = line->value, .is_muted = line->is_muted};
    if (row->work != &trace_work && (row->work != &catch_work || !peer_cannot_catch))
        race->contenders[race->count++].layer = PEER;
    for (int i = 0; i < race->count; i++)
        race->contenders[i].is_catching = row->work == &catch_work;
}

static void enter(struct race *race, struct contender *contender)
{
    open_contender(contender);
    if (race->row->work)
        race->row->work->prepare(contender, &race->job);
}

/* Shows that what was measured stayed quiet, and yet was being watched. */
static void leave(const struct race *race, struct contender *contender)
{
    if (race->row->work && race->row->work->fire) {
        if (contender->messages)
            die("%s reported a site that was not hit", contender_name(contender));
        gpu_select(&contender->gpu);
        race->row->work->fire(contender, &race->job);
    }
    close_contender(contender);
}

static uint32_t result_of(const struct race *race, const struct contender *contender)
{
    static const uint32_t nothing[GPU_DATA_WORDS];
    if (!contender->gpu.data || memcmp(contender->gpu.data, nothing, sizeof nothing) == 0)
        die("%s computed nothing with %s", race->row->name, contender_name(contender));
    return XXH32(contender->gpu.data, sizeof nothing, 0);
}

static double figure_after(const char *output, const char *label)
{
    const char *found = strstr(output, label);
    if (!found)
        die("\"%s\" is missing from:\n%s", label, output);
    return strtod(found + strlen(label), NULL);
}

static double take_turn_apart(struct race *race, int which)
{
    const char *arguments[] = {"/proc/self/exe",
                               race->row->name,
                               text("--alone=%d", which),
                               text("--patience=%u", options.patience),
                               NULL,
                               NULL,
                               NULL};
    const char **further = &arguments[4];
    if (options.tiny)
        *further++ = "--tiny";
    if (options.clock != CLOCK_MONOTONIC)
        *further = "--cpu";
    struct blob output;
    int status = run_program(arguments, &output);
    bool is_time = race->row->quantity == LONG_TIME;
    double figure = INFINITY;
    if (status == 0) {
        figure = figure_after(output.data, is_time ? "Seconds: " : "Peak bytes: ");
        race->results[which] = (uint32_t)figure_after(output.data, "Result: ");
    } else if (status != 128 + SIGALRM || !is_time || which == 0) {
        die("%s ended with status %d in %s:\n%s", contender_name(&race->contenders[which]), status,
            race->row->name, (char *)output.data);
    }
    free(output.data);
    return figure;
}

static bool runs_apart(const struct row *row)
{
    return row->quantity == LONG_TIME || row->quantity == PEAK_MEMORY;
}

static double take_turn(struct race *race, int which)
{
    struct contender *contender = &race->contenders[which];
    if (runs_apart(race->row))
        return take_turn_apart(race, which);
    if (race->row->quantity == LIBRARY_SIZE)
        return library_size(contender);
    gpu_select(&contender->gpu);
    return race->row->work->measure(contender, &race->job);
}

static void check_results(struct race *race)
{
    for (int i = 0; i < race->count; i++) {
        if (race->row->quantity == TIME)
            race->results[i] = result_of(race, &race->contenders[i]);
        if (race->results[i] != race->results[0] && !isinf(race->figures[i][race->rounds - 1]))
            die("%s has another result with %s", race->row->name,
                contender_name(&race->contenders[i]));
    }
}

static void run_race(struct race *race)
{
    const struct row *row = race->row;
    int in_process = runs_apart(row) ? 0 : race->count;
    for (int i = 0; i < in_process; i++)
        enter(race, &race->contenders[i]);

    unsigned rounds = options.rounds ? options.rounds : options.tiny ? 1 : row->rounds;
    double end = read_clock(CLOCK_MONOTONIC) + ROW_SECONDS;
    uint64_t seed = 1;
    do {
        /* Shuffled, so that none always inherits the caches and the heap from the same other. */
        int order[MOST_CONTENDERS] = {0};
        for (int i = 1; i < race->count; i++) {
            uint32_t place = next_random(&seed) % (i + 1);
            order[i] = order[place];
            order[place] = i;
        }
        for (int i = 0; i < race->count; i++)
            race->figures[order[i]][race->rounds] = take_turn(race, order[i]);
    } while (++race->rounds < rounds && (options.rounds || read_clock(CLOCK_MONOTONIC) < end));

    race->ran_out_of_time = race->rounds < rounds;
    check_results(race);
    for (int i = 0; i < in_process; i++)
        leave(race, &race->contenders[i]);
}

static void run_alone(struct race *race)
{
    if (options.alone >= race->count || !race->row->work)
        die("%s has no work for contender %d", race->row->name, options.alone);
    struct contender *contender = &race->contenders[options.alone];
    enter(race, contender);
    double latest = 0;
    for (unsigned i = 0; i == 0 || i < options.rounds; i++) {
        alarm(options.patience);
        latest = race->row->work->measure(contender, &race->job);
        alarm(0);
    }
    (void)printf("Seconds: %.9f\nPeak bytes: %.0f\nResult: %u\n", latest, peak_memory(),
                 result_of(race, contender));
    leave(race, contender);
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

/* Times are set against no layer's of the same round as ratios, and sizes as differences. */
static const char *cell(const struct race *race, int which)
{
    double sorted[MOST_ROUNDS] = {0};
    bool is_time = race->row->quantity == TIME || race->row->quantity == LONG_TIME;
    for (unsigned i = 0; i < race->rounds; i++) {
        double own = race->figures[which][i];
        double base = race->figures[0][i];
        sorted[i] = which == 0 ? own : is_time ? own / base : own - base;
    }
    qsort(sorted, race->rounds, sizeof *sorted, ascending);
    double low = sorted[race->rounds / 4];
    double median = sorted[race->rounds / 2];
    double high = sorted[race->rounds - 1 - race->rounds / 4];
    if (race->row->quantity == LIBRARY_SIZE)
        return which ? text("%.2f MB", median / MEGABYTE) : "";
    if (!is_time)
        return which ? text("%+.1f MB (%.1f to %.1f)", median / MEGABYTE, low / MEGABYTE,
                            high / MEGABYTE)
                     : text("%.0f MB", median / MEGABYTE);
    if (which == 0)
        return median < 1e-3 ? text("%.1f us", median * 1e6) : text("%.1f ms", median * 1e3);
    if (isinf(high))
        return text("given up after %u s", options.patience);
    int decimals = median < 10 ? 2 : 1;
    const char *ratio = text("%.*fx", decimals, median);
    return race->rounds == 1 ? text("%s (one round)", ratio)
                             : text("%s (%.*f to %.*f)", ratio, decimals, low, decimals, high);
}

static void print_race(const struct race *race)
{
    const struct line *lines = race->row->lines;
    (void)printf(TABLE_LINE, text("%s%s", race->row->name, race->ran_out_of_time ? "*" : ""),
                 lines->title, cell(race, 0), cell(race, 1),
                 race->contenders[race->count - 1].layer == PEER ? cell(race, race->count - 1)
                                                                 : "left out",
                 lines->target);
    for (int i = 1; lines[i].title; i++)
        (void)printf(TABLE_LINE, "", lines[i].title, "", cell(race, i + 1), "", lines[i].target);
    (void)fflush(stdout);
}

static void print_heading(void)
{
    static struct contender contender;
    open_contender(&contender);
    (void)printf("%s\n", device_description(&contender));
    const VkPhysicalDeviceProperties *device = &contender.gpu.properties;
    peer_cannot_catch = device->vendorID == VK_VENDOR_ID_MESA &&
                        device->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU &&
                        VK_API_VERSION_MAJOR(device->driverVersion) == 26;
    close_contender(&contender);
    (void)printf(
        "%s, against no layer in the same round: the median, and the quartiles.\n"
        "The peer is the validation layer: its printf, or in catch-* its GPU-assisted checks.\n"
        "A row with * ran short of time.\n%s\n",
        options.clock == CLOCK_MONOTONIC ? "Wall time" : "CPU time of all threads",
        options.tiny ? "The work is tiny, so these figures mean nothing.\n" : "");
    (void)printf(TABLE_LINE, "Row", "Work", "No layer", "shaderbreak", "Peer", "Target");
    (void)puts("|---|---|--:|---|---|---|");
    (void)fflush(stdout);
}

static _Noreturn void usage(int status)
{
    (void)puts("usage: shaderbreak-bench [OPTION]... [ROW]...\n"
               "  --cpu         count the CPU time of all threads: steadier on a CPU driver\n"
               "  --rounds N    take N rounds, from 1 to 1001, however long they last\n"
               "  --patience N  give up a turn in a process of its own after N seconds, not 60\n"
               "  --tiny        do very little work, to test the benchmark\n"
               "  --alone N     run one contender, for a profiler: 0 has no layer, each line\n"
               "                of the row follows, and the peer is last\n"
               "A ROW may be a pattern, such as 'create-*'. The rows are:");
    for (const struct row *row = rows; row->name; row++)
        (void)printf("  %-13s %s\n", row->name, row->lines->title);
    exit(status);
}

static int number(const char *option, long least, long most)
{
    char *end = NULL;
    long value = strtol(optarg, &end, 10);
    if (end == optarg || *end || value < least || value > most)
        die("%s takes a number from %ld to %ld", option, least, most);
    return (int)value;
}

static void read_options(int argc, char **argv)
{
    static const struct option known[] = {
        {"cpu", no_argument, NULL, 'c'},
        {"rounds", required_argument, NULL, 'r'},
        {"tiny", no_argument, NULL, 't'},
        {"alone", required_argument, NULL, 'a'},
        {"help", no_argument, NULL, 'h'},
        {"patience", required_argument, NULL, 'p'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, "h", known, NULL)) != -1;) {
        if (option == 'c')
            options.clock = CLOCK_PROCESS_CPUTIME_ID;
        else if (option == 'r')
            options.rounds = number("--rounds", 1, MOST_ROUNDS);
        else if (option == 'p')
            options.patience = number("--patience", 1, 86400);
        else if (option == 't')
            options.tiny = true;
        else if (option == 'a')
            options.alone = number("--alone", 0, MOST_CONTENDERS - 1);
        else
            usage(option == 'h' ? 0 : 2);
    }
}

static bool is_chosen(const struct row *row, char *const *patterns)
{
    bool chosen = !*patterns;
    for (; *patterns; patterns++)
        chosen |= fnmatch(*patterns, row->name, 0) == 0;
    return chosen && (!options.tiny || row->tiny_size);
}

/* Contenders share the allocator. If it gave memory back, which of them had to fault it in again
 * would be chance, and that can double a time. */
static void keep_freed_memory(void)
{
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_MMAP_THRESHOLD, 1 << 25);
    mallopt(M_TOP_PAD, 1 << 27);
}

int main(int argc, char **argv)
{
    read_options(argc, argv);
    for (int i = optind; i < argc; i++) {
        const struct row *row = rows;
        while (row->name && !is_chosen(row, (char *[]){argv[i], NULL}))
            row++;
        if (!row->name) {
            (void)printf("No %srow is called %s.\n", options.tiny ? "tiny " : "", argv[i]);
            usage(2);
        }
    }
    prepare_process();
    if (options.alone < 0) {
        keep_freed_memory();
        print_heading();
    }
    for (const struct row *row = rows; row->name; row++) {
        static struct race race;
        if (!is_chosen(row, argv + optind))
            continue;
        line_up(&race, row);
        if (options.alone >= 0) {
            run_alone(&race);
        } else {
            run_race(&race);
            print_race(&race);
        }
    }
    return 0;
}
