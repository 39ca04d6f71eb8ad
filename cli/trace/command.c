/* shaderbreak trace: prints the traces of a log, or why a value in them came about. */
#include "cli/trace/trace_text.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

#define MAX_SUGGESTED_NAMES 12

struct job {
    struct sb_arena arena;
    const char *path, *why;
    uint64_t only, step; /* from 1; 0 if not given */
    bool unfolds, as_json;
    uint64_t traces, printed;
    struct sb_string history, names;
    const char *history_title;
    enum sb_status status;
    /* While one trace is shown. */
    struct sb_arena own;
    const struct sb_log_event *event;
};

static void add_to_history(struct job *job, const struct sb_shown_trace *shown)
{
    const char *title =
        sb_format(&job->own, "history of %s, in the order of the draws:", shown->who);
    if (!job->history_title || strcmp(title, job->history_title) != 0) {
        job->history_title = sb_copy_string(&job->arena, title);
        sb_add_line(&job->history, "%s", title);
    }
    sb_add_line(&job->history, "  trace %" PRIu64 ": %s, %s: %s%s", job->traces, shown->command,
                shown->where, sb_outcome_text(shown),
                shown->may_be_hidden && !shown->trace.is_discarded ? " (may be hidden)" : "");
}

static void suggest_names(struct job *job, const struct sb_logged_trace *trace)
{
    job->names.bytes.count = 0;
    sb_append(&job->names, "");
    const char *names = ",";
    for (size_t i = trace->values.count, count = 0; i-- && count < MAX_SUGGESTED_NAMES;) {
        const struct sb_logged_value *value = &trace->values.items[i];
        const char *name = value->role == SB_AS_BRANCH
                               ? NULL
                               : sb_format(&job->own, ", %s,", sb_logged_name(&job->own, value));
        if (!name || strstr(names, name))
            continue;
        names = sb_format(&job->own, "%s%s", names, name + 1);
        count++;
    }
    if (names[1])
        sb_append(&job->names, sb_format(&job->own, "; the last trace ends with%.*s",
                                         (int)strlen(names) - 2, names + 1));
}

static void show_trace(void *context)
{
    struct job *job = context;
    struct sb_shown_trace shown;
    const char *fault = sb_open_trace(&job->own, job->event, &shown);
    if (fault) {
        sb_worsen(&job->status, sb_complain("%s:%" PRIu64 ": this trace cannot be read: %s",
                                            job->path, job->event->line, fault));
        return;
    }
    if (shown.is_history && !job->why)
        add_to_history(job, &shown);
    struct sb_reasons reasons;
    if (job->why &&
        !sb_find_reasons(&shown, job->why, job->step ? job->step : SIZE_MAX, &reasons)) {
        suggest_names(job, &shown.trace);
        return;
    }
    if (job->as_json)
        (void)fputs(sb_reasons_json(&shown, &reasons), stdout);
    else
        (void)printf("%strace %" PRIu64 ": %s%s", job->printed ? "\n" : "", job->traces,
                     sb_trace_heading(&shown),
                     job->why ? sb_reasons_text(&shown, &reasons)
                              : sb_trace_listing(&shown, !job->unfolds));
    job->printed++;
}

static void on_event(const struct sb_log_event *event, void *context)
{
    struct job *job = context;
    const char *what = strcmp(event->name, "dropped") == 0 ? sb_log_string(event, "what") : NULL;
    if (what && strcmp(what, "trace") == 0)
        sb_complain("%s:%" PRIu64 ": %" PRIu64 " more had no room in the layer", job->path,
                    event->line, sb_log_uint(event, "count"));
    if (strcmp(event->name, "setting") == 0 && sb_log_string(event, "trace") &&
        sb_log_string(event, "message"))
        sb_complain("%s", sb_log_string(event, "message"));
    if (strcmp(event->name, "trace") != 0)
        return;
    job->traces++;
    if (job->only && job->only != job->traces)
        return;
    job->event = event;
    if (!sb_arena_run(&job->own, show_trace, job))
        sb_worsen(&job->status,
                  sb_complain("%s:%" PRIu64 ": %s", job->path, event->line, job->own.failure));
    sb_arena_free(&job->own);
}

