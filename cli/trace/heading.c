/* Opens a trace, and says whose it is. */
#include "cli/common/json_read.h"
#include "cli/trace/trace_text.h"
#include "os/os.h"
#include "report/short_paths.h"
#include "report/strings.h"
#include "report/values.h"

#include <inttypes.h>

void sb_add_line(struct sb_string *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *line = sb_vformat(text->arena, format, arguments);
    va_end(arguments);
    sb_append(text, sb_printable(text->arena, line));
    sb_append(text, "\n");
}

static struct sb_source_lines split_lines(struct sb_arena *arena, const char *text)
{
    struct sb_source_lines lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        int kept = (int)length - (length && text[length - 1] == '\r');
        SB_PUSH(arena, lines, sb_format(arena, "%.*s", kept, text));
        text += length + (text[length] != 0);
    }
    return lines;
}

static const char *describe_invocation(const struct sb_shown_trace *shown)
{
    struct sb_arena *arena = shown->arena;
    const char *text = "";
    SB_EACH (id, shown->trace.invocation) {
        if (strcmp(id->name, "frag_coord") == 0 && id->parts.count >= 2)
            return sb_format(arena, "pixel (%.0f, %.0f)",
                             floor(sb_as_double(id->parts.items[0].number)),
                             floor(sb_as_double(id->parts.items[1].number)));
        text = sb_format(arena, "%s%s%s %s", text, *text ? ", " : "",
                         strcmp(id->name, "global_id") == 0 ? "invocation" : id->name,
                         sb_datum_text(arena, id));
    }
    return text;
}

static const char *describe_command(struct sb_arena *arena, const struct sb_log_event *event,
                                    const char *stage)
{
    struct json_object *command = sb_log_tree(event, "command");
    const char *kind = sb_stage_named(stage)->command;
    const char *text = sb_format(arena, "frame %" PRIu64, sb_log_uint(event, "frame"));
    uint64_t candidates = sb_member_uint(command, "candidates");
    if (candidates == 1)
        text = sb_format(arena, "%s, %s %" PRIu64, text, kind, sb_member_uint(command, "index"));
    else if (candidates)
        text = sb_format(arena, "%s, one of %" PRIu64 " commands", text, candidates);
    if (candidates && sb_member_string(command, "buffer"))
        text = sb_format(arena, "%s of \"%s\"", text, sb_member_string(command, "buffer"));
    struct json_object *labels = sb_typed_member(command, "labels", json_type_array);
    for (size_t i = 0; i < sb_array_length(labels); i++) {
        const char *label = json_object_get_string(sb_array_item(labels, i));
        text = sb_format(arena, "%s%s\"%s\"", text, i ? " > " : ", in ", label ? label : "");
    }
    return text;
}

const char *sb_open_trace(struct sb_arena *arena, const struct sb_log_event *event,
                          struct sb_shown_trace *shown)
{
    *shown = (struct sb_shown_trace){arena,
                                     .folder = sb_os_real_path(arena, "."),
                                     .is_history = sb_log_bool(event, "history"),
                                     .may_be_hidden = sb_log_bool(event, "may_be_hidden"),
                                     .is_cut = sb_log_bool(event, "cut"),
                                     .matched = sb_log_uint(event, "matched")};
    const struct sb_logged_trace *trace = &shown->trace;
    size_t size = 0;
    const char *line = sb_log_line(event, &size);
    const char *fault = sb_read_trace(arena, line, size, &shown->trace);
    if (fault)
        return fault;
    shown->lines = sb_alloc(arena, trace->sources.count, sizeof *shown->lines);
    for (size_t i = 0; i < trace->sources.count; i++)
        shown->lines[i] = split_lines(arena, trace->sources.items[i].text);
    const char *pipeline = sb_log_string(event, "pipeline");
    shown->who = describe_invocation(shown);
    shown->where = sb_format(arena, "%s shader %s", trace->stage, trace->shader);
    if (pipeline)
        shown->where = sb_format(arena, "%s of \"%s\"", shown->where, pipeline);
    shown->command = describe_command(arena, event, trace->stage);
    return NULL;
}

const char *sb_code_of_step(const struct sb_shown_trace *shown, size_t step)
{
    const struct sb_trace_place *place = sb_place_of_step(&shown->trace, step);
    const struct sb_position *position = &place->position;
    if (place->instruction)
        return place->instruction;
    const struct sb_trace_source *source = sb_trace_source(&shown->trace, position->file);
    const struct sb_source_lines *lines =
        source ? &shown->lines[source - shown->trace.sources.items] : NULL;
    return lines && position->line - 1 < lines->count ? lines->items[position->line - 1] : NULL;
}

const char *sb_place_text(const struct sb_shown_trace *shown, size_t step)
{
    const struct sb_position *at = &sb_place_of_step(&shown->trace, step)->position;
    if (!at->file)
        return sb_format(shown->arena, "word %" PRIu32, shown->trace.steps.items[step].word);
    return sb_format(shown->arena, "%s:%" PRIu32,
                     sb_short_path(shown->arena, shown->folder, at->file), at->line);
}

const char *sb_outcome_text(const struct sb_shown_trace *shown)
{
    struct sb_arena *arena = shown->arena;
    const struct sb_logged_trace *trace = &shown->trace;
    if (trace->is_discarded || !trace->is_finished)
        return trace->is_discarded ? "discarded" : "not seen to end";
    struct sb_data outputs = sb_values_of_step(arena, trace, trace->steps.count, SB_AS_OUTPUT);
    const char *text = "";
    SB_EACH (output, outputs)
        text = sb_format(arena, "%s%s%s = %s", text, *text ? ", " : "", output->name,
                         sb_datum_text(arena, output));
    return *text ? text : "no outputs";
}

const char *sb_trace_heading(const struct sb_shown_trace *shown)
{
    const struct sb_logged_trace *trace = &shown->trace;
    struct sb_string text = {.arena = shown->arena};
    sb_add_line(&text, "%s in %s, %zu step%s", shown->who, shown->where, trace->steps.count,
                sb_plural(trace->steps.count));
    sb_add_line(&text, "  %s", shown->command);
    if (shown->matched > 1)
        sb_add_line(&text, "  note: %" PRIu64 " invocations met the condition there",
                    shown->matched);
    if (shown->may_be_hidden)
        sb_add_line(
            &text, "  note: the depth test comes after this shader, so the fragment may be hidden");
    if (shown->is_cut)
        sb_add_line(&text, "  note: it outgrew the setting trace_steps, so its middle is cut out");
    if (trace->is_by_instruction)
        sb_add_line(&text, "  note: the shader has no lines, so each step is an instruction; "
                           "`shaderbreak show` has them in full");
    return text.bytes.items;
}
