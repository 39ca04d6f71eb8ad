#include "layer/hits/readback.h"

#include "layer/commands/queues.h"
#include "layer/hits/command_hits.h"
#include "layer/variants/state.h"
#include "os/os.h"

#define ALWAYS_ANNOUNCED_READS 10
#define ANNOUNCED_COMMANDS 8 /* of one site in one read; the rest share a message */

struct news {
    struct sb_pipeline *pipeline;
    struct sb_watch *watch;
    uint32_t site;
    uint64_t hits;
    const struct sb_share *share; /* if the hits were counted by command */
    bool has_paused;              /* one of the hits is the invocation that waits */
    bool by_records;              /* the counter is not believed, or lags behind them */
};

struct job {
    struct sb_readback *readback;
    SB_ARRAY(struct news) news;
    size_t pending_taken; /* those after them are of a site whose read did not finish */
    size_t group;
    struct sb_paused paused;
    struct sb_event pause; /* once that hit has been drafted */
};

static bool flushes(const struct sb_readback *readback, const struct sb_pipeline *pipeline)
{
    return readback->flush_all ||
           (readback->ending && sb_runs_watches_of(readback->ending, pipeline));
}

bool sb_has_running_work(const struct sb_device *device)
{
    for (const struct sb_queue *queue = device->queues->list; queue; queue = queue->next)
        if (queue->batches && queue->batches->prev->progress == SB_RUNNING)
            return !device->lost;
    return false;
}

/* Counters may lie across a bus, so those of sites that have never fired are left alone. Only work
 * that has not finished can have counted a hit with no record made. */
static void count_hits(struct sb_readback *readback, struct news *news)
{
    struct sb_device *device = readback->device;
    struct sb_watch *watch = news->watch;
    const struct sb_channel *channel = &watch->plan.sites.items[news->site].channel;
    const struct sb_site_reader *reader = &watch->sites[news->site].reader;
    if (sb_counts_by_command(&watch->plan) ||
        (!readback->unfinished && !device->lost &&
         sb_context_is_untouched(channel, watch->rings->words, reader)))
        return;
    uint64_t hits = sb_context_new_hits(channel, watch->context->words, reader);
    if (hits && !readback->unfinished && !readback->read_all && !readback->ending &&
        sb_has_running_work(device))
        hits = sb_context_settled_hits(channel, watch->rings->words, reader, hits);
    if (!hits && !readback->read_all && !readback->ending && !device->lost)
        return;
    news->by_records = !sb_counts_stand(device, watch, hits);
    if (news->by_records || device->lost) {
        size_t records = sb_context_salvage(&readback->arena, channel, watch->rings->words, *reader)
                             .payloads.count;
        news->by_records |= records > hits;
        hits = news->by_records ? records : hits;
    }
    news->hits = hits;
}

static void look_at(struct job *job, struct sb_pipeline *pipeline, bool read)
{
    struct sb_readback *readback = job->readback;
    if (pipeline->readback == readback->device->watches->readbacks)
        return;
    pipeline->readback = readback->device->watches->readbacks;
    pipeline->tally = NULL;
    for (struct sb_watch *watch = pipeline->watches; watch; watch = watch->next) {
        if (read)
            sb_read_coverage(&readback->arena, readback->device, watch,
                             readback->read_all || readback->ending, &readback->covered);
        for (uint32_t site = 0, sites = sb_sites_in_use(watch); site < sites; site++) {
            const struct sb_watched_site *state = &watch->sites[site];
            struct news news = {pipeline, watch, .site = site};
            if (read)
                count_hits(readback, &news);
            news.has_paused =
                sb_is_paused_at(&job->paused, watch, site) && !sb_counts_by_command(&watch->plan);
            news.hits += news.has_paused;
            if (news.hits && !pipeline->tally)
                pipeline->tally = sb_alloc(&readback->arena, 1, sizeof *pipeline->tally);
            if (news.hits || (state->held_back && flushes(readback, pipeline)))
                SB_PUSH(&readback->arena, job->news, news);
        }
    }
    SB_EACH (library, pipeline->libraries)
        look_at(job, *library, read);
}

static void find_news(struct job *job)
{
    struct sb_readback *readback = job->readback;
    struct sb_device *device = readback->device;
    SB_EACH_WORK (at, device, SB_MAYBE_DONE)
        SB_EACH (use, at.work->recording->uses)
            look_at(job, use->pipeline, true);
    if (sb_has_selecting_work(device, SB_MAYBE_DONE))
        for (struct sb_pipeline *pipeline = device->watches->list; pipeline;
             pipeline = pipeline->next)
            if (pipeline->is_selectable)
                look_at(job, pipeline, true);
    if (readback->ending)
        look_at(job, readback->ending, true);
    if (readback->read_all || readback->flush_all)
        for (struct sb_pipeline *pipeline = device->watches->list; pipeline;
             pipeline = pipeline->next)
            look_at(job, pipeline, readback->read_all);
}

