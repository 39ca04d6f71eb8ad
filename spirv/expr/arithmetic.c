#include "spirv/expr/arithmetic.h"

#include <spirv/unified1/GLSL.std.450.h>

static double literal_as_double(struct sb_number literal)
{
    if (sb_is_float(literal.kind))
        return sb_as_double(literal);
    return literal.kind == SB_SIGNED ? (double)sb_as_signed(literal) : (double)literal.bits;
}

static uint32_t real_cell(struct sb_machine *m, struct sb_number type, double value)
{
    return sb_cell_of(m, type, sb_real_number(type.kind, value).bits);
}

static bool needs_64_bits(struct sb_number literal)
{
    return literal.bits > UINT32_MAX &&
           (literal.kind == SB_UNSIGNED || sb_as_signed(literal) < INT32_MIN ||
            sb_as_signed(literal) > 0);
}

struct sb_number sb_own_type(struct sb_operand operand)
{
    struct sb_number type = operand.type;
    if (!operand.is_literal)
        return type;
    if (type.kind == SB_SIGNED && sb_as_signed(type) > INT32_MAX && type.bits <= UINT32_MAX)
        type.kind = SB_UNSIGNED;
    return (struct sb_number){type.kind == SB_DOUBLE ? SB_FLOAT : type.kind, 32, 0};
}

struct sb_number sb_common_type(struct sb_number left, struct sb_number right)
{
    if (left.kind == SB_DOUBLE || right.kind == SB_DOUBLE)
        return (struct sb_number){SB_DOUBLE, 64, 0};
    if (left.kind == SB_FLOAT || right.kind == SB_FLOAT)
        return (struct sb_number){SB_FLOAT, 32, 0};
    if (left.width != right.width)
        return left.width > right.width ? left : right;
    return left.kind == SB_UNSIGNED ? left : right;
}

/* SPIR-V leaves a float that does not fit undefined, so none is converted. */
static uint32_t truncated(struct sb_machine *m, struct sb_operand *operand, uint32_t cell,
                          struct sb_number to)
{
    struct sb_number from = operand->type;
    bool is_signed = to.kind == SB_SIGNED;
    double limit = (double)(UINT64_C(1) << (to.width - 1)) * (is_signed ? 1 : 2);
    uint32_t below = SB_OPERATE(m, SpvOpFOrdLessThan, SB_TRUTH, cell, real_cell(m, from, limit));
    uint32_t above = SB_OPERATE(m, is_signed ? SpvOpFOrdGreaterThanEqual : SpvOpFOrdGreaterThan,
                                SB_TRUTH, cell, real_cell(m, from, is_signed ? -limit : -1));
    uint32_t fits = SB_OPERATE(m, SpvOpLogicalAnd, SB_TRUTH, below, above);
    operand->trouble =
        sb_join_troubles(m, operand->trouble, sb_trouble_unless(m, fits, SB_BAD_CONVERSION));
    cell = SB_OPERATE(m, SpvOpSelect, from, fits, cell, sb_cell_of(m, from, 0));
    return SB_OPERATE(m, is_signed ? SpvOpConvertFToS : SpvOpConvertFToU, to, cell);
}

static uint32_t converted(struct sb_machine *m, struct sb_operand *operand, uint32_t cell,
                          struct sb_number to)
{
    struct sb_number from = operand->type;
    bool from_float = sb_is_float(from.kind);
    bool to_float = sb_is_float(to.kind);
    if (from.kind == to.kind && from.width == to.width)
        return cell;
    if (to.kind == SB_BOOL)
        return SB_OPERATE(m, from_float ? SpvOpFUnordNotEqual : SpvOpINotEqual, SB_TRUTH, cell,
                          sb_cell_of(m, from, 0));
    if (from.kind == SB_BOOL) {
        uint32_t one = to_float ? real_cell(m, to, 1) : sb_cell_of(m, to, 1);
        return SB_OPERATE(m, SpvOpSelect, to, cell, one, sb_cell_of(m, to, 0));
    }
    if (from_float)
        return to_float ? SB_OPERATE(m, SpvOpFConvert, to, cell) : truncated(m, operand, cell, to);
    if (to_float)
        return SB_OPERATE(m, from.kind == SB_SIGNED ? SpvOpConvertSToF : SpvOpConvertUToF, to,
                          cell);
    if (from.width == to.width)
        return cell;
    return SB_OPERATE(m, from.kind == SB_SIGNED ? SpvOpSConvert : SpvOpUConvert, to, cell);
}

