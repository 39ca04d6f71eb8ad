/* Events as people read them. A hit looks like a compiler's diagnostic, so editors link it. */
#include "report/event.h"
#include "report/faults.h"
#include "report/short_paths.h"
#include "report/strings.h"
#include "report/trace.h"
#include "report/values.h"
#include "spirv/sites/planner.h"

#include <inttypes.h>
#include <string.h>

#define MAX_ALIGNED_NAME 24

/* All that is formatted is made printable, so no argument can forge a line or control a terminal.
 */
SB_PRINTF(2, 3) static void say(struct sb_string *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *piece = sb_vformat(text->arena, format, arguments);
    va_end(arguments);
    sb_append(text, sb_printable(text->arena, piece));
}

static void next_line(struct sb_string *text)
{
    sb_append(text, "\n  ");
}

static void say_object(struct sb_string *text, const char *type, struct sb_object object)
{
    if (object.name)
        say(text, "\"%s\"", object.name);
    else
        say(text, "%s0x%" PRIx64, type, object.handle);
}

static void say_labels(struct sb_string *text, const char *lead, struct sb_labels labels)
{
    SB_EACH (label, labels)
        say(text, "%s\"%s\"", label == labels.items ? lead : " > ", label->name);
}

static void say_command(struct sb_string *text, const struct sb_command *command)
{
    if (command->candidates == 1)
        say(text, ", %s %" PRIu32, command->kind, command->index);
    else if (command->candidates)
        say(text, ", one of %" PRIu64 " %s%s", command->candidates, command->kind,
            strcmp(command->kind, "dispatch") == 0 ? "es" : "s");
    if (command->buffer.handle || command->buffer.name) {
        say(text, command->candidates ? " of " : ", a command of ");
        say_object(text, "command buffer ", command->buffer);
    }
    say_labels(text, ", in ", command->labels);
    say_labels(text, ", queue label ", command->queue_labels);
}

static void say_variables(struct sb_string *text, struct sb_data variables, uint32_t omitted)
{
    size_t width = 0;
    SB_EACH (variable, variables)
        if (strlen(variable->name) > width && strlen(variable->name) <= MAX_ALIGNED_NAME)
            width = strlen(variable->name);
    SB_EACH (variable, variables) {
        next_line(text);
        say(text, "       %-*s = %s%s", (int)width, variable->name,
            sb_datum_text(text->arena, variable), variable->is_shared ? " " SB_SHARED_NOTE : "");
    }
    if (omitted) {
        next_line(text);
        say(text, "       ... and %" PRIu32 " more variables", omitted);
    }
}

static void say_frame(struct sb_string *text, size_t number, const struct sb_decoded_frame *frame)
{
    next_line(text);
    say(text, "  #%zu %s", number, frame->position.function);
    if (frame->position.file)
        say(text, " at %s:%" PRIu32, frame->position.file, frame->position.line);
    say_variables(text, frame->locals, frame->omitted);
}

static void say_list(struct sb_string *text, const char *heading, struct sb_data variables,
                     uint32_t omitted)
{
    if (!variables.count)
        return;
    next_line(text);
    say(text, "  %s", heading);
    say_variables(text, variables, omitted);
}

static void say_invocation(struct sb_string *text, const struct sb_stage *stage,
                           const struct sb_sample *sample)
{
    for (size_t i = 0; i < sample->invocation.count; i++) {
        const struct sb_datum *id = &sample->invocation.items[i];
        say(text, "%s%s %s", i ? ", " : "", stage ? stage->ids.items[i].label : id->name,
            sb_datum_text(text->arena, id));
    }
}

static void say_sample(struct sb_string *text, const struct sb_stage *stage,
                       const struct sb_sample *sample)
{
    say_invocation(text, stage, sample);
    SB_EACH (operand, sample->operands)
        say(text, "%s%s", operand == sample->operands.items ? ", operands " : ", ",
            sb_datum_text(text->arena, operand));
    if (sample->is_paused)
        say(text, ", paused");
    for (size_t i = 0; i < sample->stack.count; i++)
        say_frame(text, i, &sample->stack.items[i]);
    if (sample->stack_is_cut) {
        next_line(text);
        say(text, "  ... from a caller that is not known");
    }
    say_list(text, "shown", sample->shown, 0);
    say_list(text, "globals", sample->globals, sample->omitted_globals);
}

static void say_place(struct sb_string *text, const struct sb_hit *hit)
{
    if (hit->position.file)
        say(text, "%s:%" PRIu32 ": ", hit->position.file, hit->position.line);
    else
        say(text, "shader %s, word %" PRIu32 ": ", hit->shader, hit->word);
}

