/* Recordings: a trace as one thread, which can be moved to any of its steps. It stands before the
 * step's line runs. One more position, after the last step, is the end. */
#include "base/paths.h"
#include "base/table.h"
#include "cli/common/trace_reader.h"
#include "cli/dap/stops.h"
#include "report/strings.h"
#include "spirv/expr/evaluate.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

#define MAX_MESSAGES_OF_MOVE 1000

enum verdict {
    UNTRIED,
    FAILS,
    HOLDS
};

/* What one of the editor's breakpoints means in a recording. */
struct binding {
    bool *is_at_place;                     /* NULL if no step is on its line */
    const struct sb_expression *condition; /* or NULL */
    unsigned char *verdicts;               /* of its condition, for each step */
    bool has_file, has_told_fault;
};

struct sb_dap_recording {
    struct sb_arena arena; /* outlasts the stop's, which holds one step's view */
    struct sb_logged_trace trace;
    struct json_object *heading;
    size_t step;
    unsigned thread;
    struct sb_table *sources;  /* by file: an sb_dap_source */
    struct sb_table *bindings; /* by the breakpoint's id */
};

static struct sb_dap_source source_of(struct sb_dap *dap, struct sb_dap_recording *recording,
                                      const char *file)
{
    if (!file)
        return (struct sb_dap_source){0};
    void **slot = sb_table_slot(&recording->arena, &recording->sources, file, strlen(file));
    if (!*slot) {
        struct sb_dap_source source =
            sb_dap_find_source(dap, &recording->arena, NULL, recording->trace.shader, file);
        *slot = sb_copy(&recording->arena, &source, 1, sizeof source);
    }
    return *(struct sb_dap_source *)*slot;
}

static struct sb_dap_value effects_of(struct sb_arena *arena, const struct sb_logged_trace *trace,
                                      size_t step)
{
    static const char *const verbs[SB_VALUE_ROLES] = {
        [SB_AS_INPUT] = "reads",        [SB_AS_HELD] = "has",       [SB_AS_SET] = "sets",
        [SB_AS_BRANCH] = "branches on", [SB_AS_RETURN] = "returns", [SB_AS_DISCARD] = "discards",
        [SB_AS_OUTPUT] = "output",
    };
    SB_ARRAY(struct sb_datum) data = {0};
    /* The outputs come after the last step's values. */
    size_t first = trace->steps.items[step < trace->steps.count ? step : step - 1].first_value;
    for (size_t i = first; i < trace->values.count && trace->values.items[i].step <= step; i++) {
        const struct sb_logged_value *value = &trace->values.items[i];
        if (value->step != step || value->is_passed)
            continue;
        struct sb_datum datum = sb_logged_datum(arena, trace, value);
        /* With a space in its name, it is not taken for an expression that gives that value. */
        datum.name = sb_format(arena, "%s %s", verbs[value->role], datum.name);
        SB_PUSH(arena, data, datum);
    }
    return sb_dap_read_data(arena, (struct sb_data){data.items, data.count}, 0);
}

/* Replaces the stop's thread. */
static struct sb_dap_place look_at(struct sb_dap *dap, struct sb_dap_stop *stop, size_t step)
{
    struct sb_dap_recording *recording = stop->recording;
    const struct sb_logged_trace *trace = &recording->trace;
    struct sb_arena *arena = &stop->arena;
    sb_arena_free(arena);
    arena->serves = &dap->lasting;
    memset(&stop->threads, 0, sizeof stop->threads);
    memset(&stop->shown, 0, sizeof stop->shown);
    memset(&stop->reached, 0, sizeof stop->reached);

    struct sb_sample sample = sb_sample_at_step(arena, trace, step);
    struct sb_dap_thread *thread = sb_dap_add_thread(
        stop, recording->thread, sb_dap_read_data(arena, sample.invocation, 0), recording->heading);
    thread->stack_is_cut = sample.stack_is_cut;
    thread->globals = sb_dap_read_data(arena, sb_globals_at_step(arena, trace, step), 0);
    thread->effects = effects_of(arena, trace, step);
    for (size_t i = 0; i < sample.stack.count; i++) {
        const struct sb_decoded_frame *from = &sample.stack.items[i];
        struct sb_dap_frame frame = {
            ++dap->last_handle,
            sb_printable(arena, from->position.function),
            source_of(dap, recording, from->position.file),
            from->position.line,
            sb_dap_read_data(arena, from->locals, 0),
        };
        if (!i && !from->position.file && step < trace->steps.count)
            frame.function =
                sb_format(arena, "%s, at %.8s:%" PRIu32, frame.function,
                          sb_printable(arena, trace->shader), trace->steps.items[step].word);
        SB_PUSH(arena, thread->frames, frame);
    }
    return (struct sb_dap_place){stop, thread, thread->frames.items};
}

