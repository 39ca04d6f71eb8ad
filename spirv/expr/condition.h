/* A breakpoint's condition: parsed once, then turned into code at each place where it is set. */
#ifndef SB_SPIRV_EXPR_CONDITION_H
#define SB_SPIRV_EXPR_CONDITION_H

#include "spirv/ir/entry_inputs.h"
#include "spirv/variables/view.h"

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

struct sb_emitted_condition {
    const char *fault;    /* why it cannot be evaluated there, or NULL */
    uint32_t truth;       /* the id of a bool */
    const char *unproved; /* a variable of which it reads only the last known value, or NULL */
};

/* Emits code with no branches at the builder's cursor, which must be at the view's point. */
struct sb_emitted_condition sb_emit_condition(struct sb_entry_inputs *inputs,
                                              const struct sb_expression *condition,
                                              const struct sb_view *view);

#endif
