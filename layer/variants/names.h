/* A variant's hits name the application's object. */
#ifndef SB_LAYER_VARIANTS_NAMES_H
#define SB_LAYER_VARIANTS_NAMES_H

#include "layer/variants/recipe.h"

/* With the device's lock held. */
void sb_name_variant(struct sb_device *device, const struct sb_variant *variant);
/* Takes any object, on any device. */
void sb_rename_variants(struct sb_device *device, VkObjectType type, uint64_t handle,
                        const char *name);

#endif
