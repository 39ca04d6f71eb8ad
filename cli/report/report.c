/* shaderbreak report: the logs of many runs and devices as one report. */
#include "base/strings.h"
#include "base/table.h"
#include "cli/report/paths.h"
#include "os/files.h"
#include "os/os.h"
#include "os/streams.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <time.h>

#define PROGRESS_INTERVAL (CLOCKS_PER_SEC / 10)

static const struct format {
    const char *name, *suffix;
    void (*write)(const struct sb_report *, FILE *);
} formats[] = {
#define ROW(name, suffix) {#name, suffix, sb_write_##name##_report},
    SB_REPORT_FORMATS(ROW, ROW, ROW)};

#define NAME(name, suffix) #name
#define DEFAULT(name, suffix) #name " (the default)"
#define BAR(name, suffix) "|" #name
#define COMMA(name, suffix) ", " #name
#define OR(name, suffix) " or " #name

struct files {
    SB_ARRAY(const char *) paths;
    struct sb_table *by_inode;
};

struct reporting {
    int argc;
    char **argv;
    struct sb_arena arena;
    enum sb_status status;
    const struct format *format;
    const char *output;
    struct files logs, baseline;

    bool on_terminal;
    size_t done, total;
    clock_t next_progress;
    int progress_width;
};

static void show_progress(void *context, uint64_t events, bool clear)
{
    struct reporting *reporting = context;
    if (clear && reporting->progress_width) {
        (void)fprintf(stderr, "\r%*s\r", reporting->progress_width, "");
        reporting->progress_width = 0;
    } else if (!clear && reporting->on_terminal && clock() >= reporting->next_progress) {
        reporting->next_progress = clock() + PROGRESS_INTERVAL;
        reporting->progress_width = fprintf(stderr, "\rReading log %zu of %zu, %" PRIu64 " events",
                                            reporting->done + 1, reporting->total, events);
    }
    (void)fflush(stderr);
}

static bool is_among(const struct files *files, struct sb_file_status status)
{
    return sb_table_find(files->by_inode, status.id, sizeof status.id) != NULL;
}

/* A file that is named twice must not count twice. Some file systems give every file inode 0. */
static void add_file(struct reporting *reporting, struct files *files, const char *path)
{
    struct sb_file_status status = sb_os_status(path);
    if (status.id[1]) {
        if (is_among(files, status))
            return;
        *sb_table_slot(&reporting->arena, &files->by_inode, status.id, sizeof status.id) = files;
    }
    SB_PUSH(&reporting->arena, files->paths, path);
}

/* Returns how many logs it holds. `visited` keeps links from leading round in a circle. */
static size_t add_folder(struct reporting *reporting, struct files *files, struct files *visited,
                         const char *path)
{
    add_file(reporting, visited, path);
    struct sb_paths paths = {0};
    int error = sb_os_list_folder(&reporting->arena, path, &paths);
    if (error)
        sb_worsen(&reporting->status, sb_complain("cannot read %s: %s", path, strerror(error)));
    size_t found = 0;
    SB_EACH (inner, paths.list) {
        struct sb_file_status status = sb_os_status(*inner);
        const char *suffix = strrchr(*inner, '.');
        if (status.is_folder) {
            found += is_among(visited, status) ? 0 : add_folder(reporting, files, visited, *inner);
        } else if (suffix && !strcmp(suffix, ".jsonl") && (status.error || status.is_file)) {
            add_file(reporting, files, *inner);
            found++;
        }
    }
    return found;
}

static void add_path(struct reporting *reporting, struct files *files, const char *path)
{
    struct files visited = {0};
    if (!sb_os_is_folder(path))
        add_file(reporting, files, path);
    else if (!add_folder(reporting, files, &visited, path))
        sb_worsen(&reporting->status, sb_complain("there is no .jsonl file in %s", path));
}

static const struct format *find_format(const char *name)
{
    for (size_t i = 0; i < SB_COUNT(formats); i++)
        if (strcmp(name, formats[i].name) == 0)
            return &formats[i];
    sb_bad_usage(&sb_report_subcommand,
                 "there is no format '%s'; choose " SB_REPORT_FORMATS(NAME, COMMA, OR), name);
    return NULL;
}

static const struct format *format_of_file(const char *path)
{
    const char *suffix = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; suffix && i < SB_COUNT(formats); i++)
        if (sb_equal_in_any_case(suffix, formats[i].suffix))
            return &formats[i];
    return formats;
}

