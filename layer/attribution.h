/* Works out which recorded commands can have caused a pipeline's hits. */
#ifndef SB_LAYER_ATTRIBUTION_H
#define SB_LAYER_ATTRIBUTION_H

#include "layer/watch.h"

/* Zeroed to start. */
struct sb_tally {
    struct sb_command command;
    struct sb_object linked; /* of a library: the one pipeline that ran it, if there is one */
    bool started;
    bool uncertain; /* some commands went by unseen */
};

/* Goes through all work in flight, and fills the tally of each pipeline that has one in the
 * device's current reading. The caller holds the device's lock; the arena gets copies of names. */
void sb_tally_commands(struct sb_arena *arena, struct sb_device *device);

#endif