static struct sb_hit describe(struct sb_arena *arena, const struct news *news)
{
    const struct sb_watch *watch = news->watch;
    const struct sb_shader *shader = watch->code->shader;
    const struct sb_planned_site *site = &watch->plan.sites.items[news->site];
    const struct sb_named *pipeline = &news->pipeline->named;
    struct sb_hit hit = {
        .kind = site->kind,
        .breakpoint = site->breakpoint ? site->breakpoint->text : NULL,
        .shader = sb_copy_string(arena, shader->hash),
        .entry = sb_copy_string(arena, watch->plan.entry->name),
        .stage = watch->plan.stage,
        .position = {sb_copy_string(arena, site->position.file), site->position.line,
                     .function = sb_copy_string(arena, site->position.function)},
        .word = sb_own_offset(shader, site->inst),
        .needs_symbols = watch->code->needs_symbols,
        .may_be_hidden = watch->plan.depth_test == SB_DEPTH_LATE,
        .count = news->hits,
        .is_minimum = news->by_records || watch->has_lost_counts,
        .pipeline = {pipeline->handle, sb_copy_string(arena, pipeline->name)},
        .in_shader_object = news->pipeline->is_shader_object,
    };
    if (news->hits)
        hit.command = news->pipeline->tally->command;
    if (news->hits && news->pipeline->tally->linked.handle)
        hit.pipeline = news->pipeline->tally->linked;
    hit.command.kind = hit.stage->command;
    return hit;
}

/* Reads 1 to 10, then 12, 14, 18, 26, 42 and so on. */
static bool is_announced(uint64_t read)
{
    uint64_t past = read - ALWAYS_ANNOUNCED_READS;
    return read <= ALWAYS_ANNOUNCED_READS || (past > 1 && (past & (past - 1)) == 0);
}

/* It goes last, so that all that led up to the pause is out before it. */
static void add_pause(struct job *job, struct sb_pending_event pending)
{
    struct sb_hit hit = pending.event.hit;
    struct sb_readback *readback = job->readback;
    const struct sb_pause *pause = readback->device->pause;
    hit.pause.number = pause->number;
    hit.pause.timeout_ms = pause->deadline > pause->seen_at
                               ? (uint32_t)((pause->deadline - pause->seen_at) / 1000000)
                               : 0;
    hit.pause.pid = sb_os_pid();
    hit.pause.cannot_wait = pause->cannot_wait;
    hit.samples.count = job->paused.harvest.payloads.count ? hit.samples.count : 0;
    pending.event = job->pause = (struct sb_event){SB_EVENT_PAUSE, .hit = hit};
    pending.announced = true;
    pending.group = SIZE_MAX;
    SB_PUSH(&readback->arena, readback->pending_events, pending);
}

struct draft {
    struct sb_pending_event pending;
    struct sb_harvest harvest;
};

/* Each record that has a buffer is an event of its own, and the site's own counts the rest. */
static void draft_traces(struct sb_readback *readback, struct sb_pending_event *pending,
                         const struct sb_harvest *harvest)
{
    struct sb_watch *watch = pending->watch;
    struct sb_hit *hit = &pending->event.hit;
    struct sb_pending_event trace = *pending;
    trace.event.kind = SB_EVENT_TRACE;
    trace.event.hit.matched = hit->count;
    trace.event.hit.count = trace.event.hit.samples.count = 1;
    trace.group = SB_GROUP_OF_TRACES;
    uint64_t most = sb_setting(&readback->device->instance->settings, SB_SETTING_SAMPLES);
    hit->count = hit->command.is_unwanted ? 0 : hit->count < most ? hit->count : most;
    SB_EACH (payload, harvest->payloads) {
        const uint32_t *words = *payload + sb_invocation_words(hit->stage);
        if (words[SB_TRACE_REQUEST] >= watch->plan.tracing.requests.count ||
            words[SB_TRACE_BUFFER] - 1 >= watch->plan.tracing.pool.buffers)
            continue;
        trace.payloads = payload;
        trace.place = (int64_t)readback->pending_events.count;
        trace.announced = !hit->command.is_unwanted && is_announced(++watch->traces);
        SB_PUSH(&readback->arena, readback->pending_events, trace);
        hit->count -= hit->count > 0;
    }
    pending->event.kind = SB_EVENT_DROPPED;
}

