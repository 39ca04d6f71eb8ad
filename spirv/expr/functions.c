#include "spirv/expr/functions.h"

#include "spirv/expr/arithmetic.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

#define STANDARD(name) (SB_STANDARD + GLSLstd450##name)
#define SINGLE ((struct sb_number){SB_FLOAT, 32, 0})
#define INTEGER ((struct sb_number){SB_SIGNED, 32, 0})

/* What a function's arguments must be, or are made. */
enum domain {
    ANYTHING,
    NUMBERS,
    REALS,   /* integers become floats */
    SINGLES, /* the same, and Vulkan has it for no double */
    FLOATS,
    WORDS, /* integers of 32 bits */
    BOOLS,
};

struct call {
    struct sb_machine *m;
    const char *name;
    uint32_t op;
    struct sb_operand *arguments;
    size_t count;
    const char *formula;
};

static struct sb_operand instruction(struct call *c)
{
    struct sb_operand first = c->arguments[0];
    if (c->count == 1)
        return sb_map(c->m, c->op, sb_own_type(first), first);
    sb_match(c->m, c->name, &first, &c->arguments[1]);
    for (uint32_t i = 0; i < first.count; i++)
        first.cells[i] =
            SB_OPERATE(c->m, c->op, first.type, first.cells[i], c->arguments[1].cells[i]);
    return first;
}

static struct sb_operand absolute(struct call *c)
{
    enum sb_scalar_kind kind = sb_own_type(*c->arguments).kind;
    c->op = kind == SB_SIGNED ? STANDARD(SAbs) : STANDARD(FAbs);
    return kind == SB_UNSIGNED ? *c->arguments : instruction(c);
}

static struct sb_operand sign(struct call *c)
{
    struct sb_operand value = *c->arguments;
    struct sb_operand zero = {{SB_SIGNED, 64, 0}, .is_literal = true, .count = 1};
    struct sb_number type = sb_own_type(value);
    struct sb_operand above =
        sb_convert(c->m, sb_apply_binary(c->m, SB_GREATER, c->name, value, zero), type);
    struct sb_operand below =
        sb_convert(c->m, sb_apply_binary(c->m, SB_LESS, c->name, value, zero), type);
    return sb_apply_binary(c->m, SB_SUBTRACT, c->name, above, below);
}

/* By the bits, since a driver may assume that OpIsNan and OpIsInf are false. */
static uint32_t classify_cell(struct sb_machine *m, uint32_t cell, bool is_double, bool wants_nan)
{
    uint32_t high = SB_OPERATE(m, is_double ? SB_HIGH_WORD : SpvOpBitcast, SB_WORD, cell);
    if (is_double) {
        uint32_t zero = sb_cell_of(m, SB_WORD, 0);
        uint32_t has_low = SB_OPERATE(m, SpvOpINotEqual, SB_TRUTH,
                                      SB_OPERATE(m, SB_LOW_WORD, SB_WORD, cell), zero);
        high = SB_OPERATE(
            m, SpvOpBitwiseOr, SB_WORD, high,
            SB_OPERATE(m, SpvOpSelect, SB_WORD, has_low, sb_cell_of(m, SB_WORD, 1), zero));
    }
    uint32_t magnitude =
        SB_OPERATE(m, SpvOpBitwiseAnd, SB_WORD, high, sb_cell_of(m, SB_WORD, INT32_MAX));
    return SB_OPERATE(m, wants_nan ? SpvOpUGreaterThan : SpvOpIEqual, SB_TRUTH, magnitude,
                      sb_cell_of(m, SB_WORD, is_double ? 0x7ff00000 : 0x7f800000));
}

static struct sb_operand classify(struct call *c)
{
    struct sb_operand result = sb_settle(c->m, *c->arguments);
    for (uint32_t i = 0; i < result.count; i++)
        result.cells[i] =
            classify_cell(c->m, result.cells[i], result.type.width == 64, c->op == SpvOpIsNan);
    result.type = SB_TRUTH;
    result.fold = result.count > 1 ? SB_FOLD_ANY : SB_NO_FOLD;
    return result;
}

static struct sb_operand fold(struct call *c)
{
    return sb_fold(c->m, sb_convert(c->m, *c->arguments, SB_TRUTH), c->op);
}

/* The result stands for no single bool. */
static struct sb_operand compare(struct call *c)
{
    c->arguments[0].fold = c->arguments[1].fold = SB_NO_FOLD;
    struct sb_operand result =
        sb_apply_binary(c->m, c->op, c->name, c->arguments[0], c->arguments[1]);
    result.fold = SB_NO_FOLD;
    return result;
}

static struct sb_operand choose(struct call *c)
{
    return sb_select(c->m, c->name, c->arguments[0], c->arguments[1], c->arguments[2]);
}

