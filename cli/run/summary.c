#include "cli/run/summary.h"

#include "base/table.h"
#include "cli/common/json_read.h"
#include "cli/common/log_reader.h"
#include "cli/report/coverage.h"
#include "os/os.h"
#include "report/event.h"
#include "report/short_paths.h"
#include "report/strings.h"
#include "spirv/sites/planner.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAX_LISTED 20

/* Only a new text takes memory, so a long run costs no more than a short one. */
SB_PRINTF(4, 5)
static struct sb_summary_row *tally(struct sb_arena *arena, struct sb_tallies *tallies,
                                    uint64_t count, const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    void **known = sb_table_slot(arena, &tallies->by_text, text, strlen(text));
    if (!*known) {
        struct sb_summary_row first = {.text = sb_copy_string(arena, text)};
        *known = sb_copy(arena, &first, 1, sizeof first);
        SB_PUSH(arena, tallies->list, *known);
    }
    ((struct sb_summary_row *)*known)->count += count;
    return *known;
}

static const char *text_of(const struct sb_log_event *event, const char *key)
{
    const char *text = sb_log_string(event, key);
    return text ? text : "?";
}

/* Two files of one name can have different code on one line, and then each row shows its own. */
static void add_hit_in_file(struct sb_run_summary *summary, const struct sb_log_event *event,
                            const char *kind)
{
    struct sb_arena *arena = summary->arena;
    struct sb_summary_row *row =
        tally(arena, &summary->sites, 0, "%s:%" PRIu64 ": %s in %s()", text_of(event, "file"),
              sb_log_uint(event, "line"), kind, text_of(event, "function"));
    const char *source = sb_log_string(event, "statement");
    source = source ? source : sb_log_string(event, "source");
    char code[2048];
    sb_one_line(source ? source : "", code, sizeof code);
    if (*code && !row->code)
        row->code = sb_copy_string(arena, code);
    if (*code && strcmp(code, row->code) != 0) {
        row->shows_code = true;
        row = tally(arena, &summary->sites, 0, "%s (%s)", row->text, code);
    }
    row->count += sb_log_uint(event, "count");
}

static void add_hit(struct sb_run_summary *summary, const struct sb_log_event *event)
{
    uint64_t count = sb_log_uint(event, "count");
    const char *file = sb_log_string(event, "file");
    const char *kind = sb_kind_of_event(event)->title;
    const char *operation = sb_log_string(event, "operation");
    char fault[256];
    if (operation) {
        (void)snprintf(fault, sizeof fault, "%s (%s)", kind, operation);
        kind = fault;
    }
    summary->hits += count;
    summary->may_repeat |= sb_log_bool(event, "may_repeat");
    summary->is_minimum |= sb_log_bool(event, "at_least");
    summary->lacks_lines |= !file;
    if (file)
        add_hit_in_file(summary, event, kind);
    else
        tally(summary->arena, &summary->sites, count, "shader %s, word %" PRIu64 ": %s in %s()",
              text_of(event, "shader"), sb_log_uint(event, "word"), kind,
              text_of(event, "function"));
}

static void add_shader(struct sb_run_summary *summary, const struct sb_log_event *event)
{
    const char *hash = sb_log_string(event, "shader");
    const char *stage = text_of(event, "stage");
    const char *entry = text_of(event, "entry");
    if (sb_log_string(event, "dump"))
        return;
    if (sb_log_bool(event, "watched")) {
        if (sb_log_uint(event, "unchecked"))
            tally(summary->arena, &summary->unchecked, 1, "%" PRIu64 " %s %s %s",
                  sb_log_uint(event, "unchecked"), text_of(event, "shader"), stage, entry);
        summary->is_live |= sb_log_bool(event, "live");
        tally(summary->arena, &summary->watched, 1, "%s %s %s", text_of(event, "shader"), stage,
              entry);
        return;
    }
    summary->could_not_watch |= !sb_log_bool(event, "by_choice");
    const char *file = sb_member_string(sb_array_item(sb_log_tree(event, "sites"), 0), "file");
    if (hash)
        tally(summary->arena, &summary->unwatched, 1, "%s%sshader %s (%s, %s): %s",
              file ? file : "", file ? ", " : "", hash, stage, entry, text_of(event, "reason"));
    else
        tally(summary->arena, &summary->unwatched, 1, "a shader whose code was not seen: %s",
              text_of(event, "reason"));
}

