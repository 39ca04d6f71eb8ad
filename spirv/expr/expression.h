/* The tree of an expression, such as a breakpoint's condition. */
#ifndef SB_SPIRV_EXPR_EXPRESSION_H
#define SB_SPIRV_EXPR_EXPRESSION_H

#include "base/arena.h"
#include "spirv/ir/number.h"

#define SB_MAX_CONDITION_BYTES 1000
#define SB_MAX_CONDITION_DEPTH 64

/* The binary operators come first, each before any that is a prefix of it. */
enum sb_operator {
    SB_OR,
    SB_AND,
    SB_EQUAL,
    SB_NOT_EQUAL,
    SB_LESS_EQUAL,
    SB_GREATER_EQUAL,
    SB_LESS,
    SB_GREATER,
    SB_ADD,
    SB_SUBTRACT,
    SB_MULTIPLY,
    SB_DIVIDE,
    SB_REMAINDER,
    SB_NOT,
    SB_NEGATE,
    SB_IS_NAN,
    SB_IS_INFINITE,
    SB_INDEX,
    SB_MEMBER,
    SB_NAME,
    SB_LITERAL,
};

struct sb_expression {
    enum sb_operator op;
    const struct sb_expression *left, *right;
    const char *text;        /* the operator, the name or the member */
    struct sb_number number; /* a bool, or a 64-bit signed, unsigned or double */
    uint32_t depth;
};

/* NULL, or what is wrong with it. Both live in the arena. */
const char *sb_parse_condition(struct sb_arena *arena, const char *text,
                               const struct sb_expression **condition);

#endif
