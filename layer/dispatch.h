/* The next layer's device commands, and which of them the application gets to see. */
#ifndef SB_LAYER_DISPATCH_H
#define SB_LAYER_DISPATCH_H

#include "layer/device/device.h"

/* Fills `device->next`, given its GetDeviceProcAddr. */
void sb_load_commands(struct sb_device *device);

/* Applications take a command's address as a sign that they may use it. So those that exist only
 * because the layer raised the version, or added an extension to `asked`, are kept from them. */
void sb_hide_added_commands(struct sb_device *device, VkPhysicalDevice physical,
                            const VkDeviceCreateInfo *asked, const VkDeviceCreateInfo *created);
bool sb_hides_command(const struct sb_device *device, const char *name);

#endif
