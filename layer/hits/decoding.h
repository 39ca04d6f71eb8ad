/* The slow half of a readback: source lines from the disk, and values from records. */
#ifndef SB_LAYER_HITS_DECODING_H
#define SB_LAYER_HITS_DECODING_H

#include "layer/hits/readback.h"

/* Completes the pending events, sorts them and releases their watches. Hold no lock. */
void sb_decode_events(struct sb_readback *readback);

#endif
