/* Whether the format of a DebugPrintf fits its arguments. Each gets one finding, its first fault.
 */
#include "spirv/check/checker.h"
#include "spirv/ir/printf_format.h"

#define FIRST_ARGUMENT (SB_FIRST_DEBUG_OPERAND + 1)
#define MAX_QUOTED 20

static int quoted_length(const struct sb_format_piece *piece)
{
    return piece->length < MAX_QUOTED ? piece->length : MAX_QUOTED;
}

static const char *shape_name(struct sb_arena *arena, uint32_t components)
{
    return components ? sb_format(arena, "a vector of %u", components) : "a scalar";
}

static const char *scalar_name(const struct sb_inst *type)
{
    switch (type ? type->op : SpvOpNop) {
    case SpvOpTypeBool:
        return "a bool";
    case SpvOpTypeInt:
        return sb_word(type, 2) == 64 ? "a 64-bit integer" : "an integer of up to 32 bits";
    case SpvOpTypeFloat:
        return "a float";
    case SpvOpTypePointer:
    case SpvOpTypeUntypedPointerKHR:
        if (sb_word(type, 2) == SpvStorageClassPhysicalStorageBuffer)
            return "a device address";
        return "no number";
    default:
        return "no number";
    }
}

/* As in C, a float's width needs no l. */
static const char *wanted_scalar(const struct sb_directive *directive, const struct sb_inst *type)
{
    if (directive->conversion == 'p')
        return "a device address";
    if (sb_converts_float(directive))
        return "a float";
    if (directive->is_long || directive->ends_in_l)
        return "a 64-bit integer";
    return type && type->op == SpvOpTypeBool ? "a bool" : "an integer of up to 32 bits";
}

static const char *judge_argument(struct sb_checker *c, const struct sb_format_piece *piece,
                                  size_t index)
{
    const struct sb_inst *type =
        sb_type_of(c->module, c->subject.inst->words[FIRST_ARGUMENT + index]);
    uint32_t components = type && type->op == SpvOpTypeVector ? sb_word(type, 3) : 0;
    if (components)
        type = sb_definition(c->module, sb_word(type, 2));
    const char *wanted = wanted_scalar(&piece->directive, type);
    const char *given = scalar_name(type);
    if (components != piece->directive.components) {
        wanted = shape_name(c->arena, piece->directive.components);
        given = shape_name(c->arena, components);
    }
    return strcmp(wanted, given) == 0
               ? NULL
               : sb_format(c->arena, "has %.*s, which is for %s, but argument %zu is %s",
                           quoted_length(piece), piece->text, wanted, index + 1, given);
}

static const char *judge_format(struct sb_checker *c, const char *format)
{
    size_t given = c->subject.inst->length - FIRST_ARGUMENT;
    struct sb_format_pieces pieces = sb_parse_format(c->arena, format, given);
    size_t taken = 0;
    SB_EACH (piece, pieces) {
        if (piece->kind == SB_PIECE_STRAY)
            return "has a % that starts no directive; write %% to print one";
        if (piece->kind == SB_PIECE_UNKNOWN)
            return sb_format(c->arena,
                             "has the unknown directive %.*s; a directive ends in one of "
                             "diouxXaAeEfFgGp, and a vector's is like %%v3f",
                             quoted_length(piece), piece->text);
        taken += piece->arguments;
    }
    if (taken != given)
        return sb_format(c->arena, "takes %zu argument%s and is given %zu", taken,
                         taken == 1 ? "" : "s", given);
    const char *fault = *format ? NULL : "is empty";
    size_t index = 0;
    SB_EACH (piece, pieces)
        if (!fault && piece->arguments)
            fault = judge_argument(c, piece, index++);
    return fault;
}

static void check_format(void *context)
{
    struct sb_checker *c = context;
    const char *format = sb_string(c->module, sb_debug_operand(c->subject.inst, 0));
    const char *fault = format ? judge_format(c, format) : NULL;
    if (!format)
        sb_fault(c, SB_RULE_PRINTF_FORMAT, "the format is not a string");
    else if (fault)
        sb_fault(c, SB_RULE_PRINTF_FORMAT, "the format \"%.80s%s\" %s", format,
                 strlen(format) > 80 ? "..." : "", fault);
}

void sb_check_printf(struct sb_checker *c)
{
    /* Many instructions may share one long format, so its pieces are not kept. */
    struct sb_arena scratch = {.serves = c->lasting};
    struct sb_checker own = *c;
    own.arena = &scratch;
    bool finished = sb_arena_run(c->lasting, check_format, &own);
    sb_arena_free(&scratch);
    if (!finished)
        sb_arena_fail(c->lasting, c->lasting->failure);
}
