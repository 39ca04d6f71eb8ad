/* Decides which sites of which shaders are one site of the report, and what each run adds to it.
 *
 * A file's name and a line are not enough, since two folders may each have a blur.comp. The code on
 * that line tells them apart, or else the function's name. A later log may be the first to give the
 * code, so the runs of a shader without it are counted after the last log. */
#ifndef SB_CLI_REPORT_SITES_H
#define SB_CLI_REPORT_SITES_H

#include "cli/report/merging.h"

/* What an event says of a site. The strings are raw, and each may be NULL. */
struct sb_mention {
    const struct sb_site_kind *kind;
    const char *file, *function, *shader;
    uint64_t line, word;
};

struct sb_mentioned_code {
    const char *source, *statement;
    uint64_t statement_line;
};

struct sb_shader_site {
    struct sb_place *place;
    const char *function, *raw_log;
    struct sb_report_site *site; /* NULL until it is known which */
    size_t order;
    bool has_fired;
};

enum sb_seen {
    SB_SEEN_FIRED = 1,
    SB_SEEN_UNWATCHED = 2,
    SB_SEEN_LIVE = 4,
    SB_SEEN_COVERED = 8, /* the run recorded whether it was reached */
    SB_SEEN_REACHED = 16,
    SB_SEEN_LISTED = 32, /* by a `shader` event */
};

/* A shader's site in one run. It ends with the file. */
struct sb_sighting {
    const struct sb_run *run;
    struct sb_shader_site *of;
    struct sb_report_cell *cell; /* once it has fired */
    const char *reason;          /* why it was not watched, from sb_shared_string */
    unsigned seen;
};

struct sb_sighting *sb_sight(struct sb_merging *merging, const struct sb_run *run,
                             struct sb_mention at);
/* Gives it a site, unless it has one, and gives that the code, unless it has as much. */
void sb_identify_site(struct sb_report *report, struct sb_shader_site *of,
                      struct sb_mentioned_code from);
struct sb_report_cell *sb_find_cell(struct sb_report *report, struct sb_report_site *site,
                                    const struct sb_report_device *device);
/* A string of the report, with one address for each text. */
const char *sb_shared_string(struct sb_merging *merging, const char *raw);

/* At the end of a log, and after the last log. */
void sb_close_sightings(struct sb_merging *merging);
void sb_finish_sites(struct sb_report *report);

/* True if both are known and are the same, however they are spaced. */
bool sb_same_code(const struct sb_report_code *a, const struct sb_report_code *b);

#endif
