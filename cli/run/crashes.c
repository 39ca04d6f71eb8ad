#include "cli/run/crashes.h"

#include "cli/common/cli.h"
#include "cli/common/locate.h"
#include "os/files.h"
#include "os/log.h"
#include "os/os.h"
#include "os/process.h"
#include "report/crash_notes.h"
#include "report/faults.h"
#include "report/log_lines.h"
#include "report/printf.h"
#include "spirv/ir/builder.h"
#include "spirv/sites/planner.h"

#include <stdio.h>
#include <string.h>

#define MAX_FILE_BYTES (SB_MAX_MODULE_BYTES + SB_MAX_CONTEXT_BYTES)

struct reading {
    struct sb_arena arena;
    const char *folder, *log, *run_id, *path;
    struct sb_crash_note note;
    struct sb_words parts[SB_PART_COUNT];
    struct sb_shader *shader; /* NULL until a site has hits */
    struct sb_plan plan;
};

static void require(struct reading *reading, bool condition)
{
    if (!condition)
        sb_arena_fail(&reading->arena,
                      "its files are damaged, or from another version of the layer");
}

static struct sb_file read_file(struct reading *reading, uint64_t number, const char *suffix)
{
    const char *path = sb_format(&reading->arena, SB_CRASH_FILE_FORMAT, reading->folder,
                                 reading->note.pid, reading->note.device, number, suffix);
    struct sb_file file = sb_os_read_file(&reading->arena, path, MAX_FILE_BYTES);
    require(reading, file.bytes);
    return file;
}

static void make_plan(struct reading *reading)
{
    const struct sb_crash_note *note = &reading->note;
    struct sb_file module = read_file(reading, note->shader, SB_CRASH_MODULE);
    const struct sb_shader *shader = reading->shader = sb_shader_read(module.bytes, module.size);
    require(reading, shader && shader->readable && note->entry < shader->module.entry_points.count);
    sb_make_plan(&reading->arena, shader, &shader->module.entry_points.items[note->entry],
                 &note->options, &reading->plan);
    require(reading, !reading->plan.obstacle && reading->plan.sites.count == note->sites.count);
}

static void put_out(struct reading *reading, enum sb_event_kind kind, const struct sb_hit *hit)
{
    struct sb_arena *arena = &reading->arena;
    const struct sb_event event = {kind, .hit = *hit};
    const struct sb_origin origin = {sb_os_time(arena),
                                     reading->note.pid,
                                     {.device = reading->note.device},
                                     .run_id = reading->run_id};
    (void)fprintf(stderr, "%s\n", sb_event_text(arena, &event));
    const char *line = sb_event_json(arena, &event, &origin);
    struct sb_os_log log;
    int error = sb_os_open_log(&log, sb_log_path(arena, reading->log, origin.pid));
    if (!error) {
        error = sb_os_write_log(&log, line, sb_is_torn_line);
        sb_os_close_log(&log);
    }
    if (error)
        sb_complain("cannot add that to the log: %s", strerror(error));
}

static struct sb_hit describe(struct reading *reading, const struct sb_planned_site *site)
{
    struct sb_arena *arena = &reading->arena;
    const struct sb_shader *shader = reading->shader;
    const struct sb_position *at = &site->position;
    const char *text =
        at->file ? sb_embedded_text(arena, &shader->module, &shader->sources, at->file) : NULL;
    return (struct sb_hit){
        .kind = site->kind,
        .breakpoint = site->breakpoint ? site->breakpoint->text : NULL,
        .shader = sb_format(arena, "%016" PRIx64, reading->note.shader),
        .entry = reading->plan.entry->name,
        .stage = reading->plan.stage,
        .position = *at,
        .source = text ? sb_source_line(arena, text, at->file, at->line) : NULL,
        .excerpt = sb_find_excerpt(arena, text, at->file, at->line),
        .working_folder = sb_os_real_path(arena, "."),
        .may_be_hidden = reading->plan.depth_test == SB_DEPTH_LATE,
        .best_effort = true,
        .unfinished = true,
        .is_posthumous = true,
        .pipeline.handle = reading->note.pipeline,
        .in_shader_object = reading->note.is_shader_object,
        .command.kind = reading->plan.stage->command,
    };
}

static const struct sb_location *locate(const struct sb_explainer *explainer,
                                        const struct sb_inst *inst)
{
    struct sb_location location = sb_locate(explainer->arena, explainer->shader, inst);
    return sb_copy(explainer->arena, &location, 1, sizeof location);
}

/* Each record has its tally's key, unless it is the last tally. */
static void report_faults(struct reading *reading, struct sb_hit hit, bool is_last,
                          const struct sb_harvest *harvest)
{
    static const uint32_t no_key[SB_KEY_WORDS];
    const struct sb_plan *plan = &reading->plan;
    const struct sb_explainer explainer = {&reading->arena, reading->shader, &plan->checks,
                                           .locate = locate};
    hit.samples.count = harvest->payloads.count;
    const uint32_t *key = hit.samples.count && !is_last
                              ? *harvest->payloads.items + sb_invocation_words(plan->stage)
                              : no_key;
    struct sb_events events = sb_fault_events(&explainer, plan, &hit, key, harvest->payloads.items);
    SB_EACH (event, events)
        put_out(reading, event->kind, &event->hit);
}

