/* Makes and ends recipes. */
#ifndef SB_LAYER_PIPELINES_KEEPING_H
#define SB_LAYER_PIPELINES_KEEPING_H

#include "layer/variants/recipe.h"

/* Copies `count` create infos and holds what they name. NULL, with the static reason, if they
 * cannot be kept. */
struct sb_recipe *sb_new_recipe(struct sb_device *device, const void *infos, uint32_t count,
                                const char **obstacle);
/* False if there is no memory. */
bool sb_add_code(struct sb_recipe *recipe, struct sb_code *code);
/* Ends one use. Only on a thread of the application's, with no lock held. Takes NULL. */
void sb_release_recipe(struct sb_device *device, struct sb_recipe *recipe);

size_t sb_recipe_info_size(const struct sb_recipe *recipe);
/* These take in its libraries. */
size_t sb_count_fired(const struct sb_recipe *recipe);
uint64_t sb_traces_of_recipe(const struct sb_settings *settings, const struct sb_recipe *recipe);
bool sb_recipe_has_place(const struct sb_recipe *recipe, struct sb_breakpoint *breakpoint);

#endif
