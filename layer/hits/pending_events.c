#include "layer/hits/pending_events.h"

#include "os/os.h"

#include <stdlib.h>
#include <utlist.h>

static struct sb_event resume_event(const struct sb_readback *readback)
{
    return (struct sb_event){SB_EVENT_RESUME, .resume = readback->resume};
}

static void log_pending(struct sb_readback *readback)
{
    struct sb_outlets *outlets = &readback->device->instance->outlets;
    SB_EACH (pending, readback->pending_events) {
        if (pending->event.hit.count && !pending->is_summary)
            sb_log(outlets, readback->device->number, &pending->event);
        readback->has_new_hits |=
            pending->event.kind == SB_EVENT_HIT && pending->event.hit.count > 0;
        pending->event.hit.held_back = pending->held_back;
        pending->event.hit.count += pending->held_back;
    }
    struct sb_event resume = resume_event(readback);
    if (resume.resume.reason)
        sb_log(outlets, readback->device->number, &resume);
}

static void announce_pending(const struct sb_readback *readback)
{
    struct sb_outlets *outlets = &readback->device->instance->outlets;
    SB_EACH (pending, readback->pending_events)
        if (pending->announced)
            sb_announce(outlets, &pending->event);
    struct sb_event resume = resume_event(readback);
    if (resume.resume.reason)
        sb_announce(outlets, &resume);
}

static void park(struct sb_readback *readback)
{
    struct sb_readback *copy =
        readback->pending_events.count || readback->resume.reason ? malloc(sizeof *copy) : NULL;
    if (!copy) {
        sb_arena_free(&readback->arena);
        return;
    }
    *copy = *readback;
    sb_lock(&readback->device->lock);
    DL_APPEND(readback->device->deliveries->parked, copy);
    sb_unlock(&readback->device->lock);
}

void sb_free_parked(struct sb_readback *parked)
{
    struct sb_readback *readback;
    struct sb_readback *later;
    DL_FOREACH_SAFE (parked, readback, later) {
        sb_arena_free(&readback->arena);
        free(readback);
    }
}

static void announce_parked(struct sb_readback *readback)
{
    sb_set_audience(SB_MESSENGERS_ONLY);
    for (const struct sb_readback *parked = readback->parked; parked; parked = parked->next) {
        announce_pending(parked);
        readback->has_new_hits |= parked->has_new_hits;
    }
    sb_set_audience(SB_EVERYONE);
    sb_free_parked(readback->parked);
}

void sb_deliver_hits(struct sb_readback *readback)
{
    /* The log goes first, and whole: a messenger may end the process. */
    log_pending(readback);
    if (readback->parked)
        announce_parked(readback);
    announce_pending(readback);
    if (readback->found_lost_counts)
        sb_report_shader(readback->device,
                         &(struct sb_shader_event){
                             .reason = "its counters were overwritten, as a device's loss may do; "
                                       "hits that left no record are missing"});
    if (sb_audience() == SB_MESSENGERS_LATER) {
        park(readback);
        return;
    }
    sb_arena_free(&readback->arena);

    if (!readback->has_new_hits || sb_audience() == SB_NO_MESSENGERS)
        return;
    uint32_t on_hit = sb_setting(&readback->device->instance->settings, SB_SETTING_ON_HIT);
    if (on_hit == SB_ON_HIT_TRAP)
        sb_os_trap();
    else if (on_hit == SB_ON_HIT_ABORT)
        abort();
}
