/* A report as SARIF 2.1.0: a result for each site that fired, each broken run and each message. */
#include "cli/report/model.h"
#include "report/event.h"
#include "report/json_tree.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

/* Viewers take {0} for a placeholder and [a](b) for a link. */
static void put_message(struct sb_json to, const char *text)
{
    char *plain = sb_alloc(to.arena, strlen(text) + 1, 2);
    for (char *out = plain; *text; text++) {
        *out++ = *text;
        if (*text == '{' || *text == '}')
            *out++ = *text;
        else if (text[0] == ']' && text[1] == '(')
            *out++ = ' ';
    }
    sb_json_string(sb_json_object(to, "message"), "text", plain);
}

static const char *uri_of(struct sb_arena *arena, const char *path)
{
    bool has_drive = isalpha((unsigned char)path[0]) && path[1] == ':' && path[2] == '/';
    char *uri = sb_alloc(arena, strlen(path) + sizeof "file:///", 3);
    char *out = uri;
    if (has_drive || *path == '/')
        out += sprintf(out, "file://%s", has_drive ? "/" : "");
    for (const char *at = path; *at; at++) {
        if (isalnum((unsigned char)*at) || strchr("/-._~", *at) || (has_drive && at == path + 1))
            *out++ = *at;
        else
            out += sprintf(out, "%%%02X", (unsigned char)*at);
    }
    return uri;
}

static void put_location(struct sb_json to, const char *file, uint64_t line, const char *function,
                         const char *source)
{
    if (file) {
        struct sb_json physical = sb_json_object(to, "physicalLocation");
        sb_json_string(sb_json_object(physical, "artifactLocation"), "uri", uri_of(to.arena, file));
        if (line) {
            struct sb_json region = sb_json_object(physical, "region");
            sb_json_uint(region, "startLine", line);
            if (source)
                sb_json_string(sb_json_object(region, "snippet"), "text", source);
        }
    }
    if (function) {
        struct sb_json logical = sb_json_object(sb_json_array(to, "logicalLocations"), NULL);
        sb_json_string(logical, "name", function);
        sb_json_string(logical, "kind", "function");
    }
}

/* What one result is made from: the report, and a site, a broken run or a note. */
struct subject {
    const struct sb_report *report;
    const void *item;
};

static void start_result(struct sb_json result, const char *rule, const char *level,
                         const char *text)
{
    sb_json_string(result, "ruleId", rule);
    sb_json_string(result, "level", level);
    put_message(result, text);
}

/* Some services refuse a result with no location, so the log stands in for a source file. */
static struct sb_json location_of(struct sb_json result)
{
    return sb_json_object(sb_json_array(result, "locations"), NULL);
}

static void put_stacks(struct sb_json stacks, const struct sb_report_site *site)
{
    SB_EACH (cell, site->cells) {
        const struct sb_report_example *example = &(*cell)->example;
        if (!example->text)
            continue;
        struct sb_json stack = sb_json_object(stacks, NULL);
        put_message(stack,
                    sb_format(stacks.arena, "%s\n%s", (*cell)->device->label, example->text));
        struct sb_json frames = sb_json_array(stack, "frames");
        SB_EACH (frame, example->stack)
            put_location(sb_json_object(sb_json_object(frames, NULL), "location"), frame->raw_file,
                         frame->line, frame->function, NULL);
    }
}

static void put_site(struct sb_json result, const void *context)
{
    const struct sb_report *report = ((const struct subject *)context)->report;
    const struct sb_report_site *site = ((const struct subject *)context)->item;
    static const char *const outcomes[] = {"fired", "quiet", "inconclusive", "unwatched"};
    const char *text =
        sb_format(result.arena, "%s: %s", site->place, sb_site_headline(report, site));
    bool may_repeat = false;
    bool is_minimum = false;
    SB_EACH (cell, site->cells) {
        may_repeat |= (*cell)->may_repeat;
        is_minimum |= (*cell)->is_minimum;
    }
    text = sb_format(result.arena, "%s%s%s", text, may_repeat ? "; " SB_MAY_REPEAT_NOTE : "",
                     is_minimum ? "; " SB_MINIMUM_NOTE : "");
    start_result(result, site->kind->name, site->kind->is_fault ? "error" : "note", text);
    put_location(location_of(result), site->raw_file ? site->raw_file : site->raw_log, site->line,
                 site->function, site->source);
    if (report->has_baseline)
        sb_json_string(result, "baselineState", site->is_new ? "new" : "unchanged");
    put_stacks(sb_json_array(result, "stacks"), site);

    struct sb_json properties = sb_json_object(result, "properties");
    sb_json_uint(properties, "hits", site->hits);
    struct sb_json shaders = sb_json_array(properties, "shaders");
    SB_EACH (shader, site->shaders)
        sb_json_string(shaders, NULL, *shader);
    for (enum sb_outcome outcome = SB_FIRED; outcome <= SB_UNWATCHED; outcome++) {
        struct sb_json devices = sb_json_array(properties, outcomes[outcome]);
        SB_EACH (cell, site->cells)
            if ((*cell)->outcome == outcome)
                sb_json_string(devices, NULL, (*cell)->device->label);
    }
}

