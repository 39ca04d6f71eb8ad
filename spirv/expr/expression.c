#include "spirv/expr/expression.h"

#include "base/strings.h"
#include "spirv/expr/functions.h"
#include "spirv/expr/type_names.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SPACES " \t\r\n"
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
    [SB_OR] = {"||", 1},         [SB_EITHER] = {"^^", 2},      [SB_AND] = {"&&", 3},
    [SB_BIT_OR] = {"|", 4},      [SB_BIT_XOR] = {"^", 5},      [SB_BIT_AND] = {"&", 6},
    [SB_SHIFT_LEFT] = {"<<", 9}, [SB_SHIFT_RIGHT] = {">>", 9}, [SB_EQUAL] = {"==", 7},
    [SB_NOT_EQUAL] = {"!=", 7},  [SB_LESS_EQUAL] = {"<=", 8},  [SB_GREATER_EQUAL] = {">=", 8},
    [SB_LESS] = {"<", 8},        [SB_GREATER] = {">", 8},      [SB_ADD] = {"+", 10},
    [SB_SUBTRACT] = {"-", 10},   [SB_MULTIPLY] = {"*", 11},    [SB_DIVIDE] = {"/", 11},
    [SB_REMAINDER] = {"%", 11},
};

static const char too_deep[] = "the condition is nested more than 64 deep";
static const char too_long[] = "the condition is longer than 1000 bytes";

static const struct sb_expression *parse_expression(struct parser *p);
static const struct sb_expression *parse_unary(struct parser *p);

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
    p->at += strspn(p->at, SPACES);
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

static struct sb_expression *make(struct parser *p, enum sb_operator op, const char *text)
{
    return sb_copy(p->arena, &(struct sb_expression){op, .text = text}, 1,
                   sizeof(struct sb_expression));
}

static struct sb_expression *with(struct parser *p, struct sb_expression *node,
                                  const struct sb_expression *operand)
{
    SB_PUSH(p->arena, node->operands, operand);
    if (operand && operand->depth >= node->depth)
        node->depth = operand->depth + 1;
    if (node->depth > SB_MAX_CONDITION_DEPTH)
        refuse(p, too_deep);
    return node;
}

static const struct sb_expression *literal(struct parser *p, struct sb_number number)
{
    struct sb_expression *node = make(p, SB_LITERAL, NULL);
    node->number = number;
    return node;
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
    return literal(p, number);
}

static const struct sb_expression *parse_until(struct parser *p, const char *closer)
{
    const struct sb_expression *inner = parse_expression(p);
    return take(p, closer) ? inner : expected(p, closer);
}

static const struct sb_expression *parse_call(struct parser *p, const char *name)
{
    struct sb_expression *call = make(p, SB_CALL, name);
    do
        with(p, call, parse_expression(p));
    while (call->operands.count < SB_MAX_ARGUMENTS && take(p, ","));
    if (!take(p, ")"))
        return expected(p, ")");
    const char *fault = sb_check_call(p->arena, name, call->operands.count);
    return fault ? refuse(p, fault) : call;
}

/* After a bracket: the type of an HLSL cast, or NULL with nothing taken. */
static const char *take_cast(struct parser *p)
{
    const char *start = p->at;
    const char *name = take_name(p);
    struct sb_named_type type;
    if (name && sb_read_type_name(name, &type) && take(p, ")") && take(p, "") &&
        strspn(p->at, LETTERS DIGITS "(-+!~"))
        return name;
    p->at = start;
    return NULL;
}

static const struct sb_expression *parse_primary(struct parser *p)
{
    if (take(p, "(")) {
        const char *type = take_cast(p);
        return type ? with(p, make(p, SB_CALL, type), parse_unary(p)) : parse_until(p, ")");
    }
    if (strspn(p->at + (*p->at == '.'), DIGITS))
        return parse_number(p);
    const char *name = take_name(p);
    if (!name)
        return expected(p, "a name, a number or (");
    if (strcmp(name, "true") == 0 || strcmp(name, "false") == 0)
        return literal(p, (struct sb_number){SB_BOOL, 32, *name == 't'});
    return take(p, "(") ? parse_call(p, name) : make(p, SB_NAME, name);
}

