/* The objects that a kept create info names, and those that they name in turn. The application may
 * destroy one at any time, so the driver hears of that only once the layer has let go too. They are
 * made without the application's allocator, which need not last that long. */
#ifndef SB_LAYER_VARIANTS_HELD_OBJECTS_H
#define SB_LAYER_VARIANTS_HELD_OBJECTS_H

#include "layer/variants/state.h"

/* NULL if the layer has no record of the object. */
struct sb_held *sb_hold(struct sb_device *device, enum sb_held_kind kind, uint64_t handle);
/* Only on a thread of the application's. Takes NULL. */
void sb_let_go(struct sb_device *device, struct sb_held *held);
/* Frees the records of those that the application has leaked. */
void sb_free_held_objects(struct sb_device *device);

/* NULL if the command needs none. Each also works on a device that has no variants. */
PFN_vkVoidFunction sb_find_holding_hook(const char *name);

#endif
