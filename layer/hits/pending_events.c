#include "layer/hits/pending_events.h"

#include "layer/hits/decoding.h"
#include "os/os.h"

#include <stdlib.h>
#include <utlist.h>

/* With another thread's delivery, whose messenger may want a lock that our caller holds. */
#define PATIENCE_NANOSECONDS 1000000000

static struct sb_event resume_event(const struct sb_readback *readback)
{
    return (struct sb_event){SB_EVENT_RESUME, .resume = readback->resume};
}

static uint64_t bit_for(uint32_t number)
{
    return UINT64_C(1) << number % 64;
}

/* A pause may run out while another thread decodes it. A debugger that heard of its end first
 * would take it for one that lasts. */
static void await_logged_pause(const struct sb_deliveries *deliveries, uint32_t number)
{
    uint64_t deadline = sb_os_nanoseconds() + PATIENCE_NANOSECONDS;
    while (deliveries->unlogged_pauses & bit_for(number) && sb_os_nanoseconds() < deadline)
        sb_nap();
}

static void log_pending(struct sb_readback *readback)
{
    struct sb_deliveries *deliveries = readback->device->deliveries;
    struct sb_outlets *outlets = &readback->device->instance->outlets;
    SB_EACH (pending, readback->pending_events) {
        if (pending->event.kind == SB_EVENT_PAUSE)
            sb_keep_pause_line(readback->device, &pending->event);
        if (pending->event.hit.count && !pending->is_summary)
            sb_log(outlets, sb_now(readback->device), &pending->event);
        if (pending->event.kind == SB_EVENT_PAUSE)
            deliveries->unlogged_pauses &= ~bit_for(pending->event.hit.pause.number);
        readback->has_new_hits |=
            (pending->event.kind == SB_EVENT_HIT || pending->event.kind == SB_EVENT_CATCH) &&
            pending->event.hit.count > 0;
        pending->event.hit.held_back = pending->held_back;
        pending->event.hit.count += pending->held_back;
    }
    struct sb_event resume = resume_event(readback);
    if (resume.resume.reason) {
        await_logged_pause(deliveries, resume.resume.pause);
        sb_log(outlets, sb_now(readback->device), &resume);
    }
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

static bool has_events(const struct sb_readback *readback)
{
    return readback->pending_events.count || readback->resume.reason;
}

static struct sb_readback *copy_of(const struct sb_readback *readback)
{
    struct sb_readback *copy = malloc(sizeof *copy);
    if (copy)
        *copy = *readback;
    return copy;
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

uint64_t sb_take_turn(struct sb_readback *readback)
{
    struct sb_deliveries *deliveries = readback->device->deliveries;
    uint64_t earlier = deliveries->turns;
    bool takes_parked = deliveries->parked && sb_audience() == SB_EVERYONE;
    if (!takes_parked && !has_events(readback))
        return earlier;
    SB_EACH (pending, readback->pending_events)
        if (pending->event.kind == SB_EVENT_PAUSE)
            deliveries->unlogged_pauses |= bit_for(pending->event.hit.pause.number);
    sb_lock(&deliveries->lock);
    if (takes_parked)
        readback->parked = atomic_exchange(&deliveries->parked, NULL);
    /* In rotation, so that a bit is not set again before its waiters have seen it clear. */
    for (int tries = 0; tries < 64 && !readback->turn; tries++)
        readback->turn = bit_for(++deliveries->last_turn) & ~deliveries->turns;
    deliveries->turns |= readback->turn;
    sb_unlock(&deliveries->lock);
    return earlier;
}

static void end_turn(struct sb_deliveries *deliveries, uint64_t turn, struct sb_readback *to_park)
{
    sb_lock(&deliveries->lock);
    struct sb_readback *parked = deliveries->parked;
    if (to_park)
        DL_APPEND(parked, to_park);
    deliveries->parked = parked;
    deliveries->turns &= ~turn;
    sb_wake_all(&deliveries->turn_ended);
    sb_unlock(&deliveries->lock);
}

void sb_await_turns(struct sb_device *device, uint64_t turns)
{
    struct sb_deliveries *deliveries = device->deliveries;
    if (!turns)
        return;
    uint64_t deadline = sb_os_nanoseconds() + PATIENCE_NANOSECONDS;
    sb_lock(&deliveries->lock);
    while ((turns &= deliveries->turns) &&
           sb_await(&deliveries->turn_ended, &deliveries->lock, deadline))
        ;
    /* One that is stuck, or whose messenger never returned, holds up no later wait. */
    deliveries->turns &= ~turns;
    sb_unlock(&deliveries->lock);
}

static void report_trouble(const struct sb_readback *readback)
{
    if (readback->found_lost_counts)
        sb_report_shader(readback->device,
                         &(struct sb_shader_event){
                             .reason = "its counters were overwritten, as a device's loss may do; "
                                       "hits that left no record are missing"});
    /* At exit the caller has other words for it. */
    if (readback->ran_out_of_memory && sb_audience() != SB_NO_MESSENGERS)
        sb_report_shader(
            readback->device,
            &(struct sb_shader_event){.reason = "the layer ran out of memory while reading hits; "
                                                "they may come late, or not at all"});
}

static void deliver(struct sb_readback *readback)
{
    struct sb_device *device = readback->device;
    if (readback->found_device_lost)
        sb_log(&device->instance->outlets, sb_now(device),
               &(struct sb_event){.kind = SB_EVENT_DEVICE_LOST});
    sb_decode_events(readback);
    /* The log goes first, and whole: a messenger may end the process. */
    log_pending(readback);
    sb_log_read_coverage(device, readback->covered);
    if (readback->parked)
        announce_parked(readback);
    announce_pending(readback);
    report_trouble(readback);
    struct sb_readback *to_park =
        sb_audience() == SB_MESSENGERS_LATER && has_events(readback) ? copy_of(readback) : NULL;
    if (!to_park)
        sb_arena_free(&readback->arena);

    if (readback->has_new_hits && sb_audience() == SB_EVERYONE) {
        uint32_t on_hit = sb_setting(&device->instance->settings, SB_SETTING_ON_HIT);
        if (on_hit == SB_ON_HIT_TRAP)
            sb_os_trap();
        else if (on_hit == SB_ON_HIT_ABORT)
            abort();
    }
    if (readback->turn || to_park)
        end_turn(device->deliveries, readback->turn, to_park);
}

static void run_courier(void *context)
{
    struct sb_deliveries *deliveries = context;
    sb_set_audience(SB_MESSENGERS_LATER);
    sb_lock(&deliveries->lock);
    while (deliveries->for_courier) {
        struct sb_readback *readback = deliveries->for_courier;
        DL_DELETE(deliveries->for_courier, readback);
        deliveries->courier_busy_since = sb_os_nanoseconds();
        sb_unlock(&deliveries->lock);
        deliver(readback);
        free(readback);
        sb_lock(&deliveries->lock);
    }
    deliveries->courier_busy_since = 0;
    sb_unlock(&deliveries->lock);
}

void sb_join_courier(struct sb_device *device)
{
    /* A forked child has no such thread. */
    if (device->deliveries->has_courier && device->instance->pid == sb_os_pid())
        sb_join_thread(&device->deliveries->courier);
    device->deliveries->has_courier = false;
}

/* False if there is no memory or no thread for that. */
static bool hand_to_courier(const struct sb_readback *readback)
{
    struct sb_deliveries *deliveries = readback->device->deliveries;
    struct sb_readback *copy = copy_of(readback);
    if (!copy)
        return false;
    sb_lock(&deliveries->lock);
    if (!deliveries->courier_busy_since) {
        sb_join_courier(readback->device);
        deliveries->has_courier = !sb_start_thread(&deliveries->courier, run_courier, deliveries);
        deliveries->courier_busy_since = deliveries->has_courier ? sb_os_nanoseconds() : 0;
    }
    bool is_taken = deliveries->has_courier;
    if (is_taken)
        DL_APPEND(deliveries->for_courier, copy);
    else
        free(copy);
    sb_unlock(&deliveries->lock);
    return is_taken;
}

bool sb_is_courier_busy(const struct sb_device *device)
{
    uint64_t since = device->deliveries->courier_busy_since;
    return since && sb_os_nanoseconds() - since < PATIENCE_NANOSECONDS;
}

void sb_deliver_hits(struct sb_readback *readback)
{
    if (sb_audience() == SB_MESSENGERS_LATER) {
        if (hand_to_courier(readback))
            return;
        /* Reporting under the control thread's locks is better than not reporting. */
        sb_forget_held_ranks();
    }
    deliver(readback);
}