static struct sb_operand mix(struct call *c)
{
    c->formula = c->arguments[2].type.kind == SB_BOOL ? "select(c, b, a)" : "lerp(a, b, c)";
    return *c->arguments;
}

static struct sb_operand product(struct call *c)
{
    /* Whatever the dialect, mul is the product of the matrices as the language sees them. */
    bool swaps = false;
    for (size_t i = 0; i < 2; i++)
        swaps |= c->arguments[i].vectors && c->arguments[i].is_algebraic;
    return sb_product(c->m, c->name, c->arguments[swaps], c->arguments[!swaps]);
}

static struct sb_operand dot(struct call *c)
{
    if (c->arguments[0].vectors || c->arguments[1].vectors)
        return sb_refuse(c->m, "%s cannot take a matrix", c->name);
    sb_match(c->m, c->name, &c->arguments[0], &c->arguments[1]);
    return product(c);
}

static struct sb_operand transpose(struct call *c)
{
    struct sb_operand from = *c->arguments;
    if (!from.vectors)
        return sb_refuse(c->m, "%s needs a matrix", c->name);
    struct sb_operand to = from;
    to.vectors = from.count / from.vectors;
    for (uint32_t i = 0; i < from.count; i++)
        to.cells[i % to.vectors * from.vectors + i / to.vectors] = from.cells[i];
    return to;
}

/* `op` is the kind of the result. */
static struct sb_operand reinterpret(struct call *c)
{
    struct sb_operand value = sb_settle(c->m, *c->arguments);
    struct sb_number to = {c->op, 32, 0};
    if (value.type.width != 32)
        return sb_refuse(c->m, "%s needs a number of 32 bits", c->name);
    return sb_is_float(value.type.kind) == sb_is_float(to.kind)
               ? sb_convert(c->m, value, to)
               : sb_map(c->m, SpvOpBitcast, to, value);
}

static struct sb_operand find_bit(struct call *c)
{
    struct sb_operand value = *c->arguments;
    /* Mesa 26 gets FindSMsb wrong for a negative number that was a float. */
    if (c->op == STANDARD(FindUMsb) && sb_own_type(value).kind == SB_SIGNED)
        value = sb_apply_binary(
            c->m, SB_BIT_XOR, c->name, value,
            sb_apply_binary(c->m, SB_SHIFT_RIGHT, c->name, value, sb_literal_word(31)));
    return sb_map(c->m, c->op, INTEGER, value);
}

static struct sb_operand pixel(struct call *c)
{
    struct sb_term found;
    if (!c->m->look_up(c->m, "gl_FragCoord", &found))
        return sb_refuse(c->m, "pixel() is only for fragment shaders");
    if (c->arguments[0].count != 1 || c->arguments[1].count != 1)
        return sb_refuse(c->m, "pixel() takes two numbers");
    c->formula = "floor(gl_FragCoord.x) == floor(a) && floor(gl_FragCoord.y) == floor(b)";
    return *c->arguments;
}

