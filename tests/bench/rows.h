/* What the benchmark measures, and the targets. */
#ifndef SB_BENCH_ROWS_H
#define SB_BENCH_ROWS_H

#include "tests/bench/work.h"

#define MOST_LINES 3

enum quantity {
    TIME,
    LONG_TIME,   /* in a process for each turn, which is given up if it takes too long */
    PEAK_MEMORY, /* in a process for each turn */
    LIBRARY_SIZE,
};

/* One way to run shaderbreak. The lines of a row share its rounds and its other contenders. */
struct line {
    const char *title; /* NULL after the last line */
    const char *target;
    const char *key, *value; /* as in struct contender */
    bool is_muted;
};

struct row {
    const char *name;
    enum quantity quantity;
    const struct work *work;
    struct job job;
    uint32_t tiny_size; /* job.size for --tiny, which leaves the row out if this is 0 */
    unsigned rounds;
    struct line lines[MOST_LINES + 1];
};

/* Ends with a row that has no name. */
extern const struct row rows[];

#endif
