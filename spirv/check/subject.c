/* Looks at instructions for the rest of the checker, and words its findings. */
#include "spirv/check/checker.h"
#include "spirv/ir/grammar.h"

#include <spirv/unified1/NonSemanticDebugBreak.h>
#include <stdio.h>

const struct sb_debug_spec *sb_spec_of(const struct sb_module *module, const struct sb_inst *inst)
{
    const struct sb_import *import = inst ? sb_import_of(module, inst) : NULL;
    return import ? sb_debug_spec(import->set, inst->words[4]) : NULL;
}

void sb_set_subject(struct sb_checker *c, const struct sb_inst *inst)
{
    const struct sb_import *import = sb_import_of(c->module, inst);
    c->subject =
        (struct sb_subject){.inst = inst,
                            .import = import,
                            .spec = import ? sb_debug_spec(import->set, inst->words[4]) : NULL};
}

uint32_t sb_find_operand(const struct sb_module *module, const struct sb_inst *inst,
                         enum sb_operand_kind kind)
{
    enum sb_set set = sb_import_of(module, inst)->set;
    const struct sb_debug_spec *spec = sb_debug_spec(set, inst->words[4]);
    uint32_t word = SB_FIRST_DEBUG_OPERAND;
    for (const struct sb_operand_spec *operand = spec->operands;
         operand->name && word < inst->length; operand++) {
        if (operand->only_in && !(operand->only_in & 1U << set))
            continue;
        if (operand->kind == kind)
            return word;
        word++;
    }
    return 0;
}

bool sb_operand_number(const struct sb_module *module, const struct sb_inst *inst,
                       enum sb_operand_kind kind, uint32_t *value)
{
    uint32_t word = sb_find_operand(module, inst, kind);
    if (!word)
        return false;
    if (kind > SB_LAST_NUMBER_KIND || sb_import_of(module, inst)->set == SB_SET_SHADER_DEBUG_INFO)
        return sb_constant_u32(module, inst->words[word], value);
    *value = inst->words[word];
    return true;
}

static enum sb_class classify_integer(const struct sb_inst *inst, const struct sb_inst *type)
{
    uint32_t width = type->words[2];
    bool is_signed = type->words[3];
    switch (inst->op) {
    case SpvOpConstant:
        if (width == 32)
            return is_signed ? SB_IS_SINT32 : SB_IS_UINT32;
        return width == 64 ? SB_IS_INT64 : SB_IS_SMALL_INT;
    case SpvOpSpecConstant:
    case SpvOpSpecConstantOp:
        if (width == 32)
            return is_signed ? SB_IS_SPEC_SINT32 : SB_IS_SPEC_UINT32;
        return width == 64 ? SB_IS_SPEC_INT64 : SB_IS_CONSTANT;
    case SpvOpConstantNull:
        return SB_IS_NULL_INT;
    default:
        return SB_IS_INT_VALUE;
    }
}

static enum sb_class classify_value(const struct sb_module *module, const struct sb_inst *inst)
{
    const struct sb_inst *integer = sb_definition_as(module, inst->words[1], SpvOpTypeInt);
    if (integer)
        return classify_integer(inst, integer);
    switch (inst->op) {
    case SpvOpConstant:
        return SB_IS_FLOAT;
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
        return SB_IS_BOOL;
    case SpvOpConstantComposite:
    case SpvOpConstantSampler:
    case SpvOpConstantNull:
    case SpvOpSpecConstantTrue:
    case SpvOpSpecConstantFalse:
    case SpvOpSpecConstant:
    case SpvOpSpecConstantComposite:
    case SpvOpSpecConstantOp:
        return SB_IS_CONSTANT;
    case SpvOpConstantCompositeReplicateEXT:
    case SpvOpSpecConstantCompositeReplicateEXT:
    case SB_OP_CONSTANT_DATA:
    case SB_OP_SPEC_CONSTANT_DATA:
        return SB_IS_EXTENSION_CONSTANT;
    default:
        return SB_IS_VALUE;
    }
}

