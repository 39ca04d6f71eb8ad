#include "layer/hits/decoding.h"

#include "base/memo.h"
#include "layer/commands/buffers.h"
#include "layer/hits/locations.h"
#include "layer/hits/traces.h"
#include "layer/settings/filters.h"
#include "os/os.h"
#include "report/faults.h"
#include "report/printf.h"
#include "report/short_paths.h"
#include "spirv/sites/planner.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define ONCE_SEED 0x0ce /* keeps these keys of `said` apart from its others */

struct sb_site_source {
    bool is_known, from_disk;
    struct sb_excerpt excerpt; /* its text follows the line */
    char line[];
};

struct job {
    struct sb_arena *arena;
    struct sb_pending_event *pending;
    struct sb_readback *readback;
};

static void seek_source(void *context)
{
    const struct job *job = context;
    struct sb_watch *watch = job->pending->watch;
    bool from_disk = false;
    struct sb_excerpt excerpt;
    const char *line = sb_find_source_line(job->arena, watch->code->shader,
                                           &job->pending->event.hit.position, &excerpt, &from_disk);
    size_t size = line ? strlen(line) + 1 : 0;
    size_t more = excerpt.text ? strlen(excerpt.text) + 1 : 0;
    struct sb_site_source *source = malloc(sizeof *source + size + more);
    if (!source)
        return;
    *source = (struct sb_site_source){line != NULL, from_disk, excerpt};
    if (line)
        memcpy(source->line, line, size);
    if (excerpt.text)
        source->excerpt.text = memcpy(source->line + size, excerpt.text, more);
    /* Another thread may have been quicker. */
    struct sb_site_source *none = NULL;
    if (!atomic_compare_exchange_strong(&watch->sites[job->pending->site].source, &none, source))
        free(source);
}

static const struct sb_location *locate(const struct sb_explainer *explainer,
                                        const struct sb_inst *inst)
{
    return sb_location_of(explainer->arena, explainer->context, explainer->shader, inst);
}

/* The first fault takes the tally's place, and any others go to the end of the list. */
static void decode_tally(void *context)
{
    const struct job *job = context;
    struct sb_readback *readback = job->readback;
    struct sb_pending_event pending = *job->pending;
    const struct sb_plan *plan = &pending.watch->plan;
    const struct sb_explainer explainer = {job->arena, pending.watch->code->shader, &plan->checks,
                                           locate, readback->device};
    if (pending.key[SB_KEY_TAG] &&
        !sb_setting(&readback->device->instance->settings, SB_SETTING_SAMPLES))
        pending.event.hit.samples.count = 0;
    struct sb_events events =
        sb_fault_events(&explainer, plan, &pending.event.hit, pending.key, pending.payloads);
    SB_EACH (event, events) {
        struct sb_hit *hit = &event->hit;
        if (sb_is_whole_path(hit->position.file))
            hit->working_folder = sb_os_real_path(job->arena, ".");
        if (hit->kind == &sb_fault_kinds[SB_CATCH_ADDRESS] && hit->samples.count &&
            hit->samples.items->operands.count)
            hit->fault->buffer = sb_nearest_buffer(job->arena, readback->device,
                                                   hit->samples.items->operands.items->number.bits);
    }
    size_t place = (size_t)(job->pending - readback->pending_events.items);
    SB_RESERVE(job->arena, readback->pending_events, events.count);
    SB_EACH (event, events) {
        struct sb_pending_event *to =
            &readback->pending_events
                 .items[event == events.items ? place : readback->pending_events.count++];
        *to = pending;
        to->event = *event;
        /* What the last tally held back is of no fault in particular. */
        to->held_back =
            pending.key[SB_KEY_TAG] || event->kind == SB_EVENT_DROPPED ? pending.held_back : 0;
    }
}

static void decode(void *context)
{
    const struct job *job = context;
    struct sb_pending_event *pending = job->pending;
    const struct sb_watch *watch = pending->watch;
    const struct sb_planned_site *site = &watch->plan.sites.items[pending->site];
    struct sb_hit *hit = &pending->event.hit;
    if (site->kind == &sb_trace_sites) {
        if (pending->event.kind == SB_EVENT_TRACE)
            sb_decode_trace(job->readback, pending);
        hit->working_folder = sb_os_real_path(job->arena, ".");
        return;
    }
    if (!site->kind->prints && hit->position.file && !watch->sites[pending->site].source) {
        struct sb_arena scratch = {0};
        sb_arena_run(&scratch, seek_source, &(struct job){&scratch, .pending = pending});
        sb_arena_free(&scratch);
    }
    const struct sb_site_source *source = watch->sites[pending->site].source;
    if (source && source->is_known) {
        hit->source = sb_copy_string(job->arena, source->line);
        hit->excerpt = source->excerpt;
        hit->excerpt.text = sb_copy_string(job->arena, source->excerpt.text);
        hit->source_from_disk = source->from_disk;
    }
    if (!site->kind->prints && !hit->position.file) {
        struct sb_listing listing =
            sb_location_of(job->arena, job->readback->device, watch->code->shader, site->inst)
                ->listing;
        hit->listing = (struct sb_texts){listing.items, listing.count};
    }
    if (sb_is_whole_path(hit->position.file))
        hit->working_folder = sb_os_real_path(job->arena, ".");
    struct sb_sample *samples = sb_alloc(job->arena, hit->samples.count, sizeof *samples);
    for (size_t i = 0; i < hit->samples.count; i++) {
        samples[i] = sb_decode(job->arena, &watch->plan, site, pending->payloads[i]);
        samples[i].is_paused = i == 0 && pending->first_is_paused;
    }
    if (pending->event.kind == SB_EVENT_PRINTF)
        hit->text = sb_format_printf(job->arena, site->format, samples->stack.items->locals);
    hit->samples.items = samples;
}