struct sb_operand sb_convert(struct sb_machine *m, struct sb_operand operand, struct sb_number to)
{
    struct sb_number from = operand.type;
    if (from.kind == SB_ADDRESS)
        return sb_refuse(m, "an expression cannot compute with a pointer");
    if (operand.is_literal) {
        bool stays_real = sb_is_float(from.kind) && !sb_is_float(to.kind);
        struct sb_number first = stays_real || to.kind == SB_BOOL ? sb_own_type(operand) : to;
        if (!sb_is_float(first.kind) && first.width < 64 && needs_64_bits(from))
            return sb_refuse(m, "a number does not fit in 32 bits");
        operand.cells[0] = sb_is_float(first.kind) ? real_cell(m, first, literal_as_double(from))
                                                   : sb_cell_of(m, first, from.bits);
        operand.type = first;
        operand.is_literal = false;
    }
    for (uint32_t i = 0; i < operand.count; i++)
        operand.cells[i] = converted(m, &operand, operand.cells[i], to);
    operand.type = to;
    operand.fold = to.kind == SB_BOOL ? operand.fold : SB_NO_FOLD;
    return operand;
}

struct sb_operand sb_fold(struct sb_machine *m, struct sb_operand operand, SpvOp op)
{
    uint32_t cell = operand.cells[0];
    for (uint32_t i = 1; i < operand.count; i++)
        cell = SB_OPERATE(m, op, SB_TRUTH, cell, operand.cells[i]);
    return (struct sb_operand){SB_TRUTH, .count = 1, .cells = {cell}, .trouble = operand.trouble};
}

struct sb_operand sb_fold_if_able(struct sb_machine *m, struct sb_operand operand)
{
    bool needs_all = operand.fold == SB_FOLD_EQUAL || operand.fold == SB_FOLD_ALL;
    return operand.fold ? sb_fold(m, operand, needs_all ? SpvOpLogicalAnd : SpvOpLogicalOr)
                        : operand;
}

struct sb_operand sb_as_truth(struct sb_machine *m, struct sb_operand operand, const char *user)
{
    operand = sb_fold_if_able(m, operand);
    if (operand.type.kind != SB_BOOL)
        operand = sb_refuse(m, "%s needs one bool, such as a comparison", user);
    else if (operand.count != 1)
        operand =
            sb_refuse(m, "%s needs one bool; use any(), all() or a component, such as .x", user);
    return sb_settle(m, operand);
}

struct sb_named_type sb_type_of_operand(const struct sb_machine *m, struct sb_operand operand)
{
    enum sb_dialect dialect = m->dialect;
    if (operand.vectors && operand.is_algebraic == (dialect == SB_LIKE_HLSL))
        dialect = operand.is_algebraic ? SB_LIKE_GLSL : SB_LIKE_HLSL;
    return (struct sb_named_type){sb_own_type(operand),
                                  operand.vectors ? operand.count / operand.vectors : operand.count,
                                  operand.vectors, dialect};
}

static struct sb_operand refuse_shapes(struct sb_machine *m, const char *user,
                                       struct sb_operand left, struct sb_operand right)
{
    return sb_refuse(m, "%s cannot take a %s with a %s", user,
                     sb_write_type_name(m->arena, sb_type_of_operand(m, left)),
                     sb_write_type_name(m->arena, sb_type_of_operand(m, right)));
}

static void spread(struct sb_operand *scalar, const struct sb_operand *like)
{
    for (; scalar->count < like->count; scalar->count++)
        scalar->cells[scalar->count] = scalar->cells[0];
    scalar->vectors = like->vectors;
    scalar->is_algebraic = like->is_algebraic;
}

/* The left one takes the trouble of both. */
static void match_shapes(struct sb_machine *m, const char *user, struct sb_operand *left,
                         struct sb_operand *right)
{
    if (left->count == 1)
        spread(left, right);
    else if (right->count == 1)
        spread(right, left);
    if (left->count != right->count || left->vectors != right->vectors)
        *left = *right = refuse_shapes(m, user, *left, *right);
    left->trouble = sb_join_troubles(m, left->trouble, right->trouble);
    left->fold = SB_NO_FOLD;
}

static void match_types(struct sb_machine *m, const char *user, struct sb_operand *left,
                        struct sb_operand *right)
{
    if ((left->type.kind == SB_BOOL) != (right->type.kind == SB_BOOL))
        sb_refuse(m, "%s cannot take a bool here", user);
    struct sb_number type = sb_common_type(sb_own_type(*left), sb_own_type(*right));
    *left = sb_convert(m, *left, type);
    *right = sb_convert(m, *right, type);
}

