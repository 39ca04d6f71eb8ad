#include "spirv/expr/expression.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

struct parser {
    struct sb_arena *arena;
    const char *at;
    const char *fault; /* the first; after it, parsing runs out quickly */
    uint32_t depth;
};

static const struct {
    const char *spelling;
    int precedence;
} operators[] = {
    [SB_OR] = {"||", 1},        [SB_AND] = {"&&", 2},        [SB_EQUAL] = {"==", 3},
    [SB_NOT_EQUAL] = {"!=", 3}, [SB_LESS_EQUAL] = {"<=", 4}, [SB_GREATER_EQUAL] = {">=", 4},
    [SB_LESS] = {"<", 4},       [SB_GREATER] = {">", 4},     [SB_ADD] = {"+", 5},
    [SB_SUBTRACT] = {"-", 5},   [SB_MULTIPLY] = {"*", 6},    [SB_DIVIDE] = {"/", 6},
    [SB_REMAINDER] = {"%", 6},
};

static const struct sb_expression *parse_binary(struct parser *p, int least_precedence);

static const struct sb_expression *refuse(struct parser *p, const char *fault)
{
    if (!p->fault)
        p->fault = fault;
    p->at = "";
    return NULL;
}

static const struct sb_expression *expected(struct parser *p, const char *what)
{
    return refuse(p, *p->at ? sb_format(p->arena, "expected %s at \"%.20s\"", what, p->at)
                            : sb_format(p->arena, "expected %s at the condition's end", what));
}

static bool take(struct parser *p, const char *spelling)
{
    p->at += strspn(p->at, " \t\r\n");
    bool found = strncmp(p->at, spelling, strlen(spelling)) == 0;
    p->at += found ? strlen(spelling) : 0;
    return found;
}

/* NULL if there is none. */
static const char *take_name(struct parser *p)
{
    take(p, "");
    int length = strspn(p->at, LETTERS) ? (int)strspn(p->at, LETTERS DIGITS) : 0;
    p->at += length;
    return length ? sb_format(p->arena, "%.*s", length, p->at - length) : NULL;
}

static const struct sb_expression *make(struct parser *p, struct sb_expression node)
{
    node.depth = node.left ? node.left->depth + 1 : 0;
    if (node.right && node.right->depth >= node.depth)
        node.depth = node.right->depth + 1;
    if (node.depth > SB_MAX_CONDITION_DEPTH)
        return refuse(p, "the condition is nested more than 64 deep");
    return sb_copy(p->arena, &node, 1, sizeof node);
}

/* The digits without their point, which strtod would want as the application's locale writes it. */
static double take_real(struct parser *p)
{
    const char *whole = p->at;
    int whole_digits = (int)strspn(whole, DIGITS);
    const char *fraction = whole + whole_digits + (whole[whole_digits] == '.');
    int fraction_digits = (int)strspn(fraction, DIGITS);
    p->at = fraction + fraction_digits;
    long exponent = 0;
    if (*p->at && strchr("eE", *p->at) && strspn(p->at + 1 + strspn(p->at + 1, "+-"), DIGITS)) {
        char *end = NULL;
        exponent = strtol(p->at + 1, &end, 10);
        exponent = exponent > 9999 ? 9999 : exponent < -9999 ? -9999 : exponent;
        p->at = end;
    }
    return strtod(sb_format(p->arena, "%.*s%.*se%ld", whole_digits, whole, fraction_digits,
                            fraction, exponent - fraction_digits),
                  NULL);
}

static const struct sb_expression *parse_number(struct parser *p)
{
    struct sb_number number = {SB_SIGNED, 64, 0};
    char after = p->at[strspn(p->at, DIGITS)];
    if (after && strchr(".eEfF", after)) {
        double value = take_real(p);
        number.kind = SB_DOUBLE;
        memcpy(&number.bits, &value, sizeof value);
        p->at += strspn(p->at, "fFhHlL");
    } else {
        char *end = NULL;
        errno = 0;
        number.bits = strtoull(p->at, &end, after == 'x' || after == 'X' ? 16 : 10);
        if (errno)
            return expected(p, "a number that fits in 64 bits");
        p->at = end + strspn(end, "uUlL");
        if (strcspn(end, "uU") < (size_t)(p->at - end) || number.bits > INT64_MAX)
            number.kind = SB_UNSIGNED;
    }
    return make(p, (struct sb_expression){SB_LITERAL, .number = number});
}