/* Adds the printed lines at once, and changes no state of the site. */
static struct draft draft_pending(struct job *job, const struct news *news)
{
    struct sb_readback *readback = job->readback;
    struct sb_arena *arena = &readback->arena;
    const struct sb_watch *watch = news->watch;
    const struct sb_planned_site *site = &watch->plan.sites.items[news->site];
    struct sb_watched_site *state = &news->watch->sites[news->site];
    struct sb_pending_event pending = {{SB_EVENT_HIT, .hit = describe(arena, news)},
                                       .watch = news->watch,
                                       .site = news->site,
                                       .group = job->group,
                                       .place = ((int64_t)news->site + 1) << 32};
    struct sb_hit *hit = &pending.event.hit;
    hit->best_effort = news->hits && (readback->device->lost || readback->unfinished);
    hit->best_effort |= hit->is_minimum;
    hit->unfinished = !readback->device->lost;
    struct sb_harvest harvest = {.reader = state->reader};
    if (news->share) {
        harvest.payloads.items = news->share->payloads.items;
        harvest.payloads.count = news->share->payloads.count;
        hit->command = news->share->tally->command;
        if (news->share->tally->linked.handle)
            hit->pipeline = news->share->tally->linked;
        hit->command.kind = hit->stage->command;
    } else if (news->by_records) {
        harvest = sb_context_salvage(arena, &site->channel, watch->rings->words, state->reader);
        hit->count = harvest.payloads.count + news->has_paused;
    } else if (news->hits > news->has_paused) {
        harvest = sb_context_peek(arena, &site->channel, watch->context->words, watch->rings->words,
                                  state->reader, news->hits - news->has_paused);
    }
    hit->command.by_command = sb_wants_commands(readback->device->instance);
    hit->command.could_be_exact = !hit->command.by_command && watch->pushed.has_route;
    size_t paused = news->has_paused ? job->paused.harvest.payloads.count : 0;
    if (news->site >= sb_first_tally(&watch->plan)) {
        size_t tally = news->site - sb_first_tally(&watch->plan);
        for (size_t i = 0; i < SB_KEY_WORDS; i++)
            pending.key[i] =
                watch->context->words[watch->plan.checks.keys + tally * SB_KEY_WORDS + i];
    }
    if (site == sb_trace_site(&watch->plan)) {
        draft_traces(readback, &pending, &harvest);
    } else if (hit->command.is_unwanted && !news->has_paused) {
        hit->count = 0;
    } else if (site->kind->prints) {
        struct sb_pending_event line = pending;
        line.event.kind = SB_EVENT_PRINTF;
        line.event.hit.count = line.event.hit.samples.count = 1;
        line.announced = true;
        SB_EACH (payload, harvest.payloads) {
            line.payloads = payload;
            SB_PUSH(arena, readback->pending_events, line);
        }
        pending.event.kind = SB_EVENT_DROPPED;
        hit->count -= harvest.payloads.count;
    } else {
        pending.payloads =
            sb_alloc(arena, paused + harvest.payloads.count, sizeof *pending.payloads);
        pending.first_is_paused = paused;
        if (paused)
            *pending.payloads = *job->paused.harvest.payloads.items;
        for (size_t i = 0; i < harvest.payloads.count; i++)
            pending.payloads[paused + i] = harvest.payloads.items[i];
        size_t most = sb_setting(&readback->device->instance->settings, SB_SETTING_SAMPLES);
        hit->samples.count = harvest.payloads.count + (harvest.payloads.count < most ? paused : 0);
    }
    if (news->has_paused)
        add_pause(job, pending);
    return (struct draft){pending, harvest};
}

static void take_by_pipeline(struct job *job, const struct news *news)
{
    struct sb_readback *readback = job->readback;
    struct sb_watch *watch = news->watch;
    struct sb_watched_site *state = &watch->sites[news->site];
    struct draft draft = draft_pending(job, news);
    struct sb_pending_event pending = draft.pending;
    const struct sb_hit *hit = &pending.event.hit;
    SB_RESERVE(&readback->arena, readback->pending_events, 1);

    /* All memory has been found before the site's state moves on, so running out loses no hit. */
    sb_context_take(&watch->plan.sites.items[news->site].channel, watch->context->words,
                    &state->reader, &draft.harvest);
    if (news->has_paused)
        sb_take_paused(readback->device, &job->paused, &job->pause);
    state->reads_with_hits += hit->count > 0;
    pending.announced = flushes(readback, news->pipeline) || is_announced(state->reads_with_hits);
    pending.held_back = state->held_back;
    if (hit->count || (state->held_back && pending.announced)) {
        state->held_back = pending.announced ? 0 : state->held_back + hit->count;
        SB_PUSH(&readback->arena, readback->pending_events, pending);
    }
    job->pending_taken = readback->pending_events.count;
}

