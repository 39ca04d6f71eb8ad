/* Tells which modules the application has, and which globs of the setting `shaders` match none. */
#ifndef SB_LAYER_SHADERS_MODULE_REPORTS_H
#define SB_LAYER_SHADERS_MODULE_REPORTS_H

#include "layer/device/device.h"

/* Notes the globs that match it. Logs it, once for a device, if that may explain why something is
 * not watched: it has no break, or `break_at` or `shaders` is set. */
void sb_report_module(struct sb_device *device, const struct sb_shader *shader);

/* Once for each glob, and only if the instance has had a module. */
void sb_report_unmatched_globs(struct sb_instance *instance);

#endif