static enum sb_class classify(const struct sb_module *module, const struct sb_inst *inst)
{
    const struct sb_import *import = sb_import_of(module, inst);
    if (import && SB_DEBUG_INFO_SETS & 1U << import->set) {
        const struct sb_debug_spec *spec = sb_debug_spec(import->set, inst->words[4]);
        return spec ? spec->class : SB_IS_UNKNOWN;
    }
    if (import && import->set != SB_SET_SEMANTIC)
        return SB_IS_OTHER;
    switch (inst->op) {
    case SpvOpTypeVoid:
        return SB_IS_VOID;
    case SpvOpString:
        return SB_IS_STRING;
    case SpvOpVariable:
        return SB_IS_VARIABLE;
    case SpvOpUntypedVariableKHR:
        return SB_IS_UNTYPED_VARIABLE;
    case SpvOpFunctionParameter:
        return SB_IS_PARAMETER;
    case SpvOpFunction:
        return SB_IS_OP_FUNCTION;
    default:
        return sb_opcode(inst->op)->shape[0] == 't' ? classify_value(module, inst) : SB_IS_OTHER;
    }
}

enum sb_class sb_class_of(struct sb_checker *c, const struct sb_inst *inst)
{
    uint8_t *class = &c->ids[inst->id].class;
    if (*class == SB_IS_UNSEEN)
        *class = (uint8_t)classify(c->module, inst);
    return *class;
}

static const char *name_of(const struct sb_module *module, const struct sb_inst *inst)
{
    if (sb_is_break(module, inst))
        return "DebugBreak";
    if (sb_is_printf(module, inst))
        return "DebugPrintf";
    const struct sb_debug_spec *spec = sb_spec_of(module, inst);
    return spec ? spec->name : sb_opcode(inst->op)->name;
}

struct sb_description sb_describe(const struct sb_module *module, const struct sb_inst *inst)
{
    struct sb_description label;
    if (inst->id)
        (void)snprintf(label.text, sizeof label.text, "%s %%%u", name_of(module, inst), inst->id);
    else
        (void)snprintf(label.text, sizeof label.text, "%s", name_of(module, inst));
    return label;
}

/* A declaration says where it is; any other instruction is where the current line puts it. */
static struct sb_position position_of_subject(struct sb_checker *c)
{
    const struct sb_module *module = c->module;
    const struct sb_inst *inst = c->subject.inst;
    uint32_t line = 0;
    if (!c->subject.spec || !sb_operand_number(module, inst, SB_KIND_LINE, &line))
        return sb_cursor_position(c->lasting, module, &c->cursor);
    uint32_t source = inst->words[sb_find_operand(module, inst, SB_KIND_SOURCE)];
    const char *file = c->subject.import->set == SB_SET_OLD_DEBUG_INFO
                           ? sb_string(module, source)
                           : sb_debug_file(module, source);
    return file && line ? (struct sb_position){.file = file, .line = line}
                        : (struct sb_position){0};
}

const char *sb_shielding_cause(struct sb_arena *arena, const struct sb_module *module,
                               const struct sb_findings *findings)
{
    const struct sb_inst *inst = findings->first_shielded;
    return sb_format(arena, "%s at word %u", sb_describe(module, inst).text,
                     sb_offset(module, inst));
}

void sb_shield(struct sb_checker *c)
{
    if (c->subject.import)
        sb_shield_import(c, c->subject.import);
}

void sb_shield_import(struct sb_checker *c, const struct sb_import *import)
{
    struct sb_findings *findings = c->findings;
    findings->invalid_breaks |= import->set == SB_SET_BREAK;
    if (SB_DEBUG_INFO_SETS & 1U << import->set && !findings->first_shielded)
        findings->first_shielded = c->subject.import == import ? c->subject.inst : import->inst;
}

void sb_fault(struct sb_checker *c, enum sb_rule rule, const char *format, ...)
{
    struct sb_findings *findings = c->findings;
    if (sb_rule_severity(rule) == SB_ERROR)
        sb_shield(c);
    if (findings->seen[rule] >= SB_FINDINGS_PER_RULE) {
        findings->seen[rule]++;
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    const char *message = sb_vformat(c->arena, format, arguments);
    va_end(arguments);
    struct sb_position position = position_of_subject(c);
    sb_add_finding(c->lasting, findings, rule, sb_offset(c->module, c->subject.inst), "%s: %s",
                   sb_describe(c->module, c->subject.inst).text, message);
    struct sb_finding *finding = &findings->list.items[findings->list.count - 1];
    finding->file = position.file;
    finding->line = position.line;
}
