/* The application's buffers that have addresses, on a device that checks those. Shaders see them as
 * the tables of spirv/abi/live_ranges.h. */
#ifndef SB_LAYER_COMMANDS_BUFFERS_H
#define SB_LAYER_COMMANDS_BUFFERS_H

#include "layer/device/device.h"

/* Sets the device's `buffers` and `range_directory`, if the settings ask for it and there is
 * memory. */
void sb_start_buffers(struct sb_device *device);
void sb_stop_buffers(struct sb_device *device);

/* These take the device's lock, and do nothing on other devices. The first goes before anything
 * that lets a shader run. */
void sb_publish_buffers(struct sb_device *device);
/* A destroyed one if the address was in that. A job of the arena, which gets the name. */
struct sb_near_buffer sb_nearest_buffer(struct sb_arena *arena, struct sb_device *device,
                                        uint64_t address);

/* Its record, or NULL. */
struct sb_named *sb_find_buffer(struct sb_device *device, uint64_t handle);

#endif