/* Further lines are indented, so that none can pass for a report. */
static void say_printed(struct sb_string *text, const struct sb_hit *hit)
{
    say_place(text, hit);
    size_t length = strcspn(hit->text, "\n");
    say(text, "%.*s [", (int)length, hit->text);
    say_invocation(text, hit->stage, hit->samples.items);
    say(text, "]");
    for (const char *end = hit->text + length; *end && end[1]; end += 1 + length) {
        length = strcspn(end + 1, "\n");
        next_line(text);
        say(text, "%.*s", (int)length, end + 1);
    }
}

static void say_dropped(struct sb_string *text, const struct sb_hit *hit)
{
    if (hit->kind == &sb_trace_sites) {
        say(text,
            "shader %s: %" PRIu64
            " trace%s had no room; choose fewer invocations, or lower the setting trace_steps",
            hit->shader, hit->count, hit->count == 1 ? "" : "s");
        return;
    }
    if (!hit->kind->prints) {
        say(text,
            "shader %s: %" PRIu64
            " more faults are only counted, since it has too many different ones",
            hit->shader, hit->count);
        return;
    }
    say_place(text, hit);
    say(text, "%" PRIu64 " more line%s of this printf had no room; see the setting printf_lines",
        hit->count, hit->count == 1 ? "" : "s");
}

static struct sb_string *note(struct sb_string *text)
{
    sb_append(text, "\n  note: ");
    return text;
}

static void say_notes(struct sb_string *text, const struct sb_hit *hit)
{

    if (hit->command.candidates > 1 && hit->command.could_be_exact)
        say(note(text), "the setting attribution=command tells which %s", hit->command.kind);
    if (hit->more_commands)
        say(note(text), "these hits are from %" PRIu64 " more command%s; the log names each",
            hit->more_commands, hit->more_commands == 1 ? "" : "s");
    if (hit->held_back)
        say(note(text), "this site keeps firing; %" PRIu64 " of these hits are from earlier reads",
            hit->held_back);
    if (hit->stage && sb_may_repeat(hit->stage))
        say(note(text), SB_MAY_REPEAT_NOTE);
    if (hit->is_minimum)
        say(note(text), SB_MINIMUM_NOTE);
    if (hit->may_be_hidden)
        say(note(text), "the depth test comes after this shader, so the fragment may be hidden");
    if (hit->needs_symbols)
        say(note(text), "this shader has no source lines; compile it with debug info, or name the "
                        "folder of its debug module in the setting symbols");
    if (hit->source_from_disk)
        say(note(text), "the source is from the file on disk, which may have changed since");
    if (hit->is_posthumous)
        say(note(text), "the process ended before it could report this");
    else if (hit->best_effort)
        say(note(text), "%s, so this report may be incomplete or wrong",
            hit->unfinished ? "the work was not seen to finish" : "the device was lost");
}

static void say_details(struct sb_string *text, const struct sb_hit *hit)
{
    SB_EACH (sample, hit->samples) {
        next_line(text);
        say_sample(text, hit->stage, sample);
    }
    say_notes(text, hit);
}

static void say_code(struct sb_string *text, const struct sb_hit *hit)
{
    const struct sb_excerpt *excerpt = &hit->excerpt;
    if (excerpt->statement_first < excerpt->statement_last) {
        for (uint32_t line = excerpt->statement_first; line <= excerpt->statement_last; line++) {
            next_line(text);
            say(text, "%3" PRIu32 " | %s", line,
                sb_excerpt_lines(text->arena, excerpt, line, line));
        }
    } else if (hit->source) {
        next_line(text);
        say(text, "%3" PRIu32 " | %s", hit->position.line, hit->source);
    }
    SB_EACH (line, hit->listing) {
        next_line(text);
        say(text, "%s", *line);
    }
}

const char *sb_logged_hit_text(struct sb_arena *arena, const struct sb_hit *hit, const char *stage,
                               const char *place)
{
    struct sb_string text = {.arena = arena};
    if (hit->text) {
        say(&text, "%s", hit->text);
        say_code(&text, hit);
        sb_append(&text, "\n");
    }
    say(&text, "%s shader %s", stage, hit->shader);
    if (hit->pipeline.name)
        say(&text, " of \"%s\"", hit->pipeline.name);
    say_command(&text, &hit->command);
    say(&text, " (%s)", place);
    say_details(&text, hit);
    return text.bytes.items;
}

