#include "spirv/expr/machine.h"

#include "spirv/variables/assigned.h"

const char *sb_trouble_text(uint32_t trouble)
{
    static const char *const texts[] = {
        "this invocation has not used its descriptor",
        SB_UNSET,
        "an integer division is undefined",
        "a shift is out of range",
        "a float does not fit in its integer",
        "an index is out of range",
        "it lies past what this invocation uses of its buffer",
    };
    uint32_t first = SB_LOWEST_BIT(trouble);
    return first < SB_COUNT(texts) ? texts[first] : "its record is damaged";
}

struct sb_operand sb_refuse(struct sb_machine *m, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!m->fault)
        m->fault = sb_vformat(m->arena, format, arguments);
    va_end(arguments);
    return (struct sb_operand){SB_TRUTH, .is_literal = true, .count = 1};
}

struct sb_operand sb_lack(struct sb_machine *m, const char *variable, const char *reason)
{
    if (!m->fault)
        m->lacking = reason;
    return sb_refuse(m, "%.80s is unavailable: %s", variable, reason);
}

uint32_t sb_operate(struct sb_machine *m, uint32_t op, struct sb_number result,
                    const uint32_t *cells, size_t count)
{
    return m->fault ? 0 : m->operate(m, op, result, cells, count);
}

uint32_t sb_cell_of(struct sb_machine *m, struct sb_number type, uint64_t bits)
{
    type.bits = type.width < 64 ? (uint32_t)bits : bits;
    return m->fault ? 0 : m->constant(m, type);
}

uint32_t sb_trouble_unless(struct sb_machine *m, uint32_t is_fine, enum sb_trouble trouble)
{
    return sb_choose_trouble(m, is_fine, 0, sb_cell_of(m, SB_WORD, trouble));
}

uint32_t sb_join_troubles(struct sb_machine *m, uint32_t left, uint32_t right)
{
    return left && right && left != right ? SB_OPERATE(m, SpvOpBitwiseOr, SB_WORD, left, right)
                                          : left | right;
}

uint32_t sb_choose_trouble(struct sb_machine *m, uint32_t truth, uint32_t if_true,
                           uint32_t if_false)
{
    if (if_true == if_false)
        return if_true;
    uint32_t none = sb_cell_of(m, SB_WORD, 0);
    return SB_OPERATE(m, SpvOpSelect, SB_WORD, truth, if_true ? if_true : none,
                      if_false ? if_false : none);
}
