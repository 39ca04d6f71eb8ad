#include "spirv/expr/hints.h"

#include "spirv/expr/machine.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

#define EXACT_INTEGERS 0x1p53

struct range {
    double least, most;
    bool lacks_least, lacks_most;
};

struct fact {
    struct sb_number constant; /* its width is 0 unless it is one */
    bool has_range, is_whole, is_centre;
    struct range range;
    const char *name;  /* of what has the range */
    const char *never; /* of a bool */
    uint32_t subject;  /* of a bool: a cell that lies in `range` if it is true */
};

enum reading {
    AS_UNSIGNED,
    AS_SIGNED,
    AS_REAL
};

static const struct comparison {
    SpvOp ops[3]; /* by reading */
    bool allows_less, allows_equal, allows_greater;
} comparisons[] = {
    {{SpvOpIEqual, SpvOpIEqual, SpvOpFOrdEqual}, false, true, false},
    {{SpvOpULessThan, SpvOpSLessThan, SpvOpFOrdLessThan}, true, false, false},
    {{SpvOpULessThanEqual, SpvOpSLessThanEqual, SpvOpFOrdLessThanEqual}, true, true, false},
    {{SpvOpUGreaterThan, SpvOpSGreaterThan, SpvOpFOrdGreaterThan}, false, false, true},
    {{SpvOpUGreaterThanEqual, SpvOpSGreaterThanEqual, SpvOpFOrdGreaterThanEqual},
     false,
     true,
     true},
};

static struct fact *fact_of(struct sb_hints *hints, uint32_t cell)
{
    return SB_MEMO(hints->arena, &hints->facts, struct fact, cell);
}

void sb_note_constant(struct sb_hints *hints, uint32_t cell, struct sb_number number)
{
    fact_of(hints, cell)->constant = number;
}

void sb_note_range(struct sb_hints *hints, uint32_t cell, const char *name, uint32_t most)
{
    *fact_of(hints, cell) =
        (struct fact){.has_range = true, .is_whole = true, .range.most = most, .name = name};
}

void sb_note_coordinate(struct sb_hints *hints, uint32_t cell)
{
    *fact_of(hints, cell) = (struct fact){.has_range = true,
                                          .is_centre = true,
                                          .range.most = (double)INFINITY,
                                          .name = "a fragment's coordinate"};
}

bool sb_constant_bits(struct sb_hints *hints, uint32_t cell, uint64_t *bits)
{
    struct sb_number constant = fact_of(hints, cell)->constant;
    *bits = constant.bits;
    return constant.width;
}

const char *sb_why_never(struct sb_hints *hints, uint32_t cell)
{
    return fact_of(hints, cell)->never;
}

static bool is_empty_between(struct range low, struct range high)
{
    return low.least > high.most ||
           (low.least == high.most && (low.lacks_least || high.lacks_most));
}

static bool are_apart(struct range a, struct range b)
{
    return is_empty_between(a, b) || is_empty_between(b, a);
}

static bool is_whole(double value)
{
    return value <= -EXACT_INTEGERS || value >= EXACT_INTEGERS || value == (double)(int64_t)value;
}

static const char *why_not_in(struct sb_hints *hints, const struct fact *fact, enum reading reading,
                              struct range wanted)
{
    bool is_one = wanted.least == wanted.most;
    if (fact->is_centre && is_one && is_whole(wanted.least))
        return sb_format(
            hints->arena,
            "a fragment's coordinate is its pixel's centre, such as %.0f.5; use pixel(x, y)",
            wanted.least);
    if (fact->is_whole && is_one && !is_whole(wanted.least))
        return "it compares an integer with a fraction";
    if (fact->has_range && are_apart(fact->range, wanted))
        return isinf(fact->range.most)
                   ? sb_format(hints->arena, "%s is never negative", fact->name)
                   : sb_format(hints->arena, "%s is from 0 to %.0f", fact->name, fact->range.most);
    if (reading == AS_UNSIGNED && are_apart((struct range){.most = (double)INFINITY}, wanted))
        return "an unsigned integer is never negative";
    return NULL;
}

/* Of a cell with a constant. */
static void note_comparison(struct sb_hints *hints, struct fact *result, struct comparison test,
                            enum reading reading, const uint32_t *cells)
{
    bool swaps = !fact_of(hints, cells[1])->constant.width;
    struct sb_number constant = fact_of(hints, cells[!swaps])->constant;
    if (!constant.width)
        return;
    double value = reading == AS_REAL     ? sb_as_double(constant)
                   : reading == AS_SIGNED ? (double)sb_as_signed(constant)
                                          : (double)constant.bits;
    if (!(value > -EXACT_INTEGERS && value < EXACT_INTEGERS))
        return;
    bool below = swaps ? test.allows_greater : test.allows_less;
    bool above = swaps ? test.allows_less : test.allows_greater;
    result->range =
        (struct range){below ? -(double)INFINITY : value, above ? (double)INFINITY : value,
                       !test.allows_equal, !test.allows_equal};
    /* The same bits are another number in another reading, unless they are small. */
    result->subject = reading == AS_REAL || (value >= 0 && value <= INT32_MAX) ? cells[swaps] : 0;
    result->never = why_not_in(hints, fact_of(hints, cells[swaps]), reading, result->range);
}

static void note_logic(struct fact *result, bool is_and, const struct fact *left,
                       const struct fact *right)
{
    if (!is_and) {
        result->never = right->never ? left->never : NULL;
        return;
    }
    *result = left->subject && !right->never ? *left : *right;
    result->constant.width = 0;
    if (left->never)
        result->never = left->never;
    else if (left->subject && left->subject == right->subject &&
             are_apart(left->range, right->range))
        result->never = "the two sides of an && rule each other out";
}

void sb_note_operation(struct sb_hints *hints, uint32_t cell, uint32_t op, const uint32_t *cells,
                       size_t count)
{
    const struct fact *first = fact_of(hints, cells[0]);
    const struct fact *last = fact_of(hints, cells[count - 1]);
    struct fact *result = fact_of(hints, cell);
    if (op == SpvOpLogicalAnd || op == SpvOpLogicalOr) {
        note_logic(result, op == SpvOpLogicalAnd, first, last);
    } else if (op == SpvOpConvertUToF || op == SpvOpConvertSToF ||
               op == SB_STANDARD + GLSLstd450Floor) {
        *result = (struct fact){.has_range = first->has_range,
                                .is_whole = true,
                                .range = first->range,
                                .name = first->name};
    } else if (op == SpvOpBitwiseAnd && last->constant.width && last->constant.bits <= UINT16_MAX) {
        sb_note_range(hints, cell, "the result of its &", (uint32_t)last->constant.bits);
    }
    for (size_t i = 0; i < SB_COUNT(comparisons) * 3; i++) {
        if (comparisons[i / 3].ops[i % 3] == op) {
            note_comparison(hints, result, comparisons[i / 3], (enum reading)(i % 3), cells);
            return;
        }
    }
}