static void say_pipeline(struct sb_string *text, const struct sb_hit *hit)
{
    const struct sb_command *command = &hit->command;
    next_line(text);
    if (command->last_frame != command->frame)
        say(text, "frames %" PRIu64 " to %" PRIu64 ", ", command->frame, command->last_frame);
    else if (command->frame || (hit->fault && command->was_submitted))
        say(text, "frame %" PRIu64 ", ", command->frame);
    if (hit->in_shader_object)
        say(text, "%s shader object ", hit->stage->name);
    else if (hit->stage->model == SpvExecutionModelGLCompute)
        say(text, "compute pipeline ");
    else if (hit->stage->model == SpvExecutionModelFragment && hit->fault)
        say(text, "graphics pipeline ");
    else
        say(text, "%s shader of pipeline ", hit->stage->name);
    if (hit->pipeline.name || hit->pipeline.handle)
        say_object(text, "", hit->pipeline);
    else
        say(text, "(one of those that share a library)");
}

static void say_hit(struct sb_string *text, const struct sb_hit *hit)
{
    say_place(text, hit);
    say(text, "%s in %s(), hit %" PRIu64 " time%s", hit->kind->title, hit->position.function,
        hit->count, hit->count == 1 ? "" : "s");
    say_code(text, hit);
    say_pipeline(text, hit);
    say_command(text, &hit->command);
    say_details(text, hit);
}

static uint32_t pixel_of(const struct sb_datum *coordinate)
{
    double place = sb_as_double(coordinate->number);
    return place >= 0 && place < UINT32_MAX ? (uint32_t)place : 0;
}

static void say_pixel_or_invocation(struct sb_string *text, const struct sb_stage *stage,
                                    const struct sb_sample *sample)
{
    const struct sb_datum *parts =
        sample->invocation.items ? sample->invocation.items->parts.items : NULL;
    if (parts && stage->model == SpvExecutionModelFragment)
        say(text, "pixel (%" PRIu32 ", %" PRIu32 ")", pixel_of(parts), pixel_of(parts + 1));
    else
        say_invocation(text, stage, sample);
}

/* Its samples differ only in their operands. */
static void say_fault(struct sb_string *text, const struct sb_hit *hit)
{
    if (hit->position.file)
        say_place(text, hit);
    else
        say(text, "shader %s, word %" PRIu32 " in %s(): ", hit->shader, hit->word,
            hit->position.function);
    say(text, "%s, %" PRIu64 " time%s", sb_fault_text(text->arena, hit), hit->count,
        hit->count == 1 ? "" : "s");
    say_code(text, hit);
    say_pipeline(text, hit);
    const struct sb_sample *first = hit->samples.count ? hit->samples.items : NULL;
    if (first) {
        say(text, ", ");
        say_pixel_or_invocation(text, hit->stage, first);
    }
    say_command(text, &hit->command);
    for (size_t i = 0; first && first->stack.count > 1 && i < first->stack.count; i++)
        say_frame(text, i, &first->stack.items[i]);
    for (size_t i = 1; first && i < hit->samples.count; i++) {
        const char *operands = sb_operands_text(text->arena, hit->fault, &hit->samples.items[i]);
        next_line(text);
        say(text, "also ");
        say_pixel_or_invocation(text, hit->stage, &hit->samples.items[i]);
        if (operands)
            say(text, ": %s", operands);
    }
    struct sb_texts notes = sb_fault_notes(text->arena, hit);
    SB_EACH (remark, notes)
        say(note(text), "%s", *remark);
    say_notes(text, hit);
}

static void say_trace(struct sb_string *text, const struct sb_hit *hit)
{
    const struct sb_trace *trace = hit->trace;
    say_place(text, hit);
    say(text, "traced ");
    say_pixel_or_invocation(text, hit->stage, hit->samples.items);
    say(text, ", %zu step%s%s", trace->steps.count, trace->steps.count == 1 ? "" : "s",
        trace->is_discarded  ? ", discarded"
        : trace->is_finished ? ""
                             : ", not seen to end");
    say_pipeline(text, hit);
    say_command(text, &hit->command);
    for (size_t i = trace->first_output; i < trace->values.count; i++) {
        const struct sb_traced_value *output = &trace->values.items[i];
        struct sb_datum datum =
            sb_shaped_datum(text->arena, &trace->shapes, output->shape, NULL, output->scalars);
        next_line(text);
        say(text, "%s = %s", output->name, sb_datum_text(text->arena, &datum));
    }
    if (sb_is_cut(trace))
        say(note(text), "it outgrew the setting trace_steps, so its middle is cut out");
    if (hit->is_history)
        say(note(text), SB_HISTORY_NOTE);
    say(note(text), "the log has its steps, and `shaderbreak trace LOG` shows them");
    say_notes(text, hit);
}

