/* The kinds of node in an expression. */
#ifndef SB_SPIRV_EXPR_OPERATORS_H
#define SB_SPIRV_EXPR_OPERATORS_H

/* The binary operators come first, each before any that is a prefix of it. */
enum sb_operator {
    SB_OR,
    SB_EITHER, /* ^^ */
    SB_AND,
    SB_BIT_OR,
    SB_BIT_XOR,
    SB_BIT_AND,
    SB_SHIFT_LEFT,
    SB_SHIFT_RIGHT,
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
    SB_COMPLEMENT,
    SB_CHOOSE, /* ?: */
    SB_CALL,   /* a function, a constructor or a cast */
    SB_LENGTH, /* .length() */
    SB_INDEX,
    SB_MEMBER,
    SB_NAME,
    SB_LITERAL,
};

#endif
