/* Works out which recorded commands can have caused a pipeline's hits. */
#ifndef SB_LAYER_HITS_ATTRIBUTION_H
#define SB_LAYER_HITS_ATTRIBUTION_H

#include "layer/commands/queues.h"

/* Zeroed to start. */
struct sb_tally {
    struct sb_command command;
    struct sb_object linked; /* of a library: the one pipeline that ran it, if there is one */
    bool started;
    bool uncertain; /* some commands went by unseen */
};

/* Where recorded commands are in flight. */
struct sb_place {
    const struct sb_queue *queue;
    const struct sb_batch *batch;
    const struct sb_label_stack *labels; /* those that were open before their command buffer */
};

/* For the tally of one known command. In flight more than once, it keeps what the places share. */
void sb_merge_command(struct sb_arena *arena, struct sb_tally *tally, const struct sb_place *place,
                      const struct sb_use *use);

/* Goes through all work in flight, and fills the tally of each pipeline that has one in the
 * device's current reading. The caller holds the device's lock; the arena gets copies of names. */
void sb_tally_commands(struct sb_arena *arena, struct sb_device *device);

#endif
