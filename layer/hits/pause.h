/* The host's side of a device's control block (spirv/abi/control_block.h), and the pause in
 * progress. Only a readback begins and ends a pause, so its events go out like any others. */
#ifndef SB_LAYER_HITS_PAUSE_H
#define SB_LAYER_HITS_PAUSE_H

#include "layer/device/device.h"
#include "report/event.h"

/* What the user and the debugger ask for. */
struct sb_switches {
    bool enabled, pausing, has_debugger;
};

/* Guarded by the device's lock. */
struct sb_pause {
    uint32_t timeout_ms;
    bool shares_timeout; /* all pauses of an epoch, since a watchdog times the whole submission */
    bool cannot_wait;    /* the driver is known to end loops, so a pause is only a snapshot */
    struct sb_switches switches;

    uint32_t epoch;
    bool epoch_is_used;   /* it ends with the batches that are marked `may_have_paused` */
    bool epoch_is_spent;  /* a pause ran out, so no other begins in it */
    bool awaits_continue; /* likewise until the debugger has done with the snapshot */
    bool is_broken;       /* and for good */

    uint32_t seen, taken, released; /* the last pause at each step */
    uint32_t invocation;            /* the key of the last that was taken, or 0 */
    uint64_t seen_at, deadline, resumed_at, due_since;
    enum sb_resume_reason request; /* why the next readback is to end it, or SB_NOT_RESUMED */

    /* Of the last pause that was taken; empty if there was no memory. */
    struct sb_arena arena;
    const char *stage, *line; /* the line is its event's */
    struct sb_position position;
    struct sb_code *code; /* retained, so that its sources outlast the pipeline */
};

/* The invocation that waits. */
struct sb_paused {
    struct sb_pipeline *pipeline;
    struct sb_watch *watch; /* NULL if there is none whose hit is still to be taken */
    uint32_t site;
    struct sb_harvest harvest; /* its record, unless that is torn or `samples` is 0 */
};

/* False if the device is to be steered, and there is no memory for that. */
bool sb_start_pausing(struct sb_device *device, const struct sb_physical_device *physical);
void sb_stop_pausing(struct sb_device *device);

static inline bool sb_is_paused(const struct sb_pause *pause)
{
    return pause->seen != pause->released;
}

static inline bool sb_is_paused_at(const struct sb_paused *paused, const struct sb_watch *watch,
                                   uint32_t site)
{
    return paused->watch == watch && paused->site == site;
}

/* The caller holds the device's lock for the rest. They do nothing on a device with no board. */
bool sb_can_pause(const struct sb_device *device);
void sb_set_switches(struct sb_device *device, struct sb_switches switches);
void sb_mute_breakpoint(struct sb_device *device, size_t number, bool muted);
/* For SB_RESUMED_BY_CONTINUE and SB_RESUMED_BY_DETACH. True if a readback should follow. */
bool sb_request_resume(struct sb_device *device, enum sb_resume_reason reason);
/* Lets go at once and for good, with no report. */
void sb_abandon_pausing(struct sb_device *device);
/* Shows the shader that the host lives. Returns for how many nanoseconds a readback has been due.
 */
uint64_t sb_tend_pause(struct sb_device *device);

/* The steps of a readback, in order. The first is a job of the arena, and the others cannot fail.
 */
struct sb_paused sb_find_paused(struct sb_arena *arena, struct sb_device *device);
void sb_take_paused(struct sb_device *device, const struct sb_paused *paused,
                    const struct sb_event *event);
struct sb_resume_event sb_resume_if_due(struct sb_device *device);
/* After finished batches have been retired. */
void sb_end_epoch_if_due(struct sb_device *device);

#endif
