/* The rules of single instructions that the table cannot express. */
#include "spirv/check/checker.h"

#include <string.h>

#define INFO(name) NonSemanticShaderDebugInfo100##name
#define MIN_IDENTIFIER_DIGITS 32

static bool subject_number(const struct sb_checker *c, enum sb_operand_kind kind, uint32_t *value)
{
    return sb_operand_number(c->module, c->subject.inst, kind, value);
}

static const struct sb_inst *named_by(const struct sb_checker *c, const struct sb_inst *inst,
                                      size_t index)
{
    return sb_definition(c->module, sb_debug_operand(inst, index));
}

/* False for what is not an integer OpConstant. */
static bool is_zero(const struct sb_inst *constant)
{
    return constant && constant->op == SpvOpConstant && !constant->words[3] &&
           !sb_word(constant, 4);
}

static const struct sb_inst *operand_of_kind(const struct sb_checker *c, enum sb_operand_kind kind)
{
    const struct sb_inst *inst = c->subject.inst;
    return sb_definition(c->module, inst->words[sb_find_operand(c->module, inst, kind)]);
}

static void check_basic_type(struct sb_checker *c)
{
    uint32_t format = 0;
    uint32_t encoding = 0;
    if (!subject_number(c, SB_KIND_FP_ENCODING, &format) ||
        !subject_number(c, SB_KIND_ENCODING, &encoding))
        return;
    if (encoding != INFO(Float) && encoding <= INFO(UnsignedChar)) {
        sb_fault(c, SB_RULE_FP_ENCODING,
                 "it has an FPEncoding but Encoding is %u; that must be Float (3)", encoding);
        return;
    }
    bool is_fp8 = format == SpvFPEncodingFloat8E4M3EXT || format == SpvFPEncodingFloat8E5M2EXT;
    uint32_t bits = format == SpvFPEncodingBFloat16KHR ? 16 : is_fp8 ? 8 : 0;
    const struct sb_inst *size = operand_of_kind(c, SB_KIND_FIXED_SIZE);
    if (bits && size->op == SpvOpConstant && size->words[3] != bits)
        sb_fault(c, SB_RULE_FP_ENCODING, "Size is %u; with FPEncoding %u it must be %u",
                 size->words[3], format, bits);
}

static bool is_unsigned_variable(struct sb_checker *c, const struct sb_inst *variable)
{
    const struct sb_inst *type = named_by(c, variable, 1);
    uint32_t encoding = 0;
    if (!type || sb_class_of(c, type) != SB_IS_BASIC ||
        !sb_operand_number(c->module, type, SB_KIND_ENCODING, &encoding))
        return false;
    /* DebugInfo's encodings from Float on are one higher. */
    encoding -= sb_import_of(c->module, type)->set == SB_SET_OLD_DEBUG_INFO;
    const struct sb_inst *size =
        sb_definition_as(c->module, sb_debug_operand(type, 1), SpvOpConstant);
    return encoding == INFO(Unsigned) && size && (size->words[3] == 32 || size->words[3] == 64);
}

static void check_array(struct sb_checker *c)
{
    const struct sb_inst *inst = c->subject.inst;
    for (size_t i = 1; SB_FIRST_DEBUG_OPERAND + i < inst->length; i++) {
        const struct sb_inst *count = named_by(c, inst, i);
        enum sb_class class = sb_class_of(c, count);
        if (class == SB_IS_GLOBAL || class == SB_IS_LOCAL) {
            if (!is_unsigned_variable(c, count))
                sb_fault(c, SB_RULE_OPERAND_KIND,
                         "Component Count is %s, whose Type must be an Unsigned DebugTypeBasic of "
                         "32 or 64 bits",
                         sb_describe(c->module, count).text);
        } else if (c->subject.import->set != SB_SET_SHADER_DEBUG_INFO &&
                   (count->op != SpvOpConstant || !count->words[3])) {
            sb_shield(c);
        }
    }
}

static void check_size(struct sb_checker *c, enum sb_operand_kind kind)
{
    if (is_zero(operand_of_kind(c, kind)))
        sb_fault(c, SB_RULE_SIZE_ZERO,
                 "Size is 0; it should be the number of bits that it occupies");
}

static void check_inheritance(struct sb_checker *c)
{
    /* spirv-val reads it with the operands of OpenCL.DebugInfo.100 in every set. */
    if (c->subject.import->set == SB_SET_SHADER_DEBUG_INFO)
        sb_shield(c);
    size_t classes = c->subject.import->set == SB_SET_SHADER_DEBUG_INFO ? 1 : 2;
    for (size_t i = 0; i < classes; i++) {
        const struct sb_inst *type = named_by(c, c->subject.inst, i);
        uint32_t tag = 0;
        if (sb_class_of(c, type) == SB_IS_COMPOSITE &&
            sb_operand_number(c->module, type, SB_KIND_TAG, &tag) && tag == INFO(Union))
            sb_fault(c, SB_RULE_OPERAND_KIND, "%s is %s, a union; it must be a class or structure",
                     i + 1 == classes ? "Parent" : "Child", sb_describe(c->module, type).text);
    }
}

static void check_operation(struct sb_checker *c)
{
    static const struct {
        const char *name;
        int arguments;
    } operations[] = {{"Deref", 0},    {"Plus", 0},    {"Minus", 0},  {"PlusUconst", 1},
                      {"BitPiece", 2}, {"Swap", 0},    {"Xderef", 0}, {"StackValue", 0},
                      {"Constu", 1},   {"Fragment", 2}};
    uint32_t code = 0;
    if (!subject_number(c, SB_KIND_OPCODE, &code) || code >= SB_COUNT(operations))
        return;
    int given = c->subject.inst->length - SB_FIRST_DEBUG_OPERAND - 1;
    int wanted = operations[code].arguments;
    if (given < wanted || (given > wanted && c->subject.import->version <= SB_NEWEST_DEBUG_INFO))
        sb_fault(c, SB_RULE_OPERAND_COUNT, "%s takes %d Operands after its OpCode and has %d",
                 operations[code].name, wanted, given);
}