static void add_finding(struct sb_run_summary *summary, const struct sb_log_event *event)
{
    const char *severity = text_of(event, "severity");
    bool is_format = strcmp(text_of(event, "rule"), sb_rule_name(SB_RULE_PRINTF_FORMAT)) == 0;
    summary->warnings += !is_format && strcmp(severity, "warning") == 0;
    if (is_format && sb_log_string(event, "file"))
        tally(summary->arena, &summary->remarks, 1, "%s:%" PRIu64 ": %s", text_of(event, "file"),
              sb_log_uint(event, "line"), text_of(event, "message"));
    else if (is_format)
        tally(summary->arena, &summary->remarks, 1, "shader %s: %s", text_of(event, "shader"),
              text_of(event, "message"));
    if (strcmp(severity, "error") == 0)
        tally(summary->arena, &summary->errors, 1, "shader %s: %s [%s]", text_of(event, "shader"),
              text_of(event, "message"), text_of(event, "rule"));
}

/* It may have loaded the layer after it was last looked at. */
static void acquit(struct sb_missed_children *missed, uint64_t pid)
{
    size_t kept = 0;
    SB_EACH (child, *missed)
        if (child->pid != pid)
            missed->items[kept++] = *child;
    missed->count = kept;
}

static bool add_event(const struct sb_log_event *event, void *context)
{
    struct sb_run_summary *summary = context;
    const char *name = event->name;
    if (strcmp(text_of(event, "run_id"), summary->run_id) != 0)
        return false;
    sb_note_for_misses(&summary->misses, event);
    if (sb_is_hit_event(event)) {
        add_hit(summary, event);
    } else if (strcmp(name, "ignored") == 0) {
        summary->silenced += sb_log_uint(event, "count");
    } else if (strcmp(name, "shader") == 0) {
        add_shader(summary, event);
    } else if (strcmp(name, "finding") == 0) {
        add_finding(summary, event);
    } else if (strcmp(name, "device") == 0) {
        summary->devices++;
        acquit(&summary->missed, sb_log_uint(event, "pid"));
        tally(summary->arena, &summary->device_names, 1, "%s, driver %s", text_of(event, "name"),
              text_of(event, "driver"));
    } else if ((strcmp(name, "setting") == 0 && !sb_log_string(event, "glob") &&
                !sb_log_string(event, "trace")) ||
               (strcmp(name, "resume") == 0 && sb_log_string(event, "message"))) {
        tally(summary->arena, &summary->remarks, 1, "%s", text_of(event, "message"));
    } else if (strcmp(name, "breakpoint") == 0 && sb_log_string(event, "shader")) {
        tally(summary->arena, &summary->remarks, 1, "the breakpoint \"%s\" %s",
              text_of(event, "breakpoint"), text_of(event, "message"));
    } else if (strcmp(name, "dropped") == 0 &&
               strcmp(text_of(event, "what"), sb_tally_sites.name) == 0) {
        summary->hits += sb_log_uint(event, "count");
        tally(summary->arena, &summary->sites, sb_log_uint(event, "count"),
              "shader %s: other faults, too many to tell apart", text_of(event, "shader"));
    } else if (strcmp(name, "dropped") == 0 &&
               strcmp(text_of(event, "what"), sb_trace_sites.name) == 0) {
        summary->dropped_traces += sb_log_uint(event, "count");
    } else if (strcmp(name, "dropped") == 0) {
        summary->dropped += sb_log_uint(event, "count");
    }
    summary->printed += strcmp(name, "printf") == 0;
    summary->traces += strcmp(name, "trace") == 0;
    summary->ended += strcmp(name, "end") == 0;
    summary->lost += strcmp(name, "device_lost") == 0;
    return true;
}

void sb_sum_up_log(struct sb_run_summary *summary, const char *path, uint64_t offset)
{
    summary->report.arena = summary->arena;
    summary->report.counts_only = true;
    struct sb_report_log log = {sb_copy_string(summary->arena, path), offset, .takes = add_event,
                                .context = summary};
    summary->is_incomplete |= sb_report_add_log(&summary->report, log) != SB_STATUS_OK;
}

void sb_finish_run_summary(struct sb_run_summary *summary)
{
    summary->verdict = sb_judge_misses(&summary->misses);
    if (summary->report.has_coverage)
        sb_report_finish(&summary->report);
}

static const char *counted(struct sb_arena *arena, uint64_t count, const char *noun)
{
    return sb_format(arena, "%" PRIu64 " %s%s", count, noun, sb_plural(count));
}

