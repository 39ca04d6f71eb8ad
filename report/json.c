/* Events as lines of the log. The keys are a contract: docs/log-format.md. */
#include "base/table.h"
#include "report/coverage.h"
#include "report/event.h"
#include "report/faults.h"
#include "report/json_tree.h"
#include "report/trace.h"
#include "report/values.h"
#include "spirv/debuginfo/build_id.h"
#include "spirv/sites/planner.h"

#include <inttypes.h>
#include <stdlib.h>

static void put_handle(struct sb_json to, const char *key, uint64_t handle)
{
    sb_json_string(to, key, handle ? sb_format(to.arena, "0x%" PRIx64, handle) : NULL);
}

static void put_line(struct sb_json to, const char *file, uint32_t line)
{
    sb_json_string(to, "file", file);
    if (file)
        sb_json_uint(to, "line", line);
    else
        sb_json_null(to, "line");
}

void sb_put_position(struct sb_json to, const struct sb_position *position)
{
    sb_json_string(to, "function", position->function);
    put_line(to, position->file, position->line);
}

/* An empty list is left out. */
static void put_texts(struct sb_json to, const char *key, struct sb_texts texts)
{
    if (!texts.count)
        return;
    struct sb_json list = sb_json_array(to, key);
    SB_EACH (text, texts)
        sb_json_string(list, NULL, *text);
}

static void put_labels(struct sb_json to, const char *key, struct sb_labels labels)
{
    struct sb_json names = sb_json_array(to, key);
    SB_EACH (label, labels)
        sb_json_string(names, NULL, label->name);
}

static void put_command(struct sb_json to, const struct sb_command *command)
{
    sb_json_uint(to, "candidates", command->candidates);
    if (command->candidates == 1)
        sb_json_uint(to, "index", command->index);
    else
        sb_json_null(to, "index");
    put_labels(to, "labels", command->labels);
    sb_json_string(to, "buffer", command->buffer.name);
    put_handle(to, "buffer_handle", command->buffer.handle);
    sb_json_string(to, "queue", command->queue.name);
    put_labels(to, "queue_labels", command->queue_labels);
}

static void put_invocation(struct sb_json to, const struct sb_sample *sample)
{
    struct sb_json invocation = sb_json_object(to, "invocation");
    SB_EACH (id, sample->invocation)
        sb_put_datum(invocation, id->name, id);
}

static void put_operands(struct sb_json to, const struct sb_sample *sample)
{
    if (sample->lacks_operands) {
        sb_json_null(to, "operands");
        return;
    }
    struct sb_json operands = sb_json_array(to, "operands");
    SB_EACH (operand, sample->operands)
        sb_put_datum(operands, NULL, operand);
}

/* An empty list is left out. */
static void put_variables(struct sb_json to, const char *key, const char *described_key,
                          struct sb_data variables)
{
    if (!variables.count)
        return;
    struct sb_json list = sb_json_array(to, key);
    SB_EACH (variable, variables)
        sb_put_variable(sb_json_object(list, NULL), variable);
    if (described_key)
        sb_describe_data(to, described_key, variables);
}

static void put_sample(struct sb_json to, const struct sb_sample *sample, bool describes)
{
    put_invocation(to, sample);
    if (describes)
        sb_describe_data(to, "ids", sample->invocation);
    struct sb_json stack = sb_json_array(to, "stack");
    SB_EACH (frame, sample->stack) {
        struct sb_json entry = sb_json_object(stack, NULL);
        sb_put_position(entry, &frame->position);
        struct sb_json locals = sb_json_array(entry, "locals");
        SB_EACH (local, frame->locals)
            sb_put_variable(sb_json_object(locals, NULL), local);
        if (describes)
            sb_describe_data(entry, "variables", frame->locals);
        if (frame->omitted)
            sb_json_uint(entry, "omitted", frame->omitted);
    }
    put_variables(to, "shown", describes ? "shown_variables" : NULL, sample->shown);
    put_variables(to, "globals", describes ? "global_variables" : NULL, sample->globals);
    if (sample->omitted_globals)
        sb_json_uint(to, "omitted_globals", sample->omitted_globals);
    if (sample->is_paused)
        sb_json_bool(to, "paused", true);
    if (sample->stack_is_cut)
        sb_json_bool(to, "stack_cut", true);
}

