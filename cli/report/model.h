/* Many logs merged: what each site did on each device. All of it lives in the report's arena, and
 * every string is valid UTF-8 that is safe to print and to put in XML, unless it is marked raw. */
#ifndef SB_CLI_REPORT_MODEL_H
#define SB_CLI_REPORT_MODEL_H

#include "cli/common/log_reader.h"
#include "spirv/sites/planner.h"

#include <stdio.h>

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

/* One hit event in full. */
struct sb_report_example {
    const char *text;                       /* lines, each with its newline */
    SB_ARRAY(struct sb_report_frame) stack; /* of its first sample */
    int worth;
};

struct sb_report_point {
    double x, y;
    const struct sb_report_device *device;
};

enum sb_outcome {
    SB_FIRED,
    SB_QUIET,        /* watched all through a run that ended cleanly */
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
    size_t points;
    struct sb_report_example example; /* its text is NULL if none was kept */
};

struct sb_report_site {
    const char *place;                        /* "a.comp:3", or the shader and word */
    const char *raw_file, *source, *function; /* each may be NULL */
    const char *raw_log;                      /* the first that had it */
    uint64_t line, hits;
    const struct sb_site_kind *kind;
    bool is_new, fired_in_baseline;
    size_t devices[SB_UNWATCHED + 1];        /* how many had each outcome */
    SB_ARRAY(struct sb_report_cell *) cells; /* by device */
    SB_ARRAY(const char *) shaders;          /* the builds in which it fired */
    SB_ARRAY(struct sb_report_point) points;
    size_t examples, point_reads;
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

struct sb_report {
    struct sb_arena *arena;
    SB_ARRAY(const char *) roots; /* raw; these are taken off the front of source paths */
    bool counts_only;             /* keep no examples */

    SB_ARRAY(struct sb_report_device *) devices;
    SB_ARRAY(struct sb_report_site *) sites; /* new ones, then others that fired, then the rest */
    SB_ARRAY(struct sb_broken_run) broken_runs;
    SB_ARRAY(struct sb_report_note *) notes;
    SB_ARRAY(struct sb_checked_shader *) checked_shaders;
    uint64_t logs, runs, events, printed_lines, omitted_notes;
    size_t fired_sites, new_sites;
    bool has_baseline;

    bool keeps_traces;
    SB_ARRAY(struct sb_report_trace) traces; /* the first of them */
    size_t trace_count, trace_bytes;
    struct sb_table *index;
    size_t example_bytes;
};

/* These and the writers run in a job of the report's arena. `tick` is called now and then with the
 * number of events so far, and with `clear` set before anything goes to stderr. The path must
 * outlive the report. */
enum sb_status sb_report_add_log(struct sb_report *report, const char *path,
                                 void (*tick)(void *context, uint64_t events, bool clear),
                                 void *context);
/* After the last log. The baseline, if any, is already finished. */
void sb_report_finish(struct sb_report *report, const struct sb_report *baseline);

/* Phrases that the formats share. */
const char *sb_report_headline(const struct sb_report *report);
const char *sb_site_headline(const struct sb_report *report, const struct sb_report_site *site);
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
    LAST(sarif, ".sarif")

#define SB_WRITER(name, suffix) void sb_write_##name##_report(const struct sb_report *, FILE *);
SB_REPORT_FORMATS(SB_WRITER, SB_WRITER, SB_WRITER)

#endif