/* The window stands where the layer stopped reading. */
static void report_site(struct reading *reading, size_t index)
{
    struct sb_arena *arena = &reading->arena;
    const struct sb_channel *channel = &reading->note.sites.items[index].channel;
    const struct sb_words *counters = &reading->parts[SB_PART_COUNTERS];
    const struct sb_words *rings = &reading->parts[SB_PART_RINGS];
    require(reading, sb_channel_fits(channel, counters->count, rings->count));
    struct sb_site_reader reader = {.window = counters->items[channel->window]};
    struct sb_harvest harvest = sb_context_salvage(arena, channel, rings->items, reader);
    bool is_exact = sb_count_is_ticket(channel);
    uint64_t hits =
        is_exact ? counters->items[channel->tickets] - reader.window : harvest.payloads.count;
    if (!hits)
        return;
    if (!reading->shader)
        make_plan(reading);
    const struct sb_planned_site *site = &reading->plan.sites.items[index];
    require(reading, sb_payload_words(&reading->plan, site) <= channel->payload_words);
    struct sb_hit hit = describe(reading, site);
    hit.word = reading->note.sites.items[index].word;
    hit.count = site->kind->prints ? 1 : hits;
    hit.is_minimum = !is_exact && !site->kind->prints;
    if (site->kind == &sb_tally_sites) {
        report_faults(reading, hit, index + 1 == reading->plan.sites.count, &harvest);
        return;
    }
    hit.samples.items = sb_alloc(arena, harvest.payloads.count, sizeof *hit.samples.items);
    SB_EACH (payload, harvest.payloads) {
        hit.samples.count = site->kind->prints ? 0 : hit.samples.count;
        struct sb_sample *sample = &hit.samples.items[hit.samples.count++];
        *sample = sb_decode(arena, &reading->plan, site, *payload);
        if (!site->kind->prints)
            continue;
        hit.text = sb_format_printf(arena, site->format, sample->stack.items->locals);
        put_out(reading, SB_EVENT_PRINTF, &hit);
    }
    if (hit.samples.count > reading->note.options.samples)
        hit.samples.count = reading->note.options.samples;
    if (!site->kind->prints)
        put_out(reading, SB_EVENT_HIT, &hit);
}

static void read_note(void *context)
{
    struct reading *reading = context;
    struct sb_file file = sb_os_read_file(&reading->arena, reading->path, MAX_FILE_BYTES);
    /* An empty one is of a pipeline that was still being made. */
    if (!file.size)
        return;
    reading->note = sb_read_crash_note(&reading->arena, file.bytes, file.size);
    if (sb_os_is_running(reading->note.pid))
        return;
    for (size_t part = 0; part < SB_PART_COUNT; part++) {
        struct sb_crash_place place = reading->note.parts[part];
        struct sb_file memory = read_file(reading, place.file, SB_CRASH_MEMORY);
        size_t words = memory.size / sizeof(uint32_t);
        require(reading, place.word <= words);
        reading->parts[part] = (struct sb_words){(uint32_t *)(void *)memory.bytes + place.word,
                                                 .count = words - place.word};
    }
    for (size_t i = 0; i < reading->note.sites.count; i++)
        report_site(reading, i);
}

static void visit_note(const char *path, void *blank)
{
    const char *suffix = strrchr(path, '.');
    if (!suffix || strcmp(suffix, SB_CRASH_NOTE) != 0)
        return;
    struct reading reading = *(const struct reading *)blank;
    reading.path = path;
    if (!sb_arena_run(&reading.arena, read_note, &reading))
        sb_complain("cannot look for the last hits of a shader: %s", reading.arena.failure);
    sb_arena_free(&reading.plan.arena);
    sb_shader_free(reading.shader);
    sb_arena_free(&reading.arena);
}

void sb_report_last_hits(const char *folder, const char *log, const char *run_id)
{
    if (folder)
        sb_os_walk(folder, visit_note, &(struct reading){.folder = folder, log, .run_id = run_id});
}

const char *sb_open_crash_folder(struct sb_arena *arena)
{
    char *folder = sb_format(arena, "%s/shaderbreak-XXXXXX", sb_os_temporary_folder(arena));
    int error = sb_os_make_temporary_folder(folder);
    if (error)
        sb_complain("hits will not survive a crash: cannot make %s: %s", folder, strerror(error));
    return error ? NULL : sb_os_real_path(arena, folder);
}

static void remove_file(const char *path, void *unused)
{
    (void)unused;
    sb_os_remove(path);
}

void sb_close_crash_folder(const char *folder)
{
    if (!folder)
        return;
    sb_os_walk(folder, remove_file, NULL);
    sb_os_remove(folder);
}