static void put_site(struct sb_json to, const struct sb_hit *hit)
{
    sb_json_string(to, "shader", hit->shader);
    sb_json_string(to, "stage", hit->stage->name);
    sb_json_string(to, "entry", hit->entry);
    sb_put_position(to, &hit->position);
    sb_json_uint(to, "word", hit->word);
    sb_json_string(to, "pipeline", hit->pipeline.name);
    put_handle(to, "pipeline_handle", hit->pipeline.handle);
    sb_json_bool(to, "shader_object", hit->in_shader_object);
    sb_json_bool(to, "best_effort", hit->best_effort);
    if (sb_may_repeat(hit->stage))
        sb_json_bool(to, "may_repeat", true);
    if (hit->is_minimum)
        sb_json_bool(to, "at_least", true);
}

static void put_printed(struct sb_json to, const struct sb_hit *hit)
{
    sb_json_string(to, "text", hit->text);
    put_site(to, hit);
    put_invocation(to, hit->samples.items);
    if (hit->command.by_command)
        put_command(sb_json_object(to, "command"), &hit->command);
}

static void put_traced(struct sb_json to, const struct sb_hit *hit)
{
    sb_json_string(to, "trace", hit->text);
    put_site(to, hit);
    put_command(sb_json_object(to, "command"), &hit->command);
    put_invocation(to, hit->samples.items);
    sb_json_uint(to, "matched", hit->matched);
    if (hit->stage->model == SpvExecutionModelFragment)
        sb_json_bool(to, "may_be_hidden", hit->may_be_hidden);
    if (hit->is_history)
        sb_json_bool(to, "history", true);
    sb_put_trace(to, hit->trace);
}

static void put_dropped(struct sb_json to, const struct sb_hit *hit)
{
    sb_json_string(to, "what", hit->kind->name);
    sb_json_uint(to, "count", hit->count);
    put_site(to, hit);
    if (hit->command.by_command)
        put_command(sb_json_object(to, "command"), &hit->command);
}

static void put_breakpoint(struct sb_json to, const struct sb_breakpoint_event *event)
{
    sb_json_string(to, "breakpoint", event->breakpoint);
    sb_json_string(to, "shader", event->shader);
    sb_json_bool(to, "watched", event->is_placed);
    sb_json_nonzero(to, "line", event->line);
    sb_json_string(to, "message", event->message);
}

/* One of a single line is in `source` already. */
static void put_statement(struct sb_json to, const struct sb_excerpt *excerpt)
{
    if (excerpt->statement_first == excerpt->statement_last)
        return;
    sb_json_string(
        to, "statement",
        sb_excerpt_lines(to.arena, excerpt, excerpt->statement_first, excerpt->statement_last));
    sb_json_uint(to, "statement_line", excerpt->statement_first);
}

static void put_hit(struct sb_json to, const struct sb_hit *hit, bool for_debugger)
{
    if (hit->fault)
        sb_put_fault(to, hit);
    else
        sb_json_string(to, "kind", hit->kind->name);
    if (hit->breakpoint)
        sb_json_string(to, "breakpoint", hit->breakpoint);
    put_site(to, hit);
    sb_json_string(to, "source", hit->source);
    put_statement(to, &hit->excerpt);
    if (hit->excerpt.text) {
        sb_json_string(to, "excerpt", hit->excerpt.text);
        sb_json_uint(to, "excerpt_line", hit->excerpt.first_line);
    }
    put_texts(to, "listing", hit->listing);
    if (hit->stage->model == SpvExecutionModelFragment)
        sb_json_bool(to, "may_be_hidden", hit->may_be_hidden);
    sb_json_bool(to, "source_from_disk", hit->source_from_disk);
    if (hit->pause.number) {
        sb_json_uint(to, "pause", hit->pause.number);
        sb_json_uint(to, "timeout_ms", hit->pause.timeout_ms);
    } else {
        sb_json_uint(to, "count", hit->count);
    }
    put_command(sb_json_object(to, "command"), &hit->command);
    struct sb_json samples = sb_json_array(to, "samples");
    SB_EACH (sample, hit->samples) {
        struct sb_json entry = sb_json_object(samples, NULL);
        put_sample(entry, sample, for_debugger && hit->pause.number);
        if (hit->fault)
            put_operands(entry, sample);
    }
}