static void check_continuation(struct sb_checker *c)
{
    const struct sb_inst *previous =
        c->subject.inst == c->module->insts.items ? NULL : c->subject.inst - 1;
    uint32_t op = sb_debug_op(c->module, previous);
    if (!previous || (op != SB_DEBUG(Source) && op != SB_DEBUG(SourceContinued)))
        sb_fault(c, SB_RULE_SOURCE_CONTINUED,
                 "it must directly follow a DebugSource or DebugSourceContinued");
    else if (sb_import_of(c->module, previous) != c->subject.import)
        sb_fault(c, SB_RULE_SOURCE_CONTINUED,
                 "it continues %s of another import; both must name the same one",
                 sb_describe(c->module, previous).text);
    else if (op == SB_DEBUG(Source) && !sb_debug_operand(previous, 1))
        sb_fault(c, SB_RULE_SOURCE_CONTINUED,
                 "it continues %s, which has no Text; put the first part there",
                 sb_describe(c->module, previous).text);
}

static void check_build_identifier(struct sb_checker *c)
{
    const struct sb_inst *string = named_by(c, c->subject.inst, 0);
    const char *text = sb_string(c->module, string->id);
    /* Many instructions may share one long string. */
    if (!text || c->ids[string->id].is_checked)
        return;
    c->ids[string->id].is_checked = true;
    size_t digits = strspn(text, "0123456789abcdef");
    if (text[digits] || digits < MIN_IDENTIFIER_DIGITS)
        sb_fault(c, SB_RULE_BUILD_IDENTIFIER,
                 "Identifier is \"%.80s\"; it must be at least %d lowercase hexadecimal digits",
                 text, MIN_IDENTIFIER_DIGITS);
}

static void check_definition(struct sb_checker *c)
{
    const struct sb_inst *inst = c->subject.inst;
    const struct sb_inst *function = c->cursor.function;
    if (!function || !c->cursor.block)
        return;
    const struct sb_inst *described = named_by(c, inst, 0);
    struct sb_id_facts *facts = &c->ids[described->id];
    if (c->cursor.block != c->entry_block)
        sb_fault(c, SB_RULE_FUNCTION_DEFINITION,
                 "it stands in a later block; it must be in its function's first");
    else if (sb_debug_operand(inst, 1) != function->id)
        sb_fault(c, SB_RULE_FUNCTION_DEFINITION,
                 "Definition is %%%u; it must be %%%u, the function that it stands in",
                 sb_debug_operand(inst, 1), function->id);
    else if (c->definition)
        sb_fault(c, SB_RULE_FUNCTION_DEFINITION,
                 "its function has %s already, and may have only one",
                 sb_describe(c->module, c->definition).text);
    else if (facts->is_defined && sb_class_of(c, described) == SB_IS_FUNCTION)
        sb_fault(c, SB_RULE_FUNCTION_DEFINITION,
                 "Function is %s, which another function is defined as already; each needs its own",
                 sb_describe(c->module, described).text);
    c->definition = c->definition ? c->definition : inst;
    facts->is_defined = true;
    facts->is_entry_point |= c->ids[function->id].is_entry_point;
}

void sb_check_meaning(struct sb_checker *c)
{
    const struct sb_inst *inst = c->subject.inst;
    switch (inst->words[4]) {
    case SB_DEBUG(TypeBasic):
        check_basic_type(c);
        break;
    case SB_DEBUG(TypeArray):
        check_array(c);
        break;
    case SB_DEBUG(TypeEnum):
        if (!sb_word(operand_of_kind(c, SB_KIND_FIXED_SIZE), 3))
            sb_shield(c);
        check_size(c, SB_KIND_FIXED_SIZE);
        break;
    case SB_DEBUG(TypeComposite):
        if (sb_find_operand(c->module, inst, SB_KIND_PART))
            check_size(c, SB_KIND_COMPOSITE_SIZE);
        break;
    case SB_DEBUG(TypeMember):
        check_size(c, SB_KIND_SIZE);
        break;
    case SB_DEBUG(TypeInheritance):
        check_inheritance(c);
        break;
    case SB_DEBUG(Operation):
        check_operation(c);
        break;
    case SB_DEBUG(SourceContinued):
        check_continuation(c);
        break;
    case SB_DEBUG(BuildIdentifier):
        check_build_identifier(c);
        break;
    case SB_DEBUG(FunctionDefinition):
        check_definition(c);
        break;
    case SB_DEBUG(Declare):
    case SB_DEBUG(Value):
        sb_check_value(c);
        break;
    default:
        break;
    }
}

void sb_check_entry_points(struct sb_checker *c)
{
    struct sb_insts globals = sb_section(c->module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals) {
        if (sb_debug_op(c->module, inst) != SB_DEBUG(EntryPoint) || !sb_spec_of(c->module, inst))
            continue;
        const struct sb_inst *function =
            sb_debug_definition(c->module, sb_debug_operand(inst, 0), SB_DEBUG(Function));
        if (!function || c->ids[function->id].is_entry_point)
            continue;
        sb_set_subject(c, inst);
        sb_fault(c, SB_RULE_ENTRY_POINT_UNDEFINED,
                 "Entry Point is %s; the function of an OpEntryPoint should name it in a "
                 "DebugFunctionDefinition",
                 sb_describe(c->module, function).text);
    }
}
