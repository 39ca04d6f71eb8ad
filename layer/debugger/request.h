/* What a client of the control socket may ask: one line each. See docs/control.md. */
#ifndef SB_LAYER_DEBUGGER_REQUEST_H
#define SB_LAYER_DEBUGGER_REQUEST_H

#include "base/arena.h"

#define SB_MAX_REQUEST_BYTES 4096

enum sb_verb {
    SB_VERB_STATUS,
    SB_VERB_ENABLE,
    SB_VERB_DISABLE,
    SB_VERB_CONTINUE,
    SB_VERB_ATTACH,
    /* Any client may send these, and only the debugger those after them. */
    SB_VERB_TRACE,
    SB_VERB_UNTRACE,
    SB_VERB_SET,
    SB_VERB_UNSET,
    SB_VERB_BREAK,
    SB_VERB_UNBREAK,
    SB_VERB_SOURCE,
    SB_VERB_READY,
    SB_VERB_COUNT,
};

struct sb_request {
    enum sb_verb verb;
    const char *name;     /* static: the verb, as replies spell it */
    const char *argument; /* trimmed and not empty for trace to source; else NULL */
};

/* Reads any bytes, without their newline, into the arena. NULL, or what is wrong with them;
 * then the request's name is NULL unless the verb was known. */
const char *sb_parse_request(struct sb_arena *arena, const char *line, size_t length,
                             struct sb_request *request);

/* Cuts a stream into lines. It starts zeroed; the reader appends to `bytes` and adds to `count`. */
struct sb_request_lines {
    char bytes[SB_MAX_REQUEST_BYTES + 2];
    size_t count, taken;
    bool skipping;
};

/* The next line that is not blank, valid until the next call. One that is too long comes once, cut
 * but still too long. After false there is room for more. Once the stream has `ended`, its last
 * line needs no newline. */
bool sb_next_request_line(struct sb_request_lines *lines, bool ended, const char **line,
                          size_t *length);

#endif
