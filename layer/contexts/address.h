/* Where a stage gets its context's address: the layer's side of spirv/emit/address.h.
 *
 * Its watch's address is always baked in, as specialization constants. A command's is pushed too,
 * but only where no push can be missed, since the shader would then write to a wild place. */
#ifndef SB_LAYER_CONTEXTS_ADDRESS_H
#define SB_LAYER_CONTEXTS_ADDRESS_H

#include "layer/contexts/watch.h"

/* Shared by the stages of one pipeline, whose counters lie in a row in a command's context. Zeroed,
 * it takes no push. */
struct sb_address_route {
    bool can_push;                       /* whatever the settings say */
    const struct sb_push_layout *layout; /* NULL unless they ask for it */
    uint32_t words;                      /* taken so far */
};

/* Takes what sb_pushable_layout gives. */
struct sb_address_route sb_address_route(struct sb_device *device, VkPipelineLayout layout);
/* Before the rewrite: makes the plan take a pushed address if the settings ask for that, or else
 * says why not. The result is for the stage's watch. */
struct sb_pushed_stage sb_choose_address(struct sb_device *device, struct sb_address_route *route,
                                         struct sb_plan *plan);
/* After it: a copy of `given`, which may be NULL, with the addresses of the watch and of the
 * control block. A job of the arena. */
const VkSpecializationInfo *sb_bake_addresses(struct sb_arena *arena,
                                              const struct sb_device *device,
                                              const struct sb_watch *watch,
                                              const VkSpecializationInfo *given);

#endif
