/* Which breakpoints and globs of a run matched nothing, and which shaders there were instead. The
 * layer's own word is not enough: it has none if its process is killed, and it cannot know what
 * matched in another process. */
#ifndef SB_CLI_RUN_MISSES_H
#define SB_CLI_RUN_MISSES_H

#include "cli/common/log_reader.h"

/* Zeroed but for the arena, which owns the rest. */
struct sb_run_misses {
    struct sb_arena *arena;
    SB_ARRAY(struct sb_wish *) wishes;
    SB_ARRAY(struct sb_seen_module *) modules;
    struct sb_table *breakpoints_by_text, *globs_by_text, *traces_by_text, *modules_by_hash;
};

/* Takes every event of the run. */
void sb_note_for_misses(struct sb_run_misses *misses, const struct sb_log_event *event);

struct sb_sentences {
    const char **items; /* raw */
    size_t count, capacity;
};

struct sb_miss_verdict {
    size_t breakpoints; /* that are malformed, were refused by a shader, or matched none */
    size_t globs;       /* that were to choose shaders, and matched none */
    size_t without_lines;
    struct sb_sentences unmatched;   /* one for each breakpoint or glob, with why */
    struct sb_sentences idle_traces; /* the layer's words on each that no process has traced */
    struct sb_sentences modules;     /* one for each; those named most like a miss come first */
};
struct sb_miss_verdict sb_judge_misses(struct sb_run_misses *misses);

#endif
