/* What the whole process has been asked through the control socket, and the instances that obey.
 * The caller holds the lock of debugger_control.c. */
#ifndef SB_LAYER_DEBUGGER_CONTROLLED_H
#define SB_LAYER_DEBUGGER_CONTROLLED_H

#include "layer/hits/pause.h"

struct sb_debugger_control {
    struct sb_instance *instances;
    bool enabled, enabled_before_debugger;
    bool has_debugger;
    bool debugger_has_left; /* so nobody is there to continue a pause */
    bool is_exiting;        /* so no device is visited */
};

typedef void sb_device_visitor(struct sb_device *device, void *context);
/* `visit` must return. It runs with the instance's lock held. */
void sb_visit_controlled_devices(const struct sb_debugger_control *control,
                                 sb_device_visitor *visit, void *context);
struct sb_switches sb_switches_of(const struct sb_debugger_control *control,
                                  const struct sb_instance *instance);
/* Brings every control block up to date. */
void sb_apply_debugger_control(const struct sb_debugger_control *control);
void sb_apply_to_device(struct sb_device *device, void *control);
/* A readback on the control thread. */
void sb_read_outside_vulkan(struct sb_device *device);
/* Returns how many pauses it ended. */
uint32_t sb_resume_all(const struct sb_debugger_control *control, enum sb_resume_reason reason);

#endif
