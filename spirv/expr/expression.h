/* The tree of an expression, such as a breakpoint's condition. evaluate.h runs one on the host, and
 * condition.h turns one into a shader's code; both follow the rules in rules.h. */
#ifndef SB_SPIRV_EXPR_EXPRESSION_H
#define SB_SPIRV_EXPR_EXPRESSION_H

#include "base/arena.h"
#include "spirv/expr/operators.h"
#include "spirv/ir/number.h"

#define SB_MAX_CONDITION_BYTES 1000
#define SB_MAX_CONDITION_DEPTH 64
#define SB_MAX_ARGUMENTS 16
#define SB_MAX_SHOWN 16

struct sb_expression {
    enum sb_operator op;
    const char *text; /* the operator, the function, the name or the member */
    SB_ARRAY(const struct sb_expression *) operands;
    struct sb_number number; /* a bool, or a 64-bit signed, unsigned or double */
    uint32_t depth;
};

/* The parsers return NULL, or what is wrong with the text. All lives in the arena. */
const char *sb_parse_condition(struct sb_arena *arena, const char *text,
                               const struct sb_expression **condition);

struct sb_shown_expression {
    const char *text; /* as it was written */
    const struct sb_expression *tree;
};

struct sb_shown_expressions {
    struct sb_shown_expression *items;
    size_t count, capacity;
};

/* What follows a breakpoint's place: `[if CONDITION][ show EXPRESSION; ...]`. */
const char *sb_parse_clauses(struct sb_arena *arena, const char *text,
                             const struct sb_expression **condition,
                             struct sb_shown_expressions *shown);

/* True if it calls that function anywhere, such as "pixel". */
bool sb_calls(const struct sb_expression *tree, const char *function);

#endif
