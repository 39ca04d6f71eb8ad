/* Many logs merged: what each site did on each device. All of it lives in the report's arena, and
 * every string is valid UTF-8 that is safe to print and to put in XML, unless it is marked raw. */
#ifndef SB_CLI_REPORT_MODEL_H
#define SB_CLI_REPORT_MODEL_H

#include "cli/common/log_reader.h"
#include "spirv/sites/planner.h"

#include <stdio.h>
#include <stdlib.h>

static inline int sb_compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

/* A GPU with one driver, in any number of runs. */
struct sb_report_device {
    const char *name, *driver;
    const char *label;        /* both, and the ids if another device has the same */
    const char *lasting_name; /* unique, with no version that an update would change, and no dot */
    uint64_t vendor_id, device_id;
    uint64_t runs, lost_runs, unfinished_runs;
    size_t number; /* from 1, in the order of the labels */
};

/* One VkDevice, which was lost or else never destroyed. */
struct sb_broken_run {
    const struct sb_report_device *device;
    bool lost;
    const char *text, *raw_log;
};

struct sb_report_frame {
    const char *function, *raw_file; /* the file may be NULL */
    uint64_t line;
};

struct sb_report_value {
    const char *scope; /* NULL for a variable of the innermost function */
    const char *name, *text;
};

struct sb_report_sample {
    const char *invocation, *stack;
    SB_ARRAY(struct sb_report_value) values;
};

/* One hit event in full. A page has the samples apart from the text, and the other formats in it.
 */
struct sb_report_example {
    const char *text;                       /* lines, each with its newline */
    SB_ARRAY(struct sb_report_frame) stack; /* of its first sample */
    SB_ARRAY(struct sb_report_sample) samples;
    int worth;
};

struct sb_report_point {
    double x, y;
    const struct sb_report_device *device;
};

enum sb_outcome {
    SB_FIRED,
    SB_QUIET,        /* watched all through a run that ended cleanly */
    SB_NEVER_RAN,    /* the same, and coverage says that it was not reached */
    SB_INCONCLUSIVE, /* watched, but only in broken runs or with debugging=live */
    SB_UNWATCHED,
};

/* A site on a device. There is none where no pipeline had the site. */
struct sb_report_cell {
    struct sb_report_site *site;
    const struct sb_report_device *device;
    enum sb_outcome outcome;
    uint64_t hits, runs, fired_runs;
    const char *reason;          /* why it was not watched, or NULL */
    bool is_new;                 /* it fired here, and not in the baseline */
    bool may_repeat, is_minimum; /* of some of its hits */
    bool was_live;               /* in some run, debugging may have been off */
    bool was_covered;
    bool was_denied_example;
    bool was_reached, has_passed; /* in any run, and in one that would make it quiet */
    uint64_t missed_runs;         /* those that would, but for their coverage */
    size_t points;
    struct sb_report_example example; /* its text is NULL if none was kept */
};

struct sb_report_lines {
    const char **items;
    size_t count;
    uint64_t first; /* its number; 0 for lines that have none */
};

static inline bool sb_has_line(struct sb_report_lines lines, uint64_t line)
{
    return lines.first && line >= lines.first && line - lines.first < lines.count;
}

/* Zeroed if it is not known. */
struct sb_report_code {
    const char *source;               /* the site's own line */
    struct sb_report_lines statement; /* with the lines that belong to it */
    const char *brief_source, *brief; /* each of them as one line with single spaces */
};

struct sb_report_site {
    const char *place;               /* "a.comp:3", or the shader and word */
    const char *name;                /* the same, and its code if another site has that place */
    const char *raw_file, *function; /* each may be NULL */
    struct sb_report_code code;
    struct sb_report_lines excerpt; /* the source around it, or else a listing; may be empty */
    const char *message;            /* of one of its faults, for a page; or NULL */
    const char *raw_log;            /* the first that had it */
    uint64_t line, hits;
    const struct sb_site_kind *kind;
    bool is_new, fired_in_baseline;
    /* No run is known to have reached it: a whole one did not, or else only inconclusive ones. */
    bool never_ran, maybe_not_run;
    size_t devices[SB_UNWATCHED + 1];        /* how many had each outcome */
    SB_ARRAY(struct sb_report_cell *) cells; /* by device */
    SB_ARRAY(const char *) shaders;          /* the builds in which it fired */
    SB_ARRAY(struct sb_report_point) points;
    size_t examples, point_reads;
    size_t examples_of_news; /* kept besides those, on devices where it seems to be new */
};

/* A fault has no site until it fires, so it is quiet wherever its shader had that check. */
struct sb_checking_device {
    const struct sb_report_device *device;
    uint64_t runs[SB_CATCH_COUNT], clean_runs[SB_CATCH_COUNT];
};

struct sb_checked_shader {
    SB_ARRAY(struct sb_report_site *) sites; /* its faults */
    SB_ARRAY(struct sb_checking_device *) devices;
};

/* Whatever else a reader must know, each text once. */
struct sb_report_note {
    const char *rule;  /* "unwatched", "setting", "log", "check-line-order" and so on */
    const char *level; /* "error", "warning" or "note" */
    const char *text, *raw_file, *raw_log;
    uint64_t line, count;
};

struct sb_report_step {
    const char *text;
    size_t source, line; /* the line is 0 if its text is not known */
};