void sb_match(struct sb_machine *m, const char *user, struct sb_operand *left,
              struct sb_operand *right)
{
    match_types(m, user, left, right);
    match_shapes(m, user, left, right);
}

struct sb_operand sb_map(struct sb_machine *m, uint32_t op, struct sb_number result,
                         struct sb_operand operand)
{
    operand = sb_settle(m, operand);
    for (uint32_t i = 0; i < operand.count; i++)
        operand.cells[i] = SB_OPERATE(m, op, result, operand.cells[i]);
    operand.type = result;
    return operand;
}

struct sb_operand sb_apply_unary(struct sb_machine *m, enum sb_operator op, const char *user,
                                 struct sb_operand operand)
{
    static const enum sb_fold opposites[] = {SB_NO_FOLD, SB_FOLD_UNEQUAL, SB_FOLD_EQUAL,
                                             SB_FOLD_ANY, SB_FOLD_ALL};
    bool is_float = sb_is_float(operand.type.kind);
    if ((op == SB_NOT) != (operand.type.kind == SB_BOOL) || (op == SB_COMPLEMENT && is_float))
        return sb_refuse(m, "%s needs %s", user,
                         op == SB_NOT      ? "a bool, such as a comparison"
                         : op == SB_NEGATE ? "a number"
                                           : "an integer");
    if (op != SB_NOT && operand.is_literal && (op == SB_NEGATE || operand.type.kind == SB_SIGNED)) {
        uint64_t bits = operand.type.bits;
        operand.type.bits = is_float          ? bits ^ UINT64_C(1) << 63
                            : op == SB_NEGATE ? 0 - bits
                                              : ~bits;
        operand.type.kind = is_float ? SB_DOUBLE : SB_SIGNED;
        /* The complement of a mask of 32 bits is one too. */
        if (op == SB_COMPLEMENT && bits > INT32_MAX && bits <= UINT32_MAX)
            operand.type = (struct sb_number){SB_UNSIGNED, 64, (uint32_t)~bits};
        return operand;
    }
    operand.fold = opposites[operand.fold];
    return sb_map(m,
                  op == SB_NOT          ? SpvOpLogicalNot
                  : op == SB_COMPLEMENT ? SpvOpNot
                  : is_float            ? SpvOpFNegate
                                        : SpvOpSNegate,
                  sb_own_type(operand), operand);
}

/* The right side's trouble does not count where the left side has decided. */
static struct sb_operand logical(struct sb_machine *m, enum sb_operator op, const char *user,
                                 struct sb_operand left, struct sb_operand right)
{
    left = sb_as_truth(m, left, user);
    right = sb_as_truth(m, right, user);
    uint32_t later = sb_choose_trouble(m, left.cells[0], op == SB_OR ? 0 : right.trouble,
                                       op == SB_AND ? 0 : right.trouble);
    left.trouble = sb_join_troubles(m, left.trouble, later);
    left.cells[0] = SB_OPERATE(m,
                               op == SB_OR    ? SpvOpLogicalOr
                               : op == SB_AND ? SpvOpLogicalAnd
                                              : SpvOpLogicalNotEqual,
                               SB_TRUTH, left.cells[0], right.cells[0]);
    return left;
}

/* Dividing by 0, or the least integer by -1, is undefined behaviour, so neither may run. */
static uint32_t safe_divisor(struct sb_machine *m, struct sb_operand *left, uint32_t dividend,
                             uint32_t divisor)
{
    struct sb_number type = left->type;
    uint32_t safe = SB_OPERATE(m, SpvOpINotEqual, SB_TRUTH, divisor, sb_cell_of(m, type, 0));
    if (type.kind == SB_SIGNED) {
        uint32_t not_least = SB_OPERATE(m, SpvOpINotEqual, SB_TRUTH, dividend,
                                        sb_cell_of(m, type, UINT64_C(1) << (type.width - 1)));
        uint32_t not_minus_one =
            SB_OPERATE(m, SpvOpINotEqual, SB_TRUTH, divisor, sb_cell_of(m, type, UINT64_MAX));
        uint32_t fits = SB_OPERATE(m, SpvOpLogicalOr, SB_TRUTH, not_least, not_minus_one);
        safe = SB_OPERATE(m, SpvOpLogicalAnd, SB_TRUTH, safe, fits);
    }
    left->trouble = sb_join_troubles(m, left->trouble, sb_trouble_unless(m, safe, SB_BAD_DIVISOR));
    return SB_OPERATE(m, SpvOpSelect, type, safe, divisor, sb_cell_of(m, type, 1));
}