static void print_row(struct sb_arena *arena, const char *label, const char *text)
{
    (void)fprintf(stderr, "  %-10s %s\n", label, sb_printable(arena, text));
}

static void print_rest(struct sb_arena *arena, const char *label, size_t count)
{
    if (count > MAX_LISTED)
        print_row(arena, label,
                  sb_format(arena, "and %zu more, which --log keeps", count - MAX_LISTED));
}

static void print_rows(struct sb_arena *arena, const char *label, const struct sb_tallies *tallies,
                       bool are_hits)
{
    for (size_t i = 0; i < tallies->list.count && i < MAX_LISTED; i++) {
        const struct sb_summary_row *item = tallies->list.items[i];
        const char *text =
            item->shows_code ? sb_format(arena, "%s (%s)", item->text, item->code) : item->text;
        print_row(arena, label,
                  are_hits ? sb_format(arena, "%s, %s",
                                       sb_short_path(arena, sb_os_real_path(arena, "."), text),
                                       counted(arena, item->count, "time"))
                           : text);
    }
    print_rest(arena, label, tallies->list.count);
}

static void print_sentences(struct sb_arena *arena, const char *label, struct sb_sentences all)
{
    for (size_t i = 0; i < all.count && i < MAX_LISTED; i++)
        print_row(arena, label, all.items[i]);
    print_rest(arena, label, all.count);
}

bool sb_run_has_gaps(const struct sb_run_summary *summary)
{
    return summary->could_not_watch || summary->verdict.breakpoints || summary->verdict.globs ||
           summary->verdict.idle_traces.count || summary->missed.count;
}

/* A log with holes proves no such thing. */
static bool checked_nothing(const struct sb_run_summary *summary)
{
    return summary->devices && !summary->hits && !summary->watched.list.count &&
           !summary->may_lack_events && !summary->is_incomplete;
}

static bool had_nothing_to_watch(const struct sb_run_summary *summary)
{
    return checked_nothing(summary) && !summary->unwatched.list.count;
}

static void print_headline(const struct sb_run_summary *summary)
{
    struct sb_arena *arena = summary->arena;
    const struct sb_miss_verdict *verdict = &summary->verdict;
    const char *text = checked_nothing(summary) ? "nothing was checked" : "no hits";
    if (summary->hits)
        text = sb_format(arena, "%s at %s", counted(arena, summary->hits, "hit"),
                         counted(arena, summary->sites.list.count, "site"));
    if (had_nothing_to_watch(summary))
        text = sb_format(arena, "%s: no shader had anything to watch", text);
    else
        text = sb_format(arena, "%s; %s watched, %zu unwatched", text,
                         counted(arena, summary->watched.list.count, "shader"),
                         summary->unwatched.list.count);
    if (summary->missed.count)
        text = sb_format(arena, "%s; %s NOT WATCHED", text,
                         counted(arena, summary->missed.count, "program"));
    if (verdict->breakpoints)
        text = sb_format(arena, "%s; %s NOT SET", text,
                         counted(arena, verdict->breakpoints, "breakpoint"));
    if (verdict->globs)
        text = sb_format(arena, "%s; %s MATCHED NOTHING", text,
                         counted(arena, verdict->globs, "glob"));
    if (summary->report.asserts.never_ran)
        text = sb_format(arena, "%s; %s NEVER RAN", text,
                         counted(arena, summary->report.asserts.never_ran, "assert"));
    (void)fprintf(stderr, "shaderbreak: %s\n", text);
}

static void print_advice(const struct sb_run_summary *summary)
{
    struct sb_arena *arena = summary->arena;
    const struct sb_miss_verdict *verdict = &summary->verdict;
    bool lists_modules = verdict->unmatched.count || had_nothing_to_watch(summary);
    if (lists_modules)
        print_sentences(arena, "seen", verdict->modules);
    if (had_nothing_to_watch(summary) && !summary->misses.wishes.count)
        print_row(arena, "try",
                  "--catch all, --break FILE:LINE, or a DebugAssert or a printf in a shader that a "
                  "pipeline uses");
    if (summary->lacks_lines || (lists_modules && verdict->without_lines))
        print_row(arena, "try",
                  "for source lines, compile with debug info (glslang -gVS), or give the folder "
                  "of the debug modules in --set symbols=DIR");
}

