#include "layer/reading.h"

#include "layer/attribution.h"
#include "layer/os.h"
#include "layer/queues.h"

#include <stdlib.h>

#define ALWAYS_ANNOUNCED_READS 10

struct news {
    struct sb_pipeline *pipeline;
    struct sb_watch *watch;
    uint32_t site;
    uint64_t hits;
};

struct job {
    struct sb_reading *reading;
    SB_ARRAY(struct news) news;
};

static bool flushes(const struct sb_reading *reading, const struct sb_pipeline *pipeline)
{
    return reading->flush_all || pipeline == reading->ending;
}

static void look_at(struct job *job, struct sb_pipeline *pipeline, bool read)
{
    struct sb_reading *reading = job->reading;
    if (pipeline->reading == reading->device->readings)
        return;
    pipeline->reading = reading->device->readings;
    pipeline->tally = NULL;
    for (struct sb_watch *watch = pipeline->watches; watch; watch = watch->next) {
        for (uint32_t site = 0; site < watch->probe.sites.count; site++) {
            const struct sb_watched_site *state = &watch->sites[site];
            uint64_t hits = read ? sb_context_new_hits(&watch->probe.layout, watch->context->words,
                                                       site, &state->reader)
                                 : 0;
            if (hits && !pipeline->tally)
                pipeline->tally = sb_alloc(&reading->arena, 1, sizeof *pipeline->tally);
            if (hits || (state->held_back && flushes(reading, pipeline)))
                SB_PUSH(&reading->arena, job->news, (struct news){pipeline, watch, site, hits});
        }
    }
}

static void find_news(struct job *job)
{
    struct sb_reading *reading = job->reading;
    struct sb_device *device = reading->device;
    for (const struct sb_queue *queue = device->queues; queue; queue = queue->next)
        for (const struct sb_batch *batch = queue->batches; batch && batch->progress != SB_RUNNING;
             batch = batch->next)
            SB_EACH (work, batch->works)
                SB_EACH (use, work->recording->uses)
                    look_at(job, use->pipeline, true);
    if (reading->ending)
        look_at(job, reading->ending, true);
    if (reading->read_all || reading->flush_all)
        for (struct sb_pipeline *pipeline = device->watched; pipeline; pipeline = pipeline->next)
            look_at(job, pipeline, reading->read_all);
}

static struct sb_hit describe(struct sb_arena *arena, const struct news *news)
{
    const struct sb_watch *watch = news->watch;
    const struct sb_shader *shader = watch->code->shader;
    const struct sb_site *site = watch->probe.sites.items[news->site];
    const struct sb_watched_site *state = &watch->sites[news->site];
    const struct sb_named *pipeline = &news->pipeline->named;
    sb_seek_source(news->watch, news->site);
    struct sb_hit hit = {
        .shader = sb_copy_string(arena, shader->hash),
        .entry = sb_copy_string(arena, watch->probe.entry->name),
        .stage = watch->probe.stage,
        .position = {sb_copy_string(arena, site->position.file), site->position.line,
                     sb_copy_string(arena, site->position.function)},
        .word = sb_own_offset(shader, site->inst),
        .source = sb_copy_string(arena, state->source),
        .source_from_disk = state->source_from_disk,
        .count = news->hits,
        .pipeline = {pipeline->handle, sb_copy_string(arena, pipeline->name)},
    };
    if (news->hits)
        hit.command = news->pipeline->tally->command;
    hit.command.kind = hit.stage->model == SpvExecutionModelGLCompute ? "dispatch" : "draw";
    hit.samples.items = sb_alloc(arena, watch->probe.layout.samples, sizeof *hit.samples.items);
    return hit;
}

/* Reads 1 to 10, then 12, 14, 18, 26, 42 and so on. */
static bool is_announced(uint64_t read)
{
    uint64_t past = read - ALWAYS_ANNOUNCED_READS;
    return read <= ALWAYS_ANNOUNCED_READS || (past > 1 && (past & (past - 1)) == 0);
}

static void take(struct sb_reading *reading, const struct news *news)
{
    /* All memory is found before the site's state moves on, so running out loses no hit. */
    struct sb_notice notice = {.event = {SB_EVENT_HIT, .hit = describe(&reading->arena, news)}};
    SB_RESERVE(&reading->arena, reading->notices, 1);

    struct sb_hit *hit = &notice.event.hit;
    const struct sb_watch *watch = news->watch;
    struct sb_watched_site *state = &watch->sites[news->site];
    if (news->hits) {
        hit->samples.count =
            sb_context_take(&watch->probe.layout, watch->context->words, news->site, &state->reader,
                            news->hits, hit->samples.items);
        hit->best_effort = reading->device->lost;
        state->reads_with_hits++;
    }
    notice.announced = flushes(reading, news->pipeline) || is_announced(state->reads_with_hits);
    notice.held_back = state->held_back;
    state->held_back = notice.announced ? 0 : state->held_back + news->hits;
    SB_PUSH(&reading->arena, reading->notices, notice);
}

static void read_hits(void *context)
{
    struct job *job = context;
    find_news(job);
    if (job->news.count)
        sb_tally_commands(&job->reading->arena, job->reading->device);
    SB_EACH (news, job->news)
        take(job->reading, news);
}

bool sb_read_hits(struct sb_reading *reading)
{
    reading->device->readings++;
    return !reading->device->watched ||
           sb_arena_run(&reading->arena, read_hits, &(struct job){.reading = reading});
}

void sb_deliver_hits(struct sb_reading *reading)
{
    struct sb_instance *instance = reading->device->instance;
    bool any_new = false;
    /* The log goes first, and whole: a messenger may end the process. */
    SB_EACH (notice, reading->notices) {
        if (notice->event.hit.count)
            sb_log(&instance->outlets, reading->device->number, &notice->event);
        any_new |= notice->event.hit.count > 0;
    }
    SB_EACH (notice, reading->notices) {
        notice->event.hit.held_back = notice->held_back;
        notice->event.hit.count += notice->held_back;
        if (notice->announced)
            sb_announce(&instance->outlets, &notice->event);
    }
    sb_arena_free(&reading->arena);

    uint32_t on_hit = sb_setting(&instance->settings, SB_SETTING_ON_HIT);
    if (any_new && on_hit == SB_ON_HIT_TRAP)
        sb_os_trap();
    else if (any_new && on_hit == SB_ON_HIT_ABORT)
        abort();
}
