/* Puts instances and devices under the control socket, and keeps their heartbeat going.
 *
 * The control thread keeps the heartbeat, so it hands its reports to another thread: a full
 * stderr pipe must not stop it. */
#ifndef SB_LAYER_DEBUGGER_DEBUGGER_CONTROL_H
#define SB_LAYER_DEBUGGER_DEBUGGER_CONTROL_H

#include "layer/device/device.h"

/* These take any instance or device, and do nothing unless its settings ask for debugger control.
 */
void sb_join_debugger_control(struct sb_instance *instance);
void sb_leave_debugger_control(struct sb_instance *instance);
/* For a device that is in its instance's list. */
void sb_control_new_device(struct sb_device *device);

#endif
