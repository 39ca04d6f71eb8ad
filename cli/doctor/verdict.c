/* Compares a trial's log with what doctor_shader.glsl must report. */
#include "cli/common/json_read.h"
#include "cli/common/log_reader.h"
#include "cli/doctor/doctor.h"

#include <inttypes.h>
#include <string.h>

#define FIRING_SOURCE "id % stride"

enum stage {
    COMPUTE,
    VERTEX,
    FRAGMENT,
    STAGE_COUNT
};
static const char *const stage_names[STAGE_COUNT] = {"compute", "vertex", "fragment"};

struct tally {
    uint64_t hits[SB_TRIAL_COMMANDS]; /* by pipeline, all are in the first */
    bool watched;
    const char *fault; /* the first */
};

struct trial {
    struct sb_arena *arena;
    bool by_command, began, ended, survives_crash;
    struct tally stages[STAGE_COUNT];
    SB_ARRAY(const char *) remarks; /* the layer's */
};

static bool is_run(enum stage stage, uint32_t id)
{
    if (stage == FRAGMENT)
        return id % SB_TRIAL_SIDE + id / SB_TRIAL_SIDE < SB_TRIAL_SIDE;
    return id < (stage == VERTEX ? SB_TRIAL_VERTICES : SB_TRIAL_INVOCATIONS);
}

static uint64_t expected_hits(enum stage stage, uint32_t command)
{
    uint64_t count = 0;
    for (uint32_t id = 0; id < SB_TRIAL_INVOCATIONS; id += SB_TRIAL_STRIDE(command))
        count += is_run(stage, id);
    return count;
}

static bool has_text(struct json_object *object, const char *key, const char *text)
{
    const char *value = sb_member_string(object, key);
    return value && strcmp(value, text) == 0;
}

struct json_object *sb_doctor_local(struct json_object *frame, const char *name)
{
    struct json_object *locals = json_object_object_get(frame, "locals");
    for (size_t i = 0; i < sb_array_length(locals); i++)
        if (has_text(sb_array_item(locals, i), "name", name))
            return json_object_object_get(sb_array_item(locals, i), "value");
    return NULL;
}

/* The shader's `id`, from the built-in inputs that the layer recorded. */
static double id_of(enum stage stage, struct json_object *invocation)
{
    if (stage == COMPUTE)
        return sb_number_or_nan(sb_array_item(json_object_object_get(invocation, "global_id"), 0));
    if (stage == VERTEX)
        return sb_number_or_nan(json_object_object_get(invocation, "vertex_index"));
    struct json_object *centre = json_object_object_get(invocation, "frag_coord");
    return (sb_number_or_nan(sb_array_item(centre, 1)) - 0.5) * SB_TRIAL_SIDE +
           sb_number_or_nan(sb_array_item(centre, 0)) - 0.5;
}

static const char *sample_fault(const struct trial *trial, enum stage stage, uint32_t command,
                                struct json_object *sample)
{
    struct json_object *stack = json_object_object_get(sample, "stack");
    struct json_object *frame = sb_array_item(stack, 0);
    if (sb_array_length(stack) != 2 || !has_text(frame, "function", "examine") ||
        !has_text(sb_array_item(stack, 1), "function", "main"))
        return "a stack is wrong";
    /* By pipeline, only the stride tells which command a sample is from. */
    for (uint32_t n = 0; n < SB_TRIAL_COMMANDS && !trial->by_command; n++)
        if (sb_number_or_nan(sb_doctor_local(frame, "stride")) == SB_TRIAL_STRIDE(n))
            command = n;
    double id = id_of(stage, json_object_object_get(sample, "invocation"));
    if (!(id >= 0 && id < SB_TRIAL_INVOCATIONS) || !is_run(stage, (uint32_t)id) ||
        (uint32_t)id % SB_TRIAL_STRIDE(command))
        return sb_format(trial->arena, "invocation %g cannot have hit", id);

    const double salt = SB_TRIAL_SALT(command);
    const struct {
        const char *name;
        struct json_object *value;
        double expected;
    } values[] = {
        {"id", sb_doctor_local(frame, "id"), id},
        {"stride", sb_doctor_local(frame, "stride"), SB_TRIAL_STRIDE(command)},
        {"negated", sb_doctor_local(frame, "negated"), -(id + salt)},
        {"parts.x", sb_array_item(sb_doctor_local(frame, "parts"), 0), id / 4},
        {"parts.y", sb_array_item(sb_doctor_local(frame, "parts"), 1), salt / 4},
    };
    for (size_t i = 0; i < SB_COUNT(values); i++)
        if (sb_number_or_nan(values[i].value) != values[i].expected)
            return sb_format(trial->arena, "wrong value: %s is %s in invocation %g, expected %g",
                             values[i].name, json_object_to_json_string(values[i].value), id,
                             values[i].expected);
    return NULL;
}

