/* Adds the events of one log to a report. */
#include "cli/report/coverage.h"
#include "cli/report/example.h"
#include "cli/report/sites.h"
#include "cli/report/traces.h"

#include <inttypes.h>
#include <string.h>

#define MAX_NOTES 1000
#define EVENTS_PER_TICK 4096

/* A shader that one run has checked. */
struct sb_checking {
    const struct sb_run *run;
    struct sb_checked_shader *shader;
    uint32_t checks;
};

static const char *or_else(const char *text, const char *otherwise)
{
    return text ? text : otherwise;
}

/* Errors have room of their own, so that a flood of warnings cannot turn a report green. */
static bool has_room_for(const struct sb_report *report, const struct sb_report_note *note)
{
    size_t most = strcmp(note->level, "error") == 0 ? 2 * MAX_NOTES : MAX_NOTES;
    return report->notes.count < most || strcmp(note->rule, "log") == 0;
}

/* The note's own text is ignored. */
SB_PRINTF(3, 4)
static void add_note(struct sb_merging *merging, struct sb_report_note note, const char *format,
                     ...)
{
    struct sb_report *report = merging->report;
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    sb_start_key(merging, 'n', 0, 0);
    sb_key_string(merging, text);
    if (!has_room_for(report, &note) &&
        !sb_table_find(report->index, merging->key.items, merging->key.count)) {
        report->omitted_notes++;
        return;
    }
    void **known = sb_report_slot(merging);
    if (!*known) {
        note.text = sb_report_string(report, text);
        note.rule = sb_report_string(report, note.rule);
        note.raw_file = sb_copy_string(report->arena, note.raw_file);
        note.raw_log = merging->log.path;
        *known = sb_copy(report->arena, &note, 1, sizeof note);
        SB_PUSH(report->arena, report->notes, *known);
    }
    ((struct sb_report_note *)*known)->count++;
}

/* `event` is NULL for a device whose own event is not in the log. */
static struct sb_report_device *find_device(struct sb_merging *merging,
                                            const struct sb_log_event *event)
{
    struct sb_report *report = merging->report;
    const char *name = or_else(event ? sb_log_string(event, "name") : NULL, "unknown device");
    const char *driver = or_else(event ? sb_log_string(event, "driver") : NULL, "unknown driver");
    struct sb_report_device device = {.vendor_id = event ? sb_log_uint(event, "vendor_id") : 0,
                                      .device_id = event ? sb_log_uint(event, "device_id") : 0};
    sb_start_key(merging, 'd', device.vendor_id, device.device_id);
    sb_key_string(merging, name);
    sb_key_string(merging, driver);
    void **known = sb_report_slot(merging);
    if (!*known) {
        device.name = sb_report_string(report, name);
        device.driver = sb_report_string(report, driver);
        *known = sb_copy(report->arena, &device, 1, sizeof device);
        SB_PUSH(report->arena, report->devices, *known);
    }
    return *known;
}

/* Process ids come round again, so a `device` event always starts a run. Containers that share a
 * log can even have the same id at once, which `run_id` tells apart. */
static struct sb_run *find_run(struct sb_merging *merging, const struct sb_log_event *event,
                               bool starts)
{
    sb_start_key(merging, 'r', event->pid, event->device);
    sb_key_string(merging, sb_log_string(event, "run_id"));
    void **known = sb_file_slot(merging);
    if (!*known || starts) {
        struct sb_run run = {
            .device = find_device(merging, starts ? event : NULL),
            .application = sb_copy_string(&merging->arena, sb_log_string(event, "application")),
            .pid = event->pid,
            .number = event->device,
            .order = merging->runs.count};
        *known = sb_copy(&merging->arena, &run, 1, sizeof run);
        SB_PUSH(&merging->arena, merging->runs, *known);
    }
    return *known;
}

static struct sb_checked_shader *checked_shader(struct sb_merging *merging, const char *hash)
{
    struct sb_report *report = merging->report;
    sb_start_key(merging, 'k', 0, 0);
    sb_key_string(merging, hash);
    void **known = sb_report_slot(merging);
    if (!*known) {
        *known = sb_alloc(report->arena, 1, sizeof(struct sb_checked_shader));
        SB_PUSH(report->arena, report->checked_shaders, *known);
    }
    return *known;
}

