/* The number, kinds and ranges of a debug instruction's operands, by the table. */
#define SPV_ENABLE_UTILITY_CODE
#include "spirv/check/checker.h"

#include <string.h>

/* The header's definitions are inline, so one file has to hold them. */
/* NOLINTBEGIN(readability-redundant-declaration) */
extern const char *SpvSourceLanguageToString(SpvSourceLanguage value);
extern const char *SpvStorageClassToString(SpvStorageClass value);
extern const char *SpvFPEncodingToString(SpvFPEncoding value);
/* NOLINTEND(readability-redundant-declaration) */

#define MAX_PORTABLE_VECTOR_SIZE 4
#define OLD_ENCODING_GAP 3

/* The highest value of an enumeration, or all the bits of a set of flags. */
static const struct range {
    uint32_t shader, opencl, old;
    bool is_mask;
} ranges[SB_LAST_NUMBER_KIND + 1] = {
    [SB_KIND_FLAGS] = {0x3ffff, 0x1ffff, 0x3fff, true},
    [SB_KIND_BUILD_FLAGS] = {1, 1, 1, true},
    [SB_KIND_ENCODING] = {7, 7, 8, false},
    [SB_KIND_TAG] = {2, 2, 2, false},
    [SB_KIND_IMPORT_TAG] = {1, 1, 1, false},
    [SB_KIND_QUALIFIER] = {3, 3, 2, false},
    [SB_KIND_OPCODE] = {9, 9, 8, false},
};

#define FAULT(c, ...) ((c)->subject.faulty = true, sb_fault(c, __VA_ARGS__))

static void check_enumeration(struct sb_checker *c, const struct sb_operand_spec *operand,
                              uint32_t value)
{
    const struct range *range = &ranges[operand->kind];
    enum sb_set set = c->subject.import->set;
    uint32_t most = set == SB_SET_SHADER_DEBUG_INFO   ? range->shader
                    : set == SB_SET_OPENCL_DEBUG_INFO ? range->opencl
                                                      : range->old;
    if (set == SB_SET_OLD_DEBUG_INFO && operand->kind == SB_KIND_ENCODING &&
        value == OLD_ENCODING_GAP)
        FAULT(c, SB_RULE_OPERAND_RANGE, "Encoding is 3, which DebugInfo leaves out; Float is 4");
    else if (value <= most)
        return;
    else if (c->subject.import->version > SB_NEWEST_DEBUG_INFO)
        sb_shield(c);
    else if (range->is_mask)
        FAULT(c, SB_RULE_OPERAND_RANGE, "%s is 0x%x; only the bits of 0x%x are defined",
              operand->name, value, most);
    else
        FAULT(c, SB_RULE_OPERAND_RANGE, "%s is %u; it must be from 0 to %u", operand->name, value,
              most);
}

/* The core's enumerations grow without a new version of the set. */
static void check_core_enumeration(struct sb_checker *c, const struct sb_operand_spec *operand,
                                   uint32_t value)
{
    const char *name = operand->kind == SB_KIND_LANGUAGE        ? SpvSourceLanguageToString(value)
                       : operand->kind == SB_KIND_STORAGE_CLASS ? SpvStorageClassToString(value)
                                                                : SpvFPEncodingToString(value);
    bool is_literal = c->subject.import->set != SB_SET_SHADER_DEBUG_INFO;
    /* A literal storage class may need a capability, which spirv-val then asks for. */
    if (is_literal && operand->kind == SB_KIND_STORAGE_CLASS)
        sb_shield(c);
    if (strcmp(name, "Unknown") != 0 || value == SpvSourceLanguageUnknown)
        return;
    if (is_literal)
        sb_shield(c);
    sb_fault(c, SB_RULE_OPERAND_UNKNOWN,
             "%s is %u, which is not in the SPIR-V headers that shaderbreak was built with",
             operand->name, value);
}

static void check_number(struct sb_checker *c, const struct sb_operand_spec *operand,
                         uint32_t value)
{
    switch (operand->kind) {
    case SB_KIND_NUMBER:
    case SB_KIND_LINE:
    case SB_KIND_COLUMN:
        break;
    case SB_KIND_VECTOR_SIZE:
    case SB_KIND_VECTOR_COUNT:
        if (value == 0)
            FAULT(c, SB_RULE_OPERAND_RANGE, "%s is 0; it must be at least 1", operand->name);
        else if (value > MAX_PORTABLE_VECTOR_SIZE)
            sb_shield(c);
        break;
    case SB_KIND_LANGUAGE:
    case SB_KIND_STORAGE_CLASS:
    case SB_KIND_FP_ENCODING:
        check_core_enumeration(c, operand, value);
        break;
    default:
        check_enumeration(c, operand, value);
    }
}