static void move_to(struct sb_dap *dap, struct sb_dap_stop *stop, size_t step, const char *reason)
{
    const struct sb_logged_trace *trace = &stop->recording->trace;
    look_at(dap, stop, step);
    stop->recording->step = step;
    stop->reason = reason;
    stop->place_note = step < trace->steps.count ? sb_format(&stop->arena, "Recording: %zu/%zu",
                                                             step + 1, trace->steps.count)
                       : trace->is_discarded     ? "Recording: discarded"
                       : trace->is_finished      ? "Recording: end"
                                                 : "Recording: breaks off";
}

static bool is_of_file(struct sb_dap *dap, struct sb_dap_recording *recording,
                       const struct sb_dap_breakpoint *breakpoint, const char *file)
{
    if (!file)
        return false;
    const char *path =
        breakpoint->reference ? breakpoint->path : sb_dap_under_root(dap, breakpoint->path);
    const char *shown = source_of(dap, recording, file).path;
    return (shown && strcmp(shown, breakpoint->path) == 0) ||
           (sb_paths_match(path, file) &&
            !sb_dap_is_namesake(dap, NULL, recording->trace.shader, file, breakpoint));
}

static struct binding *binding_of(struct sb_dap *dap, struct sb_dap_recording *recording,
                                  const struct sb_dap_breakpoint *breakpoint)
{
    struct sb_arena *arena = &recording->arena;
    const struct sb_logged_trace *trace = &recording->trace;
    void **slot =
        sb_table_slot(arena, &recording->bindings, &breakpoint->id, sizeof breakpoint->id);
    struct binding *binding = *slot;
    if (binding)
        return binding;
    binding = sb_alloc(arena, 1, sizeof *binding);
    *slot = binding;
    if (*breakpoint->condition)
        sb_parse_condition(arena, breakpoint->condition, &binding->condition);
    /* It stays where the layer has moved it. */
    uint32_t line = breakpoint->placed_line ? breakpoint->placed_line : breakpoint->line;
    for (size_t i = 0; i < trace->places.count; i++) {
        const struct sb_position *at = &trace->places.items[i].position;
        if ((binding->has_file && at->line != line) ||
            !is_of_file(dap, recording, breakpoint, at->file))
            continue;
        binding->has_file = true;
        if (at->line == line && !binding->is_at_place) {
            binding->is_at_place = sb_alloc(arena, trace->places.count, sizeof(bool));
            binding->verdicts = sb_alloc(arena, trace->steps.count, 1);
        }
        if (at->line == line)
            binding->is_at_place[i] = true;
    }
    return binding;
}

enum sb_dap_presence sb_dap_presence_of(struct sb_dap *dap,
                                        const struct sb_dap_breakpoint *breakpoint)
{
    enum sb_dap_presence presence = SB_DAP_NO_FILE;
    struct sb_dap_stop *stop;
    LL_FOREACH (dap->stops, stop) {
        const struct binding *binding =
            stop->recording ? binding_of(dap, stop->recording, breakpoint) : NULL;
        if (binding && binding->is_at_place)
            return SB_DAP_REACHED;
        if (binding && binding->has_file)
            presence = SB_DAP_NOT_REACHED;
    }
    return presence;
}

static uint32_t depth_of(const struct sb_logged_trace *trace, size_t step)
{
    return step < trace->steps.count ? sb_place_of_step(trace, step)->depth : 0;
}

/* Whether the step only goes on with a line that a call has interrupted. */
static bool resumes_line(const struct sb_logged_trace *trace, size_t step)
{
    if (!step || step >= trace->steps.count || step == trace->gap)
        return false;
    const struct sb_trace_place *now = sb_place_of_step(trace, step);
    const struct sb_trace_place *before = sb_place_of_step(trace, step - 1);
    if (before->depth <= now->depth)
        return false;
    while (before->depth > now->depth)
        before = &trace->places.items[before->caller];
    return now->position.file && before->position.line == now->position.line;
}

struct lookup {
    struct sb_arena *arena;
    const struct sb_logged_trace *trace;
    size_t step;
    struct sb_data locals;
};