static void add_up(uint64_t *sum, uint64_t more)
{
    *sum = more > UINT64_MAX - *sum ? UINT64_MAX : *sum + more;
}

static void on_hit(struct sb_merging *merging, const struct sb_log_event *event)
{
    struct sb_report *report = merging->report;
    struct sb_mention at = {sb_kind_of_event(event),          sb_log_string(event, "file"),
                            sb_log_string(event, "function"), sb_log_string(event, "shader"),
                            sb_log_uint(event, "line"),       sb_log_uint(event, "word")};
    struct sb_sighting *sighting = sb_sight(merging, find_run(merging, event, false), at);
    struct sb_shader_site *of = sighting->of;
    if (!sighting->cell)
        sb_identify_site(report, of,
                         (struct sb_mentioned_code){sb_log_string(event, "source"),
                                                    sb_log_string(event, "statement"),
                                                    sb_log_uint(event, "statement_line")});
    if (!sighting->cell)
        sighting->cell = sb_find_cell(report, of->site, sighting->run->device);
    struct sb_report_cell *cell = sighting->cell;
    uint64_t count = sb_log_uint(event, "count");
    sighting->seen |= SB_SEEN_FIRED;
    cell->may_repeat |= sb_log_bool(event, "may_repeat");
    cell->is_minimum |= sb_log_bool(event, "at_least");
    add_up(&cell->hits, count);
    add_up(&cell->site->hits, count);
    if (!of->has_fired && strcmp(event->name, "catch") == 0) {
        struct sb_checked_shader *shader = checked_shader(merging, at.shader);
        SB_PUSH(report->arena, shader->sites, cell->site);
    }
    if (!of->has_fired && at.shader)
        SB_PUSH(report->arena, cell->site->shaders, sb_report_string(report, at.shader));
    of->has_fired = true;
    if (!report->counts_only)
        sb_keep_example(report, cell, event, merging->log.path);
}

static void note_checks(struct sb_merging *merging, const struct sb_run *run,
                        const struct sb_log_event *event)
{
    struct sb_checking checking = {run, checked_shader(merging, sb_log_string(event, "shader")), 0};
    struct json_object *names = sb_log_tree(event, "catch");
    for (size_t i = 0; i < sb_array_length(names); i++)
        checking.checks |=
            sb_checks_named(or_else(json_object_get_string(sb_array_item(names, i)), ""));
    SB_PUSH(&merging->arena, merging->checkings,
            sb_copy(&merging->arena, &checking, 1, sizeof checking));
}

static void close_checking(struct sb_merging *merging, const struct sb_checking *checking)
{
    sb_start_key(merging, 'q', (uintptr_t)checking->shader, (uintptr_t)checking->run->device);
    void **known = sb_report_slot(merging);
    if (!*known) {
        *known = sb_copy(merging->report->arena,
                         &(struct sb_checking_device){.device = checking->run->device}, 1,
                         sizeof(struct sb_checking_device));
        SB_PUSH(merging->report->arena, checking->shader->devices, *known);
    }
    struct sb_checking_device *device = *known;
    for (int check = 0; check < SB_CATCH_COUNT; check++) {
        device->runs[check] += checking->checks >> check & 1;
        device->clean_runs[check] +=
            checking->checks >> check & 1 && checking->run->ended && !checking->run->lost;
    }
}

