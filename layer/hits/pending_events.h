/* Gets out what a reading found. Hold no lock. */
#ifndef SB_LAYER_HITS_PENDING_EVENTS_H
#define SB_LAYER_HITS_PENDING_EVENTS_H

#include "layer/hits/readback.h"

/* Carries out `on_hit`, and takes the reading's memory. Outside a Vulkan call, the part of
 * messengers and `on_hit` is parked in the device, for a later reading to take as its `parked`. */
void sb_deliver_hits(struct sb_reading *reading);
void sb_free_parked(struct sb_reading *parked);

#endif