/* Most conditions need only the locals. */
static const struct sb_datum *find(void *context, const char *name)
{
    const struct lookup *at = context;
    const struct sb_datum *local =
        sb_find_in_lists((void *)(const struct sb_data *[]){&at->locals, NULL}, name);
    if (local)
        return local;
    struct sb_data globals = sb_globals_at_step(at->arena, at->trace, at->step);
    return sb_find_in_lists(
        (void *)(const struct sb_data *[]){&globals, &at->trace->invocation, NULL}, name);
}

static bool condition_holds(struct sb_dap *dap, const struct sb_logged_trace *trace,
                            const struct sb_dap_breakpoint *breakpoint, struct binding *binding,
                            size_t step)
{
    struct sb_arena scratch = {.serves = &dap->lasting};
    struct lookup lookup = {&scratch, trace, step,
                            sb_sample_at_step(&scratch, trace, step).stack.items->locals};
    struct sb_evaluation result =
        sb_evaluate_condition(&scratch, binding->condition, (struct sb_names){find, &lookup});
    bool holds = !result.fault && result.value->number.bits;
    if (result.fault && !binding->has_told_fault)
        sb_dap_say(
            &dap->wire, result.depends_on_values ? "console" : "important",
            "%s:%" PRIu32
            ": The condition counts as false at step %zu, and wherever else it has no value: %s.",
            sb_file_name(breakpoint->path), breakpoint->line, step + 1, result.fault);
    binding->has_told_fault |= result.fault != NULL;
    sb_arena_free(&scratch);
    return holds;
}

static bool is_hit(struct sb_dap *dap, struct sb_dap_stop *stop,
                   const struct sb_dap_breakpoint *breakpoint, struct binding *binding, size_t step)
{
    const struct sb_logged_trace *trace = &stop->recording->trace;
    if (step >= trace->steps.count || !binding->is_at_place[trace->steps.items[step].place] ||
        resumes_line(trace, step))
        return false;
    if (binding->condition && binding->verdicts[step] == UNTRIED)
        binding->verdicts[step] =
            condition_holds(dap, trace, breakpoint, binding, step) ? HOLDS : FAILS;
    return binding->verdicts[step] != FAILS;
}

/* A breakpoint during one move. Hits are numbered from the recording's start, whichever way it
 * goes. */
struct armed {
    const struct sb_dap_breakpoint *breakpoint;
    struct binding *binding;
    uint64_t hit; /* the number of the last that this move met, or 0 */
    bool stops;
};

struct move {
    struct sb_dap *dap;
    struct sb_dap_stop *stop;
    bool goes_back;
    SB_ARRAY(struct armed) armed;
    size_t messages;
};

static bool is_due(struct move *move, struct armed *armed, size_t step)
{
    if (!is_hit(move->dap, move->stop, armed->breakpoint, armed->binding, step))
        return false;
    if (armed->hit)
        armed->hit = move->goes_back ? armed->hit - 1 : armed->hit + 1;
    else if (armed->breakpoint->count_test)
        for (size_t i = 0; i <= step; i++)
            armed->hit += is_hit(move->dap, move->stop, armed->breakpoint, armed->binding, i);
    return sb_dap_meets_count(armed->breakpoint, armed->hit);
}

static bool stops_at(struct move *move, size_t step)
{
    bool stops = false;
    SB_EACH (armed, move->armed) {
        const char *message = armed->breakpoint->log_message;
        if (!is_due(move, armed, step))
            continue;
        if (!*message)
            stops = armed->stops = true;
        else if (move->messages++ < MAX_MESSAGES_OF_MOVE)
            sb_dap_log(move->dap, armed->breakpoint, look_at(move->dap, move->stop, step));
    }
    return stops;
}

/* `depth` is that of the step at which the move began. */
static bool has_arrived(const struct sb_logged_trace *trace, enum sb_dap_stride stride,
                        uint32_t depth, size_t step)
{
    if (stride == SB_DAP_OVER)
        return depth_of(trace, step) < depth ||
               (depth_of(trace, step) == depth && !resumes_line(trace, step));
    return stride == SB_DAP_IN || (stride == SB_DAP_OUT && depth_of(trace, step) < depth);
}

