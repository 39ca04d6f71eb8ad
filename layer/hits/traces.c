#include "layer/hits/traces.h"

#include "layer/hits/locations.h"
#include "layer/settings/trace_requests.h"
#include "layer/variants/state.h"
#include "report/strings.h"
#include "spirv/replay/replay.h"

#include <stdlib.h>
#include <utlist.h>
#include <xxhash.h>

#define HITS_SEED 0x7ace /* keeps these keys of `said` apart from its others */

struct sb_open_trace {
    struct sb_open_trace *next;
    struct sb_arena arena;
    struct sb_pending_event pending; /* its watch is retained */
    bool was_shown;                  /* as far as it had come in a hang */
};

struct job {
    struct sb_readback *readback;
    struct sb_pending_event *pending;
    struct sb_open_trace *open;
    struct sb_arena scratch;
    struct sb_script *script;
};

static const uint32_t *trace_words(const struct sb_pending_event *pending)
{
    return *pending->payloads + sb_invocation_words(pending->watch->plan.stage);
}

static struct sb_labels copy_labels(struct sb_arena *arena, struct sb_labels labels)
{
    labels.items = sb_copy(arena, labels.items, labels.count, sizeof *labels.items);
    SB_EACH (label, labels)
        label->name = sb_copy_string(arena, label->name);
    return labels;
}

static struct sb_pending_event copy_pending(struct sb_arena *arena, struct sb_pending_event pending)
{
    struct sb_hit *hit = &pending.event.hit;
    const char **const texts[] = {&hit->shader,
                                  &hit->entry,
                                  &hit->position.file,
                                  &hit->position.function,
                                  &hit->pipeline.name,
                                  &hit->command.buffer.name,
                                  &hit->command.queue.name};
    for (size_t i = 0; i < SB_COUNT(texts); i++)
        *texts[i] = sb_copy_string(arena, *texts[i]);
    hit->command.labels = copy_labels(arena, hit->command.labels);
    hit->command.queue_labels = copy_labels(arena, hit->command.queue_labels);
    const uint32_t *payload =
        sb_copy(arena, *pending.payloads, sb_invocation_words(hit->stage) + SB_TRACE_WORDS,
                sizeof *payload);
    pending.payloads = sb_copy(arena, &payload, 1, sizeof payload);
    return pending;
}

static void put_aside(void *context)
{
    const struct job *job = context;
    job->open->pending = copy_pending(&job->open->arena, *job->pending);
}

static void take_up(void *context)
{
    struct job *job = context;
    struct sb_readback *readback = job->readback;
    struct sb_pending_event pending = copy_pending(&readback->arena, job->open->pending);
    SB_PUSH(&readback->arena, readback->pending_events, pending);
    job->pending = &readback->pending_events.items[readback->pending_events.count - 1];
    pending.watch->references++;
}

static void copy_vectors(void *context)
{
    const struct job *job = context;
    const struct sb_pending_event *pending = job->pending;
    job->pending->vectors = sb_copy_trace(&job->readback->arena, pending->watch->plan.tracing.pool,
                                          job->readback->device->watches->trace_pool->words,
                                          trace_words(pending)[SB_TRACE_BUFFER] - 1);
}

static void leave_out(struct sb_pending_event *pending)
{
    pending->event.kind = SB_EVENT_DROPPED;
    pending->event.hit.count = pending->event.hit.samples.count = 0;
    pending->announced = false;
}

static bool has_ended(const struct sb_device *device, const struct sb_pending_event *pending)
{
    return sb_trace_has_ended(pending->watch->plan.tracing.pool, device->watches->trace_pool->words,
                              trace_words(pending)[SB_TRACE_BUFFER] - 1);
}

static void ask_for_variants(struct sb_device *device)
{
    if (!device->variants)
        return;
    device->variants->has_fired = true;
    device->variants->has_chores = true;
}