static const char *take_hit(struct trial *trial, enum stage stage, const struct sb_log_event *event)
{
    const char *source = sb_log_string(event, "source");
    if (!source || !strstr(source, FIRING_SOURCE))
        return sb_format(trial->arena, "a hit names line %" PRIu64 ", which cannot fire",
                         sb_log_uint(event, "line"));
    uint32_t command = 0;
    if (trial->by_command) {
        double index =
            sb_number_or_nan(json_object_object_get(sb_log_tree(event, "command"), "index"));
        index -= stage == COMPUTE ? 0 : SB_TRIAL_COMMANDS;
        if (!(index >= 0 && index < SB_TRIAL_COMMANDS))
            return "a hit does not name the command that caused it";
        command = (uint32_t)index;
    }
    uint64_t count = sb_log_uint(event, "count");
    trial->stages[stage].hits[command] += count;

    struct json_object *samples = sb_log_tree(event, "samples");
    uint64_t wanted = count < SB_TRIAL_SAMPLES ? count : SB_TRIAL_SAMPLES;
    if (sb_array_length(samples) != wanted)
        return sb_format(trial->arena, "%u samples, expected %" PRIu64,
                         (unsigned)sb_array_length(samples), wanted);
    const char *fault = NULL;
    for (size_t i = 0; i < wanted && !fault; i++)
        fault = sample_fault(trial, stage, command, sb_array_item(samples, i));
    return fault;
}

static void take_event(const struct sb_log_event *event, void *context)
{
    struct trial *trial = context;
    trial->began |= strcmp(event->name, "device") == 0;
    trial->survives_crash |=
        strcmp(event->name, "device") == 0 && sb_log_bool(event, "survives_crash");
    trial->ended |= strcmp(event->name, "end") == 0;
    const char *message = sb_log_string(event, "message");
    if (message && strstr(message, "crash_folder"))
        trial->survives_crash = false;
    if (message)
        SB_PUSH(trial->arena, trial->remarks, sb_copy_string(trial->arena, message));

    const char *name = sb_log_string(event, "stage");
    for (enum stage stage = 0; name && stage < STAGE_COUNT; stage++) {
        struct tally *tally = &trial->stages[stage];
        if (strcmp(name, stage_names[stage]) != 0 || tally->fault)
            continue;
        if (strcmp(event->name, "hit") == 0) {
            tally->fault = take_hit(trial, stage, event);
        } else if (strcmp(event->name, "shader") == 0) {
            const char *reason = sb_log_string(event, "reason");
            tally->watched = sb_log_bool(event, "watched");
            if (!tally->watched)
                tally->fault =
                    sb_format(trial->arena, "not watched: %s", reason ? reason : "no reason given");
        }
    }
}

static void judge_stage(struct sb_doctor *doctor, const struct trial *trial, enum stage stage,
                        const char *mode)
{
    const struct tally *tally = &trial->stages[stage];
    const char *title = sb_format(trial->arena, "%s, %s", stage_names[stage], mode);
    if (tally->fault || !tally->watched) {
        sb_doctor_say(doctor, SB_MARK_ERROR, "%s: %s", title,
                      tally->fault ? tally->fault : "the layer never saw the shader");
        return;
    }
    uint64_t expected[SB_TRIAL_COMMANDS] = {0};
    for (uint32_t n = 0; n < SB_TRIAL_COMMANDS; n++)
        expected[trial->by_command ? n : 0] += expected_hits(stage, n);
    const char *seen = "";
    const char *wanted = "";
    bool fewer = false;
    bool more = false;
    for (uint32_t n = 0; n < (trial->by_command ? SB_TRIAL_COMMANDS : 1); n++) {
        seen = sb_format(trial->arena, "%s%s%" PRIu64, seen, n ? " + " : "", tally->hits[n]);
        wanted = sb_format(trial->arena, "%s%s%" PRIu64, wanted, n ? " + " : "", expected[n]);
        fewer |= tally->hits[n] < expected[n];
        more |= tally->hits[n] > expected[n];
    }
    /* Vulkan lets a device shade a vertex again, and tiling GPUs do. */
    if (fewer || (more && stage != VERTEX))
        sb_doctor_say(doctor, SB_MARK_ERROR, "%s: wrong count: %s hits, expected %s", title, seen,
                      wanted);
    else if (more)
        sb_doctor_say(doctor, SB_MARK_WARNING,
                      "%s: %s hits for %s vertices; a device may shade a vertex more than once",
                      title, seen, wanted);
    else
        sb_doctor_say(doctor, SB_MARK_OK, "%s: %s hits, with the right stacks and values", title,
                      seen);
}

void sb_doctor_judge_trial(struct sb_doctor *doctor, bool by_command, bool draws)
{
    const char *mode = by_command ? "by command" : "by pipeline";
    struct trial trial = {.arena = &doctor->arena, .by_command = by_command};
    struct sb_log_reading reading = {
        .on_event = take_event, .context = &trial, .jobs = &doctor->arena};
    unsigned errors = doctor->errors;
    if (sb_read_log(doctor->scratch[SB_SCRATCH_LOG], &reading) != SB_STATUS_OK || !trial.began ||
        !trial.ended)
        sb_doctor_say(doctor, SB_MARK_ERROR, "%s: the layer's log is not whole", mode);
    else
        for (enum stage stage = 0; stage < (draws ? STAGE_COUNT : VERTEX); stage++)
            judge_stage(doctor, &trial, stage, mode);
    if (trial.began && !by_command && !trial.survives_crash)
        sb_doctor_say(
            doctor, SB_MARK_DETAIL,
            "Hits are lost if the process dies before it has read them. To keep them takes "
            "a CPU driver with VK_EXT_external_memory_host.");
    if (doctor->errors > errors)
        SB_EACH (remark, trial.remarks)
            sb_doctor_say(doctor, SB_MARK_DETAIL, "%s", *remark);
}