static void on_shader(struct sb_merging *merging, const struct sb_log_event *event)
{
    const struct sb_run *run = find_run(merging, event, false);
    const char *shader = sb_log_string(event, "shader");
    const char *reason = or_else(sb_log_string(event, "reason"), "no reason is given");
    bool watched = sb_log_bool(event, "watched");
    bool live = sb_log_bool(event, "live");
    struct json_object *sites = sb_log_tree(event, "sites");
    for (size_t i = 0; i < sb_array_length(sites); i++) {
        struct json_object *site = sb_array_item(sites, i);
        struct sb_mention at = {sb_site_kind_named(sb_member_string(site, "kind")),
                                sb_member_string(site, "file"),
                                sb_member_string(site, "function"),
                                shader,
                                sb_member_uint(site, "line"),
                                sb_member_uint(site, "word")};
        if (at.kind->prints)
            continue;
        struct sb_sighting *sighting = sb_sight(merging, run, at);
        struct sb_mentioned_code code = {sb_member_string(site, "source"),
                                         sb_member_string(site, "statement"),
                                         sb_member_uint(site, "statement_line")};
        /* No later log can tell more of a site that has no line. */
        if (code.source || !at.file)
            sb_identify_site(merging->report, sighting->of, code);
        sighting->seen |= SB_SEEN_LISTED | (watched ? 0 : SB_SEEN_UNWATCHED) |
                          (live && at.kind == &sb_break_sites ? SB_SEEN_LIVE : 0);
        if (!watched && !sighting->reason)
            sighting->reason = sb_shared_string(merging, reason);
    }
    if (watched && sb_log_tree(event, "catch"))
        note_checks(merging, run, event);
    if (!watched)
        add_note(merging, (struct sb_report_note){.rule = "unwatched", .level = "warning"},
                 "shader %s was not watched on %s (%s): %s", or_else(shader, "?"),
                 run->device->name, run->device->driver, reason);
}

static void on_finding(struct sb_merging *merging, const struct sb_log_event *event)
{
    const char *severity = or_else(sb_log_string(event, "severity"), "");
    const char *level = strcmp(severity, "note") == 0 ? "note" : "warning";
    merging->has_findings = true;
    char rule[128];
    (void)snprintf(rule, sizeof rule, "check-%s", or_else(sb_log_string(event, "rule"), "?"));
    struct sb_report_note note = {.rule = rule,
                                  .level = strcmp(severity, "error") == 0 ? "error" : level,
                                  .raw_file = sb_source_path(merging, sb_log_string(event, "file")),
                                  .line = sb_log_uint(event, "line")};
    add_note(merging, note, "shader %s, word %" PRIu64 ": %s",
             or_else(sb_log_string(event, "path"), or_else(sb_log_string(event, "shader"), "?")),
             sb_log_uint(event, "word"), or_else(sb_log_string(event, "message"), "?"));
}

static void on_trace(struct sb_merging *merging, const struct sb_log_event *event)
{
    struct sb_report_note note = {.rule = "trace", .level = "warning"};
    const char *fault = sb_keep_trace(merging->report, event);
    if (fault)
        add_note(merging, note, "a trace in %s cannot be read: %s", merging->log.path, fault);
    note.level = "note";
    if (!merging->report->is_page)
        add_note(merging, note, "%s has traces, which `shaderbreak trace` and --format html show",
                 merging->log.path);
}

static void tick(const struct sb_merging *merging, bool clear)
{
    if (merging->log.tick)
        merging->log.tick(merging->log.context, merging->report->events, clear);
}

