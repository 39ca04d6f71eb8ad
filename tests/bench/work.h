/* The kinds of work that rows measure. Each function is called with its contender selected. */
#ifndef SB_BENCH_WORK_H
#define SB_BENCH_WORK_H

#include "tests/bench/contender.h"

enum phase {
    CREATE = 1,
    RECORD = 2,
    RUN = 4,
};

/* What comes between two draws. */
enum change {
    PUSH,
    BIND,
    NOTHING,
};

/* What all the contenders of a row do. */
struct job {
    const char *shader;
    uint32_t size;         /* of what the work counts: groups, sites, draws or pipelines */
    unsigned phases;       /* for draws and checks: those that are timed */
    uint32_t fixed_rounds; /* for a loop that does not take their number from a push constant */
    bool has_no_sites;
    enum change change;
    uint32_t dispatches; /* for a loop; found with the first contender, which has no layer */
};

struct work {
    void (*prepare)(struct contender *contender, struct job *job);
    /* Does the work once, leaves its result in gpu.data, and returns the seconds that count. */
    double (*measure)(struct contender *contender, const struct job *job);
    /* Makes the sites that were measured fire. NULL if they have. */
    void (*fire)(struct contender *contender, const struct job *job);
};

extern const struct work loop_work, flood_work, creation_work, submit_work; /* compute.c */
extern const struct work draw_work;                                         /* draws.c */
extern const struct work catch_work;                                        /* catch.c */
extern const struct work trace_work;                                        /* trace.c */

/* By the clock that the command line chose. */
double seconds(void);

#endif
