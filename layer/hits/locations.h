/* Where the instructions are that have been reported. Each is worked out once for a device. */
#ifndef SB_LAYER_HITS_LOCATIONS_H
#define SB_LAYER_HITS_LOCATIONS_H

#include "layer/device/device.h"

/* The line's text in the shader or on the disk, or NULL, and the lines around it. These are jobs of
 * the arena; hold no lock. */
const char *sb_find_source_line(struct sb_arena *arena, const struct sb_shader *shader,
                                const struct sb_position *position, struct sb_excerpt *excerpt,
                                bool *from_disk);
/* The same for a whole file. */
const char *sb_find_source_text(struct sb_arena *arena, const struct sb_shader *shader,
                                const char *file, bool *from_disk);
/* It lasts as long as the device. */
const struct sb_location *sb_location_of(struct sb_arena *arena, struct sb_device *device,
                                         const struct sb_shader *shader,
                                         const struct sb_inst *inst);

void sb_free_locations(struct sb_device *device);

#endif
