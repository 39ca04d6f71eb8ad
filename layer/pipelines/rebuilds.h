/* Decides when a recipe needs a variant, has a thread build it, and retires the old ones. All of
 * these do nothing on a device without variants. */
#ifndef SB_LAYER_PIPELINES_REBUILDS_H
#define SB_LAYER_PIPELINES_REBUILDS_H

#include "layer/variants/recipe.h"

/* Gives the device its `variants`, if the settings may call for any. */
void sb_start_variants(struct sb_device *device, const VkDeviceCreateInfo *info,
                       bool has_allocator);
/* While the device is still registered. */
void sb_stop_variants(struct sb_device *device);

/* Takes the list that a creation has kept, which may be empty. */
void sb_add_recipes(struct sb_device *device, struct sb_recipe *recipes);
/* Before the application's object is destroyed. */
void sb_forget_recipe(struct sb_device *device, VkObjectType type, uint64_t handle);

/* After a change to the breakpoints or to pausing. It neither waits nor reports. */
void sb_review_variants(struct sb_device *device, bool wants_pausing);

#endif
