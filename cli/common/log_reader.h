/* Reads a log (docs/log-format.md) event by event, in memory that grows only with its longest line.
 *
 * It takes CRLF, byte-order marks, blank lines, and lines that a killed writer left torn, also
 * where another writer went on behind them. Any other line is complained of, with its file and
 * number, and skipped. A newer format ends the reading. */
#ifndef SB_CLI_COMMON_LOG_READER_H
#define SB_CLI_COMMON_LOG_READER_H

#include "cli/common/cli.h"

struct json_object;

/* It and all that is taken from it last until the callback returns. Strings are raw bytes. */
struct sb_log_event {
    const char *name;     /* "hit" and so on; callers ignore those that they do not know */
    uint64_t pid, device; /* 0 where the line has none */
    uint64_t line;
    struct sb_log_reader *reader;
};

/* NULL, 0 or false if the event's key is missing, null or of another type. */
const char *sb_log_string(const struct sb_log_event *event, const char *key);
uint64_t sb_log_uint(const struct sb_log_event *event, const char *key);
bool sb_log_bool(const struct sb_log_event *event, const char *key);
/* Any value as a json-c tree, which is slower. The reader owns it. NULL if missing or null. */
struct json_object *sb_log_tree(const struct sb_log_event *event, const char *key);
/* Any value as it is spelled, with no zero byte after it. NULL, and size 0, if it is missing. */
const char *sb_log_spelling(const struct sb_log_event *event, const char *key, size_t *size);
/* The whole event in the same way. */
const char *sb_log_line(const struct sb_log_event *event, size_t *size);

/* True of `hit` and `catch`, which both have a site and a count. */
bool sb_is_hit_event(const struct sb_log_event *event);
const struct sb_site_kind *sb_kind_of_event(const struct sb_log_event *event);

struct sb_log_reading {
    void (*on_event)(const struct sb_log_event *event, void *context);
    void (*before_complaint)(void *context); /* or NULL */
    void *context;
    uint64_t offset;       /* the first event from this byte on is read, as line 1 */
    struct sb_arena *jobs; /* if set, a callback may allocate here: running out ends the reading */
    uint64_t torn_lines;   /* is added to */
};

/* SB_STATUS_TROUBLE, after a complaint, if the file or a line of it could not be read. */
enum sb_status sb_read_log(const char *path, struct sb_log_reading *reading);

#endif
