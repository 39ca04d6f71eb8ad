#include "layer/hits/coverage.h"

#include "layer/hits/locations.h"
#include "report/coverage.h"

#include <inttypes.h>
#include <xxhash.h>

/* These keep their keys of `said` apart from its others. */
#define STATE_SEED 0xc0e
#define PROBE_SEED 0x9b0be
#define TEXT_SEED 0x7e87

void sb_read_coverage(struct sb_arena *arena, struct sb_device *device, struct sb_watch *watch,
                      bool is_last, struct sb_covered_list *list)
{
    const struct sb_coverage *coverage = &watch->plan.coverage;
    uint32_t words = sb_coverage_words(coverage);
    /* The memory of a lost device is undefined. */
    if (!words || device->lost)
        return;
    uint32_t signal = watch->rings->words[coverage->signal];
    /* Bits of work that is still running may show after their signal, so the last read is whole. */
    if (signal == watch->coverage_signal && !(signal && is_last))
        return;
    atomic_thread_fence(memory_order_acquire);
    uint32_t *bits = sb_alloc(arena, words, sizeof *bits);
    for (uint32_t i = 0; i < words; i++)
        bits[i] = watch->context->words[coverage->bits + i];
    uint64_t state = XXH3_64bits(bits, words * sizeof *bits);
    if (state != watch->coverage_state && sb_counts_stand(device, watch, 0)) {
        SB_PUSH(arena, *list, (struct sb_covered){watch, bits});
        watch->references++;
    }
    watch->coverage_signal = signal;
    watch->coverage_state = state;
}

struct job {
    struct sb_arena arena;
    struct sb_device *device;
    const struct sb_watch *watch;
    const uint32_t *bits; /* NULL for none */
};

static uint64_t mix(uint64_t key, const char *text)
{
    return XXH3_64bits_withSeed(text, strlen(text), key);
}

static uint64_t key_of_stage(const struct sb_watch *watch, uint64_t seed)
{
    const struct sb_plan *plan = &watch->plan;
    return mix(mix(mix(seed, watch->code->shader->hash), plan->entry->name), plan->stage->name);
}

/* Thousands of specializations of one shader each have a state of their own, but few add to the
 * union. */
static bool has_news(const struct job *job)
{
    uint64_t key = key_of_stage(job->watch, PROBE_SEED);
    bool is_new = false;
    for (size_t i = 0; i < job->watch->plan.coverage.probes.count; i++)
        if (job->bits[i / SB_PROBES_IN_WORD] >> i % SB_PROBES_IN_WORD & 1)
            is_new |=
                sb_map_first_time(&job->device->said, XXH3_64bits_withSeed(&i, sizeof i, key));
    return is_new;
}

/* Many pipelines share a shader, and most changes leave most files alone. */
static uint64_t key_of(struct job *job, const struct sb_coverage_event *event)
{
    const struct sb_plan *plan = event->plan;
    uint64_t key = key_of_stage(job->watch, STATE_SEED);
    SB_EACH (each, plan->coverage.unplaced)
        key = XXH3_64bits_withSeed(&event->reached[each->point], sizeof(bool), key);
    if (!event->marks.count)
        return XXH3_64bits_withSeed(event->reached, plan->coverage.blocks * sizeof(bool), key);
    SB_ARRAY(bool) shown = {0};
    SB_EACH (mark, event->marks)
        for (uint32_t way = 0; way < (mark->ways ? mark->ways : 1); way++)
            SB_PUSH(&job->arena, shown, event->reached[mark->point + way]);
    return XXH3_64bits_withSeed(shown.items, shown.count * sizeof(bool),
                                mix(key, event->marks.items->file));
}

static void add_text(struct job *job, struct sb_coverage_event *event)
{
    const char *file = event->marks.items->file;
    bool is_from_disk;
    const char *text =
        sb_find_source_text(&job->arena, job->watch->code->shader, file, &is_from_disk);
    text = text ? sb_numbered_text(&job->arena, text, file) : NULL;
    if (!text)
        return;
    uint64_t hash = mix(0, text);
    event->text_hash = sb_format(&job->arena, "%016" PRIx64, hash);
    event->is_from_disk = is_from_disk;
    if (sb_map_first_time(&job->device->said, mix(hash ^ TEXT_SEED, file)))
        event->text = text;
}

static void log_file(struct job *job, struct sb_coverage_event event)
{
    if (!sb_map_first_time(&job->device->said, key_of(job, &event)))
        return;
    if (event.marks.count)
        add_text(job, &event);
    sb_log_to_file(&job->device->instance->outlets, sb_now(job->device),
                   &(struct sb_event){SB_EVENT_COVERAGE, .coverage = &event});
}

static void log_files(void *context)
{
    struct job *job = context;
    const struct sb_plan *plan = &job->watch->plan;
    const struct sb_coverage *coverage = &plan->coverage;
    /* Counts of blocks have no union. */
    if (job->bits && coverage->marks.count && !has_news(job))
        return;
    const uint32_t *bits =
        job->bits ? job->bits : sb_alloc(&job->arena, sb_coverage_words(coverage), sizeof *bits);
    struct sb_coverage_event event = {job->watch->code->shader->hash, plan,
                                      .reached = sb_reached_points(&job->arena, coverage, bits)};
    SB_EACH (mark, coverage->marks) {
        if (event.marks.count && strcmp(event.marks.items->file, mark->file) != 0) {
            log_file(job, event);
            event.marks.count = 0;
        }
        if (!event.marks.count++)
            event.marks.items = mark;
    }
    log_file(job, event);
}

static void log_coverage(struct sb_device *device, const struct sb_watch *watch,
                         const uint32_t *bits)
{
    struct job job = {.device = device, watch, bits};
    if (!sb_arena_run(&job.arena, log_files, &job) && sb_audience() != SB_NO_MESSENGERS)
        sb_report_setting_once(device, "coverage: the layer ran out of memory, so some of what "
                                       "ran may show as missed");
    sb_arena_free(&job.arena);
}

void sb_log_read_coverage(struct sb_device *device, struct sb_covered_list list)
{
    SB_EACH (covered, list) {
        log_coverage(device, covered->watch, covered->bits);
        sb_release_watch(covered->watch);
    }
}

void sb_log_empty_coverage(struct sb_device *device, const struct sb_watch *watch)
{
    if (!watch->plan.coverage.probes.count)
        return;
    if (device->instance->settings.values[SB_SETTING_LOG].text)
        log_coverage(device, watch, NULL);
    else
        sb_report_setting_once(device, "coverage=true writes only to the log, so set `log` too");
}
