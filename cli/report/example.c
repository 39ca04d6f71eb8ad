#include "cli/report/example.h"

#include "cli/report/paths.h"
#include "report/event.h"
#include "report/strings.h"
#include "report/values.h"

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

/* XML forbids U+FFFE and U+FFFF. */
static char *fit_for_xml(char *text)
{
    for (char *at = text; at && (at = strstr(at, "\xef\xbf")); at += 2)
        if (at[2] == '\xbe' || at[2] == '\xbf')
            at[2] = '\xbd';
    return text;
}

const char *sb_report_string(const struct sb_report *report, const char *raw)
{
    struct sb_arena scratch = {.serves = report->arena};
    const char *text =
        sb_copy_string(report->arena, fit_for_xml((char *)sb_printable(&scratch, raw)));
    sb_arena_free(&scratch);
    return text;
}

struct sb_report_lines sb_report_lines(const struct sb_report *report, const char *raw,
                                       uint64_t first)
{
    struct sb_arena scratch = {.serves = report->arena};
    SB_ARRAY(const char *) lines = {0};
    while (raw && *raw) {
        size_t length = strcspn(raw, "\n");
        const char *line =
            sb_format(&scratch, "%.*s", (int)(length - (length && raw[length - 1] == '\r')), raw);
        SB_PUSH(&scratch, lines, sb_report_string(report, line));
        raw += length + (raw[length] != 0);
    }
    const char **kept = sb_copy(report->arena, lines.items, lines.count, sizeof *kept);
    sb_arena_free(&scratch);
    return (struct sb_report_lines){kept, lines.count, first};
}

static const char *or_unknown(const char *text)
{
    return text ? text : "?";
}

static struct sb_datum read_datum(struct sb_arena *arena, const char *name,
                                  struct json_object *value)
{
    SB_ARRAY(struct sb_datum) parts = {0};
    bool is_struct = json_object_is_type(value, json_type_object);
    if (is_struct) {
        struct json_object_iterator end = json_object_iter_end(value);
        for (struct json_object_iterator at = json_object_iter_begin(value);
             !json_object_iter_equal(&at, &end); json_object_iter_next(&at))
            SB_PUSH(arena, parts,
                    read_datum(arena, json_object_iter_peek_name(&at),
                               json_object_iter_peek_value(&at)));
    } else if (!json_object_is_type(value, json_type_array)) {
        /* json-c keeps a float's spelling. */
        return (struct sb_datum){name, .text = or_unknown(json_object_get_string(value))};
    }
    for (size_t i = 0; i < sb_array_length(value); i++)
        SB_PUSH(arena, parts, read_datum(arena, NULL, sb_array_item(value, i)));
    return (struct sb_datum){name, is_struct ? SB_FORM_STRUCT : SB_FORM_ARRAY,
                             .parts = {parts.items, parts.count}};
}

static const char *value_text(struct sb_arena *arena, struct json_object *value)
{
    struct sb_datum datum = read_datum(arena, NULL, value);
    return sb_datum_text(arena, &datum);
}

/* The log says what is missing from a variable, but not from which part. */
static struct sb_datum read_local(struct sb_arena *arena, struct json_object *local)
{
    const char *text = sb_member_string(local, "text");
    if (!text) {
        text = sb_format(arena, "%s%s", value_text(arena, json_object_object_get(local, "value")),
                         sb_member_bool(local, "cut") ? " (not shown to its end)" : "");
        if (sb_member_string(local, "unavailable"))
            text = sb_format(arena, "%s <unavailable: %s>", text,
                             sb_member_string(local, "unavailable"));
        if (json_object_object_get(local, "last_known"))
            text = sb_format(arena, "%s, last known %s", text,
                             value_text(arena, json_object_object_get(local, "last_known")));
    }
    return (struct sb_datum){or_unknown(sb_member_string(local, "name")),
                             .is_shared = sb_member_bool(local, "shared"), .text = text};
}

static struct sb_data read_locals(struct sb_arena *arena, struct json_object *list)
{
    struct sb_data locals = {sb_alloc(arena, sb_array_length(list), sizeof(struct sb_datum)),
                             sb_array_length(list)};
    for (size_t i = 0; i < locals.count; i++)
        locals.items[i] = read_local(arena, sb_array_item(list, i));
    return locals;
}

