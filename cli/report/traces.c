/* Keeps what a page shows of a trace. The page's script only chooses among texts that are made
 * here. */
#include "cli/report/traces.h"

#include "cli/trace/trace_text.h"
#include "report/values.h"

#define MAX_TRACES 32
#define MAX_BYTES ((size_t)8 << 20) /* of all traces together */
#define MAX_STEPS 2000
#define MAX_QUESTIONS 16

struct keeping {
    struct sb_arena arena;
    struct sb_report *report;
    const struct sb_log_event *event;
    struct sb_shown_trace shown;
    struct sb_report_trace kept;
    const char *fault;
};

static const char *keep(struct keeping *k, const char *text)
{
    k->report->trace_bytes += strlen(text);
    return sb_copy_string(k->report->arena, text);
}

static void add_variables(struct sb_string *text, struct sb_data variables)
{
    SB_EACH (variable, variables)
        sb_add_line(text, "    %s = %s", variable->name, sb_datum_text(text->arena, variable));
}

static void keep_step(struct keeping *k, size_t step)
{
    const struct sb_logged_trace *trace = &k->shown.trace;
    struct sb_string text = {.arena = &k->arena};
    sb_add_line(&text, "step %zu of %zu, at %s%s", step + 1, trace->steps.count,
                sb_place_text(&k->shown, step),
                step == trace->gap ? ", after the steps that were cut out" : "");
    sb_add_line(&text, "  %s", sb_step_text(&k->shown, step));
    sb_add_line(&text, "before it:");
    struct sb_sample sample = sb_sample_at_step(&k->arena, trace, step);
    SB_EACH (frame, sample.stack) {
        sb_add_line(&text, "  %s(), line %u", frame->position.function, frame->position.line);
        add_variables(&text, frame->locals);
    }
    const struct sb_position *at = &sb_place_of_step(trace, step)->position;
    const struct sb_trace_source *source = sb_trace_source(trace, at->file);
    struct sb_report_step kept = {keep(k, text.bytes.items),
                                  source ? (size_t)(source - trace->sources.items) : 0,
                                  source ? at->line : 0};
    SB_PUSH(k->report->arena, k->kept.steps, kept);
}

static void keep_steps(struct keeping *k)
{
    size_t count = k->shown.trace.steps.count;
    struct sb_passage all = {0, count, 0};
    struct sb_passages passages =
        count > MAX_STEPS ? sb_fold_loops(&k->shown) : (struct sb_passages){&all, 1, 1};
    SB_EACH (passage, passages)
        for (size_t step = passage->first;
             !passage->rounds && step < passage->end && k->kept.steps.count < MAX_STEPS &&
             k->report->trace_bytes < MAX_BYTES;
             step++)
            keep_step(k, step);
    k->kept.omitted_steps = count - k->kept.steps.count;
}

/* The outputs, and then what was set last. */
static void keep_reasons(struct keeping *k)
{
    const struct sb_logged_trace *trace = &k->shown.trace;
    SB_ARRAY(const char *) asked = {0};
    for (size_t i = trace->values.count;
         i-- && asked.count < MAX_QUESTIONS && k->report->trace_bytes < MAX_BYTES;) {
        const struct sb_logged_value *value = &trace->values.items[i];
        bool is_left_out =
            value->role != SB_AS_OUTPUT && value->role != SB_AS_SET && value->role != SB_AS_DISCARD;
        const char *name = is_left_out ? NULL : sb_logged_name(&k->arena, value);
        SB_EACH (earlier, asked)
            is_left_out = is_left_out || strcmp(*earlier, name) == 0;
        struct sb_reasons reasons;
        if (is_left_out || !sb_find_reasons(&k->shown, name, SIZE_MAX, &reasons))
            continue;
        SB_PUSH(&k->arena, asked, name);
        SB_PUSH(k->report->arena, k->kept.reasons, keep(k, sb_reasons_text(&k->shown, &reasons)));
    }
}

static void keep_trace(void *context)
{
    struct keeping *k = context;
    k->fault = sb_open_trace(&k->arena, k->event, &k->shown);
    if (k->fault)
        return;
    struct sb_string heading = {.arena = &k->arena};
    sb_append(&heading, sb_trace_heading(&k->shown));
    sb_add_line(&heading, "  %s", sb_outcome_text(&k->shown));
    if (k->shown.is_history)
        sb_add_line(&heading, "  note: " SB_HISTORY_NOTE);
    k->kept.heading = keep(k, heading.bytes.items);
    const char *listing = sb_trace_listing(&k->shown, true);
    k->kept.listing =
        keep(k, strlen(listing) < MAX_BYTES ? listing : "It is too long for this page.\n");
    keep_reasons(k);
    for (size_t i = 0; i < k->shown.trace.sources.count; i++) {
        struct sb_string text = {.arena = &k->arena};
        sb_append(&text, "");
        SB_EACH (line, k->shown.lines[i])
            sb_add_line(&text, "%s", *line);
        SB_PUSH(k->report->arena, k->kept.sources, keep(k, text.bytes.items));
    }
    keep_steps(k);
    SB_PUSH(k->report->arena, k->report->traces, k->kept);
}

const char *sb_keep_trace(struct sb_report *report, const struct sb_log_event *event)
{
    report->trace_count++;
    if (!report->is_page || report->traces.count == MAX_TRACES || report->trace_bytes >= MAX_BYTES)
        return NULL;
    struct keeping k = {.report = report, event};
    if (!sb_arena_run(&k.arena, keep_trace, &k))
        k.fault = "there is no memory for it";
    sb_arena_free(&k.arena);
    return k.fault;
}
