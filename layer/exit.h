/* The last reports of a process that exits with an instance alive. */
#ifndef SB_LAYER_EXIT_H
#define SB_LAYER_EXIT_H

/* Takes a struct sb_instance. By now the driver and the application may be half torn down, so it
 * calls neither, and it gives up on a lock that does not come free. */
void sb_report_at_exit(void *instance);

#endif