static void on_event(const struct sb_log_event *event, void *context)
{
    struct sb_merging *merging = context;
    struct sb_report_note warning = {.rule = event->name, .level = "warning"};
    if (merging->log.takes && !merging->log.takes(event, merging->log.context))
        return;
    if (++merging->report->events % EVENTS_PER_TICK == 0)
        tick(merging, false);
    if (sb_is_hit_event(event))
        on_hit(merging, event);
    else if (strcmp(event->name, "printf") == 0)
        add_up(&merging->report->printed_lines, 1);
    else if (strcmp(event->name, "trace") == 0)
        on_trace(merging, event);
    else if (strcmp(event->name, "dropped") == 0 &&
             strcmp(or_else(sb_log_string(event, "what"), ""), sb_trace_sites.name) == 0)
        add_note(merging, warning, "traces of shader %s had no room",
                 or_else(sb_log_string(event, "shader"), "?"));
    else if (strcmp(event->name, "ignored") == 0)
        add_note(
            merging, (struct sb_report_note){.rule = "ignored", .level = "note"},
            "the setting ignore silenced hits in %s",
            or_else(sb_log_string(event, "file"), or_else(sb_log_string(event, "shader"), "?")));
    else if (strcmp(event->name, "dropped") == 0 &&
             strcmp(or_else(sb_log_string(event, "what"), ""), sb_tally_sites.name) == 0)
        add_note(merging, warning, "shader %s had more different faults than can be told apart",
                 or_else(sb_log_string(event, "shader"), "?"));
    else if (strcmp(event->name, "dropped") == 0)
        add_note(merging, warning, "lines of a printf in %s had no room",
                 or_else(sb_log_string(event, "file"), "a shader"));
    else if (strcmp(event->name, "shader") == 0)
        on_shader(merging, event);
    else if (strcmp(event->name, "coverage") == 0)
        sb_add_coverage(merging, find_run(merging, event, false), event);
    else if (strcmp(event->name, "finding") == 0)
        on_finding(merging, event);
    else if (strcmp(event->name, "device") == 0)
        find_run(merging, event, true);
    else if (strcmp(event->name, "device_lost") == 0)
        find_run(merging, event, false)->lost = true;
    else if (strcmp(event->name, "end") == 0)
        find_run(merging, event, false)->ended = true;
    else if (strcmp(event->name, "setting") == 0)
        add_note(merging, warning, "%s", or_else(sb_log_string(event, "message"), "?"));
    else if (strcmp(event->name, "resume") == 0 && sb_log_string(event, "message"))
        add_note(merging, warning, "%s", sb_log_string(event, "message"));
    else if (strcmp(event->name, "breakpoint") == 0)
        add_note(merging, warning, "the breakpoint \"%s\" %s",
                 or_else(sb_log_string(event, "breakpoint"), "?"),
                 or_else(sb_log_string(event, "message"), "?"));
}

static void close_run(struct sb_merging *merging, const struct sb_run *run)
{
    struct sb_report *report = merging->report;
    report->runs++;
    run->device->runs++;
    if (run->ended && !run->lost)
        return;
    run->device->lost_runs += run->lost;
    run->device->unfinished_runs += !run->lost;
    const char *text = sb_format(
        &merging->arena, "%s: %s, process %" PRIu64 ", device %" PRIu64 ": %s", merging->log.path,
        or_else(run->application, "unnamed application"), run->pid, run->number,
        run->lost ? "the device was lost"
                  : "it crashed, was killed, or never destroyed the device");
    struct sb_broken_run broken = {run->device, run->lost, sb_report_string(report, text),
                                   merging->log.path};
    SB_PUSH(report->arena, report->broken_runs, broken);
}

static void before_complaint(void *context)
{
    tick(context, true);
}

enum sb_status sb_report_add_log(struct sb_report *report, struct sb_report_log log)
{
    const char *path = log.path;
    struct sb_merging merging = {
        .report = report,
        .log = log,
        .reading = {on_event, before_complaint, &merging, log.offset, .jobs = report->arena},
        .arena.serves = report->arena,
    };
    enum sb_status status = sb_read_log(path, &merging.reading);
    /* A job that ended early may have left a table half made. */
    if (report->arena->failure) {
        sb_arena_free(&merging.arena);
        sb_arena_fail(report->arena, report->arena->failure);
    }
    report->logs++;
    SB_EACH (run, merging.runs)
        close_run(&merging, *run);
    SB_EACH (checking, merging.checkings)
        close_checking(&merging, *checking);
    sb_close_sightings(&merging);

    struct sb_report_note error = {.rule = "log", .level = "error"};
    uint64_t torn = merging.reading.torn_lines;
    if (status != SB_STATUS_OK)
        add_note(&merging, error, "%s could not be read in full, so hits may be missing", path);
    else if (!merging.runs.count && !merging.has_findings)
        add_note(&merging, error, "%s has no run: the layer saw no device", path);
    if (torn)
        add_note(&merging, (struct sb_report_note){.rule = "log", .level = "warning"},
                 "%s has %" PRIu64 " torn line%s", path, torn, sb_plural(torn));
    sb_arena_free(&merging.arena);
    return status;
}