static const struct sb_expression *parse_until(struct parser *p, const char *closer)
{
    const struct sb_expression *inner = parse_binary(p, 1);
    return take(p, closer) ? inner : expected(p, closer);
}

static const struct sb_expression *parse_primary(struct parser *p)
{
    if (take(p, "("))
        return parse_until(p, ")");
    if (strspn(p->at + (*p->at == '.'), DIGITS))
        return parse_number(p);
    const char *name = take_name(p);
    if (!name)
        return expected(p, "a name, a number or (");
    if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0)
        return make(p, (struct sb_expression){SB_LITERAL, .number = {SB_BOOL, 32, *name == 't'}});
    if (!take(p, "("))
        return make(p, (struct sb_expression){SB_NAME, .text = name});
    if (strcmp(name, "any") == 0) {
        /* As GLSL needs around a vector's test. Here those already ask about any component. */
        const struct sb_expression *test = parse_until(p, ")");
        bool is_test = test && (test->op == SB_IS_NAN || test->op == SB_IS_INFINITE);
        return is_test ? test : refuse(p, "any takes only isnan(...) or isinf(...)");
    }
    bool is_nan = strcmp(name, "isnan") == 0;
    if (!is_nan && strcmp(name, "isinf") != 0)
        return refuse(
            p, sb_format(p->arena, "there is no function %.80s, only isnan and isinf", name));
    return make(p, (struct sb_expression){is_nan ? SB_IS_NAN : SB_IS_INFINITE, parse_until(p, ")"),
                                          .text = name});
}

static const struct sb_expression *parse_postfix(struct parser *p)
{
    const struct sb_expression *node = parse_primary(p);
    for (;;) {
        if (take(p, "[")) {
            node =
                make(p, (struct sb_expression){SB_INDEX, node, parse_until(p, "]"), .text = "[]"});
        } else if (take(p, ".")) {
            const char *name = take_name(p);
            node = name ? make(p, (struct sb_expression){SB_MEMBER, node, .text = name})
                        : expected(p, "a member's name");
        } else {
            return node;
        }
    }
}

static const struct sb_expression *parse_unary(struct parser *p)
{
    const struct sb_expression *node = NULL;
    if (++p->depth > SB_MAX_CONDITION_DEPTH)
        refuse(p, "the condition is nested more than 64 deep");
    else if (take(p, "!"))
        node = make(p, (struct sb_expression){SB_NOT, parse_unary(p), .text = "!"});
    else if (take(p, "-"))
        node = make(p, (struct sb_expression){SB_NEGATE, parse_unary(p), .text = "-"});
    else
        node = parse_postfix(p);
    p->depth--;
    return node;
}

static const struct sb_expression *parse_binary(struct parser *p, int least_precedence)
{
    const struct sb_expression *node = parse_unary(p);
    for (;;) {
        size_t op = 0;
        while (op < SB_COUNT(operators) &&
               (operators[op].precedence < least_precedence || !take(p, operators[op].spelling)))
            op++;
        if (op == SB_COUNT(operators))
            return node;
        node = make(p, (struct sb_expression){(enum sb_operator)op, node,
                                              parse_binary(p, operators[op].precedence + 1),
                                              .text = operators[op].spelling});
    }
}

const char *sb_parse_condition(struct sb_arena *arena, const char *text,
                               const struct sb_expression **condition)
{
    if (strlen(text) > SB_MAX_CONDITION_BYTES)
        return "the condition is longer than 1000 bytes";
    struct parser p = {arena, .at = text};
    *condition = parse_binary(&p, 1);
    if (*p.at)
        expected(&p, *p.at == '=' ? "== to compare" : "an operator");
    return p.fault;
}
