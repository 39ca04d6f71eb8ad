/* Gets out what a readback found. */
#ifndef SB_LAYER_HITS_PENDING_EVENTS_H
#define SB_LAYER_HITS_PENDING_EVENTS_H

#include "layer/hits/readback.h"

/* The device's part. Private. */
struct sb_deliveries {
    struct sb_mutex lock;   /* guards every change but that of `unlogged_pauses` */
    _Atomic uint64_t turns; /* a bit for each delivery under way */
    unsigned last_turn;
    struct sb_condition_variable turn_ended;
    struct sb_readback *_Atomic parked; /* only messengers have yet to hear of these */
    _Atomic uint64_t unlogged_pauses;   /* a bit for each that has been taken, by its number */

    /* The courier is a thread that delivers for the control thread, while there is work. */
    struct sb_thread courier;
    bool has_courier; /* it has not been joined */
    struct sb_readback *for_courier;
    _Atomic uint64_t courier_busy_since; /* with its present readback; 0 once it has ended */
};

/* Follows sb_read_hits, with the device's lock still held. Returns the deliveries under way. */
uint64_t sb_take_turn(struct sb_readback *readback);

/* Hold no lock that a submit or a wait needs for the rest. */

/* Carries out `on_hit`, and takes the readback's memory. On the control thread it leaves the work
 * to the courier, which parks the part of messengers and `on_hit` for a later readback. */
void sb_deliver_hits(struct sb_readback *readback);
/* Another thread may have taken the hits that this one waited for, and not have them out yet. */
void sb_await_turns(struct sb_device *device, uint64_t turns);
/* False also if it is stuck. */
bool sb_is_courier_busy(const struct sb_device *device);
/* For a device that the control thread no longer sees. */
void sb_join_courier(struct sb_device *device);
void sb_free_parked(struct sb_readback *parked);

#endif
