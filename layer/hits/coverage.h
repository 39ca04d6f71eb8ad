/* Gets coverage from the contexts into the log. */
#ifndef SB_LAYER_HITS_COVERAGE_H
#define SB_LAYER_HITS_COVERAGE_H

#include "layer/contexts/watch.h"

struct sb_covered {
    struct sb_watch *watch; /* retained */
    const uint32_t *bits;
};

struct sb_covered_list {
    struct sb_covered *items;
    size_t count, capacity;
};

/* A job of the arena, with the device's lock held. Adds a copy of the watch's bits to the list if
 * they have changed. `is_last` if there may be no later read. */
void sb_read_coverage(struct sb_arena *arena, struct sb_device *device, struct sb_watch *watch,
                      bool is_last, struct sb_covered_list *list);

/* Hold no lock for the rest. This one releases the list's watches. */
void sb_log_read_coverage(struct sb_device *device, struct sb_covered_list list);
/* For a new watch, so that one that never runs shows as missed. */
void sb_log_empty_coverage(struct sb_device *device, const struct sb_watch *watch);

#endif
