/* Tells the user what became of the breakpoints in the setting `break_at`. */
#ifndef SB_LAYER_SHADERS_BREAKPOINT_REPORTS_H
#define SB_LAYER_SHADERS_BREAKPOINT_REPORTS_H

#include "layer/device/device.h"

/* Those that moved or could not be set in this stage, unless the device has heard the same. */
void sb_report_breakpoints(struct sb_device *device, const struct sb_shader *shader,
                           const struct sb_plan *plan, bool is_watched);

/* Once for each breakpoint that no pipeline has had a place for. */
void sb_report_unmatched_breakpoints(struct sb_instance *instance);

#endif
