/* Which form a command buffer binds. It keeps to those that were ready when it began, so linked
 * shader objects change together. */
#ifndef SB_LAYER_VARIANTS_BINDING_H
#define SB_LAYER_VARIANTS_BINDING_H

#include "layer/variants/state.h"

/* Part of a command buffer. Zeroed to start. */
struct sb_bound_forms {
    unsigned generation;
    atomic_uint stale_submissions;
    SB_ARRAY(struct sb_bound_form) list; /* of the heap */
};

/* The handle to bind in place of the application's, which may be that itself. */
uint64_t sb_form_to_bind(struct sb_device *device, struct sb_bound_forms *bound,
                         struct sb_map *members, uint64_t handle);
void sb_take_in_forms(struct sb_bound_forms *primary, const struct sb_bound_forms *secondary);
/* Tells the user if a command buffer keeps running a form that has been replaced. Hold no lock. */
void sb_note_submitted_forms(struct sb_device *device, struct sb_bound_forms *bound);
void sb_release_forms(struct sb_device *device, struct sb_bound_forms *bound);

#endif