static const struct function {
    const char *names; /* with spaces between */
    uint8_t arguments;
    enum domain domain;
    const char *formula; /* or else the rest */
    struct sb_operand (*run)(struct call *c);
    uint32_t op;
} functions[] = {
#define FORMULA(text) text, NULL, 0
#define RUN(function, op) NULL, function, op
    {"abs", 1, NUMBERS, RUN(absolute, 0)},
    {"sign", 1, NUMBERS, RUN(sign, 0)},
    {"min", 2, NUMBERS, FORMULA("select(b < a, b, a)")},
    {"max", 2, NUMBERS, FORMULA("select(a < b, b, a)")},
    {"clamp", 3, NUMBERS, FORMULA("min(max(a, b), c)")},
    {"saturate", 1, REALS, FORMULA("clamp(a, 0, 1)")},
    {"floor", 1, REALS, RUN(instruction, STANDARD(Floor))},
    {"ceil", 1, REALS, RUN(instruction, STANDARD(Ceil))},
    {"trunc", 1, REALS, RUN(instruction, STANDARD(Trunc))},
    {"round roundEven", 1, REALS, RUN(instruction, STANDARD(RoundEven))},
    {"fract frac", 1, REALS, FORMULA("a - floor(a)")},
    {"mod", 2, REALS, FORMULA("a - b * floor(a / b)")},
    {"fmod", 2, REALS, FORMULA("a % b")},
    {"mix", 3, ANYTHING, RUN(mix, 0)},
    {"lerp", 3, REALS, FORMULA("a * (1 - c) + b * c")},
    {"fma mad", 3, NUMBERS, FORMULA("a * b + c")},
    {"step", 2, REALS, FORMULA("select(b < a, 0.0, 1.0)")},
    {"smoothstep", 3, REALS,
     FORMULA("saturate((c - a) / (b - a)) * saturate((c - a) / (b - a)) * (3 - 2 * saturate((c - "
             "a) / (b - a)))")},
    {"sqrt", 1, REALS, RUN(instruction, STANDARD(Sqrt))},
    {"inversesqrt rsqrt", 1, REALS, FORMULA("1 / sqrt(a)")},
    {"rcp", 1, REALS, FORMULA("1 / a")},
    {"pow", 2, SINGLES, RUN(instruction, STANDARD(Pow))},
    {"exp", 1, SINGLES, RUN(instruction, STANDARD(Exp))},
    {"exp2", 1, SINGLES, RUN(instruction, STANDARD(Exp2))},
    {"log", 1, SINGLES, RUN(instruction, STANDARD(Log))},
    {"log2", 1, SINGLES, RUN(instruction, STANDARD(Log2))},
    {"sin", 1, SINGLES, RUN(instruction, STANDARD(Sin))},
    {"cos", 1, SINGLES, RUN(instruction, STANDARD(Cos))},
    {"tan", 1, SINGLES, RUN(instruction, STANDARD(Tan))},
    {"asin", 1, SINGLES, RUN(instruction, STANDARD(Asin))},
    {"acos", 1, SINGLES, RUN(instruction, STANDARD(Acos))},
    {"atan", 1, SINGLES, RUN(instruction, STANDARD(Atan))},
    {"atan atan2", 2, SINGLES, RUN(instruction, STANDARD(Atan2))},
    {"radians", 1, REALS, FORMULA("a * 0.017453292519943295")},
    {"degrees", 1, REALS, FORMULA("a * 57.29577951308232")},
    {"dot", 2, NUMBERS, RUN(dot, 0)},
    {"length", 1, REALS, FORMULA("sqrt(dot(a, a))")},
    {"distance", 2, REALS, FORMULA("length(a - b)")},
    {"normalize", 1, REALS, FORMULA("a / length(a)")},
    {"cross", 2, REALS, FORMULA("a.yzx * b.zxy - a.zxy * b.yzx")},
    {"reflect", 2, REALS, FORMULA("a - 2 * dot(b, a) * b")},
    {"mul", 2, NUMBERS, RUN(product, 0)},
    {"transpose", 1, ANYTHING, RUN(transpose, 0)},
    {"isnan", 1, FLOATS, RUN(classify, SpvOpIsNan)},
    {"isinf", 1, FLOATS, RUN(classify, SpvOpIsInf)},
    {"isfinite", 1, FLOATS, FORMULA("!(isnan(a) | isinf(a))")},
    {"any", 1, ANYTHING, RUN(fold, SpvOpLogicalOr)},
    {"all", 1, ANYTHING, RUN(fold, SpvOpLogicalAnd)},
    {"not", 1, BOOLS, FORMULA("a ^ true")},
    {"and", 2, BOOLS, FORMULA("a & b")},
    {"or", 2, BOOLS, FORMULA("a | b")},
    {"select", 3, ANYTHING, RUN(choose, 0)},
    {"equal", 2, ANYTHING, RUN(compare, SB_EQUAL)},
    {"notEqual", 2, ANYTHING, RUN(compare, SB_NOT_EQUAL)},
    {"lessThan", 2, NUMBERS, RUN(compare, SB_LESS)},
    {"lessThanEqual", 2, NUMBERS, RUN(compare, SB_LESS_EQUAL)},
    {"greaterThan", 2, NUMBERS, RUN(compare, SB_GREATER)},
    {"greaterThanEqual", 2, NUMBERS, RUN(compare, SB_GREATER_EQUAL)},
    {"floatBitsToUint asuint", 1, NUMBERS, RUN(reinterpret, SB_UNSIGNED)},
    {"floatBitsToInt asint", 1, NUMBERS, RUN(reinterpret, SB_SIGNED)},
    {"uintBitsToFloat intBitsToFloat asfloat", 1, NUMBERS, RUN(reinterpret, SB_FLOAT)},
    {"bitCount", 1, WORDS, RUN(find_bit, SpvOpBitCount)},
    {"findLSB", 1, WORDS, RUN(find_bit, STANDARD(FindILsb))},
    {"findMSB", 1, WORDS, RUN(find_bit, STANDARD(FindUMsb))},
    {"countbits", 1, WORDS, FORMULA("uint(0) + bitCount(a)")},
    {"firstbitlow", 1, WORDS, FORMULA("(a & 0) + findLSB(a)")},
    {"firstbithigh", 1, WORDS, FORMULA("(a & 0) + findMSB(a)")},
    {"pixel", 2, NUMBERS, RUN(pixel, 0)},
};

