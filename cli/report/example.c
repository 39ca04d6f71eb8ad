#include "cli/report/example.h"

#include "cli/report/paths.h"
#include "report/strings.h"

#include <inttypes.h>
#include <json_object_iterator.h>
#include <string.h>

#define MAX_SAMPLES 4
#define MAX_EXAMPLES_OF_SITE 8
/* Past this, a site gets only one example. */
#define EXAMPLE_BUDGET ((size_t)24 << 20)
#define MAX_POINTS_OF_CELL 64
#define MAX_POINTS_OF_SITE 256
#define MAX_POINT_READS 64

static const char *clean(struct sb_arena *arena, const char *raw)
{
    char *text = (char *)sb_printable(arena, raw);
    for (char *at = text; at && (at = strstr(at, "\xef\xbf")); at += 2)
        if (at[2] == '\xbe' || at[2] == '\xbf')
            at[2] = '\xbd';
    return text;
}

const char *sb_report_string(struct sb_report *report, const char *raw)
{
    struct sb_arena scratch = {.serves = report->arena};
    const char *text = sb_copy_string(report->arena, clean(&scratch, raw));
    sb_arena_free(&scratch);
    return text;
}

SB_PRINTF(2, 3) static void say(struct sb_string *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *piece = sb_vformat(text->arena, format, arguments);
    va_end(arguments);
    sb_append(text, clean(text->arena, piece));
}

static void say_value(struct sb_string *text, struct json_object *value);

static void say_members(struct sb_string *text, struct json_object *object, const char *between)
{
    if (!json_object_is_type(object, json_type_object))
        return;
    struct json_object_iterator end = json_object_iter_end(object);
    const char *lead = "";
    for (struct json_object_iterator at = json_object_iter_begin(object);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at), lead = ", ") {
        say(text, "%s%s%s", lead, json_object_iter_peek_name(&at), between);
        say_value(text, json_object_iter_peek_value(&at));
    }
}

static void say_value(struct sb_string *text, struct json_object *value)
{
    if (json_object_is_type(value, json_type_array)) {
        sb_append(text, "[");
        for (size_t i = 0; i < sb_array_length(value); i++) {
            sb_append(text, i ? ", " : "");
            say_value(text, sb_array_item(value, i));
        }
        sb_append(text, "]");
    } else if (json_object_is_type(value, json_type_object)) {
        sb_append(text, "{");
        say_members(text, value, " = ");
        sb_append(text, "}");
    } else {
        /* json-c keeps a float's spelling. */
        say(text, "%s", value ? json_object_get_string(value) : "?");
    }
}

static const char *or_unknown(const char *text)
{
    return text ? text : "?";
}

static void say_local(struct sb_string *text, struct json_object *local)
{
    say(text, "       %s = ", or_unknown(sb_member_string(local, "name")));
    if (sb_member_string(local, "text")) {
        say(text, "%s", sb_member_string(local, "text"));
    } else {
        say_value(text, json_object_object_get(local, "value"));
        if (sb_member_bool(local, "cut"))
            say(text, " (not shown to its end)");
        if (sb_member_string(local, "unavailable"))
            say(text, " <unavailable: %s>", sb_member_string(local, "unavailable"));
        if (json_object_object_get(local, "last_known")) {
            say(text, ", last known ");
            say_value(text, json_object_object_get(local, "last_known"));
        }
    }
    sb_append(text, "\n");
}

static const char *frame_file(const struct sb_report *report, struct sb_arena *arena,
                              struct json_object *frame)
{
    const char *file = sb_member_string(frame, "file");
    return file ? sb_report_path(report, file, sb_alloc(arena, strlen(file) + 1, 1)) : NULL;
}

static void say_sample(const struct sb_report *report, struct sb_string *text,
                       struct json_object *sample)
{
    say_members(text, json_object_object_get(sample, "invocation"), " ");
    sb_append(text, "\n");
    struct json_object *stack = json_object_object_get(sample, "stack");
    for (size_t i = 0; i < sb_array_length(stack); i++) {
        struct json_object *frame = sb_array_item(stack, i);
        const char *file = frame_file(report, text->arena, frame);
        say(text, "  #%zu %s", i, or_unknown(sb_member_string(frame, "function")));
        if (file)
            say(text, " at %s:%" PRIu64, file, sb_member_uint(frame, "line"));
        sb_append(text, "\n");
        struct json_object *locals = json_object_object_get(frame, "locals");
        for (size_t j = 0; j < sb_array_length(locals); j++)
            say_local(text, sb_array_item(locals, j));
        if (sb_member_uint(frame, "omitted"))
            sb_append(text, sb_format(text->arena, "       ... and %" PRIu64 " more variables\n",
                                      sb_member_uint(frame, "omitted")));
    }
    if (sb_member_bool(sample, "stack_cut"))
        sb_append(text, "  ... from a caller that is not known\n");
}

