/* Gets out what a readback found. Hold no lock. */
#ifndef SB_LAYER_HITS_PENDING_EVENTS_H
#define SB_LAYER_HITS_PENDING_EVENTS_H

#include "layer/hits/readback.h"

/* The device's part. */
struct sb_deliveries {
    struct sb_mutex lock;
    struct sb_turn *turns;
    struct sb_condition_variable turn_ended;
    struct sb_readback *parked;
};

/* Carries out `on_hit`, and takes the readback's memory. Outside a Vulkan call, the part of
 * messengers and `on_hit` is parked in the device, for a later readback to take as its `parked`. */
void sb_deliver_hits(struct sb_readback *readback);
void sb_free_parked(struct sb_readback *parked);

#endif
