/* Takes traces out of the device's pool, and makes events of them.
 *
 * The trace site's record comes as its invocation starts, so the invocation may still be running
 * when that is read. Its event then waits for a later readback. */
#ifndef SB_LAYER_HITS_TRACES_H
#define SB_LAYER_HITS_TRACES_H

#include "layer/hits/readback.h"

/* Follows sb_read_hits, with the device's lock still held. Gives the readback's traces their
 * vectors, and adds those that were waiting. */
void sb_collect_traces(struct sb_readback *readback);
/* With no lock held. The first is a job of the readback's arena. */
void sb_decode_trace(struct sb_readback *readback, struct sb_pending_event *pending);
/* Under trace=hits, asks for the invocation of a hit that has been decoded. */
void sb_trace_after_hit(struct sb_device *device, const struct sb_hit *hit);

void sb_free_traces(struct sb_device *device);

#endif