static void put_ignored(struct sb_json to, const struct sb_hit *hit)
{
    sb_json_string(to, hit->fault ? "check" : "kind", hit->kind->name);
    put_site(to, hit);
    sb_json_uint(to, "count", hit->count);
}

static void put_resume(struct sb_json to, const struct sb_event *event)
{
    static const char *const reasons[] = {
        [SB_RESUMED_BY_CONTINUE] = "continue", [SB_RESUMED_BY_DETACH] = "detach",
        [SB_RESUMED_BY_TIMEOUT] = "timeout",   [SB_RESUMED_BY_STALL] = "stalled",
        [SB_RESUMED_BY_DRIVER] = "driver",     [SB_RESUMED_AT_ONCE] = "driver",
    };
    sb_json_uint(to, "pause", event->resume.pause);
    sb_json_string(to, "reason", reasons[event->resume.reason]);
    sb_json_string(to, "message", sb_event_text(to.arena, event));
}

static void put_break_at(struct sb_json to, const struct sb_device_event *device)
{
    SB_ARRAY(const char *) lists[2] = {0};
    SB_EACH (text, device->break_at) {
        bool is_taken = false;
        SB_EACH (breakpoint, device->breakpoints)
            is_taken |= strcmp(breakpoint->text, *text) == 0;
        SB_PUSH(to.arena, lists[is_taken], *text);
    }
    put_texts(to, "break_at", (struct sb_texts){lists[true].items, lists[true].count});
    put_texts(to, "bad_break_at", (struct sb_texts){lists[false].items, lists[false].count});
}

static void put_device(struct sb_json to, const struct sb_device_event *device)
{
    uint32_t version = device->api_version;
    sb_json_string(to, "application", device->application);
    sb_json_string(to, "name", device->name);
    sb_json_uint(to, "vendor_id", device->vendor_id);
    sb_json_uint(to, "device_id", device->device_id);
    sb_json_string(to, "driver", device->driver);
    sb_json_string(to, "api_version",
                   sb_format(to.arena, "%u.%u.%u", version >> 22 & 0x7f, version >> 12 & 0x3ff,
                             version & 0xfff));
    sb_json_bool(to, "survives_crash", device->survives_crash);
    put_break_at(to, device);
    put_texts(to, "shaders", device->shaders);
}

static int by_file_then_place(const void *a, const void *b)
{
    const struct sb_source *left = *(const struct sb_source *const *)a;
    const struct sb_source *right = *(const struct sb_source *const *)b;
    int order = strcmp(left->file, right->file);
    return order ? order : (left > right) - (left < right);
}

/* Each once, in the module's order, which has the main file first. */
static void put_files(struct sb_json list, const struct sb_sources *sources)
{
    size_t count = sources->list.count;
    const struct sb_source **sorted = sb_alloc(list.arena, count, sizeof(struct sb_source *));
    bool *is_repeated = sb_alloc(list.arena, count, sizeof *is_repeated);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &sources->list.items[i];
    qsort(sorted, count, sizeof(struct sb_source *), by_file_then_place);
    for (size_t i = 1; i < count; i++)
        is_repeated[sorted[i] - sources->list.items] =
            strcmp(sorted[i - 1]->file, sorted[i]->file) == 0;
    for (size_t i = 0; i < count; i++) {
        const char *file = sources->list.items[i].file;
        if (!is_repeated[i] && *file && !sb_is_our_header(file))
            sb_json_string(list, NULL, file);
    }
}

static void put_module(struct sb_json to, const struct sb_module_event *event)
{
    const struct sb_shader *shader = event->shader;
    sb_json_string(to, "shader", shader->hash);
    struct sb_json entries = sb_json_array(to, "entries");
    SB_EACH (entry, shader->module.entry_points) {
        struct sb_json item = sb_json_object(entries, NULL);
        sb_json_string(item, "stage", sb_stage(entry->model)->name);
        sb_json_string(item, "entry", entry->name);
    }
    put_files(sb_json_array(to, "files"), &shader->sources);
    sb_json_bool(to, "has_lines", sb_detail_of(&shader->module) >= SB_DETAIL_LINES);
    sb_json_bool(to, "chosen", event->is_chosen);
    put_texts(to, "globs", event->globs);
}

