/* Reads a `trace` event (docs/log-format.md) for stepping. Opening it makes an index, and values
 * are read when they are asked for. Nothing in the event is trusted: each number that is kept here
 * names something that exists, or is SB_NO_NUMBER. Strings are raw bytes. */
#ifndef SB_CLI_COMMON_TRACE_READER_H
#define SB_CLI_COMMON_TRACE_READER_H

#include "report/trace.h"

struct sb_logged_shape {
    const char *type;
    enum sb_form form;
    enum sb_scalar_kind kind;
    uint32_t width, scalars, depth, length, cut, element;
    SB_ARRAY(struct sb_logged_member {
        const char *name;
        uint32_t shape;
    }) members;
};

/* Something that a step set or noted, or an output. */
struct sb_logged_value {
    enum sb_value_role role;
    uint32_t step; /* the number of steps, for an output */
    uint32_t shape;
    uint32_t id;              /* of its first scalar; they rise from value to value */
    uint32_t variable, first; /* it is that variable's scalars from `first` on */
    uint32_t under;           /* the id of the branch that let it run */
    bool is_passed;           /* a parameter, which has its value before the step */
    const char *json;         /* its object */
};

struct sb_logged_variable {
    const char *name;
    uint32_t shape;
    enum sb_variable_kind kind;
    struct sb_numbers values, clears; /* the values that it was given; the steps that unset it */
};

struct sb_logged_step {
    uint32_t place, word;
    uint32_t first_value, values; /* what it set and noted, in their order */
};

struct sb_logged_trace {
    const char *heading; /* the event as JSON, without its long lists */
    const char *request; /* its key `trace` */
    const char *shader, *stage, *entry;
    struct sb_data invocation;
    bool is_finished, is_discarded, is_by_instruction;
    uint32_t gap; /* the first step after those that were cut out; SB_NO_NUMBER if none were */
    SB_ARRAY(struct sb_trace_source) sources;
    SB_ARRAY(struct sb_logged_shape) shapes;
    SB_ARRAY(struct sb_logged_variable) variables;
    SB_ARRAY(struct sb_trace_place) places;
    SB_ARRAY(struct sb_logged_step) steps;
    SB_ARRAY(struct sb_logged_value) values; /* those of the steps, and then the outputs */
};

/* A job of the arena, which gets a copy of the line. NULL, or why it is no trace. */
const char *sb_read_trace(struct sb_arena *arena, const char *line, size_t size,
                          struct sb_logged_trace *trace);

static inline const struct sb_trace_place *sb_place_of_step(const struct sb_logged_trace *trace,
                                                            size_t step)
{
    return &trace->places.items[trace->steps.items[step].place];
}

/* trace_values.c. Each is a job of the arena, and its result points into the trace too. */

/* With its name. */
struct sb_datum sb_logged_datum(struct sb_arena *arena, const struct sb_logged_trace *trace,
                                const struct sb_logged_value *value);
/* What a step set or noted in that role. With the number of steps, SB_AS_OUTPUT has the outputs. */
struct sb_data sb_values_of_step(struct sb_arena *arena, const struct sb_logged_trace *trace,
                                 size_t step, enum sb_value_role role);
/* These two give what can be seen just before a step runs; or, with the number of steps, at the
 * end. The trace must have a step. */
struct sb_sample sb_sample_at_step(struct sb_arena *arena, const struct sb_logged_trace *trace,
                                   size_t step);
struct sb_data sb_globals_at_step(struct sb_arena *arena, const struct sb_logged_trace *trace,
                                  size_t step);
/* The last value before that step that has this scalar of the variable, or NULL. */
const struct sb_logged_value *sb_last_value_of(const struct sb_logged_trace *trace,
                                               uint32_t variable, uint32_t scalar, size_t step);
/* The value that has the scalar of that id, or NULL. */
const struct sb_logged_value *sb_value_with_id(const struct sb_logged_trace *trace, uint32_t id);
/* The ids of what one of its scalars was made from. */
struct sb_numbers sb_sources_of(struct sb_arena *arena, const struct sb_logged_value *value,
                                uint32_t scalar);
/* NULL if the trace has no text of that file. Lines are at the numbers that the steps give. */
const struct sb_trace_source *sb_trace_source(const struct sb_logged_trace *trace,
                                              const char *file);

#endif
