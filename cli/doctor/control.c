/* Compares the log of the control trial with what doctor_control.comp must report. Vulkan does
 * not promise that the host and a running shader see each other, so where they do not, the device
 * gets a warning. */
#include "cli/common/json_read.h"
#include "cli/common/log_reader.h"
#include "cli/doctor/doctor.h"

#include <string.h>

struct trial {
    struct sb_arena *arena;
    bool ended, is_recorded;
    const char *resumed, *resume_message, *printed, *unwatched;
};

static bool has_right_record(const struct sb_log_event *pause)
{
    struct json_object *sample = sb_array_item(sb_log_tree(pause, "samples"), 0);
    struct json_object *frame = sb_array_item(json_object_object_get(sample, "stack"), 0);
    return sb_number_or_nan(sb_doctor_local(frame, "salt")) == SB_TRIAL_SALT(0);
}

static void take_event(const struct sb_log_event *event, void *context)
{
    struct trial *trial = context;
    trial->ended |= strcmp(event->name, "end") == 0;
    if (strcmp(event->name, "pause") == 0) {
        trial->is_recorded = has_right_record(event);
    } else if (strcmp(event->name, "resume") == 0) {
        trial->resumed = sb_copy_string(trial->arena, sb_log_string(event, "reason"));
        trial->resume_message = sb_copy_string(trial->arena, sb_log_string(event, "message"));
    } else if (strcmp(event->name, "printf") == 0) {
        trial->printed = sb_copy_string(trial->arena, sb_log_string(event, "text"));
    } else if (strcmp(event->name, "shader") == 0 && !sb_log_bool(event, "watched")) {
        trial->unwatched = sb_copy_string(trial->arena, sb_log_string(event, "reason"));
    }
}

/* NULL if the shader waited until the worker let it go. */
static const char *pause_fault(const struct sb_doctor *doctor, const struct trial *trial)
{
    if (trial->unwatched)
        return sb_format(trial->arena, "not watched: %s", trial->unwatched);
    if (*doctor->answer.control_trouble)
        return doctor->answer.control_trouble;
    if (!trial->resumed)
        return "the host did not see the shader wait";
    if (strcmp(trial->resumed, "continue") != 0)
        return trial->resume_message ? trial->resume_message : trial->resumed;
    return NULL;
}

void sb_doctor_judge_control(struct sb_doctor *doctor)
{
    struct trial trial = {.arena = &doctor->arena};
    struct sb_log_reading reading = {
        .on_event = take_event, .context = &trial, .jobs = &doctor->arena};
    if (sb_read_log(doctor->scratch[SB_SCRATCH_LOG], &reading) != SB_STATUS_OK || !trial.ended) {
        sb_doctor_say(doctor, SB_MARK_ERROR, "debugger control: the layer's log is not whole");
        return;
    }
    const char *fault = pause_fault(doctor, &trial);
    if (fault) {
        sb_doctor_say(doctor, SB_MARK_WARNING, "pause: %s", fault);
        sb_doctor_say(doctor, SB_MARK_DETAIL,
                      "The live switch is tried during a pause, so it was not.");
        return;
    }
    if (trial.is_recorded)
        sb_doctor_say(doctor, SB_MARK_OK,
                      "pause: the shader waited, showed its values, and went on when told");
    else
        sb_doctor_say(doctor, SB_MARK_WARNING,
                      "pause: the shader waited, but its values were missing or wrong");
    if (trial.printed && strcmp(trial.printed, "0 1") == 0)
        sb_doctor_say(doctor, SB_MARK_OK, "live: a running shader saw debugging enabled");
    else
        sb_doctor_say(doctor, SB_MARK_WARNING,
                      "live: a running shader did not see debugging enabled; only later work will");
}