/* The records have left the ring, so there is no later chance. The count goes out in any case. */
static bool decode_or_count(struct sb_readback *readback, struct sb_pending_event *pending)
{
    bool is_tally = pending->event.hit.kind == &sb_tally_sites;
    for (int tries = 0; tries < 2; tries++)
        if (sb_arena_run(&readback->arena, is_tally ? decode_tally : decode,
                         &(struct job){&readback->arena, pending, readback}))
            return true;
    pending->event.hit.samples.count = 0;
    if (pending->event.kind == SB_EVENT_PRINTF || pending->event.kind == SB_EVENT_TRACE || is_tally)
        pending->event.kind = SB_EVENT_DROPPED;
    return false;
}

static bool is_same_fault(const struct sb_pending_event *one, const struct sb_pending_event *other)
{
    const struct sb_hit *a = &one->event.hit;
    const struct sb_hit *b = &other->event.hit;
    return a->fault && b->fault && one->group == other->group &&
           one->is_summary == other->is_summary && one->announced == other->announced &&
           a->kind == b->kind && a->fault->suspect == b->fault->suspect && a->word == b->word &&
           a->fault->escape == b->fault->escape && a->fault->origins == b->fault->origins &&
           a->command.submit == b->command.submit && a->command.index == b->command.index &&
           a->command.buffer.handle == b->command.buffer.handle;
}

/* A fault has a tally for each set of others that it has come with. */
static void merge_faults(void *context)
{
    struct sb_readback *readback = context;
    size_t most = sb_setting(&readback->device->instance->settings, SB_SETTING_SAMPLES);
    struct sb_memo firsts = {0};
    SB_EACH (pending, readback->pending_events) {
        struct sb_hit *hit = &pending->event.hit;
        if (!hit->fault)
            continue;
        struct sb_pending_event **first =
            SB_MEMO(&readback->arena, &firsts, struct sb_pending_event *, (uint32_t)pending->group,
                    hit->word, hit->fault->check, hit->command.index);
        if (!*first || !is_same_fault(*first, pending)) {
            *first = pending;
            continue;
        }
        struct sb_hit *into = &(*first)->event.hit;
        struct sb_sample *samples =
            sb_alloc(&readback->arena, into->samples.count + hit->samples.count, sizeof *samples);
        for (size_t i = 0; i < into->samples.count; i++)
            samples[i] = into->samples.items[i];
        for (size_t i = 0; i < hit->samples.count && into->samples.count < most; i++)
            samples[into->samples.count++] = hit->samples.items[i];
        into->samples.items = samples;
        (*first)->held_back += pending->held_back;
        into->count += hit->count;
        hit->count = 0;
        pending->announced = false;
    }
}

/* Carries out the settings `ignore`, `trace=hits` and `on_hit=once`. */
static void silence(struct sb_device *device, struct sb_pending_event *pending)
{
    const struct sb_settings *settings = &device->instance->settings;
    struct sb_hit *hit = &pending->event.hit;
    if (pending->event.kind != SB_EVENT_HIT && pending->event.kind != SB_EVENT_CATCH)
        return;
    if (sb_is_ignored(settings, hit)) {
        pending->event.kind = SB_EVENT_IGNORED;
        return;
    }
    sb_trace_after_hit(device, hit);
    if (sb_setting(settings, SB_SETTING_ON_HIT) == SB_ON_HIT_ONCE) {
        uint64_t site = XXH3_64bits_withSeed(hit->kind->name, strlen(hit->kind->name),
                                             (uint64_t)hit->word << 32 | ONCE_SEED);
        pending->announced =
            hit->count && !pending->is_summary &&
            sb_map_first_time(&device->said,
                              XXH3_64bits_withSeed(hit->shader, strlen(hit->shader), site));
        hit->samples.count = pending->announced ? hit->samples.count : 0;
    }
}

static int in_order(const void *left, const void *right)
{
    const struct sb_pending_event *a = left;
    const struct sb_pending_event *b = right;
    if (a->group != b->group)
        return a->group < b->group ? -1 : 1;
    /* Traces of all pipelines are one group, in the order of their commands. */
    const struct sb_command *first = &a->event.hit.command;
    const struct sb_command *second = &b->event.hit.command;
    if (a->group == SB_GROUP_OF_TRACES && first->submit != second->submit)
        return first->submit < second->submit ? -1 : 1;
    if (a->group == SB_GROUP_OF_TRACES && first->order != second->order)
        return first->order < second->order ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

void sb_decode_events(struct sb_readback *readback)
{
    if (!readback->pending_events.count)
        return;
    sb_assert_may_be_slow("decoding");
    for (size_t i = 0, count = readback->pending_events.count; i < count; i++) {
        readback->ran_out_of_memory |=
            !decode_or_count(readback, &readback->pending_events.items[i]);
        sb_release_watch(readback->pending_events.items[i].watch);
    }
    sb_arena_run(&readback->arena, merge_faults, readback);
    const struct sb_pending_event *first_line = NULL;
    SB_EACH (pending, readback->pending_events) {
        silence(readback->device, pending);
        if (pending->event.kind != SB_EVENT_PRINTF)
            continue;
        if (!first_line || first_line->group != pending->group)
            first_line = pending;
        pending->place = (int32_t)(pending->event.hit.samples.items->sequence -
                                   first_line->event.hit.samples.items->sequence);
    }
    qsort(readback->pending_events.items, readback->pending_events.count,
          sizeof *readback->pending_events.items, in_order);
}