static bool has_name(const struct function *function, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = function->names; (at = strstr(at, name)); at++)
        if ((at == function->names || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

/* One that takes so many arguments if there is one; NULL if there is none of that name. */
static const struct function *find_function(const char *name, size_t count)
{
    const struct function *found = NULL;
    for (size_t i = 0; i < SB_COUNT(functions); i++)
        if (has_name(&functions[i], name) && (!found || functions[i].arguments == count))
            found = &functions[i];
    return found;
}

const char *sb_check_call(struct sb_arena *arena, const char *name, size_t count)
{
    struct sb_named_type type;
    const struct function *function = find_function(name, count);
    if (!function)
        return sb_read_type_name(name, &type)
                   ? NULL
                   : sb_format(arena,
                               "there is no function %.80s; the shader's own cannot be called",
                               name);
    return function->arguments == count
               ? NULL
               : sb_format(arena, "%s takes %u argument%s", name, function->arguments,
                           function->arguments > 1 ? "s" : "");
}

/* The top left corner of a matrix. */
static struct sb_operand corner(struct sb_operand from, struct sb_named_type type)
{
    struct sb_operand to = from;
    to.count = type.vectors * type.components;
    for (uint32_t i = 0; i < to.count; i++)
        to.cells[i] =
            from.cells[i / type.components * (from.count / from.vectors) + i % type.components];
    return to;
}

static struct sb_operand construct(struct sb_machine *m, const char *name,
                                   struct sb_named_type type, struct sb_operand *arguments,
                                   size_t count)
{
    if (type.scalar.width < 32)
        return sb_refuse(m, "an expression computes in 32 or 64 bits, so it has no %s()", name);
    uint32_t wanted = type.components * (type.vectors ? type.vectors : 1);
    struct sb_operand result = {type.scalar, .vectors = type.vectors,
                                .is_algebraic = type.dialect != SB_LIKE_HLSL};
    if (wanted > 1)
        m->dialect = type.dialect;
    else
        *arguments = sb_fold_if_able(m, *arguments);
    if (count == 1 && type.vectors && arguments->vectors) {
        if (arguments->vectors < type.vectors ||
            arguments->count / arguments->vectors < type.components)
            return sb_refuse(m, "%s() cannot make a matrix larger", name);
        *arguments = corner(*arguments, type);
    }
    for (size_t i = 0; i < count; i++) {
        struct sb_operand part = arguments[i];
        if (result.count == wanted)
            return sb_refuse(m, "%s() has too many arguments", name);
        part.count = part.count < wanted - result.count ? part.count : wanted - result.count;
        part = sb_convert(m, part, type.scalar);
        memcpy(result.cells + result.count, part.cells, part.count * sizeof *part.cells);
        result.count += part.count;
        result.trouble = sb_join_troubles(m, result.trouble, part.trouble);
    }
    /* One scalar fills all of it, but only the diagonal of a GLSL matrix. */
    bool is_diagonal = type.vectors && result.is_algebraic;
    for (uint32_t i = result.count == 1 ? 1 : wanted; i < wanted; result.count = ++i)
        result.cells[i] = is_diagonal && i / type.components != i % type.components
                              ? sb_cell_of(m, type.scalar, 0)
                              : result.cells[0];
    return result.count == wanted
               ? result
               : sb_refuse(m, "%s() needs %u components, and has %u", name, wanted, result.count);
}

static void fit_arguments(const struct call *c, enum domain domain)
{
    struct sb_number real = SINGLE;
    for (size_t i = 0; i < c->count; i++) {
        struct sb_number type = sb_own_type(c->arguments[i]);
        bool is_float = sb_is_float(type.kind);
        real = sb_common_type(real, type);
        if (domain == FLOATS && !is_float)
            sb_refuse(c->m, "%s needs a float", c->name);
        else if (domain != ANYTHING && (domain == BOOLS) != (type.kind == SB_BOOL))
            sb_refuse(c->m, "%s needs %s", c->name, domain == BOOLS ? "bools" : "numbers");
        else if (domain == SINGLES && type.kind == SB_DOUBLE)
            sb_refuse(c->m, "%s cannot take a double", c->name);
        else if (domain == WORDS && (is_float || type.width != 32))
            sb_refuse(c->m, "%s needs an integer of 32 bits", c->name);
    }
    for (size_t i = 0; (domain == REALS || domain == SINGLES) && i < c->count; i++)
        c->arguments[i] = sb_convert(c->m, c->arguments[i], real);
}

struct sb_operand sb_call(struct sb_machine *m, const char *name, struct sb_operand *arguments,
                          size_t count, const char **formula)
{
    struct sb_named_type type;
    *formula = NULL;
    if (sb_read_type_name(name, &type))
        return construct(m, name, type, arguments, count);
    const struct function *function = find_function(name, count);
    struct call c = {m, name, function->op, arguments, count, function->formula};
    fit_arguments(&c, function->domain);
    struct sb_operand result = function->run && !m->fault ? function->run(&c) : *arguments;
    *formula = c.formula;
    return result;
}