static void put_rule(struct sb_json list, const char *id, const char *meaning)
{
    struct sb_json rule = sb_json_object(list, NULL);
    sb_json_string(rule, "id", id);
    sb_json_string(sb_json_object(rule, "shortDescription"), "text", meaning);
}

static void put_tool(struct sb_json tool, const void *unused)
{
    (void)unused;
    static const char *const rules[][2] = {
        {"device-lost", "A run lost its device."},
        {"unfinished", "A run ended without destroying its device."},
        {"unwatched", "A shader could not be watched."},
    };
    struct sb_json driver = sb_json_object(tool, "driver");
    sb_json_string(driver, "name", "shaderbreak");
    sb_json_string(driver, "version", SB_VERSION);
    struct sb_json list = sb_json_array(driver, "rules");
    for (size_t i = 0; sb_site_kinds[i]; i++)
        if (!sb_site_kinds[i]->prints && sb_site_kinds[i]->meaning)
            put_rule(list, sb_site_kinds[i]->name, sb_site_kinds[i]->meaning);
    for (size_t i = 0; i < SB_CATCH_COUNT; i++)
        put_rule(list, sb_fault_kinds[i].name, sb_fault_kinds[i].meaning);
    for (size_t i = 0; i < SB_COUNT(rules); i++)
        put_rule(list, rules[i][0], rules[i][1]);
}

static void put_broken_run(struct sb_json result, const void *context)
{
    const struct sb_broken_run *run = ((const struct subject *)context)->item;
    start_result(result, run->lost ? "device-lost" : "unfinished", "error",
                 sb_format(result.arena, "%s (%s)", run->text, run->device->label));
    put_location(location_of(result), run->raw_log, 0, NULL, NULL);
}

static void put_note(struct sb_json result, const void *context)
{
    const struct sb_report_note *note = ((const struct subject *)context)->item;
    start_result(result, note->rule, note->level, note->text);
    sb_json_uint(result, "occurrenceCount", note->count);
    put_location(location_of(result), note->raw_file ? note->raw_file : note->raw_log,
                 note->raw_file ? note->line : 0, NULL, NULL);
}

static void write_object(FILE *out, bool follows_another,
                         void (*fill)(struct sb_json, const void *), struct subject subject)
{
    struct sb_arena scratch = {.serves = subject.report->arena};
    (void)fprintf(out, "%s%s", follows_another ? "," : "", sb_json_line(&scratch, fill, &subject));
    sb_arena_free(&scratch);
}

/* Result by result, since one tree of them all would take several times the report's memory. */
void sb_write_sarif_report(const struct sb_report *report, FILE *out)
{
    (void)fputs("{\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\","
                "\"version\":\"2.1.0\",\"runs\":[{\"tool\":\n",
                out);
    write_object(out, false, put_tool, (struct subject){report, NULL});
    (void)fputs(",\"results\":[\n", out);
    size_t written = 0;
    for (size_t i = 0; i < report->fired_sites; i++)
        write_object(out, written++ > 0, put_site,
                     (struct subject){report, report->sites.items[i]});
    SB_EACH (run, report->broken_runs)
        write_object(out, written++ > 0, put_broken_run, (struct subject){report, run});
    SB_EACH (note, report->notes)
        write_object(out, written++ > 0, put_note, (struct subject){report, *note});
    (void)fprintf(out, "],\"properties\":{\"omittedMessages\":%" PRIu64 "}}]}\n",
                  report->omitted_notes);
}
