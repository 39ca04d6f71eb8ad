/* Runs a debuggable Android application under the layer, and leaves the device as it was. */
#ifndef SB_CLI_RUN_ANDROID_H
#define SB_CLI_RUN_ANDROID_H

#include "cli/run/log.h"
#include "os/process.h"

struct sb_android_run {
    const char *package;
    const char *library;  /* the layer, built for the device; or NULL for the installed one */
    char *const *command; /* what starts and drives the application, from here; or NULL */
};

/* The layer's settings are this process's variables. Its events are added to the log. False after
 * a complaint, if the run could not be made or the device could not be restored. */
bool sb_run_on_android(struct sb_arena *arena, const struct sb_android_run *run,
                       const struct sb_run_log *log, struct sb_ending *ending);

#endif