/* True for what compilers are known to write in place of the right kind. */
static bool report_habit(struct sb_checker *c, const struct sb_operand_spec *operand,
                         const struct sb_inst *named, enum sb_class class)
{
    if (operand->kind == SB_KIND_LOCAL_STORAGE && class == SB_IS_PARAMETER) {
        sb_fault(c, SB_RULE_DECLARE_PARAMETER,
                 "Variable is OpFunctionParameter %%%u; it should be an OpVariable", named->id);
    } else if (operand->kind == SB_KIND_MAJOR && (class == SB_IS_UINT32 || class == SB_IS_SINT32)) {
        sb_fault(c, SB_RULE_MATRIX_MAJOR_INTEGER,
                 "Column Major is the integer %%%u; it should be OpConstantTrue or OpConstantFalse",
                 named->id);
    } else if (operand->kind == SB_KIND_DIMENSION &&
               (class == SB_IS_SINT32 || class == SB_IS_SPEC_SINT32)) {
        sb_shield(c);
        sb_fault(c, SB_RULE_SIGNED_DIMENSION, "%s is the signed constant %%%u; declare it unsigned",
                 operand->name, named->id);
    } else {
        return false;
    }
    return true;
}

static void check_operand(struct sb_checker *c, const struct sb_operand_spec *operand,
                          uint32_t word)
{
    enum sb_set set = c->subject.import->set;
    bool is_number = operand->kind <= SB_LAST_NUMBER_KIND;
    if (is_number && set != SB_SET_SHADER_DEBUG_INFO) {
        check_number(c, operand, c->subject.inst->words[word]);
        return;
    }
    const struct sb_inst *named = sb_check_reference(c, operand, word);
    if (!named)
        return;
    enum sb_class class = sb_class_of(c, named);
    /* DebugInfo has no DebugSource, and names a file by its string. */
    if (set == SB_SET_OLD_DEBUG_INFO && class == SB_IS_STRING &&
        (operand->kind == SB_KIND_SOURCE || operand->kind == SB_KIND_ENTITY))
        return;

    const struct sb_kind_spec *kind = sb_kind_spec(operand->kind);
    if (!(kind->allowed >> class & 1) && class != SB_IS_UNKNOWN) {
        bool wants_file = set == SB_SET_OLD_DEBUG_INFO && operand->kind == SB_KIND_SOURCE;
        if (!report_habit(c, operand, named, class))
            FAULT(c, SB_RULE_OPERAND_KIND, "%s is %s; it must be %s", operand->name,
                  sb_describe(c->module, named).text, wants_file ? "an OpString" : kind->wanted);
        return;
    }
    if (!(kind->portable >> class & 1))
        sb_shield(c);
    if ((is_number || operand->kind == SB_KIND_VECTOR_COUNT) &&
        (class == SB_IS_UINT32 || class == SB_IS_SINT32))
        check_number(c, operand, named->words[3]);
}

static void check_surplus(struct sb_checker *c, uint32_t word)
{
    const struct sb_inst *inst = c->subject.inst;
    if (c->subject.import->version <= SB_NEWEST_DEBUG_INFO) {
        FAULT(c, SB_RULE_OPERAND_COUNT, "it has %d operands; %s allows at most %u",
              inst->length - SB_FIRST_DEBUG_OPERAND, c->subject.import->name,
              word - SB_FIRST_DEBUG_OPERAND);
        return;
    }
    sb_shield(c);
    for (; word < inst->length; word++)
        sb_check_reference(c, NULL, word);
}

void sb_check_operands(struct sb_checker *c)
{
    const struct sb_subject *subject = &c->subject;
    const struct sb_import *import = subject->import;
    const struct sb_operand_spec *operand = sb_next_operand(subject->spec, import->set, NULL);
    for (uint32_t word = SB_FIRST_DEBUG_OPERAND; word < subject->inst->length; word++) {
        if (!operand) {
            check_surplus(c, word);
            return;
        }
        if (operand->since > import->version)
            sb_fault(c, SB_RULE_VERSION_MISMATCH,
                     "%s came with version %u and the import is version %u; import "
                     "\"NonSemantic.Shader.DebugInfo.%u\" or leave the operand out",
                     operand->name, operand->since, import->version, operand->since);
        check_operand(c, operand, word);
        operand = sb_next_operand(subject->spec, import->set, operand);
    }
    if (operand && !(operand->traits & SB_OPTIONAL))
        FAULT(c, SB_RULE_OPERAND_COUNT, "it ends after %d operands; %s must come next",
              subject->inst->length - SB_FIRST_DEBUG_OPERAND, operand->name);
}