/* Each row starts with its number, so that a shader that several processes use counts once. */
static void print_unchecked(const struct sb_run_summary *summary)
{
    struct sb_arena *arena = summary->arena;
    uint64_t accesses = 0;
    SB_EACH (row, summary->unchecked.list)
        accesses += strtoull((*row)->text, NULL, 10);
    if (accesses)
        print_row(arena, "unchecked",
                  sb_format(arena, "%" PRIu64 " access%s in %s could not be checked", accesses,
                            accesses == 1 ? "" : "es",
                            counted(arena, summary->unchecked.list.count, "shader")));
}

static void print_traces(const struct sb_run_summary *summary)
{
    struct sb_arena *arena = summary->arena;
    const char *text = counted(arena, summary->traces, "trace");
    if (summary->dropped_traces)
        text =
            sb_format(arena, "%s, and %" PRIu64 " that had no room", text, summary->dropped_traces);
    if (summary->traces || summary->dropped_traces)
        print_row(arena, "traced",
                  summary->kept_log
                      ? sb_format(arena, "%s; see shaderbreak trace %s", text, summary->kept_log)
                      : sb_format(arena, "%s, NOT KEPT: add --log FILE", text));
}

static void print_coverage(const struct sb_run_summary *summary)
{
    struct sb_arena *arena = summary->arena;
    const struct sb_report *report = &summary->report;
    const char *asserts = report->has_coverage ? sb_never_ran_text(report) : NULL;
    if (report->coverage.files.count)
        print_row(arena, "coverage",
                  sb_format(arena, "%s%s%s%s", sb_coverage_text(arena, report->coverage.totals),
                            asserts ? "; " : "", asserts ? asserts : "",
                            summary->kept_log ? "" : "; --log FILE keeps the lines"));
    struct sb_sentences blocks = {0};
    SB_EACH (shader, report->coverage.without_lines)
        SB_PUSH(arena, blocks, sb_blocks_text(arena, *shader));
    print_sentences(arena, "coverage", blocks);
    struct sb_sentences places[2] = {0};
    SB_EACH (site, report->sites)
        if ((*site)->never_ran || (*site)->maybe_not_run)
            SB_PUSH(arena, places[(*site)->never_ran],
                    sb_short_path(arena, sb_os_real_path(arena, "."), (*site)->name));
    print_sentences(arena, "never ran", places[true]);
    print_sentences(arena, "not seen", places[false]);
}

void sb_print_run_summary(const struct sb_run_summary *summary)
{
    struct sb_arena *arena = summary->arena;
    if (summary->devices)
        print_headline(summary);
    print_rows(arena, "device", &summary->device_names, false);
    print_rows(arena, "hit", &summary->sites, true);
    if (summary->silenced)
        print_row(arena, "ignored",
                  sb_format(arena, "%s silenced by the setting ignore",
                            counted(arena, summary->silenced, "hit")));
    print_traces(summary);
    print_coverage(summary);
    print_unchecked(summary);
    if (summary->may_repeat)
        print_row(arena, "note", SB_MAY_REPEAT_NOTE);
    if (summary->is_minimum)
        print_row(arena, "note", SB_MINIMUM_NOTE);
    SB_EACH (child, summary->missed)
        print_row(arena, "unwatched",
                  sb_format(arena,
                            "\"%s\" (process %" PRIu32
                            ") loaded a Vulkan driver without the layer: %s",
                            child->name, child->pid, child->reason));
    print_rows(arena, "unwatched", &summary->unwatched, false);
    print_rows(arena, "error", &summary->errors, false);
    print_sentences(arena, "warning", summary->verdict.unmatched);
    print_sentences(arena, "warning", summary->verdict.idle_traces);
    print_rows(arena, "warning", &summary->remarks, false);
    if (summary->is_live)
        print_row(arena, "live", "asserts were checked only while debugging was enabled");
    if (summary->warnings)
        print_row(arena, "debug info", counted(arena, summary->warnings, "warning"));
    if (summary->printed || summary->dropped)
        print_row(arena, "printf",
                  sb_format(arena, "%s, %" PRIu64 " dropped",
                            counted(arena, summary->printed, "line"), summary->dropped));
    if (summary->lost)
        print_row(arena, "lost", counted(arena, summary->lost, "device"));
    if (summary->devices > summary->ended + summary->lost)
        print_row(
            arena, "unfinished",
            sb_format(arena, "%s never destroyed, so the last hits may be missing",
                      counted(arena, summary->devices - summary->ended - summary->lost, "device")));
    print_advice(summary);
}
