/* Finds the layer that came with this executable, installed or in the build tree, and turns it
 * on. Results live in the arena. */
#ifndef SB_CLI_COMMON_LOCATE_H
#define SB_CLI_COMMON_LOCATE_H

#include "cli/common/manifests.h"

/* Absolute paths. */
struct sb_layer_files {
    const char *library;
    const char *implicit_manifest; /* the one that users' loaders find; NULL if it is gone */
    /* An explicit manifest that no loader finds by itself, as
     * `private_data`/vulkan/explicit_layer.d/NAME. Every loader can be asked for it by name. */
    const char *private_manifest, *private_data;
    bool has_32_bit_layer;
};

/* NULL, or a sentence that says what is missing. */
const char *sb_find_layer_files(struct sb_arena *arena, struct sb_layer_files *files);
/* The same, or why sb_turn_layer_on would not work for this process's children. */
const char *sb_locate_layer(struct sb_arena *arena, struct sb_layer_files *files);

/* The variable that gives the layer's setting, whose key may be in any case. */
const char *sb_setting_variable(struct sb_arena *arena, const char *key);
/* Changes this process's environment, which its children inherit. NULL unsets. */
void sb_set_variable(struct sb_arena *arena, const char *name, const char *value);
/* Sets variables so that old and new loaders keep the user's layers and put ours below them.
 * VK_SHADERBREAK_DISABLE and the loader's filters are left as they are. */
void sb_turn_layer_on(struct sb_arena *arena, const struct sb_layer_files *files);

#endif
