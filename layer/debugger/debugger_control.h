/* What the whole process has been asked through the control socket, and the instances that obey.
 * Locks are taken in this order: the steering's, an instance's, a device's. */
#ifndef SB_LAYER_DEBUGGER_DEBUGGER_CONTROL_H
#define SB_LAYER_DEBUGGER_DEBUGGER_CONTROL_H

#include "layer/debugger/request.h"
#include "layer/device/device.h"
#include "layer/hits/pause.h"

/* These take any instance or device, and do nothing unless its settings ask for steering. */
void sb_join_debugger_control(struct sb_instance *instance);
void sb_leave_debugger_control(struct sb_instance *instance);
/* For a device that is in its instance's list. */
void sb_control_new_device(struct sb_device *device);

/* For replies.c, which the control thread calls with the steering's lock held. */
struct sb_debugger_control {
    struct sb_instance *instances;
    bool enabled, enabled_before_debugger;
    bool has_debugger;
    bool debugger_has_left; /* so nobody is there to continue a pause */
};

typedef void sb_device_visitor(struct sb_device *device, void *context);
/* `visit` must return. It runs with the instance's lock held. */
void sb_visit_controlled_devices(const struct sb_debugger_control *control,
                                 sb_device_visitor *visit, void *context);
struct sb_switches sb_switches_of(const struct sb_debugger_control *control,
                                  const struct sb_instance *instance);
/* Brings every control block up to date. */
void sb_apply_debugger_control(const struct sb_debugger_control *control);
/* Returns how many pauses it ended. */
uint32_t sb_resume_all(const struct sb_debugger_control *control, enum sb_resume_reason reason);

#endif
