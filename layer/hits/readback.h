/* One look at the contexts: turns new counts and copies of records into pending events. */
#ifndef SB_LAYER_HITS_READBACK_H
#define SB_LAYER_HITS_READBACK_H

#include "layer/hits/coverage.h"
#include "layer/hits/pause.h"

#define SB_GROUP_OF_TRACES (SIZE_MAX - 1)

/* What one site has to say. The log gets every read; messengers and stderr get fewer. */
struct sb_pending_event {
    struct sb_event event; /* its count is that of this read, and may be 0 */
    bool announced;
    uint64_t held_back; /* earlier hits that the announcement adds */
    bool is_summary;    /* of other pending events, which the log has */
    /* They go by group, which is a watch: its printed lines in order, and then the rest by site. */
    size_t group;
    int64_t place;

    /* Until it is decoded, the event lacks its source line, its samples and its printed text. */
    struct sb_watch *watch; /* retained */
    uint32_t site;
    const uint32_t **payloads; /* as many as the event counts samples */
    bool first_is_paused;
    struct sb_trace_vectors vectors; /* of a trace */
    uint32_t key[SB_KEY_WORDS];      /* of a tally */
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
    struct sb_covered_list covered;
    bool found_lost_counts, found_device_lost;
    bool ran_out_of_memory;
    struct sb_resume_event resume; /* with a reason if the readback has ended a pause */

    /* These are for pending_events.c. */
    bool has_new_hits;
    uint64_t turn;
    struct sb_readback *parked, *prev, *next;
};

/* With the device's lock held; sb_collect_traces and sb_deliver_hits must follow. False when out of
 * memory: what was not taken stays in the contexts. */
bool sb_read_hits(struct sb_readback *readback);
bool sb_has_running_work(const struct sb_device *device);

#endif
