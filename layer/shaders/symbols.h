/* Finds the debug modules of stripped modules in the folders of the setting `symbols`. Thread-safe.
 * It reports what it refuses, so call it with no lock held. */
#ifndef SB_LAYER_SHADERS_SYMBOLS_H
#define SB_LAYER_SHADERS_SYMBOLS_H

#include "layer/device/device.h"

/* The caller closes it. NULL if the settings name no folder that can be used. */
struct sb_symbols *sb_open_symbols(struct sb_outlets *outlets);
/* Takes NULL. */
void sb_close_symbols(struct sb_symbols *symbols);

/* The shader's debug module, which then owns the shader, or else the shader itself. */
struct sb_shader *sb_with_symbols(struct sb_device *device, struct sb_shader *shader);

#endif