/* The log gets each command's hits. The back-off is the site's, and counts that it held back go out
 * by themselves, since they are not this command's. */
static void take_by_command(struct job *job, const struct sb_watch_shares *watch, uint32_t site)
{
    struct sb_readback *readback = job->readback;
    struct sb_watched_site *state = &watch->watch->sites[site];
    bool announced = flushes(readback, watch->pipeline) || is_announced(state->reads_with_hits + 1);
    struct news news = {watch->pipeline, watch->watch, .site = site};
    struct sb_pending_event earlier = draft_pending(job, &news).pending;
    struct sb_pending_event rest = earlier;
    uint64_t hits = 0;
    int64_t commands = 0;
    bool has_paused = false;
    SB_EACH (share, watch->sites[site].shares) {
        news.share = *share;
        news.has_paused = (*share)->has_paused;
        news.hits = (*share)->hits + news.has_paused;
        has_paused |= news.has_paused;
        struct sb_pending_event pending = draft_pending(job, &news).pending;
        if (!pending.event.hit.count)
            continue;
        hits += pending.event.hit.count;
        pending.place += ++commands;
        pending.announced = announced && (commands <= ANNOUNCED_COMMANDS || news.has_paused);
        SB_PUSH(&readback->arena, readback->pending_events, pending);
        if (announced && !pending.announced) {
            rest.event.hit.count += pending.event.hit.count;
            rest.event.hit.more_commands++;
            rest.event.hit.best_effort = pending.event.hit.best_effort;
        }
    }
    rest.place += commands + 1;
    rest.announced = rest.is_summary = earlier.announced = true;
    earlier.held_back = announced && hits ? state->held_back : 0;
    if (rest.event.hit.count)
        SB_PUSH(&readback->arena, readback->pending_events, rest);
    if (earlier.held_back)
        SB_PUSH(&readback->arena, readback->pending_events, earlier);

    sb_take_shares(watch, site);
    if (has_paused)
        sb_take_paused(readback->device, &job->paused, &job->pause);
    state->reads_with_hits += hits > 0;
    state->held_back = announced ? state->held_back - earlier.held_back : state->held_back + hits;
    job->pending_taken = readback->pending_events.count;
}

static void read_hits(void *context)
{
    struct job *job = context;
    struct sb_readback *readback = job->readback;
    job->paused = sb_find_paused(&readback->arena, readback->device);
    if (job->paused.watch)
        readback->read_all = readback->flush_all = true;
    find_news(job);
    struct sb_command_hits by_command = {0};
    if (readback->device->pushing && sb_wants_commands(readback->device->instance))
        by_command = sb_find_command_hits(&readback->arena, readback->device, &job->paused,
                                          readback->read_all || readback->ending);
    if (job->news.count || by_command.watches.count)
        sb_tally_commands(&readback->arena, readback->device);
    SB_EACH (news, job->news) {
        if (news > job->news.items && news->watch != news[-1].watch)
            job->group++;
        take_by_pipeline(job, news);
    }
    SB_EACH (watch, by_command.watches) {
        job->group++;
        for (uint32_t site = 0; site < (*watch)->watch->plan.sites.count; site++)
            if ((*watch)->sites[site].has_news)
                take_by_command(job, *watch, site);
    }
}

bool sb_read_hits(struct sb_readback *readback)
{
    readback->device->watches->readbacks++;
    struct job job = {.readback = readback};
    bool finished =
        !readback->device->watches->list || sb_arena_run(&readback->arena, read_hits, &job);
    readback->pending_events.count = job.pending_taken;
    readback->found_lost_counts = readback->device->watches->has_lost_counts;
    readback->device->watches->has_lost_counts = false;
    readback->resume = sb_resume_if_due(readback->device);
    readback->ran_out_of_memory = !finished;
    SB_EACH (pending, readback->pending_events) {
        struct sb_watch *watch = pending->watch;
        watch->references++;
        if (watch->plan.is_lazy && pending->event.kind == SB_EVENT_HIT &&
            !atomic_exchange(&watch->code->has_fired, true)) {
            readback->device->variants->has_fired = true;
            readback->device->variants->has_chores = true;
        }
    }
    return finished;
}
