/* Says what became of the requests of the setting `trace`, so that none is ever silent. */
#ifndef SB_LAYER_SHADERS_TRACE_REPORTS_H
#define SB_LAYER_SHADERS_TRACE_REPORTS_H

#include "layer/device/device.h"

/* For a stage whose pipeline has been made. */
void sb_report_trace_requests(struct sb_device *device, const struct sb_shader *shader,
                              const struct sb_plan *plan, bool is_watched);
/* Once no more work can come. Each is said once. */
void sb_report_idle_trace_requests(struct sb_instance *instance);

#endif