bool sb_dap_step(struct sb_dap *dap, struct sb_dap_stop *stop, enum sb_dap_stride stride,
                 bool goes_back)
{
    struct sb_dap_recording *recording = stop->recording;
    const struct sb_logged_trace *trace = &recording->trace;
    size_t last = goes_back ? 0 : trace->steps.count;
    size_t step = recording->step;
    if (step == last)
        return false;
    struct move move = {dap, stop, .goes_back = goes_back};
    SB_EACH (breakpoint, dap->breakpoints) {
        struct binding *binding = breakpoint->is_wanted && !breakpoint->is_malformed
                                      ? binding_of(dap, recording, breakpoint)
                                      : NULL;
        if (binding && binding->is_at_place)
            SB_PUSH(&dap->wire.turn, move.armed, (struct armed){breakpoint, .binding = binding});
    }
    uint32_t depth = depth_of(trace, step);
    bool is_at_breakpoint;
    do {
        step = goes_back ? step - 1 : step + 1;
        is_at_breakpoint = stops_at(&move, step);
    } while (!is_at_breakpoint && step != last && !has_arrived(trace, stride, depth, step));

    if (move.messages > MAX_MESSAGES_OF_MOVE)
        sb_dap_say(&dap->wire, "console", "%zu more messages are left out.",
                   move.messages - MAX_MESSAGES_OF_MOVE);
    if ((step < trace->gap) != (recording->step < trace->gap))
        sb_dap_say(&dap->wire, "important",
                   "Steps were cut out before step %" PRIu32 ", so breakpoints and hit counts miss "
                   "those. Raise `trace_steps` to keep them.",
                   trace->gap + 1);
    move_to(dap, stop, step, is_at_breakpoint ? "breakpoint" : step ? "step" : "entry");
    SB_EACH (armed, move.armed)
        if (armed->stops)
            SB_PUSH(&stop->arena, stop->reached, armed->breakpoint->id);
    return true;
}

static const char *title_of(struct sb_arena *arena, const struct sb_dap_recording *recording)
{
    const char *file = sb_place_of_step(&recording->trace, 0)->position.file;
    struct sb_string title = {.arena = arena};
    sb_append(&title, file ? sb_file_name(file) : recording->trace.shader);
    if (sb_member(recording->heading, "frame"))
        sb_append(&title, sb_format(arena, ", frame %" PRIu64,
                                    sb_member_uint(recording->heading, "frame")));
    struct json_object *command = sb_member(recording->heading, "command");
    if (sb_member(command, "index"))
        sb_append(&title, sb_format(arena, ", command %" PRIu64, sb_member_uint(command, "index")));
    return sb_printable(arena, title.bytes.items);
}

const char *sb_dap_open_recording(struct sb_dap *dap, struct sb_dap_stop *stop, const char *line,
                                  size_t size)
{
    struct sb_dap_recording *recording = calloc(1, sizeof *recording);
    if (!recording)
        sb_arena_fail(&dap->lasting, "out of memory");
    stop->recording = recording;
    recording->arena.serves = &dap->lasting;
    const struct sb_logged_trace *trace = &recording->trace;
    const char *fault = sb_read_trace(&recording->arena, line, size, &recording->trace);
    if (fault || !trace->steps.count)
        return fault ? fault : "it has no steps";
    recording->heading =
        json_object_get(sb_dap_parse(&dap->wire, trace->heading, strlen(trace->heading)));
    recording->thread = sb_dap_new_thread_id(dap);
    stop->pid = (uint32_t)sb_member_uint(recording->heading, "pid");
    stop->device = sb_member_uint(recording->heading, "device");
    stop->title = title_of(&recording->arena, recording);
    SB_EACH (source, trace->sources)
        sb_dap_embed(dap, trace->shader, source->file, source->text, source->folder)->was_on_disk =
            source->is_from_disk;
    const char *report = sb_member_string(recording->heading, "report");
    if (stop->peer && report)
        sb_dap_output(&dap->wire, "console", sb_format(&dap->wire.turn, "%s\n", report));
    else if (sb_member_bool(recording->heading, "history") && sb_dap_is_new(dap, "history"))
        sb_dap_say(&dap->wire, "console",
                   "A pixel's history leaves out blending, and fragments that an early depth test "
                   "rejected.");
    if (!sb_place_of_step(trace, 0)->position.file)
        sb_dap_say(&dap->wire, "console",
                   "Shader %s has no debug info, so a step is one instruction. `shaderbreak show` "
                   "lists them.",
                   trace->shader);
    move_to(dap, stop, 0, "entry");
    return NULL;
}

void sb_dap_free_recording(struct sb_dap_recording *recording)
{
    if (!recording)
        return;
    json_object_put(recording->heading);
    sb_arena_free(&recording->arena);
    free(recording);
}
