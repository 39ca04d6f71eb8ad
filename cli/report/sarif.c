/* A report as SARIF 2.1.0: a result for each site that fired, each assert that never ran, each
 * broken run and each message. */
#include "base/strings.h"
#include "cli/report/repository.h"
#include "cli/report/sarif_rules.h"
#include "report/event.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <xxhash.h>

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

struct sarif {
    const struct sb_report *report;
    struct sb_repository repository;
    struct sb_table *fingerprints; /* how many results have had each */
    FILE *out;
    bool has_results;
};

/* What one result is made from: a site, a broken run or a note. */
struct subject {
    const struct sarif *sarif;
    const void *item;
    const char *fingerprint;
};

static void put_code(struct sb_json region, const struct sb_report_lines *code)
{
    struct sb_string text = {.arena = region.arena};
    SB_EACH (line, *code) {
        sb_append(&text, line == code->items ? "" : "\n");
        sb_append(&text, *line);
    }
    sb_json_uint(region, "startLine", code->first);
    if (code->count > 1)
        sb_json_uint(region, "endLine", code->first + code->count - 1);
    sb_json_string(sb_json_object(region, "snippet"), "text", text.bytes.items);
}

static void put_location(struct sb_json to, const struct sarif *sarif, struct sb_report_frame at,
                         const struct sb_report_lines *code)
{
    if (at.raw_file) {
        struct sb_json physical = sb_json_object(to, "physicalLocation");
        struct sb_json artifact = sb_json_object(physical, "artifactLocation");
        const char *uri = uri_of(to.arena, sb_path_in_repository(sarif->repository, at.raw_file));
        sb_json_string(artifact, "uri", uri);
        if (!strchr(uri, ':'))
            sb_json_string(artifact, "uriBaseId", "%SRCROOT%");
        /* Code scanning wants a line even of a whole file. */
        struct sb_json region = sb_json_object(physical, "region");
        if (at.line && code && code->count)
            put_code(region, code);
        else
            sb_json_uint(region, "startLine", at.line ? at.line : 1);
    }
    if (at.function) {
        struct sb_json logical = sb_json_object(sb_json_array(to, "logicalLocations"), NULL);
        sb_json_string(logical, "name", at.function);
        sb_json_string(logical, "kind", "function");
    }
}

static void start_result(struct sb_json result, const char *rule, const char *level,
                         const char *text)
{
    sb_json_string(result, "ruleId", rule);
    sb_json_string(result, "level", level);
    put_message(result, text);
}

/* Some services refuse a result with no location, so the log stands in for a source file. */
static void locate(struct sb_json result, const struct subject *subject, struct sb_report_frame at,
                   const struct sb_report_lines *code)
{
    put_location(sb_json_object(sb_json_array(result, "locations"), NULL), subject->sarif, at,
                 code);
    sb_json_string(sb_json_object(result, "partialFingerprints"), "primaryLocationLineHash",
                   subject->fingerprint);
}

/* Code scanning shows no stacks, but it does show flows, which start at the outermost caller. */
static void put_flow(struct sb_json flow, const struct sarif *sarif,
                     const struct sb_report_example *example, const char *text)
{
    put_message(flow, text);
    struct sb_json steps =
        sb_json_array(sb_json_object(sb_json_array(flow, "threadFlows"), NULL), "locations");
    for (size_t i = example->stack.count; i--;) {
        const struct sb_report_frame *frame = &example->stack.items[i];
        struct sb_json step = sb_json_object(steps, NULL);
        struct sb_json location = sb_json_object(step, "location");
        sb_json_uint(step, "nestingLevel", example->stack.count - 1 - i);
        put_location(location, sarif, *frame, NULL);
        put_message(location,
                    i ? sb_format(flow.arena, "%s() calls", frame->function ? frame->function : "?")
                      : text);
    }
}

