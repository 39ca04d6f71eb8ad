/* Works out which recorded commands can have caused a pipeline's hits. The caller holds the
 * device's lock; the arena gets copies of names. */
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
    const struct sb_work *work;
};

/* All work in flight that has come at least as far as `least`, in each queue's order. */
#define SB_EACH_WORK(at, device, least)                                                            \
    for (struct sb_place at = {.queue = (device)->queues->list}; at.queue;                         \
         at.queue = at.queue->next)                                                                \
        for (at.batch = at.queue->batches; at.batch && at.batch->progress >= (least);              \
             at.batch = at.batch->next)                                                            \
            for (at.work = at.batch->works.items;                                                  \
                 at.work && at.work < at.batch->works.items + at.batch->works.count; at.work++)

/* True if such work selects pipelines from an execution set. */
bool sb_has_selecting_work(const struct sb_device *device, enum sb_progress least);

/* Makes the use a candidate of the tally, which keeps what all its candidates share. */
void sb_merge_use(struct sb_arena *arena, const struct sb_device *device, struct sb_tally *tally,
                  const struct sb_place *place, const struct sb_use *use);

/* Goes through all work in flight, and fills the tally of each pipeline that has one in the
 * device's current readback. */
void sb_tally_commands(struct sb_arena *arena, struct sb_device *device);

#endif
