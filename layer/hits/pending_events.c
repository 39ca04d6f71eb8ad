#include "layer/hits/pending_events.h"

#include "os/os.h"

#include <stdlib.h>
#include <utlist.h>

static struct sb_event resume_event(const struct sb_reading *reading)
{
    return (struct sb_event){SB_EVENT_RESUME, .resume = reading->resume};
}

static void log_notices(struct sb_reading *reading)
{
    struct sb_outlets *outlets = &reading->device->instance->outlets;
    SB_EACH (notice, reading->notices) {
        if (notice->event.hit.count && !notice->is_summary)
            sb_log(outlets, reading->device->number, &notice->event);
        reading->has_new_hits |= notice->event.kind == SB_EVENT_HIT && notice->event.hit.count > 0;
        notice->event.hit.held_back = notice->held_back;
        notice->event.hit.count += notice->held_back;
    }
    struct sb_event resume = resume_event(reading);
    if (resume.resume.reason)
        sb_log(outlets, reading->device->number, &resume);
}

static void announce_notices(const struct sb_reading *reading)
{
    struct sb_outlets *outlets = &reading->device->instance->outlets;
    SB_EACH (notice, reading->notices)
        if (notice->announced)
            sb_announce(outlets, &notice->event);
    struct sb_event resume = resume_event(reading);
    if (resume.resume.reason)
        sb_announce(outlets, &resume);
}

static void park(struct sb_reading *reading)
{
    struct sb_reading *copy =
        reading->notices.count || reading->resume.reason ? malloc(sizeof *copy) : NULL;
    if (!copy) {
        sb_arena_free(&reading->arena);
        return;
    }
    *copy = *reading;
    pthread_mutex_lock(&reading->device->lock);
    DL_APPEND(reading->device->parked, copy);
    pthread_mutex_unlock(&reading->device->lock);
}

void sb_free_parked(struct sb_reading *parked)
{
    struct sb_reading *reading;
    struct sb_reading *later;
    DL_FOREACH_SAFE (parked, reading, later) {
        sb_arena_free(&reading->arena);
        free(reading);
    }
}

static void announce_parked(struct sb_reading *reading)
{
    sb_set_audience(SB_MESSENGERS_ONLY);
    for (const struct sb_reading *parked = reading->parked; parked; parked = parked->next) {
        announce_notices(parked);
        reading->has_new_hits |= parked->has_new_hits;
    }
    sb_set_audience(SB_EVERYONE);
    sb_free_parked(reading->parked);
}

void sb_deliver_hits(struct sb_reading *reading)
{
    /* The log goes first, and whole: a messenger may end the process. */
    log_notices(reading);
    if (reading->parked)
        announce_parked(reading);
    announce_notices(reading);
    if (reading->found_lost_counts)
        sb_report_shader(reading->device,
                         &(struct sb_shader_event){
                             .reason = "its counters were overwritten, as a device's loss may do; "
                                       "hits that left no record are missing"});
    if (sb_audience() == SB_MESSENGERS_LATER) {
        park(reading);
        return;
    }
    sb_arena_free(&reading->arena);

    if (!reading->has_new_hits || sb_audience() == SB_NO_MESSENGERS)
        return;
    uint32_t on_hit = sb_setting(&reading->device->instance->settings, SB_SETTING_ON_HIT);
    if (on_hit == SB_ON_HIT_TRAP)
        sb_os_trap();
    else if (on_hit == SB_ON_HIT_ABORT)
        abort();
}
