/* What one invocation did, step by step: the result of a replay, and the data of a `trace` event.
 * Things name each other by their numbers in these lists. docs/log-format.md has their meaning. */
#ifndef SB_SPIRV_TRACE_TRACE_H
#define SB_SPIRV_TRACE_TRACE_H

#include "spirv/abi/decode.h"

#define SB_NO_NUMBER UINT32_MAX
#define SB_LOST_IN_GAP "it depends on steps that were cut out"

struct sb_numbers {
    uint32_t *items;
    size_t count, capacity;
};

enum sb_value_role {
    SB_AS_SET,     /* the step assigned it */
    SB_AS_INPUT,   /* it came from outside the invocation */
    SB_AS_RETURN,  /* a function returned it */
    SB_AS_BRANCH,  /* a branch went by it */
    SB_AS_DISCARD, /* the fragment was discarded */
    SB_AS_HELD,    /* a variable, or a value with no name, is seen to hold it */
    SB_AS_OUTPUT,
    SB_VALUE_ROLES,
};

enum sb_variable_kind {
    SB_VARIABLE_LOCAL,
    SB_VARIABLE_GLOBAL,
    SB_VARIABLE_INPUT, /* it never changes */
    SB_VARIABLE_OUTPUT,
    SB_VARIABLE_KINDS,
};

/* One frame of a stack. */
struct sb_trace_place {
    struct sb_position position;
    uint32_t caller; /* an earlier place, or SB_NO_NUMBER */
    uint32_t depth;
    bool is_cut; /* it has a caller, which is not known */
    struct sb_numbers variables;
    struct sb_numbers stale; /* those of them that may have been assigned unseen */
};

struct sb_trace_source {
    const char *file, *text;
    const char *folder; /* the compiler's, or NULL */
    bool is_from_disk;
};

#endif
