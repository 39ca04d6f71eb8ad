/* Evaluates an expression on the host, over values that were recorded, by the very rules that a
 * shader's code follows. It needs the C library's mathematics, which the layer does without.
 *
 * A scalar's datum needs its number's kind and width, and a matrix its type's name.
 * Parse the text with sb_parse_condition, whatever its type. sb_datum_text
 * (report/values.h) spells a result. */
#ifndef SB_SPIRV_EXPR_EVALUATE_H
#define SB_SPIRV_EXPR_EVALUATE_H

#include "spirv/expr/datum.h"
#include "spirv/expr/expression.h"

/* `find` gives the variable of that name, or NULL. It is asked for the name as it was written, and
 * then for a built-in's other names: `frag_coord` for `SV_Position`, or for pixel(). */
struct sb_names {
    const struct sb_datum *(*find)(void *context, const char *name);
    void *context;
};

/* For names in lists, the first of which hide the rest. `context` is an array of struct sb_data
 * pointers that ends with NULL. */
const struct sb_datum *sb_find_in_lists(void *context, const char *name);

struct sb_evaluation {
    const char *fault; /* why there is no value, with no capital and no full stop; or NULL */
    /* The fault lies in these values, such as an index out of range, and not in the expression. */
    bool depends_on_values;
    /* A variable or a part of one is the caller's own datum, and may be unavailable. Anything else
     * is in the arena, and has no name. */
    const struct sb_datum *value;
};

struct sb_evaluation sb_evaluate(struct sb_arena *arena, const struct sb_expression *expression,
                                 struct sb_names names);

/* The same for a breakpoint's condition, whose value is one bool. */
struct sb_evaluation sb_evaluate_condition(struct sb_arena *arena,
                                           const struct sb_expression *condition,
                                           struct sb_names names);

#endif
