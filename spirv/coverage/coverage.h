/* What an entry point's coverage is made of.
 *
 * A point is something that is reached or not: a block, the rest of one, a way out of a branch, an
 * assert. Few points have a probe, which sets a bit in the shader. The host infers the others,
 * since an invocation that enters a block runs it to its end, unless it ends there itself. */
#ifndef SB_SPIRV_COVERAGE_COVERAGE_H
#define SB_SPIRV_COVERAGE_COVERAGE_H

#include "spirv/analysis/flow.h"

#define SB_PROBES_IN_WORD 32

/* Its place in the list is its bit. */
struct sb_probe {
    const struct sb_inst *inst; /* what it follows; or with a target, the branch that it precedes */
    uint32_t target;            /* a label, if it is for a way that has no block to itself */
    uint32_t point;
};

/* Whenever the first point is reached, so is the second. */
struct sb_implication {
    uint32_t from, to;
};

enum sb_mark_kind {
    SB_MARK_LINE, /* a line has one for each point at which it has code */
    SB_MARK_BRANCH,
    SB_MARK_ASSERT,
};

/* A place in the source, and its point. */
struct sb_mark {
    const char *file;
    uint32_t line;
    enum sb_mark_kind kind;
    uint32_t point;
    uint32_t ways; /* of a branch, whose points are in a row */
    uint32_t rank; /* of a line's code, as an enum sb_rank */
};

struct sb_marks {
    struct sb_mark *items;
    size_t count, capacity;
};

/* An assert that has no line, or has one only in our header. */
struct sb_unplaced_assert {
    const char *file; /* may be NULL */
    uint32_t line, word, point;
};

/* Zeroed unless coverage is recorded. It points into the module. */
struct sb_coverage {
    SB_ARRAY(struct sb_probe) probes;
    SB_ARRAY(struct sb_implication) implications; /* sorted by `from` */
    struct sb_marks marks;                        /* sorted by file, kind, line and point */
    SB_ARRAY(struct sb_unplaced_assert) unplaced;
    uint32_t points, blocks; /* the first points are the blocks */

    /* Where its words are in the context. The bits are among the counters, and after them is a
     * count of the invocations that have added some. Each of those also stores that count in the
     * rings, where the host can poll it cheaply. */
    uint32_t bits, signal;
};

static inline uint32_t sb_coverage_words(const struct sb_coverage *coverage)
{
    return (uint32_t)(coverage->probes.count + SB_PROBES_IN_WORD - 1) / SB_PROBES_IN_WORD;
}

/* For each point, whether the probes' bits show it to be reached. */
const bool *sb_reached_points(struct sb_arena *arena, const struct sb_coverage *coverage,
                              const uint32_t *bits);

#endif