static void take(struct job *job, bool is_over)
{
    struct sb_pending_event *pending = job->pending;
    struct sb_device *device = job->readback->device;
    struct sb_trace_requests *requests = device->instance->settings.traces;
    const struct sb_tracing *tracing = &pending->watch->plan.tracing;
    const struct sb_tried_request *tried =
        &tracing->requests.items[trace_words(pending)[SB_TRACE_REQUEST]];
    volatile uint32_t *pool = device->watches->trace_pool->words;
    uint32_t buffer = trace_words(pending)[SB_TRACE_BUFFER] - 1;
    uint64_t bit = UINT64_C(1) << tried->number;
    if (pending->event.hit.command.is_unwanted || !(requests->wanted & bit) ||
        (tried->request->needs_hit && !(pool[SB_POOL_OWNERS + buffer] & SB_OWNER_HAS_HIT))) {
        leave_out(pending);
    } else if (sb_arena_run(&job->readback->arena, copy_vectors, job)) {
        requests->settled |= bit;
        pending->event.hit.best_effort = !is_over || device->lost;
        if (tried->request->needs_hit) {
            requests->wanted &= ~bit;
            ask_for_variants(device);
        }
    } else {
        pending->event.kind = SB_EVENT_DROPPED;
        job->readback->ran_out_of_memory = true;
    }
    if (is_over)
        sb_free_trace_buffer(tracing->pool, pool, buffer);
}

static void free_open(struct sb_open_trace *open)
{
    if (open->pending.watch)
        sb_release_watch(open->pending.watch);
    sb_arena_free(&open->arena);
    free(open);
}

/* False when out of memory. Its buffer then stays taken. */
static bool keep_open(struct job *job)
{
    job->open = calloc(1, sizeof *job->open);
    if (job->open && !sb_arena_run(&job->open->arena, put_aside, job)) {
        free_open(job->open);
        job->open = NULL;
    }
    if (!job->open)
        return false;
    job->open->pending.watch->references++;
    job->open->was_shown = job->readback->unfinished;
    LL_APPEND(job->readback->device->watches->open_traces, job->open);
    return true;
}

/* True once it is done with. */
static bool look_again(struct sb_readback *readback, struct sb_open_trace *open, bool is_over)
{
    struct job job = {readback, .open = open};
    if ((!is_over && (!readback->unfinished || open->was_shown)) ||
        !sb_arena_run(&readback->arena, take_up, &job))
        return false;
    take(&job, is_over);
    open->was_shown = true;
    return is_over;
}

void sb_collect_traces(struct sb_readback *readback)
{
    struct sb_device *device = readback->device;
    if (!device->watches->trace_pool)
        return;
    bool is_idle = !sb_has_running_work(device) && !readback->unfinished && !device->has_lost_track;
    size_t count = readback->pending_events.count;
    for (struct sb_open_trace **link = &device->watches->open_traces; *link;) {
        struct sb_open_trace *open = *link;
        if (look_again(readback, open, is_idle || has_ended(device, &open->pending))) {
            *link = open->next;
            free_open(open);
        } else {
            link = &open->next;
        }
    }
    for (size_t i = 0; i < count; i++) {
        struct job job = {readback, .pending = &readback->pending_events.items[i]};
        if (job.pending->event.kind != SB_EVENT_TRACE)
            continue;
        bool is_over = is_idle || has_ended(device, job.pending);
        if (!is_over && keep_open(&job) && !readback->unfinished)
            leave_out(job.pending);
        else
            take(&job, is_over);
    }
}

void sb_free_traces(struct sb_device *device)
{
    struct sb_open_trace *open;
    struct sb_open_trace *later;
    LL_FOREACH_SAFE (device->watches->open_traces, open, later)
        free_open(open);
    sb_release_allocation(device, device->watches->trace_pool);
}

