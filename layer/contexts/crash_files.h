/* Keeps a note on disk for each watch whose context outlasts the process; see report/crash_notes.h.

 *
 * The layer installs no signal handler in the application, so after a crash it is `shaderbreak
 * run` that reads them. */
#ifndef SB_LAYER_CONTEXTS_CRASH_FILES_H
#define SB_LAYER_CONTEXTS_CRASH_FILES_H

#include "layer/contexts/watch.h"

/* Before the application has the pipeline, and so before any submission. `options` are the plan's.
 * It says so if it fails. Hold no lock. */
void sb_leave_crash_note(struct sb_device *device, struct sb_watch *watch,
                         const struct sb_plan_options *options, uint64_t pipeline,
                         bool is_shader_object);

#endif
