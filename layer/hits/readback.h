/* One look at the contexts: turns new counts into hit events, and delivers them. */
#ifndef SB_LAYER_HITS_READBACK_H
#define SB_LAYER_HITS_READBACK_H

#include "layer/contexts/watch.h"
#include "layer/hits/pause.h"

/* What one site has to say. The log gets every read; messengers and stderr get fewer. */
struct sb_pending_event {
    struct sb_event event; /* its count is that of this read, and may be 0 */
    bool announced;
    uint64_t held_back; /* earlier hits that the announcement adds */
    /* Notices go by watch, and within one, the printed lines in order and then the rest by site. */
    size_t watch;
    int64_t place;
    bool is_summary; /* of other notices, which the log has */
};

/* Reads the pipelines of batches that are no longer SB_RUNNING, and those that the fields add. */
struct sb_readback {
    struct sb_device *device;
    bool read_all;
    bool unfinished;            /* the work may still be running, so hits are best effort */
    bool flush_all;             /* announce every count that was held back */
    struct sb_pipeline *ending; /* read and flush this one */

    struct sb_arena arena; /* events own copies of all they say, to outlive the lock */
    SB_ARRAY(struct sb_pending_event) pending_events;
    bool found_lost_counts;
    struct sb_resume_event resume; /* with a reason if the readback has ended a pause */

    /* These are for notices.h. */
    bool has_new_hits;
    struct sb_readback *parked, *prev, *next;
};

/* With the device's lock held. False when out of memory; what was not taken stays in the contexts.
 */
bool sb_read_hits(struct sb_readback *readback);

#endif