static bool read_arguments(struct reporting *reporting, struct sb_report *report)
{
    static const struct sb_option options[] = {
        SB_HELP_OPTION,          {"format", 'f', true},      {"output", 'o', true},
        {"baseline", 'b', true}, {"source-root", 'r', true}, {0},
    };
    const struct sb_subcommand *self = &sb_report_subcommand;
    for (int option;
         (option = sb_next_option(self, reporting->argc, reporting->argv, options)) != -1;) {
        if (option == 'f')
            reporting->format = find_format(sb_optarg);
        else if (option == 'o')
            reporting->output = strcmp(sb_optarg, "-") == 0 ? NULL : sb_optarg;
        else if (option == 'b')
            add_path(reporting, &reporting->baseline, sb_optarg);
        else
            sb_add_source_root(report, sb_optarg);
        if ((option == 'f' && !reporting->format) || reporting->status)
            return false;
    }
    const struct format *suggested = format_of_file(reporting->output);
    if (!reporting->format && suggested != formats)
        (void)sb_complain("writing text; add --format %s for what the file's name suggests",
                          suggested->name);
    reporting->format = reporting->format ? reporting->format : formats;
    if (sb_optind == reporting->argc)
        sb_bad_usage(self, "name a log or a folder of logs");
    for (int i = sb_optind; i < reporting->argc; i++)
        add_path(reporting, &reporting->logs, reporting->argv[i]);
    struct sb_file_status status = sb_os_status(reporting->output ? reporting->output : "");
    if (status.is_file &&
        (is_among(&reporting->logs, status) || is_among(&reporting->baseline, status))) {
        sb_complain("the report would overwrite the log %s", reporting->output);
        return false;
    }
    return reporting->logs.paths.count > 0;
}

static enum sb_status read_logs(struct reporting *reporting, const struct files *files,
                                struct sb_report *report)
{
    enum sb_status status = SB_STATUS_OK;
    SB_EACH (path, files->paths) {
        show_progress(reporting, report->events, false);
        struct sb_report_log log = {*path, .tick = show_progress, .context = reporting};
        if (sb_report_add_log(report, log))
            status = SB_STATUS_TROUBLE;
        reporting->done++;
    }
    show_progress(reporting, 0, true);
    return status;
}

static void write_report(struct reporting *reporting, const struct sb_report *report)
{
    FILE *out = reporting->output ? fopen(reporting->output, "wb") : stdout;
    if (out)
        reporting->format->write(report, out);
    if (!reporting->output)
        return;
    bool failed = !out || ferror(out);
    if ((out && fclose(out)) || failed)
        sb_worsen(&reporting->status,
                  sb_complain("cannot write %s: %s", reporting->output, strerror(errno)));
}

static void make_report(void *context)
{
    struct reporting *reporting = context;
    struct sb_report report = {.arena = &reporting->arena};
    if (!read_arguments(reporting, &report)) {
        sb_worsen(&reporting->status, SB_STATUS_TROUBLE);
        return;
    }
    reporting->total = reporting->logs.paths.count + reporting->baseline.paths.count;
    struct sb_report baseline = report;
    baseline.counts_only = true;
    /* Against half a baseline, known sites would be called new. */
    if (read_logs(reporting, &reporting->baseline, &baseline)) {
        sb_worsen(&reporting->status,
                  sb_complain("the baseline cannot be read, so there is no report"));
        return;
    }
    sb_report_finish(&baseline);
    report.baseline = reporting->baseline.paths.count ? &baseline : NULL;
    report.is_page = reporting->format->write == sb_write_html_report;
    sb_worsen(&reporting->status, read_logs(reporting, &reporting->logs, &report));
    sb_report_finish(&report);
    if (reporting->format->write != sb_write_lcov_report || report.coverage.files.count)
        write_report(reporting, &report);
    else
        sb_worsen(&reporting->status,
                  sb_complain(
                      report.has_coverage
                          ? "the logs have coverage, but no shader has source lines; compile them "
                            "with debug info"
                          : "the logs have no coverage; record it with the setting coverage=true"));
}

static enum sb_status run(int argc, char **argv)
{
    struct reporting reporting = {
        .argc = argc, .argv = argv, .on_terminal = sb_os_is_terminal(SB_STDERR)};
    if (!sb_arena_run(&reporting.arena, make_report, &reporting))
        sb_worsen(&reporting.status, sb_complain("out of memory"));
    sb_arena_free(&reporting.arena);
    return reporting.status;
}

const struct sb_subcommand sb_report_subcommand = {
    .name = "report",
    /* clang-format off */
    .arguments = "[--format " SB_REPORT_FORMATS(NAME, BAR, BAR) "] [-o FILE] [OPTION]... LOG...",
    .summary = "Merge logs, and the .jsonl files in folders, into one report.",
    .details =
        "  --format FORMAT    " SB_REPORT_FORMATS(DEFAULT, COMMA, OR) ".\n"
        "  -o, --output FILE  Write there, and not to standard output.\n"
        "  --baseline LOG     Mark what did not fire in this log or folder. May be repeated.\n"
        "  --source-root DIR  Take this off the front of source paths. May be repeated.\n\n"
        "Exit status: 0, whatever fired; 2 on unreadable input or bad usage.\n",
    /* clang-format on */
    .short_options = ":ho:",
    .run = run,
};