static struct sb_sample read_sample(const struct sb_report *report, struct sb_arena *arena,
                                    struct json_object *from)
{
    struct json_object *ids = sb_typed_member(from, "invocation", json_type_object);
    struct sb_sample sample = {read_datum(arena, NULL, ids).parts,
                               .stack_is_cut = sb_member_bool(from, "stack_cut")};
    sample.operands =
        read_datum(arena, NULL, sb_typed_member(from, "operands", json_type_array)).parts;
    sample.shown = read_locals(arena, json_object_object_get(from, "shown"));
    sample.globals = read_locals(arena, json_object_object_get(from, "globals"));
    sample.omitted_globals = (uint32_t)sb_member_uint(from, "omitted_globals");
    struct json_object *stack = json_object_object_get(from, "stack");
    for (size_t i = 0; i < sb_array_length(stack); i++) {
        struct json_object *entry = sb_array_item(stack, i);

        const char *file = sb_member_string(entry, "file");
        struct sb_decoded_frame frame = {
            .position.function = or_unknown(sb_member_string(entry, "function")),
            .position.file =
                file ? sb_report_path(report, file, sb_alloc(arena, strlen(file) + 1, 1)) : NULL,
            .position.line = (uint32_t)sb_member_uint(entry, "line"),
            .locals = read_locals(arena, json_object_object_get(entry, "locals")),
            .omitted = (uint32_t)sb_member_uint(entry, "omitted"),
        };
        SB_PUSH(arena, sample.stack, frame);
    }
    return sample;
}

static struct sb_command read_command(struct sb_arena *arena, struct json_object *from)
{
    struct json_object *labels = json_object_object_get(from, "labels");
    struct sb_command command = {
        .candidates =
            json_object_object_get(from, "index") ? 1 : sb_member_uint(from, "candidates"),
        .index = (uint32_t)sb_member_uint(from, "index"),
        .kind = "command",
        .buffer.name = sb_member_string(from, "buffer"),
        .labels = {sb_alloc(arena, sb_array_length(labels), sizeof(struct sb_label)),
                   sb_array_length(labels)},
    };
    for (size_t i = 0; i < command.labels.count; i++)
        command.labels.items[i].name = or_unknown(json_object_get_string(sb_array_item(labels, i)));
    return command;
}

static struct sb_texts read_texts(struct sb_arena *arena, struct json_object *list)
{
    const char **texts = sb_alloc(arena, sb_array_length(list), sizeof *texts);
    for (size_t i = 0; i < sb_array_length(list); i++)
        texts[i] = or_unknown(json_object_get_string(sb_array_item(list, i)));
    return (struct sb_texts){texts, sb_array_length(list)};
}

static const char *keep(struct sb_report *report, const char *raw)
{
    const char *text = sb_report_string(report, raw);
    report->example_bytes += text ? strlen(text) + sizeof text : 0;
    return text;
}

static void add_value(struct sb_report *report, struct sb_report_sample *to, const char *scope,
                      const char *name, const char *text)
{
    struct sb_report_value value = {keep(report, scope), keep(report, name), keep(report, text)};
    SB_PUSH(report->arena, to->values, value);
}

static void add_values(struct sb_report *report, struct sb_arena *scratch,
                       struct sb_report_sample *to, const char *scope, struct sb_data variables,
                       uint32_t omitted)
{
    SB_EACH (variable, variables)
        add_value(report, to, scope, variable->name,
                  sb_format(scratch, "%s%s", variable->text,
                            variable->is_shared ? " " SB_SHARED_NOTE : ""));
    if (omitted)
        add_value(report, to, scope, "...",
                  sb_format(scratch, "%" PRIu32 " more variables", omitted));
}

static struct sb_report_sample keep_sample(struct sb_report *report, struct sb_arena *scratch,
                                           const struct sb_sample *sample)
{
    struct sb_report_sample kept = {0};
    const char *ids = "";
    SB_EACH (id, sample->invocation)
        ids = sb_format(scratch, "%s%s%s %s", ids, *ids ? ", " : "", id->name,
                        sb_datum_text(scratch, id));
    for (size_t i = 0; i < sample->operands.count; i++)
        add_value(report, &kept, NULL, sb_format(scratch, "operand %zu", i + 1),
                  sb_datum_text(scratch, &sample->operands.items[i]));
    add_values(report, scratch, &kept, "shown", sample->shown, 0);
    struct sb_string stack = {.arena = scratch};
    sb_append(&stack, "");
    SB_EACH (frame, sample->stack) {
        const struct sb_position *at = &frame->position;
        bool is_caller = frame != sample->stack.items;
        sb_append(&stack, sb_format(scratch, "%s%s()", is_caller ? ", from " : "", at->function));
        if (at->file)
            sb_append(&stack, sb_format(scratch, " at %s:%" PRIu32, at->file, at->line));
        add_values(report, scratch, &kept,
                   is_caller ? sb_format(scratch, "in %s()", at->function) : NULL, frame->locals,
                   frame->omitted);
    }
    sb_append(&stack, sample->stack_is_cut ? ", from a caller that is not known" : "");
    add_values(report, scratch, &kept, "global", sample->globals, sample->omitted_globals);
    kept.invocation = keep(report, ids);
    kept.stack = keep(report, stack.bytes.items);
    return kept;
}