static void put_stacks(struct sb_json result, const struct sarif *sarif,
                       const struct sb_report_site *site)
{
    struct sb_json stacks = sb_json_array(result, "stacks");
    struct sb_json flows = sb_json_array(result, "codeFlows");
    SB_EACH (cell, site->cells) {
        const struct sb_report_example *example = &(*cell)->example;
        if (!example->text)
            continue;
        const char *text = sb_format(result.arena, "%s\n%s", (*cell)->device->label, example->text);
        struct sb_json stack = sb_json_object(stacks, NULL);
        put_message(stack, text);
        struct sb_json frames = sb_json_array(stack, "frames");
        SB_EACH (frame, example->stack)
            put_location(sb_json_object(sb_json_object(frames, NULL), "location"), sarif, *frame,
                         NULL);
        if (example->stack.count && example->stack.items->raw_file)
            put_flow(sb_json_object(flows, NULL), sarif, example, text);
    }
}

static void describe_site(struct sb_json result, const struct subject *subject)
{
    static const char *const outcomes[] = {"fired", "quiet", "neverRan", "inconclusive",
                                           "unwatched"};
    const struct sb_report_site *site = subject->item;
    locate(result, subject,
           (struct sb_report_frame){site->function, site->raw_file ? site->raw_file : site->raw_log,
                                    site->line},
           &site->code.statement);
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

static void put_site(struct sb_json result, const void *context)
{
    const struct subject *subject = context;
    const struct sb_report *report = subject->sarif->report;
    const struct sb_report_site *site = subject->item;
    const char *text =
        sb_format(result.arena, "%s: %s", site->name, sb_site_headline(report, site));
    bool may_repeat = false;
    bool is_minimum = false;
    SB_EACH (cell, site->cells) {
        may_repeat |= (*cell)->may_repeat;
        is_minimum |= (*cell)->is_minimum;
    }
    text = sb_format(result.arena, "%s%s%s", text, may_repeat ? "; " SB_MAY_REPEAT_NOTE : "",
                     is_minimum ? "; " SB_MINIMUM_NOTE : "");
    start_result(result, site->kind->name, site->kind->is_fault ? "error" : "note", text);
    if (report->has_baseline)
        sb_json_string(result, "baselineState", site->is_new ? "new" : "unchanged");
    put_stacks(result, subject->sarif, site);
    describe_site(result, subject);
}

static void put_never_ran(struct sb_json result, const void *context)
{
    const struct subject *subject = context;
    const struct sb_report_site *site = subject->item;
    start_result(result, "never-ran", site->never_ran ? "warning" : "note",
                 sb_format(result.arena, "%s: this assert %s", site->name,
                           sb_silent_site_text(subject->sarif->report, site)));
    describe_site(result, subject);
}

static void put_tool(struct sb_json tool, const void *report)
{
    struct sb_json driver = sb_json_object(tool, "driver");
    sb_json_string(driver, "name", "shaderbreak");
    sb_json_string(driver, "version", SB_VERSION);
    sb_json_string(driver, "semanticVersion", SB_VERSION);
    sb_put_sarif_rules(sb_json_array(driver, "rules"), report);
}

static const char *rule_of(const struct sb_broken_run *run)
{
    return run->lost ? "device-lost" : "unfinished";
}

static void put_broken_run(struct sb_json result, const void *context)
{
    const struct sb_broken_run *run = ((const struct subject *)context)->item;
    start_result(result, rule_of(run), "error",
                 sb_format(result.arena, "%s (%s)", run->text, run->device->label));
    locate(result, context, (struct sb_report_frame){.raw_file = run->raw_log}, NULL);
}

static void put_note(struct sb_json result, const void *context)
{
    const struct sb_report_note *note = ((const struct subject *)context)->item;
    start_result(result, note->rule, note->level, note->text);
    sb_json_uint(result, "occurrenceCount", note->count);
    locate(result, context,
           (struct sb_report_frame){NULL, note->raw_file ? note->raw_file : note->raw_log,
                                    note->raw_file ? note->line : 0},
           NULL);
}

/* A hash of what stays the same from run to run, and which one it is of the results that share it.
 */
static const char *fingerprint(struct sarif *sarif, const char *rule, const char *identity)
{
    struct sb_arena *arena = sarif->report->arena;
    uint64_t hash =
        XXH3_64bits_withSeed(identity, strlen(identity), XXH3_64bits(rule, strlen(rule)));
    void **slot = sb_table_slot(arena, &sarif->fingerprints, &hash, sizeof hash);
    size_t *count = *slot = *slot ? *slot : sb_alloc(arena, 1, sizeof *count);
    return sb_format(arena, "%016" PRIx64 ":%zu", hash, ++*count);
}

/* By its text and not its line, which an edit above it changes. */
static const char *fingerprint_site(struct sarif *sarif, const struct sb_report_site *site)
{
    const char *rule = site->devices[SB_FIRED] ? site->kind->name : "never-ran";
    if (!site->raw_file)
        return fingerprint(sarif, rule, site->place);
    struct sb_arena *arena = sarif->report->arena;
    const char *line =
        site->code.source ? site->code.brief : sb_format(arena, "%" PRIu64, site->line);
    return fingerprint(sarif, rule,
                       sb_format(arena, "%s\n%s\n%s",
                                 sb_path_in_repository(sarif->repository, site->raw_file),
                                 site->function ? site->function : "", line));
}

static int by_line(const void *a, const void *b)
{
    uint64_t first = ((const struct sb_report_site *)(*(struct subject *const *)a)->item)->line;
    uint64_t second = ((const struct sb_report_site *)(*(struct subject *const *)b)->item)->line;
    return sb_compare_numbers(first, second);
}

/* Equal lines are numbered down the file, and not in the order that a baseline gives them. */
static const struct subject *subjects_of_sites(struct sarif *sarif, size_t count)
{
    const struct sb_report *report = sarif->report;
    struct subject *subjects = sb_alloc(report->arena, count, sizeof *subjects);
    struct subject **sorted = sb_alloc(report->arena, count, sizeof(struct subject *));
    for (size_t i = 0; i < count; i++) {
        subjects[i] = (struct subject){sarif, .item = report->sites.items[i]};
        sorted[i] = &subjects[i];
    }
    if (count)
        qsort(sorted, count, sizeof(struct subject *), by_line);
    for (size_t i = 0; i < count; i++)
        sorted[i]->fingerprint = fingerprint_site(sarif, sorted[i]->item);
    return subjects;
}

static void write_object(const struct sarif *sarif, void (*fill)(struct sb_json, const void *),
                         const void *context)
{
    struct sb_arena scratch = {.serves = sarif->report->arena};
    (void)fputs(sb_json_line(&scratch, fill, context), sarif->out);
    sb_arena_free(&scratch);
}

static void write_result(struct sarif *sarif, void (*fill)(struct sb_json, const void *),
                         struct subject subject)
{
    (void)fputs(sarif->has_results ? "," : "", sarif->out);
    sarif->has_results = true;
    write_object(sarif, fill, &subject);
}

/* Result by result, since one tree of them all would take several times the report's memory. */
void sb_write_sarif_report(const struct sb_report *report, FILE *out)
{
    struct sarif sarif = {report, sb_open_repository(report->arena), .out = out};
    (void)fputs("{\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\","
                "\"version\":\"2.1.0\",\"runs\":[{\"tool\":\n",
                out);
    write_object(&sarif, put_tool, report);
    (void)fputs(",\"results\":[\n", out);
    size_t count = report->fired_sites;
    while (count < report->sites.count && report->sites.items[count]->devices[SB_NEVER_RAN])
        count++;
    const struct subject *sites = subjects_of_sites(&sarif, count);
    for (size_t i = 0; i < count; i++)
        write_result(&sarif, i < report->fired_sites ? put_site : put_never_ran, sites[i]);
    SB_EACH (run, report->broken_runs)
        write_result(
            &sarif, put_broken_run,
            (struct subject){&sarif, run,
                             fingerprint(&sarif, rule_of(run), run->device->lasting_name)});
    SB_EACH (note, report->notes)
        write_result(
            &sarif, put_note,
            (struct subject){&sarif, *note, fingerprint(&sarif, (*note)->rule, (*note)->text)});
    (void)fprintf(out, "],\"properties\":{\"omittedMessages\":%" PRIu64 "}}]}\n",
                  report->omitted_notes);
}
