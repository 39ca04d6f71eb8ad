/* A watch is one instrumented stage of one pipeline, with its context. */
#ifndef SB_LAYER_WATCH_H
#define SB_LAYER_WATCH_H

#include "layer/code.h"
#include "layer/named.h"

struct sb_watched_site {
    struct sb_site_reader reader;
    uint64_t reads_with_hits;
    uint64_t held_back; /* hits that are in the log but have not been announced */
    bool source_sought, source_from_disk;
    const char *source;
};

struct sb_watch {
    struct sb_watch *next;

    struct sb_code *code;
    struct sb_probe probe; /* its arena holds the source lines too */
    struct sb_allocation *context;
    struct sb_watched_site sites[]; /* as many as the probe has */
};

/* Takes the probe's arena, so the caller's probe lasts as long as the watch. NULL if there is no
 * memory. */
struct sb_watch *sb_new_watch(struct sb_device *device, struct sb_code *code,
                              struct sb_probe *probe);
/* Frees a list, which may be empty. */
void sb_free_watches(struct sb_device *device, struct sb_watch *watches);
/* Fills in the site's source text, the first time that it is asked for. */
void sb_seek_source(struct sb_watch *watch, uint32_t site);

struct sb_pipeline {
    struct sb_named named;
    struct sb_pipeline *prev, *next; /* in the device's list */
    struct sb_watch *watches;        /* none once the application has destroyed the pipeline */
    uint64_t reading;                /* the last reading that looked at it */
    struct sb_tally *tally;          /* that reading's, if it found hits */
};

/* Takes the watches in any case. Without memory they become the device's orphans. */
void sb_add_pipeline(struct sb_device *device, VkPipeline handle, struct sb_watch *watches);
/* For a pipeline that has been taken from the device's map. */
void sb_end_pipeline(struct sb_device *device, struct sb_pipeline *pipeline);

#endif