static void put_setting(struct sb_json to, const struct sb_event *event)
{
    bool is_glob = event->kind == SB_EVENT_UNMATCHED_GLOB;
    bool is_trace = event->kind == SB_EVENT_IDLE_TRACE;
    sb_json_string(to, "message",
                   is_glob || is_trace ? sb_event_text(to.arena, event) : event->setting);
    if (is_trace)
        sb_json_string(to, "trace", event->idle_trace.request);
    if (is_glob)
        sb_json_string(to, "glob", event->glob);
}

/* It tells apart the sites of two files with one name. `files` has those that are split already. */
static void put_site_source(struct sb_json to, const struct sb_shader *shader,
                            const struct sb_position *at, struct sb_table **files)
{
    struct sb_arena *arena = to.arena;
    void **slot = sb_table_slot(arena, files, at->file, strlen(at->file));
    if (!*slot) {
        struct sb_split_source *split = sb_split_source(
            arena, sb_embedded_text(arena, &shader->module, &shader->sources, at->file), at->file);
        *slot = sb_copy(arena, &split, 1, sizeof(struct sb_split_source *));
    }
    struct sb_excerpt excerpt = sb_excerpt_of(arena, *(struct sb_split_source **)*slot, at->line);
    if (excerpt.text)
        sb_json_string(to, "source", sb_excerpt_lines(arena, &excerpt, at->line, at->line));
    put_statement(to, &excerpt);
}

static void put_shader(struct sb_json to, const struct sb_shader_event *event)
{
    sb_json_string(to, "shader", event->shader ? event->shader->hash : NULL);
    sb_json_string(to, "stage", event->stage);
    sb_json_string(to, "entry", event->entry);
    struct sb_json sites = sb_json_array(to, "sites");
    struct sb_table *files = NULL;
    for (size_t i = 0; event->shader && event->plan && i < sb_placed_sites(event->plan).count;
         i++) {
        const struct sb_planned_site *site = &event->plan->sites.items[i];
        struct sb_json entry = sb_json_object(sites, NULL);
        sb_json_string(entry, "kind", site->kind->name);
        if (site->breakpoint)
            sb_json_string(entry, "breakpoint", site->breakpoint->text);
        sb_put_position(entry, &site->position);
        sb_json_uint(entry, "word", sb_own_offset(event->shader, site->inst));
        if (site->position.file && !site->kind->prints)
            put_site_source(entry, event->shader, &site->position, &files);
    }
    if (event->shader) {
        put_files(sb_json_array(to, "files"), &event->shader->sources);
        sb_json_bool(to, "has_lines",
                     event->shader->readable &&
                         sb_detail_of(&event->shader->module) >= SB_DETAIL_LINES);
    }
    if (event->plan && event->plan->checks.options.checks) {
        struct sb_json names = sb_json_array(to, "catch");
        for (enum sb_catch check = 0; check < SB_CATCH_COUNT; check++)
            if (sb_catches(&event->plan->checks.options, check))
                sb_json_string(names, NULL, sb_fault_kinds[check].name);
        sb_json_uint(to, "checks", sb_count_suspects(&event->plan->checks));
        sb_json_uint(to, "unchecked", event->plan->checks.unchecked);
    }
    if (event->dump)
        sb_json_string(to, "dump", event->dump);
    if (event->shader && *sb_shipped(event->shader)->replaced)
        sb_json_string(to, "replaces", sb_shipped(event->shader)->replaced);
    if (event->shader && event->shader->debug_module_path)
        sb_json_string(to, "twin", event->shader->debug_module_path);
    if (event->plan && (event->plan->control.is_live || event->plan->control.gates_breaks))
        sb_json_bool(to, "live", true);
    sb_json_bool(to, "watched", !event->reason);
    sb_json_string(to, "reason", event->reason);
    if (event->reason && event->by_choice)
        sb_json_bool(to, "by_choice", true);
}

static void put_finding(struct sb_json to, const struct sb_finding_event *event)
{
    const struct sb_finding *finding = event->finding;
    sb_json_string(to, "severity", sb_severity_name(sb_rule_severity(finding->rule)));
    sb_json_string(to, "rule", sb_rule_name(finding->rule));
    sb_json_string(to, "message", finding->message);
    sb_json_string(to, "shader", event->shader);
    sb_json_uint(to, "word", finding->word);
    put_line(to, finding->file, finding->line);
    if (event->path)
        sb_json_string(to, "path", event->path);
}

struct line {
    const struct sb_event *event;
    const struct sb_origin *origin;
};

