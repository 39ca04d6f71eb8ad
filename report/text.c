/* Events as people read them. A hit looks like a compiler's diagnostic, so editors link it. */
#include "report/event.h"
#include "report/strings.h"

#include <inttypes.h>
#include <string.h>

struct text {
    struct sb_arena *arena;
    SB_ARRAY(char) bytes;
};

static void append(struct text *text, const char *piece)
{
    size_t length = strlen(piece);
    SB_RESERVE(text->arena, text->bytes, length + 1);
    memcpy(text->bytes.items + text->bytes.count, piece, length + 1);
    text->bytes.count += length;
}

/* All that is formatted is made printable, so no argument can forge a line or steer a terminal. */
SB_PRINTF(2, 3) static void say(struct text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *piece = sb_vformat(text->arena, format, arguments);
    va_end(arguments);
    append(text, sb_printable(text->arena, piece));
}

static void next_line(struct text *text)
{
    append(text, "\n  ");
}

static void say_object(struct text *text, const char *type, struct sb_object object)
{
    if (object.name)
        say(text, "\"%s\"", object.name);
    else
        say(text, "%s0x%" PRIx64, type, object.handle);
}

static void say_labels(struct text *text, const char *lead, struct sb_labels labels)
{
    SB_EACH (label, labels)
        say(text, "%s\"%s\"", label == labels.items ? lead : " > ", label->name);
}

static void say_command(struct text *text, const struct sb_command *command)
{
    if (command->candidates == 1)
        say(text, ", %s %" PRIu32, command->kind, command->index);
    else if (command->candidates)
        say(text, ", one of %" PRIu64 " %s%s", command->candidates, command->kind,
            strcmp(command->kind, "dispatch") == 0 ? "es" : "s");
    if (command->buffer.handle) {
        say(text, command->candidates ? " of " : ", a command of ");
        say_object(text, "command buffer ", command->buffer);
    }
    say_labels(text, ", in ", command->labels);
    say_labels(text, ", queue label ", command->queue_labels);
}

static void say_sample(struct text *text, const struct sb_stage *stage, const uint32_t *words)
{
    SB_EACH (id, stage->ids) {
        say(text, "%s%s %s", id == stage->ids.items ? "" : ", ", id->label,
            id->components > 1 ? "(" : "");
        for (uint32_t i = 0; i < id->components; i++)
            say(text, "%s%s", i ? ", " : "", sb_scalar_text(text->arena, id->scalar, *words++));
        say(text, "%s", id->components > 1 ? ")" : "");
    }
}

static void say_hit(struct text *text, const struct sb_hit *hit)
{
    if (hit->position.file)
        say(text, "%s:%" PRIu32, hit->position.file, hit->position.line);
    else
        say(text, "shader %s, word %" PRIu32, hit->shader, hit->word);
    say(text, ": DebugBreak in %s(), hit %" PRIu64 " time%s", hit->position.function, hit->count,
        hit->count == 1 ? "" : "s");
    if (hit->source) {
        next_line(text);
        say(text, "%3" PRIu32 " | %s", hit->position.line, hit->source);
    }

    next_line(text);
    if (hit->stage->model == SpvExecutionModelGLCompute)
        say(text, "compute pipeline ");
    else
        say(text, "%s shader of pipeline ", hit->stage->name);
    say_object(text, "", hit->pipeline);
    say_command(text, &hit->command);
    SB_EACH (sample, hit->samples) {
        next_line(text);
        say_sample(text, hit->stage, sample->invocation);
    }

    if (hit->held_back) {
        next_line(text);
        say(text, "note: this site keeps firing; %" PRIu64 " of these hits are from earlier reads",
            hit->held_back);
    }
    if (hit->source_from_disk) {
        next_line(text);
        say(text, "note: the source is from the file on disk, which may have changed since");
    }
    if (hit->best_effort) {
        next_line(text);
        say(text, "note: the device was lost, so this report may be incomplete or wrong");
    }
}

static void say_unwatched(struct text *text, const struct sb_shader_event *event)
{
    const struct sb_probe *probe = event->probe;
    const struct sb_site *site = probe && probe->sites.count ? probe->sites.items[0] : NULL;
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

static void say_finding(struct text *text, const struct sb_finding_event *event)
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
    struct text text = {.arena = arena};
    if (event->kind == SB_EVENT_HIT)
        say_hit(&text, &event->hit);
    else if (event->kind == SB_EVENT_FINDING)
        say_finding(&text, &event->finding);
    else if (event->kind == SB_EVENT_SETTING)
        say(&text, "%s", event->setting);
    else if (event->kind == SB_EVENT_SHADER && event->shader.reason && !event->shader.by_choice)
        say_unwatched(&text, &event->shader);
    return text.bytes.items;
}