static void take_example(struct sb_report *report, struct sb_report_example *example,
                         const struct sb_log_event *event, const char *log)
{
    struct sb_arena scratch = {.serves = report->arena};
    struct sb_sample samples[MAX_SAMPLES] = {0};
    struct sb_hit hit = {
        .shader = or_unknown(sb_log_string(event, "shader")),
        .text = sb_log_string(event, "message"),
        .listing = read_texts(&scratch, sb_log_tree(event, "listing")),
        .source_from_disk = sb_log_bool(event, "source_from_disk"),
        .may_be_hidden = sb_log_bool(event, "may_be_hidden"),
        .best_effort = sb_log_bool(event, "best_effort"),
        .unfinished = true,
        .pipeline.name = sb_log_string(event, "pipeline"),
        .command = read_command(&scratch, sb_log_tree(event, "command")),
        .samples.items = samples,
    };
    struct json_object *list = sb_log_tree(event, "samples");
    for (size_t i = 0; i < sb_array_length(list) && i < MAX_SAMPLES; i++)
        samples[hit.samples.count++] = read_sample(report, &scratch, sb_array_item(list, i));
    example->samples.count = 0;
    if (report->is_page) {
        SB_EACH (sample, hit.samples)
            SB_PUSH(report->arena, example->samples, keep_sample(report, &scratch, sample));
        hit.samples.count = hit.listing.count = 0;
    }
    const char *text = sb_logged_hit_text(&scratch, &hit, or_unknown(sb_log_string(event, "stage")),
                                          sb_format(&scratch, "%s:%" PRIu64, log, event->line));
    struct sb_texts notes = read_texts(&scratch, sb_log_tree(event, "notes"));
    SB_EACH (note, notes)
        text = sb_format(&scratch, "%s\n  note: %s", text, sb_printable(&scratch, *note));
    example->text = fit_for_xml(sb_format(report->arena, "%s\n", text));
    report->example_bytes += strlen(example->text);

    example->stack.count = 0;
    SB_EACH (frame, samples->stack) {
        struct sb_report_frame kept = {sb_report_string(report, frame->position.function),
                                       sb_copy_string(report->arena, frame->position.file),
                                       frame->position.line};
        SB_PUSH(report->arena, example->stack, kept);
    }
    sb_arena_free(&scratch);
}

static void take_excerpt(struct sb_report *report, struct sb_report_site *site,
                         const struct sb_log_event *hit)
{
    struct sb_report_lines lines =
        sb_report_lines(report, sb_log_string(hit, "excerpt"), sb_log_uint(hit, "excerpt_line"));
    if (sb_has_line(lines, site->line)) {
        site->excerpt = lines;
    } else if (!site->raw_file) {
        struct sb_texts listing = read_texts(report->arena, sb_log_tree(hit, "listing"));
        lines = (struct sb_report_lines){sb_alloc(report->arena, listing.count, sizeof(char *)),
                                         .count = listing.count};
        for (size_t i = 0; i < listing.count; i++)
            lines.items[i] = sb_report_string(report, listing.items[i]);
        site->excerpt = lines;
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

/* Where a known site newly fires is what a reader looks for, so that has room of its own. */
static bool find_room(const struct sb_report *report, struct sb_report_cell *cell)
{
    struct sb_report_site *site = cell->site;
    if (cell->was_denied_example)
        return false;
    size_t most = report->example_bytes < EXAMPLE_BUDGET ? MAX_EXAMPLES_OF_SITE : 1;
    if (site->examples < most)
        site->examples++;
    else if (site->examples_of_news < most && sb_seems_new_on_device(report, cell))
        site->examples_of_news++;
    else
        cell->was_denied_example = true;
    return !cell->was_denied_example;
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
    if (worth > cell->example.worth && (cell->example.text || find_room(report, cell))) {
        cell->example.worth = worth;
        take_example(report, &cell->example, hit, log);
        if (report->is_page && !site->message)
            site->message = sb_report_string(report, sb_log_string(hit, "message"));
        if (report->is_page && !site->excerpt.count)
            take_excerpt(report, site, hit);
    }
    if (has_samples && site->point_reads < MAX_POINT_READS && wants_points(cell) &&
        strcmp(or_unknown(sb_log_string(hit, "stage")), "fragment") == 0)
        take_points(report, cell, sb_log_tree(hit, "samples"));
}