static void say_pause(struct sb_string *text, const struct sb_hit *hit)
{
    say_place(text, hit);
    if (hit->pause.cannot_wait) {
        say(text, "would pause here, but this driver cannot wait");
        return;
    }
    say(text,
        "paused on the GPU for up to %.10g s; `shaderbreak ctl %" PRIu32 " continue` ends that",
        hit->pause.timeout_ms / 1000.0, hit->pause.pid);
}

static void say_resume(struct sb_string *text, const struct sb_resume_event *event)
{
    if (event->reason == SB_RESUMED_BY_DETACH)
        say(text, "the debugger has left, so the paused shader goes on and no hit pauses any more");
    else if (event->reason == SB_RESUMED_BY_TIMEOUT)
        say(text,
            "the pause ran out after %.10g s (the setting pause_timeout), and the shader has "
            "gone on; its record stands",
            event->timeout_ms / 1000.0);
    else if (event->reason == SB_RESUMED_BY_STALL)
        say(text, "the paused shader saw no sign of life from the host, and has gone on; its "
                  "record stands");
    else if (event->reason == SB_RESUMED_BY_DRIVER)
        say(text, "the driver ended the pause early, so no hit pauses on this device any more; the "
                  "record stands, but the driver may have cut that shader's own loops short too");
    else if (event->reason == SB_RESUMED_AT_ONCE)
        say(text, "the driver ends loops after 65,535 rounds, so the shader could not wait and has "
                  "gone on; its record stands");
}

static void say_unwatched(struct sb_string *text, const struct sb_shader_event *event)
{
    const struct sb_plan *plan = event->plan;
    const struct sb_planned_site *site = plan && plan->sites.count ? plan->sites.items : NULL;
    if (site && site->position.file)
        say(text, "%s:%" PRIu32 ": ", site->position.file, site->position.line);
    if (event->stage)
        say(text, "%s ", event->stage);
    say(text, "shader ");
    if (event->shader)
        say(text, "%s ", event->shader->hash);
    if (event->entry)
        say(text, "(\"%s\") ", event->entry);
    say(text, "is not watched: %s", event->reason);
}

static void say_finding(struct sb_string *text, const struct sb_finding_event *event)
{
    const struct sb_finding *finding = event->finding;
    if (event->path)
        say(text, "%s", event->path);
    else
        say(text, "shader %s", event->shader);
    say(text, ", word %" PRIu32, finding->word);
    if (finding->file)
        say(text, " (%s:%" PRIu32 ")", finding->file, finding->line);
    say(text, ": %s: %s [%s]", sb_severity_name(sb_rule_severity(finding->rule)), finding->message,
        sb_rule_name(finding->rule));
}

const char *sb_event_text(struct sb_arena *arena, const struct sb_event *event)
{
    struct sb_string text = {.arena = arena};
    void (*say_site)(struct sb_string *, const struct sb_hit *) =
        event->kind == SB_EVENT_HIT       ? say_hit
        : event->kind == SB_EVENT_CATCH   ? say_fault
        : event->kind == SB_EVENT_TRACE   ? say_trace
        : event->kind == SB_EVENT_PRINTF  ? say_printed
        : event->kind == SB_EVENT_DROPPED ? say_dropped
        : event->kind == SB_EVENT_PAUSE   ? say_pause
                                          : NULL;
    struct sb_hit hit = say_site ? sb_with_short_paths(arena, event->hit) : (struct sb_hit){0};
    if (say_site)
        say_site(&text, &hit);
    else if (event->kind == SB_EVENT_RESUME)
        say_resume(&text, &event->resume);
    else if (event->kind == SB_EVENT_BREAKPOINT && event->breakpoint.message)
        say(&text, "the breakpoint \"%s\" %s", event->breakpoint.breakpoint,
            event->breakpoint.message);
    else if (event->kind == SB_EVENT_FINDING)
        say_finding(&text, &event->finding);
    else if (event->kind == SB_EVENT_SETTING || event->kind == SB_EVENT_SETTING_NOTE)
        say(&text, "%s", event->setting);
    else if (event->kind == SB_EVENT_IDLE_TRACE)
        say(&text, "%s", event->idle_trace.message);
    else if (event->kind == SB_EVENT_UNMATCHED_GLOB)
        say(&text, SB_UNMATCHED_GLOB_FORMAT, event->glob);
    else if (event->kind == SB_EVENT_SHADER && event->shader.reason && !event->shader.by_choice)
        say_unwatched(&text, &event->shader);
    return text.bytes.items;
}