/* 0 if there is none for that kind. A remainder starts with a division. */
static SpvOp opcode(enum sb_operator op, enum sb_scalar_kind kind)
{
    static const SpvOp table[][4] = {
        [SB_BIT_OR] = {SpvOpLogicalOr, SpvOpBitwiseOr, SpvOpBitwiseOr},
        [SB_BIT_XOR] = {SpvOpLogicalNotEqual, SpvOpBitwiseXor, SpvOpBitwiseXor},
        [SB_BIT_AND] = {SpvOpLogicalAnd, SpvOpBitwiseAnd, SpvOpBitwiseAnd},
        [SB_SHIFT_LEFT] = {0, SpvOpShiftLeftLogical, SpvOpShiftLeftLogical},
        [SB_SHIFT_RIGHT] = {0, SpvOpShiftRightLogical, SpvOpShiftRightArithmetic},
        [SB_EQUAL] = {SpvOpLogicalEqual, SpvOpIEqual, SpvOpIEqual, SpvOpFOrdEqual},
        [SB_NOT_EQUAL] = {SpvOpLogicalNotEqual, SpvOpINotEqual, SpvOpINotEqual,
                          SpvOpFUnordNotEqual},
        [SB_LESS_EQUAL] = {0, SpvOpULessThanEqual, SpvOpSLessThanEqual, SpvOpFOrdLessThanEqual},
        [SB_GREATER_EQUAL] = {0, SpvOpUGreaterThanEqual, SpvOpSGreaterThanEqual,
                              SpvOpFOrdGreaterThanEqual},
        [SB_LESS] = {0, SpvOpULessThan, SpvOpSLessThan, SpvOpFOrdLessThan},
        [SB_GREATER] = {0, SpvOpUGreaterThan, SpvOpSGreaterThan, SpvOpFOrdGreaterThan},
        [SB_ADD] = {0, SpvOpIAdd, SpvOpIAdd, SpvOpFAdd},
        [SB_SUBTRACT] = {0, SpvOpISub, SpvOpISub, SpvOpFSub},
        [SB_MULTIPLY] = {0, SpvOpIMul, SpvOpIMul, SpvOpFMul},
        [SB_DIVIDE] = {0, SpvOpUDiv, SpvOpSDiv, SpvOpFDiv},
        [SB_REMAINDER] = {0, SpvOpUDiv, SpvOpSDiv, SpvOpFDiv},
    };
    return kind == SB_ADDRESS ? SpvOpNop : table[op][sb_is_float(kind) ? 3 : kind];
}

static uint32_t compute(struct sb_machine *m, enum sb_operator op, struct sb_number type,
                        uint32_t left, uint32_t right)
{
    uint32_t result = SB_OPERATE(m, opcode(op, type.kind),
                                 op >= SB_EQUAL && op <= SB_GREATER ? SB_TRUTH : type, left, right);
    if (op != SB_REMAINDER)
        return result;
    /* Vulkan leaves OpSRem of a negative number undefined. */
    if (sb_is_float(type.kind))
        result = SB_OPERATE(m, SB_STANDARD + GLSLstd450Trunc, type, result);
    return compute(m, SB_SUBTRACT, type, left, compute(m, SB_MULTIPLY, type, result, right));
}

/* The result has the left side's type. */
static struct sb_operand shift(struct sb_machine *m, enum sb_operator op, const char *user,
                               struct sb_operand left, struct sb_operand right)
{
    if (!opcode(op, left.type.kind) || !opcode(op, right.type.kind))
        return sb_refuse(m, "%s needs integers", user);
    /* 1ul << 40 is a literal too, for a 64-bit value to meet. */
    if (op == SB_SHIFT_LEFT && left.is_literal && right.is_literal && right.type.bits >= 32 &&
        right.type.bits < 64) {
        left.type.bits <<= right.type.bits;
        return left;
    }
    left = sb_settle(m, left);
    right = sb_settle(m, right);
    match_shapes(m, user, &left, &right);
    for (uint32_t i = 0; i < left.count; i++) {
        uint32_t fits = SB_OPERATE(m, SpvOpULessThan, SB_TRUTH, right.cells[i],
                                   sb_cell_of(m, right.type, left.type.width));
        left.trouble = sb_join_troubles(m, left.trouble, sb_trouble_unless(m, fits, SB_BAD_SHIFT));
        uint32_t count = SB_OPERATE(m, SpvOpSelect, right.type, fits, right.cells[i],
                                    sb_cell_of(m, right.type, 0));
        left.cells[i] = compute(m, op, left.type, left.cells[i], count);
    }
    return left;
}

