/* What the parts of `shaderbreak doctor` share. They run as one job of the arena. */
#ifndef SB_CLI_DOCTOR_DOCTOR_H
#define SB_CLI_DOCTOR_DOCTOR_H

#include "cli/common/json_read.h"
#include "cli/common/locate.h"
#include "cli/common/manifests.h"
#include "cli/doctor/worker.h"

enum {
    SB_SCRATCH_ANSWER,
    SB_SCRATCH_LOG,
    SB_SCRATCH_OUTPUT,
    SB_SCRATCH_COUNT
};

struct sb_doctor {
    struct sb_arena arena;
    const char *folder, *scratch[SB_SCRATCH_COUNT]; /* a private one, and files in it */
    struct sb_layer_files own;
    uint32_t loader_version;
    unsigned timeout; /* of a worker, in seconds */
    unsigned errors, warnings;
    struct sb_worker_answer answer; /* the last worker's; zeroed if it gave none */
};

enum sb_doctor_mark {
    SB_MARK_HEADING,
    SB_MARK_DETAIL,
    SB_MARK_OK,
    SB_MARK_WARNING,
    SB_MARK_ERROR
};

/* Prints a line, safely whatever the arguments hold, and counts errors and warnings. */
void sb_doctor_say(struct sb_doctor *doctor, enum sb_doctor_mark mark, const char *format, ...)
    SB_PRINTF(3, 4);
const char *sb_doctor_version(struct sb_doctor *doctor, uint32_t version);

/* Runs a job of sb_doctor_work. NULL if the worker answered, even with trouble; else how it ended.
 */
const char *sb_doctor_ask(struct sb_doctor *doctor, const char *job);

/* Says what applications would find of the layer, and what is wrong with that. */
void sb_doctor_examine_setup(struct sb_doctor *doctor);

/* Samples kept for each site in a trial. */
#define SB_TRIAL_SAMPLES 8U
/* Says, stage by stage, whether the scratch log is what a trial must leave. */
void sb_doctor_judge_trial(struct sb_doctor *doctor, bool by_command, bool draws);
/* Likewise for the pause and the live switch, after a control job. */
void sb_doctor_judge_control(struct sb_doctor *doctor);
/* The value of a variable in a frame of the log, or NULL. */
struct json_object *sb_doctor_local(struct json_object *frame, const char *name);

#endif
