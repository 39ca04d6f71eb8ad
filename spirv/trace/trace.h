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
    const char *instruction; /* where the module has no lines; or NULL */
    uint32_t caller;         /* an earlier place, or SB_NO_NUMBER */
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

/* A type. Its scalars count in order; an opaque part counts as one. */
struct sb_trace_shape {
    const char *type;
    enum sb_form form;
    enum sb_scalar_kind kind;
    uint32_t width, scalars, depth, length, cut, element;
    SB_ARRAY(struct sb_trace_member {
        const char *name;
        uint32_t shape;
    }) members;
};

struct sb_trace_shapes {
    struct sb_trace_shape *items;
    size_t count, capacity;
};

static inline uint32_t sb_shape_of_part(const struct sb_trace_shape *shape, size_t index)
{
    return shape->form == SB_FORM_STRUCT ? shape->members.items[index].shape : shape->element;
}

struct sb_traced_scalar {
    struct sb_number number;
    const char *unavailable, *enumerator;
    const char *text; /* as in a datum */
    const uint32_t *from;
    uint32_t from_count;
    bool may_be_stale;
};

/* It points to what the shapes and the scalars do. */
struct sb_datum sb_shaped_datum(struct sb_arena *arena, const struct sb_trace_shapes *shapes,
                                uint32_t shape, const char *name,
                                const struct sb_traced_scalar *scalars);

struct sb_traced_value {
    enum sb_value_role role;
    const char *name;
    uint32_t shape, id, variable, first, under;
    bool is_passed;
    struct sb_traced_scalar *scalars;
};

struct sb_trace_variable {
    const char *name;
    uint32_t shape;
    enum sb_variable_kind kind;
};

struct sb_trace_step {
    uint32_t place, word;
    uint32_t first_value; /* its values end where the next step's start */
    struct sb_numbers clears;
};

/* One arena owns it all, and it points into no shader. */
struct sb_trace {
    bool is_finished, is_discarded, is_by_instruction;
    uint32_t gap; /* the first step after those that were cut out, or SB_NO_NUMBER */
    SB_ARRAY(struct sb_trace_source) sources;
    struct sb_trace_shapes shapes;
    SB_ARRAY(struct sb_trace_variable) variables;
    SB_ARRAY(struct sb_trace_place) places;
    SB_ARRAY(struct sb_trace_step) steps;
    SB_ARRAY(struct sb_traced_value) values;
    size_t first_output; /* among the values */
    bool lacks_end;      /* it was cut, and nothing after that could be read */
};

static inline bool sb_is_cut(const struct sb_trace *trace)
{
    return trace->gap != SB_NO_NUMBER || trace->lacks_end;
}

#endif
