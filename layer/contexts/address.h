/* Where a stage gets its context's address: the layer's side of spirv/emit/address.h.
 *
 * By default its watch's address is baked in, as specialization constants. A command's is pushed
 * beside that, or the address of the pipeline's table of headers in its place; but only where no
 * push can be missed, since the shader would then write to a wild place.
 *
 * Pushing is not the default, since it changes every layout and adds a push to each bind. */
#ifndef SB_LAYER_CONTEXTS_ADDRESS_H
#define SB_LAYER_CONTEXTS_ADDRESS_H

#include "layer/contexts/watch.h"

/* Shared by the stages of one pipeline, whose counters lie in a row in a command's context. Zeroed,
 * it takes no push. */
struct sb_address_route {
    bool can_push; /* whatever the settings say */
    bool is_split; /* its stages run with others that were made apart from them */
    const struct sb_push_layout *layout; /* NULL unless they ask for it */
    uint32_t stages;                     /* all that it has; the caller sets it */
    uint32_t words, rows;                /* taken so far */
    struct sb_allocation *table;
};

/* Takes what sb_pushable_layout gives. */
struct sb_address_route sb_address_route(struct sb_device *device, VkPipelineLayout layout,
                                         bool is_split);
/* Before the rewrite: makes the plan take a pushed address if the settings ask for that, or else
 * says why not. The result is for the stage's watch. */
struct sb_pushed_stage sb_choose_address(struct sb_device *device, struct sb_address_route *route,
                                         struct sb_plan *plan, VkShaderStageFlagBits stage);
/* After it: a copy of `given`, which may be NULL, with the addresses of the watch and of the
 * control block; or the watch's go into the table. A job of the arena. */
const VkSpecializationInfo *sb_bake_addresses(struct sb_arena *arena,
                                              const struct sb_device *device,
                                              const struct sb_address_route *route,
                                              const struct sb_watch *watch,
                                              const VkSpecializationInfo *given);
/* Gives the table to the pipeline's watches, or frees it if none needs it. */
void sb_end_route(struct sb_device *device, const struct sb_address_route *route,
                  struct sb_watch *watches);

#endif
