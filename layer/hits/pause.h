/* The host's side of a device's control block (spirv/abi/control_block.h), and the pause in
 * progress. Only a readback begins and ends a pause, so its events go out like any others. */
#ifndef SB_LAYER_HITS_PAUSE_H
#define SB_LAYER_HITS_PAUSE_H

#include "layer/device/device.h"
#include "layer/device/memory.h"
#include "report/event.h"

/* What the user and the debugger ask for. */
struct sb_switches {
    bool enabled, pausing, has_debugger;
};

enum sb_pause_state {
    SB_PAUSE_NONE,  /* look_for_pause leads from here to SEEN */
    SB_PAUSE_SEEN,  /* an invocation waits; sb_take_paused leads to TAKEN */
    SB_PAUSE_TAKEN, /* a readback has its hit; sb_resume_if_due leads from either to NONE */
};

/* A site pauses once in an epoch. */
enum sb_epoch_state {
    SB_EPOCH_FRESH,
    SB_EPOCH_USED,  /* it ends with the batches that are marked `may_have_paused` */
    SB_EPOCH_SPENT, /* likewise; a pause ran out, so no other begins in it */
};

/* The device's part, which its lock guards. */
struct sb_pause {
    uint32_t timeout_ms;
    bool shares_timeout; /* all pauses of an epoch, since a watchdog times the whole submission */
    bool cannot_wait;    /* the driver is known to end loops, so a pause is only a snapshot */
    struct sb_switches switches;

    uint32_t epoch;
    enum sb_epoch_state epoch_state;
    bool awaits_continue; /* no pause begins until the debugger has done with the snapshot */
    bool is_broken;       /* none ever does */

    enum sb_pause_state state;
    uint32_t number;     /* of the last that was seen, counting from 1 */
    uint32_t invocation; /* the key of the last that was taken, or 0 */
    uint64_t seen_at, deadline, resumed_at, due_since;
    enum sb_resume_reason request; /* why the next readback is to end it, or SB_NOT_RESUMED */

    /* Of the last pause that was taken; empty if there was no memory. */
    struct sb_arena arena;
    const char *stage, *line; /* the line is its event's, once that is decoded */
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

/* False if the device is to be controlled, and there is no memory for that. */
bool sb_start_pausing(struct sb_device *device, const struct sb_physical_device *physical);
void sb_stop_pausing(struct sb_device *device);

static inline bool sb_is_paused(const struct sb_pause *pause)
{
    return pause->state != SB_PAUSE_NONE;
}

static inline bool sb_is_paused_at(const struct sb_paused *paused, const struct sb_watch *watch,
                                   uint32_t site)
{
    return paused->watch == watch && paused->site == site;
}

/* Keeps a pause event's line, for a debugger that attaches later. Hold no lock. */
void sb_keep_pause_line(struct sb_device *device, const struct sb_event *event);

/* The caller holds the device's lock for the rest. They do nothing without a control block. */
bool sb_can_pause(const struct sb_device *device);
void sb_set_switches(struct sb_device *device, struct sb_switches switches);
void sb_mute_breakpoint(struct sb_device *device, size_t number, bool muted);
/* For SB_RESUMED_BY_CONTINUE and SB_RESUMED_BY_DETACH. True if a readback should follow. */
bool sb_request_resume(struct sb_device *device, enum sb_resume_reason reason);
/* Lets go at once and for good, with no report. */
void sb_abandon_pausing(struct sb_device *device);
/* Writes the heartbeat. Returns for how many nanoseconds a readback has been due. */
uint64_t sb_tend_pause(struct sb_device *device);

/* A readback's steps, in order. The first is a job of the arena, and the others cannot fail. */
struct sb_paused sb_find_paused(struct sb_arena *arena, struct sb_device *device);
void sb_take_paused(struct sb_device *device, const struct sb_paused *paused,
                    const struct sb_event *event);
struct sb_resume_event sb_resume_if_due(struct sb_device *device);
/* After finished batches have been retired. */
void sb_end_epoch_if_due(struct sb_device *device);

#endif