/* A site's event has the time of its work, and any other that of its making. */
static void put_moment(struct sb_json to, const struct sb_event *event, struct sb_moment moment)
{
    const struct sb_command *command =
        sb_is_from_site(event) && event->hit.command.was_submitted ? &event->hit.command : NULL;
    sb_json_nonzero(to, "device", moment.device);
    if (moment.is_timed) {
        sb_json_uint(to, "frame", command ? command->frame : moment.frame);
        sb_json_uint(to, "submit", command ? command->submit : moment.submit);
    } else if (moment.device) {
        sb_json_null(to, "frame");
        sb_json_null(to, "submit");
    }
    if (command && command->last_frame != command->frame)
        sb_json_uint(to, "last_frame", command->last_frame);
}

static void put_event(struct sb_json to, const void *context)
{
    static const char *const names[] = {
        [SB_EVENT_DEVICE] = "device",
        [SB_EVENT_SHADER] = "shader",
        [SB_EVENT_FINDING] = "finding",
        [SB_EVENT_HIT] = "hit",
        [SB_EVENT_CATCH] = "catch",
        [SB_EVENT_IGNORED] = "ignored",
        [SB_EVENT_SETTING] = "setting",
        [SB_EVENT_DEVICE_LOST] = "device_lost",
        [SB_EVENT_END] = "end",
        [SB_EVENT_TRACE] = "trace",
        [SB_EVENT_COVERAGE] = "coverage",
        [SB_EVENT_IDLE_TRACE] = "setting",
        [SB_EVENT_PRINTF] = "printf",
        [SB_EVENT_DROPPED] = "dropped",
        [SB_EVENT_BREAKPOINT] = "breakpoint",
        [SB_EVENT_PAUSE] = "pause",
        [SB_EVENT_RESUME] = "resume",
        [SB_EVENT_MODULE] = "module",
        [SB_EVENT_UNMATCHED_GLOB] = "setting",
        [SB_EVENT_SETTING_NOTE] = "setting",
    };
    const struct line *line = context;
    const struct sb_event *event = line->event;
    sb_json_uint(to, "format", SB_LOG_FORMAT);
    sb_json_string(to, "event", names[event->kind]);
    sb_json_string(to, "time", line->origin->time);
    sb_json_uint(to, "pid", line->origin->pid);
    put_moment(to, event, line->origin->moment);
    if (line->origin->run_id)
        sb_json_string(to, "run_id", line->origin->run_id);
    if (line->origin->for_debugger)
        sb_json_string(to, "report", sb_event_text(to.arena, event));

    if (event->kind == SB_EVENT_DEVICE)
        put_device(to, &event->device);
    else if (event->kind == SB_EVENT_MODULE)
        put_module(to, &event->module);
    else if (event->kind == SB_EVENT_SHADER)
        put_shader(to, &event->shader);
    else if (event->kind == SB_EVENT_FINDING)
        put_finding(to, &event->finding);
    else if (event->kind == SB_EVENT_HIT || event->kind == SB_EVENT_CATCH ||
             event->kind == SB_EVENT_PAUSE)
        put_hit(to, &event->hit, line->origin->for_debugger);
    else if (event->kind == SB_EVENT_IGNORED)
        put_ignored(to, &event->hit);
    else if (event->kind == SB_EVENT_RESUME)
        put_resume(to, event);
    else if (event->kind == SB_EVENT_TRACE)
        put_traced(to, &event->hit);
    else if (event->kind == SB_EVENT_COVERAGE)
        sb_put_coverage(to, event->coverage);
    else if (event->kind == SB_EVENT_PRINTF)
        put_printed(to, &event->hit);
    else if (event->kind == SB_EVENT_DROPPED)
        put_dropped(to, &event->hit);
    else if (event->kind == SB_EVENT_BREAKPOINT)
        put_breakpoint(to, &event->breakpoint);
    else if (event->kind == SB_EVENT_SETTING || event->kind == SB_EVENT_SETTING_NOTE ||
             event->kind == SB_EVENT_UNMATCHED_GLOB || event->kind == SB_EVENT_IDLE_TRACE)
        put_setting(to, event);
}

const char *sb_event_json(struct sb_arena *arena, const struct sb_event *event,
                          const struct sb_origin *origin)
{
    return sb_json_line(arena, put_event, &(struct line){event, origin});
}