static const struct sb_expression *parse_postfix(struct parser *p)
{
    const struct sb_expression *node = parse_primary(p);
    for (;;) {
        if (take(p, "[")) {
            node = with(p, with(p, make(p, SB_INDEX, "[]"), node), parse_until(p, "]"));
        } else if (take(p, ".")) {
            const char *name = take_name(p);
            if (!name)
                return expected(p, "a member's name");
            bool is_length = strcmp(name, "length") == 0 && take(p, "(");
            if (is_length && !take(p, ")"))
                return expected(p, ")");
            node = with(p, make(p, is_length ? SB_LENGTH : SB_MEMBER, name), node);
        } else {
            return node;
        }
    }
}

static const struct sb_expression *parse_unary(struct parser *p)
{
    const struct sb_expression *node = NULL;
    if (++p->depth > SB_MAX_CONDITION_DEPTH)
        refuse(p, too_deep);
    else if (take(p, "!"))
        node = with(p, make(p, SB_NOT, "!"), parse_unary(p));
    else if (take(p, "-"))
        node = with(p, make(p, SB_NEGATE, "-"), parse_unary(p));
    else if (take(p, "~"))
        node = with(p, make(p, SB_COMPLEMENT, "~"), parse_unary(p));
    else if (take(p, "+"))
        node = parse_unary(p);
    else
        node = parse_postfix(p);
    p->depth--;
    return node;
}

static const struct sb_expression *parse_binary(struct parser *p, int least_precedence)
{
    const struct sb_expression *node = parse_unary(p);
    for (;;) {
        const char *start = p->at;
        size_t op = 0;
        while (op < SB_COUNT(operators) && !take(p, operators[op].spelling))
            op++;
        if (op == SB_COUNT(operators) || operators[op].precedence < least_precedence) {
            p->at = start;
            return node;
        }
        struct sb_expression *both =
            with(p, make(p, (enum sb_operator)op, operators[op].spelling), node);
        node = with(p, both, parse_binary(p, operators[op].precedence + 1));
    }
}

static const struct sb_expression *parse_expression(struct parser *p)
{
    const struct sb_expression *test = parse_binary(p, 1);
    if (!take(p, "?"))
        return test;
    struct sb_expression *choice = with(p, make(p, SB_CHOOSE, "?:"), test);
    p->depth++;
    with(p, choice, parse_until(p, ":"));
    with(p, choice, parse_expression(p));
    p->depth--;
    return choice;
}

static const char *finish(struct parser *p)
{
    if (*p->at)
        expected(p, *p->at == '=' ? "== to compare" : "an operator");
    return p->fault;
}

const char *sb_parse_condition(struct sb_arena *arena, const char *text,
                               const struct sb_expression **condition)
{
    if (strlen(text) > SB_MAX_CONDITION_BYTES)
        return too_long;
    struct parser p = {arena, .at = text};
    *condition = parse_expression(&p);
    return finish(&p);
}

static bool take_keyword(struct parser *p, const char *keyword)
{
    const char *start = p->at;
    const char *name = take_name(p);
    if (name && sb_equal_in_any_case(name, keyword))
        return true;
    p->at = start + strspn(start, SPACES);
    return false;
}

static void parse_shown(struct parser *p, struct sb_shown_expressions *shown)
{
    do {
        const char *start = p->at + strspn(p->at, SPACES);
        const struct sb_expression *tree = parse_expression(p);
        if (shown->count == SB_MAX_SHOWN)
            refuse(p, "`show` takes at most 16 expressions");
        if (p->fault)
            return;
        int length = (int)(p->at - start);
        while (strchr(SPACES, start[length - 1]))
            length--;
        SB_PUSH(p->arena, *shown,
                (struct sb_shown_expression){sb_format(p->arena, "%.*s", length, start), tree});
    } while (take(p, ";") && p->at[strspn(p->at, SPACES)]);
    take(p, "");
}

const char *sb_parse_clauses(struct sb_arena *arena, const char *text,
                             const struct sb_expression **condition,
                             struct sb_shown_expressions *shown)
{
    struct parser p = {arena, .at = text};
    bool has_condition = take_keyword(&p, "if");
    if (strlen(p.at) > SB_MAX_CONDITION_BYTES)
        return too_long;
    if (has_condition)
        *condition = parse_expression(&p);
    if (take_keyword(&p, "show"))
        parse_shown(&p, shown);
    else if (*p.at && !has_condition)
        return "only `if` and a condition, or `show` and expressions, may follow the place";
    return finish(&p);
}

bool sb_calls(const struct sb_expression *tree, const char *function)
{
    SB_EACH (operand, tree->operands)
        if (sb_calls(*operand, function))
            return true;
    return tree->op == SB_CALL && strcmp(tree->text, function) == 0;
}