static void say_origin(struct sb_string *text, const struct sb_log_event *hit, const char *log)
{
    say(text, "%s shader %s", or_unknown(sb_log_string(hit, "stage")),
        or_unknown(sb_log_string(hit, "shader")));
    if (sb_log_string(hit, "pipeline"))
        say(text, " of \"%s\"", sb_log_string(hit, "pipeline"));
    struct json_object *command = sb_log_tree(hit, "command");
    if (json_object_object_get(command, "index"))
        say(text, ", command %" PRIu64, sb_member_uint(command, "index"));
    else if (sb_member_uint(command, "candidates"))
        say(text, ", one of %" PRIu64 " commands", sb_member_uint(command, "candidates"));
    if (sb_member_string(command, "buffer"))
        say(text, " of \"%s\"", sb_member_string(command, "buffer"));
    struct json_object *labels = json_object_object_get(command, "labels");
    for (size_t i = 0; i < sb_array_length(labels); i++)
        say(text, "%s\"%s\"", i ? " > " : ", in ",
            or_unknown(json_object_get_string(sb_array_item(labels, i))));
    say(text, " (%s:%" PRIu64 ")", log, hit->line);
    sb_append(text, "\n");
}

static void take_example(struct sb_report *report, struct sb_report_example *example,
                         const struct sb_log_event *hit, const char *log)
{
    struct sb_arena scratch = {.serves = report->arena};
    struct sb_string text = {.arena = &scratch};
    struct json_object *samples = sb_log_tree(hit, "samples");
    say_origin(&text, hit, log);
    for (size_t i = 0; i < sb_array_length(samples) && i < MAX_SAMPLES; i++)
        say_sample(report, &text, sb_array_item(samples, i));
    if (sb_log_bool(hit, "may_be_hidden"))
        sb_append(&text, "note: the depth test comes later, so the fragment may be hidden\n");
    if (sb_log_bool(hit, "source_from_disk"))
        sb_append(&text, "note: the source is from a file on disk, which may have changed\n");
    if (sb_log_bool(hit, "best_effort"))
        sb_append(&text, "note: the work did not finish, so this may be incomplete or wrong\n");
    example->text = sb_copy_string(report->arena, text.bytes.items);
    report->example_bytes += text.bytes.count;
    sb_arena_free(&scratch);

    struct json_object *stack = json_object_object_get(sb_array_item(samples, 0), "stack");
    example->stack.count = 0;
    for (size_t i = 0; i < sb_array_length(stack); i++) {
        struct json_object *frame = sb_array_item(stack, i);
        struct sb_report_frame kept = {
            sb_report_string(report, or_unknown(sb_member_string(frame, "function"))),
            frame_file(report, report->arena, frame), sb_member_uint(frame, "line")};
        SB_PUSH(report->arena, example->stack, kept);
    }
}

static bool wants_points(const struct sb_report_cell *cell)
{
    return cell->points < MAX_POINTS_OF_CELL && cell->site->points.count < MAX_POINTS_OF_SITE;
}

static void take_points(struct sb_report *report, struct sb_report_cell *cell,
                        struct json_object *samples)
{
    cell->site->point_reads++;
    for (size_t i = 0; i < sb_array_length(samples) && wants_points(cell); i++) {
        struct json_object *position = json_object_object_get(
            json_object_object_get(sb_array_item(samples, i), "invocation"), "frag_coord");
        struct sb_report_point point = {sb_number_or_nan(sb_array_item(position, 0)),
                                        sb_number_or_nan(sb_array_item(position, 1)), cell->device};
        if (point.x >= 0 && point.y >= 0 && point.x < 1e9 && point.y < 1e9) {
            SB_PUSH(report->arena, cell->site->points, point);
            cell->points++;
        }
    }
}

void sb_keep_example(struct sb_report *report, struct sb_report_cell *cell,
                     const struct sb_log_event *hit, const char *log)
{
    struct sb_report_site *site = cell->site;
    size_t size = 0;
    sb_log_spelling(hit, "samples", &size);
    bool has_samples = size > strlen("null");
    /* A hit with samples beats one without, and then a sure one beats a best effort. */
    int worth = 1 + 2 * has_samples + !sb_log_bool(hit, "best_effort");
    bool has_room = !site->examples || (site->examples < MAX_EXAMPLES_OF_SITE &&
                                        report->example_bytes < EXAMPLE_BUDGET);
    if (worth > cell->example.worth && (cell->example.text || has_room)) {
        site->examples += !cell->example.text;
        cell->example.worth = worth;
        take_example(report, &cell->example, hit, log);
    }
    if (has_samples && site->point_reads < MAX_POINT_READS && wants_points(cell) &&
        strcmp(or_unknown(sb_log_string(hit, "stage")), "fragment") == 0)
        take_points(report, cell, sb_log_tree(hit, "samples"));
}