/* Its texts are lines, each with its newline. */
struct sb_report_trace {
    const char *heading, *listing;
    SB_ARRAY(const char *) reasons, sources;
    SB_ARRAY(struct sb_report_step) steps;
    size_t omitted_steps;
};

struct sb_covered_line {
    uint64_t number;
    bool is_reached;
    /* Its branches in each way that it was compiled. "10,011," is an `if` and a `switch`, with a 1
     * for each way that was taken. */
    SB_ARRAY(char *) shapes;
    size_t ways, taken;
};

struct sb_coverage_totals {
    size_t lines, reached, ways, taken;
};

struct sb_covered_file {
    const char *raw_file, *raw_text, *hash; /* the last two may be NULL */
    const char *name;
    bool has_namesake;
    bool is_from_disk; /* the layer took its text from a file, which may have been edited */
    bool is_on_disk;   /* at its path and with its text, so that a namesake must give way */
    SB_ARRAY(struct sb_covered_line *) lines; /* those that have code */
    struct sb_table *by_number;
    struct sb_coverage_totals totals;
};

struct sb_covered_files {
    struct sb_covered_file **items;
    size_t count, capacity;
};

/* A shader with no lines. */
struct sb_covered_blocks {
    const char *name;
    uint64_t count, reached;
};

struct sb_report {
    struct sb_arena *arena;
    SB_ARRAY(const char *) roots;     /* raw; these are taken off the front of source paths */
    const struct sb_report *baseline; /* finished before the first log is added; or NULL */
    bool counts_only;                 /* keep no examples */
    bool is_page;                     /* keep traces, excerpts, and samples by their values */

    SB_ARRAY(struct sb_report_device *) devices;
    SB_ARRAY(struct sb_report_site *) sites; /* new, fired, never ran somewhere, the rest */
    SB_ARRAY(struct sb_broken_run) broken_runs;
    SB_ARRAY(struct sb_report_note *) notes;
    SB_ARRAY(struct sb_checked_shader *) checked_shaders;
    uint64_t logs, runs, events, printed_lines, omitted_notes;
    size_t fired_sites, new_sites;
    struct {
        size_t count, never_ran, partly_ran, maybe_not_run;
    } asserts; /* those with coverage */
    bool has_baseline, has_coverage;
    struct {
        struct sb_covered_files files;
        SB_ARRAY(struct sb_covered_blocks *) without_lines;
        struct sb_coverage_totals totals;
        struct sb_table *texts; /* by hash */
    } coverage;

    SB_ARRAY(struct sb_report_trace) traces; /* the first of them */
    size_t trace_count, trace_bytes;
    struct sb_table *index;
    SB_ARRAY(struct sb_shader_site *) shader_sites;
    SB_ARRAY(struct sb_like_runs *) uncounted_runs;
    size_t example_bytes;
};

struct sb_report_log {
    const char *path; /* it must outlive the report */
    uint64_t offset;
    /* Each may be NULL. `tick` is called now and then with the number of events so far, and with
     * `clear` set before anything goes to stderr. `takes` sees each event first. */
    void (*tick)(void *context, uint64_t events, bool clear);
    bool (*takes)(const struct sb_log_event *event, void *context);
    void *context;
};

/* These and the writers run in a job of the report's arena. */
enum sb_status sb_report_add_log(struct sb_report *report, struct sb_report_log log);
/* After the last log. */
void sb_report_finish(struct sb_report *report);
/* A guess before that: its site fired in the baseline, but not on its device. */
bool sb_seems_new_on_device(const struct sb_report *report, const struct sb_report_cell *cell);

/* Phrases that the formats share. */
const char *sb_report_headline(const struct sb_report *report);
/* Such as "1 of 4 asserts never ran". NULL if no assert has coverage. */
const char *sb_never_ran_text(const struct sb_report *report);
const char *sb_site_headline(const struct sb_report *report, const struct sb_report_site *site);
/* For a site that did not fire: "quiet on 2 devices, never ran on 1". */
const char *sb_silent_site_text(const struct sb_report *report, const struct sb_report_site *site);
/* No other site of the report has it. */
const char *sb_site_label(struct sb_arena *arena, const struct sb_report_site *site);
/* "new", "known", "no longer fires" or NULL */
const char *sb_site_change(const struct sb_report *report, const struct sb_report_site *site);
/* It lasts until the next call with the same buffer. */
#define SB_CELL_TEXT_SIZE 320
const char *sb_cell_text(const struct sb_report_cell *cell, char buffer[SB_CELL_TEXT_SIZE]);

/* Each format's name and its files' suffix. The first is the default; a new one is a NEXT. Its file
 * defines sb_write_NAME_report, whose caller checks the stream for errors. */
#define SB_REPORT_FORMATS(FIRST, NEXT, LAST)                                                       \
    FIRST(text, ".txt")                                                                            \
    NEXT(html, ".html")                                                                            \
    NEXT(junit, ".xml")                                                                            \
    NEXT(sarif, ".sarif")                                                                          \
    LAST(lcov, ".info")

#define SB_WRITER(name, suffix) void sb_write_##name##_report(const struct sb_report *, FILE *);
SB_REPORT_FORMATS(SB_WRITER, SB_WRITER, SB_WRITER)

#endif