struct sb_operand sb_product(struct sb_machine *m, const char *user, struct sb_operand left,
                             struct sb_operand right)
{
    if (left.count == 1 || right.count == 1)
        return sb_apply_binary(m, SB_MULTIPLY, user, left, right);
    uint32_t rows = left.vectors ? left.vectors : 1;
    uint32_t inner = right.vectors ? right.vectors : right.count;
    uint32_t columns = right.count / inner;
    if (left.count != rows * inner || left.type.kind == SB_BOOL)
        return refuse_shapes(m, user, left, right);
    match_types(m, user, &left, &right);
    struct sb_operand result = {left.type, .count = rows * columns,
                                .vectors = left.vectors && right.vectors ? rows : 0,
                                .is_algebraic = left.is_algebraic,
                                .trouble = sb_join_troubles(m, left.trouble, right.trouble)};
    for (uint32_t i = 0; i < result.count; i++) {
        for (uint32_t k = 0; k < inner; k++) {
            uint32_t term = compute(m, SB_MULTIPLY, left.type, left.cells[i / columns * inner + k],
                                    right.cells[k * columns + i % columns]);
            result.cells[i] = k ? compute(m, SB_ADD, left.type, result.cells[i], term) : term;
        }
    }
    return result;
}

struct sb_operand sb_apply_binary(struct sb_machine *m, enum sb_operator op, const char *user,
                                  struct sb_operand left, struct sb_operand right)
{
    if (op <= SB_AND)
        return logical(m, op, user, left, right);
    if (op == SB_SHIFT_LEFT || op == SB_SHIFT_RIGHT)
        return shift(m, op, user, left, right);
    bool is_algebraic =
        (left.vectors && left.is_algebraic) || (right.vectors && right.is_algebraic);
    /* GLSL's vectors are columns, and the transpose of a product has its factors swapped. */
    if (op == SB_MULTIPLY && is_algebraic && left.count > 1 && right.count > 1)
        return sb_product(m, user, right, left); /* NOLINT(readability-suspicious-call-argument) */
    if (op == SB_EQUAL || op == SB_NOT_EQUAL) {
        left = sb_fold_if_able(m, left);
        right = sb_fold_if_able(m, right);
    }
    sb_match(m, user, &left, &right);
    struct sb_number type = left.type;
    if (!opcode(op, type.kind))
        return sb_refuse(m, "%s cannot take a %s here", user,
                         type.kind == SB_BOOL ? "bool" : "float");
    for (uint32_t i = 0; i < left.count; i++) {
        if (op >= SB_DIVIDE && !sb_is_float(type.kind))
            right.cells[i] = safe_divisor(m, &left, left.cells[i], right.cells[i]);
        left.cells[i] = compute(m, op, type, left.cells[i], right.cells[i]);
    }
    if (op >= SB_EQUAL && op <= SB_GREATER)
        left.type = SB_TRUTH;
    if (left.count > 1 && (op == SB_EQUAL || op == SB_NOT_EQUAL))
        left.fold = op == SB_EQUAL ? SB_FOLD_EQUAL : SB_FOLD_UNEQUAL;
    return left;
}

struct sb_operand sb_select(struct sb_machine *m, const char *user, struct sb_operand test,
                            struct sb_operand if_true, struct sb_operand if_false)
{
    if (test.type.kind != SB_BOOL)
        return sb_as_truth(m, test, user);
    test = sb_settle(m, test);
    match_types(m, user, &if_true, &if_false);
    if (test.count == 1) {
        if_true.trouble = sb_choose_trouble(m, test.cells[0], if_true.trouble, if_false.trouble);
        if_false.trouble = 0;
    }
    match_shapes(m, user, &if_true, &if_false);
    match_shapes(m, user, &if_true, &test);
    if (if_false.count == 1)
        spread(&if_false, &if_true);
    for (uint32_t i = 0; i < if_true.count; i++)
        if_true.cells[i] = SB_OPERATE(m, SpvOpSelect, if_true.type, test.cells[i], if_true.cells[i],
                                      if_false.cells[i]);
    return if_true;
}
