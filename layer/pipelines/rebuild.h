/* Makes and ends the driver's objects of one variant. */
#ifndef SB_LAYER_PIPELINES_REBUILD_H
#define SB_LAYER_PIPELINES_REBUILD_H

#include "layer/variants/recipe.h"

/* Compiles it. This may take long and run on any thread, and it calls no messenger. */
void sb_build_variant(struct sb_device *device, struct sb_variant *variant);
/* The rest, with no lock held, belong to the application's threads. This one reports and records
 * what was built. False if it is of no use. */
bool sb_finish_variant(struct sb_device *device, struct sb_variant *variant);
/* No work that uses it may be pending. */
void sb_destroy_variant(struct sb_device *device, struct sb_variant *variant);

#endif
