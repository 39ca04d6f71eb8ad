/* The last reports of a process that exits with an instance alive. */
#ifndef SB_LAYER_EXIT_H
#define SB_LAYER_EXIT_H

#include "layer/device/device.h"

/* Takes a struct sb_instance. By now the driver and the application may be half torn down, so it
 * calls neither, and it gives up on a lock that does not come free. */
void sb_report_at_exit(void *instance);

/* Visits, under its lock, each device whose memory is still mapped. */
void sb_visit_devices_at_exit(struct sb_instance *instance, void (*visit)(struct sb_device *));
/* False after a second. At exit the holder may be this very thread, or one that never runs again.
 */
bool sb_lock_soon(struct sb_mutex *lock);

#endif
