/* What the writers and the readers of a log agree on: its name, and where its events start.
 *
 * A kill or a full disk can cut a write short, and another writer may go on behind it. So a line
 * is a row of pieces. */
#ifndef SB_REPORT_LOG_LINES_H
#define SB_REPORT_LOG_LINES_H

#include "report/json_scan.h"

#include <stdint.h>

#define SB_EVENT_START "{\"format\":"

struct sb_log_piece {
    enum sb_json_scan scan;
    bool is_torn; /* the start of one of our events */
    char *end;
};

/* `*end` must be a zero byte; the line is changed and put back. The rest is as for sb_scan_json. */
struct sb_log_piece sb_first_log_piece(struct sb_arena *arena, char *start, char *end,
                                       sb_json_members *members);
/* Whether it is nothing but torn events: no whole one that lacks only its newline, and no text that
 * someone else wrote. */
bool sb_is_torn_line(char *start, char *end);

/* The setting `log`, with the process id for each %p. */
const char *sb_log_path(struct sb_arena *arena, const char *setting, uint32_t pid);
/* Whether that gives the path for some process. */
bool sb_is_log_path(const char *setting, const char *path);

#endif
