/* A trace for people to read. These are jobs of the arena. Texts are safe to print, and each of
 * their lines ends with a newline unless it says otherwise. */
#ifndef SB_CLI_TRACE_TRACE_TEXT_H
#define SB_CLI_TRACE_TRACE_TEXT_H

#include "base/strings.h"
#include "cli/common/log_reader.h"
#include "cli/common/trace_reader.h"

struct sb_source_lines {
    const char **items;
    size_t count, capacity;
};

struct sb_shown_trace {
    struct sb_arena *arena;
    struct sb_logged_trace trace;
    const char *folder;            /* paths are shown from here; or NULL */
    struct sb_source_lines *lines; /* for each of its sources; raw */
    /* Raw, with no newlines. */
    const char *who;     /* "pixel (3, 4)" */
    const char *where;   /* its shader and pipeline */
    const char *command; /* with its frame */
    bool is_history, may_be_hidden, is_cut;
    uint64_t matched;
};

/* NULL, or why the event is no trace. */
const char *sb_open_trace(struct sb_arena *arena, const struct sb_log_event *event,
                          struct sb_shown_trace *shown);
/* Appends one line of any bytes. */
void sb_add_line(struct sb_string *text, const char *format, ...) SB_PRINTF(2, 3);
/* These three are raw, with no newlines. The first may be NULL. */
const char *sb_code_of_step(const struct sb_shown_trace *shown, size_t step);
const char *sb_place_text(const struct sb_shown_trace *shown, size_t step);
const char *sb_outcome_text(const struct sb_shown_trace *shown);

const char *sb_trace_heading(const struct sb_shown_trace *shown);
/* Raw, with no newlines: what a step set, returned, read and decided. */
const char *sb_step_text(const struct sb_shown_trace *shown, size_t step);

/* Raw: "name = value" for what was read. Of a whole that the shader used in part, those parts. */
const char *sb_input_text(struct sb_arena *arena, const struct sb_datum *datum);
/* The part, with the path to it as its name. */
struct sb_datum sb_named_part(struct sb_arena *arena, const struct sb_datum *whole, size_t index);

/* Steps in a row that are shown, or rounds of a loop that are folded away. */
struct sb_passage {
    size_t first, end;
    size_t rounds; /* 0 unless it is folded */
};

struct sb_passages {
    struct sb_passage *items;
    size_t count, capacity;
};

struct sb_passages sb_fold_loops(const struct sb_shown_trace *shown);
const char *sb_trace_listing(const struct sb_shown_trace *shown, bool folds);

/* why.c: the values that one goes back to. */
enum sb_reach {
    SB_UNREACHED,
    SB_BY_BRANCH, /* only through some branch's condition */
    SB_BY_DATA,
};

struct sb_reasons {
    const char *name;
    struct sb_datum datum; /* of what was asked about */
    uint8_t **reach;       /* by value, and by scalar: enum sb_reach; NULL if none is reached */
};

/* Takes the name's last value before that step. False if it has none. */
bool sb_find_reasons(const struct sb_shown_trace *shown, const char *name, size_t step,
                     struct sb_reasons *reasons);
const char *sb_reasons_text(const struct sb_shown_trace *shown, const struct sb_reasons *reasons);
const char *sb_reasons_json(const struct sb_shown_trace *shown, const struct sb_reasons *reasons);

#endif
