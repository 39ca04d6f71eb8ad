/* Pipelines and shader objects that the device selects by itself, from an indirect execution set.
 *
 * A set can change after the commands that use it were recorded, and only the device knows which
 * members it picks. So any work that selects counts as running all that were ever put in a set.
 * The caller holds the device's lock. */
#ifndef SB_LAYER_HITS_EXECUTION_SETS_H
#define SB_LAYER_HITS_EXECUTION_SETS_H

#include "layer/commands/queues.h"

/* True if work that selects is in flight and has come at least this far. */
bool sb_has_selecting_work(const struct sb_device *device, enum sb_progress progress);
/* Empties the current reading's tallies where a hit may as well be from selected work. */
void sb_forget_commands_of_selectable(struct sb_device *device);

#endif
