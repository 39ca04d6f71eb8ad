/* attribution=command: finds new hits in commands' contexts, and matches records to them. All of
 * it runs under the device's lock, as a job of the arena. */
#ifndef SB_LAYER_HITS_COMMAND_HITS_H
#define SB_LAYER_HITS_COMMAND_HITS_H

#include "layer/hits/attribution.h"
#include "layer/hits/pause.h"

/* One command's new hits at one site. */
struct sb_share {
    uint64_t hits;
    bool has_paused; /* and one more, which waits and is in no counter */
    SB_ARRAY(const uint32_t *) payloads;
    /* The pipeline's, which sb_tally_commands fills, for commands with no context of their own. */
    struct sb_tally *tally;
    volatile uint32_t *counter;
    uint64_t *counted;
};

struct sb_site_shares {
    SB_ARRAY(struct sb_share *) shares; /* in the order of submission; often none */
    struct sb_harvest harvest;          /* of the site's ring */
    bool has_news;
};

struct sb_watch_shares {
    struct sb_pipeline *pipeline;
    struct sb_watch *watch;
    struct sb_site_shares *sites; /* as many as the plan has */
};

struct sb_command_hits {
    SB_ARRAY(struct sb_watch_shares *) watches;
};

/* Looks at the pipelines that the device's current readback has marked, and changes no count.
 * Commands that still run are read only at sites where others have news, unless `read_running`. */
struct sb_command_hits sb_find_command_hits(struct sb_arena *arena, struct sb_device *device,
                                            const struct sb_paused *paused, bool read_running);
/* Takes the site's hits, and reopens its slots. It cannot fail. */
void sb_take_shares(const struct sb_watch_shares *watch, uint32_t site);

#endif