static void add_sources(struct sb_arena *arena, const struct sb_shader *shader,
                        struct sb_trace *trace)
{
    SB_ARRAY(const char *) seen = {0};
    SB_EACH (place, trace->places) {
        /* A trace has each name once. */
        bool is_seen = !place->position.file;
        SB_EACH (file, seen)
            is_seen |= *file == place->position.file;
        if (is_seen)
            continue;
        struct sb_trace_source source = {
            place->position.file,
            .folder = sb_copy_string(arena, shader->sources.working_directory)};
        SB_PUSH(arena, seen, source.file);
        const char *text = sb_find_source_text(arena, shader, source.file, &source.is_from_disk);
        source.text =
            text ? sb_copy_string(arena, sb_numbered_text(arena, text, source.file)) : NULL;
        if (source.text)
            SB_PUSH(arena, trace->sources, source);
    }
}

static void replay(void *context)
{
    struct job *job = context;
    struct sb_arena *arena = &job->readback->arena;
    const struct sb_pending_event *pending = job->pending;
    const struct sb_watch *watch = pending->watch;
    struct sb_hit *hit = &job->pending->event.hit;
    const struct sb_trace_request *request =
        watch->plan.tracing.requests.items[trace_words(pending)[SB_TRACE_REQUEST]].request;
    struct sb_sample sample = {.invocation =
                                   sb_decode_invocation(arena, hit->stage, *pending->payloads)};
    hit->samples.items = sb_copy(arena, &sample, 1, sizeof sample);
    struct sb_trace *trace = sb_replay(
        arena, &job->scratch,
        (struct sb_replay){job->script, watch->code->shader, &watch->plan, pending->vectors});
    add_sources(arena, watch->code->shader, trace);
    hit->text = request->needs_hit ? SB_TRACE_HITS : request->text;
    hit->is_history = sb_is_history(request);
    hit->trace = trace;
}

void sb_decode_trace(struct sb_readback *readback, struct sb_pending_event *pending)
{
    struct sb_watch *watch = pending->watch;
    /* Another thread may have the watch's script. Each then makes its own, and one is kept. */
    struct job job = {readback, pending, .script = atomic_exchange(&watch->script, NULL)};
    job.script = job.script ? job.script : calloc(1, sizeof *job.script);
    bool is_done = job.script && sb_arena_run(&readback->arena, replay, &job);
    sb_arena_free(&job.scratch);
    sb_free_script(is_done ? atomic_exchange(&watch->script, job.script) : job.script);
    if (!is_done)
        sb_arena_fail(&readback->arena, "a trace could not be decoded");
}

struct asking {
    struct sb_arena arena;
    struct sb_device *device;
    const struct sb_hit *hit;
};

static void ask(void *context)
{
    struct asking *asking = context;
    struct sb_arena *arena = &asking->arena;
    const char *text = sb_format(arena, "%s if true", asking->hit->shader);
    SB_EACH (id, asking->hit->samples.items->invocation) {
        /* A fragment's depth may change from frame to frame. */
        size_t count = asking->hit->stage->model == SpvExecutionModelFragment ? 2 : id->parts.count;
        if (!count)
            text = sb_format(arena, "%s && %s == %s", text, id->name,
                             sb_number_text(arena, id->number));
        for (size_t i = 0; i < count; i++)
            text = sb_format(arena, "%s && %s[%zu] == %s", text, id->name, i,
                             sb_number_text(arena, id->parts.items[i].number));
    }
    const char *fault = sb_add_trace_request(&asking->device->instance->settings, text, true);
    if (fault)
        sb_report_setting_once(asking->device,
                               sb_format(arena, "trace=hits leaves out some hits: %s", fault));
    ask_for_variants(asking->device);
}

void sb_trace_after_hit(struct sb_device *device, const struct sb_hit *hit)
{
    if (!device->instance->settings.traces_hits || !hit->samples.count ||
        !sb_map_first_time(&device->said,
                           XXH3_64bits_withSeed(hit->shader, strlen(hit->shader),
                                                (uint64_t)hit->word << 32 | HITS_SEED)))
        return;
    struct asking asking = {.device = device, hit};
    sb_arena_run(&asking.arena, ask, &asking);
    sb_arena_free(&asking.arena);
}