static void read_traces(void *context)
{
    struct job *job = context;
    job->history.arena = job->names.arena = &job->arena;
    struct sb_log_reading reading = {on_event, .context = job, .jobs = &job->arena};
    sb_worsen(&job->status, sb_read_log(job->path, &reading));
    if (job->history.bytes.items && !job->only)
        (void)printf("\n%s  note: " SB_HISTORY_NOTE "\n", job->history.bytes.items);
    if (job->printed || job->status)
        return;
    job->status = SB_STATUS_FAILED;
    if (!job->traces)
        sb_complain("%s has no trace; record one with shaderbreak run --trace CONDITION --log FILE",
                    job->path);
    else if (job->only > job->traces)
        sb_complain("%s has only %" PRIu64 " trace%s", job->path, job->traces,
                    sb_plural(job->traces));
    else
        sb_complain("no trace has a value of %s%s%s", job->why,
                    job->step ? sb_format(&job->arena, " by step %" PRIu64, job->step) : "",
                    job->names.bytes.items ? job->names.bytes.items : "");
}

static bool read_number(const char *option, uint64_t *number)
{
    char *end = NULL;
    *number = isdigit((unsigned char)*sb_optarg) && strlen(sb_optarg) < 10
                  ? strtoull(sb_optarg, &end, 10)
                  : 0;
    if (!*number || *end)
        sb_bad_usage(&sb_trace_subcommand, "%s takes a number from 1, not '%s'", option, sb_optarg);
    return *number && !*end;
}

static enum sb_status run(int argc, char **argv)
{
    static const struct sb_option options[] = {
        SB_HELP_OPTION,
        {"why", 'w', true},
        {"step", 's', true},
        {"number", 'n', true},
        {"all", 'a', false},
        {"json", 'j', false},
        {0},
    };
    struct job job = {0};
    for (int option; (option = sb_next_option(&sb_trace_subcommand, argc, argv, options)) != -1;) {
        job.why = option == 'w' ? sb_optarg : job.why;
        job.unfolds |= option == 'a';
        job.as_json |= option == 'j';
        if ((option == 's' && !read_number("--step", &job.step)) ||
            (option == 'n' && !read_number("--number", &job.only)))
            return SB_STATUS_TROUBLE;
    }
    if (job.why ? !*job.why : job.as_json || job.step)
        return sb_bad_usage(&sb_trace_subcommand, "%s",
                            job.why ? "--why needs a name" : "--json and --step go with --why");
    if (argc - sb_optind != 1)
        return sb_bad_usage(&sb_trace_subcommand, "name one log");
    job.path = argv[sb_optind];
    if (!sb_arena_run(&job.arena, read_traces, &job))
        job.status = sb_complain("out of memory");
    sb_arena_free(&job.own);
    sb_arena_free(&job.arena);
    return job.status;
}

const struct sb_subcommand sb_trace_subcommand = {
    .name = "trace",
    .arguments = "[--why NAME] [OPTION]... LOG",
    .summary = "Print a log's traces: each line that ran, with its values.",
    .details = "  --why NAME  Follow the last value of NAME back to the inputs. It may be an\n"
               "              output, a variable, a part such as color.r or data[3], or discard.\n"
               "  --step N    With --why: take the value that NAME had after step N.\n"
               "  --json      With --why: print each chain as one line of JSON.\n"
               "  --number N  Only the Nth trace of the log.\n"
               "  --all       Do not fold long loops.\n\n"
               "Exit status: 0; 1 if there is no such trace or name; 2 on unreadable input or\n"
               "bad usage.\n",
    .run = run,
};
