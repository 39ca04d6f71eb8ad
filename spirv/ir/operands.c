#include "spirv/ir/operands.h"

#include "spirv/ir/grammar.h"

#include <string.h>

struct marking {
    const struct sb_inst *inst;
    uint8_t *roles;
    size_t word;
};

static bool has_more(const struct marking *m)
{
    return m->word < m->inst->length;
}

static void mark(struct marking *m, enum sb_role role, size_t count)
{
    for (; count && has_more(m); count--)
        m->roles[m->word++] = (uint8_t)role;
}

static void mark_rest(struct marking *m, enum sb_role role)
{
    mark(m, role, m->inst->length);
}

static void mark_shape(struct marking *m, const char *shape)
{
    for (; *shape && has_more(m); shape++) {
        const char *text = *shape == 's' ? sb_literal_string(m->inst, m->word) : NULL;
        if (*shape == 'I')
            mark_rest(m, SB_ROLE_ID);
        else if (*shape == 'i' || *shape == 't')
            mark(m, SB_ROLE_ID, 1);
        else if (*shape == 'r')
            mark(m, SB_ROLE_RESULT, 1);
        else
            mark(m, SB_ROLE_LITERAL, text ? strlen(text) / 4 + 1 : 1);
    }
}

static void mark_memory_operands(struct marking *m)
{
    const uint32_t scopes =
        SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask;
    const uint32_t known = scopes | SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask |
                           SpvMemoryAccessNontemporalMask | SpvMemoryAccessNonPrivatePointerMask;
    while (has_more(m) && !(m->inst->words[m->word] & ~known)) {
        uint32_t mask = m->inst->words[m->word];
        mark(m, SB_ROLE_LITERAL, mask & SpvMemoryAccessAlignedMask ? 2 : 1);
        mark(m, SB_ROLE_ID, (size_t)SB_BIT_COUNT(mask & scopes));
    }
}

static void mark_cases(const struct sb_module *module, struct marking *m)
{
    const struct sb_inst *selector = sb_definition(module, m->inst->words[1]);
    const struct sb_inst *type =
        selector ? sb_definition_as(module, selector->words[1], SpvOpTypeInt) : NULL;
    while (type && has_more(m)) {
        mark(m, SB_ROLE_LITERAL, type->words[2] > 32 ? 2 : 1);
        mark(m, SB_ROLE_ID, 1);
    }
}

static void mark_specialized_operation(struct marking *m)
{
    uint32_t op = m->inst->words[3];
    mark(m, SB_ROLE_LITERAL, 1);
    if (op == SpvOpCompositeExtract)
        mark(m, SB_ROLE_ID, 1);
    else if (op == SpvOpCompositeInsert || op == SpvOpVectorShuffle)
        mark(m, SB_ROLE_ID, 2);
    else
        mark_rest(m, SB_ROLE_ID);
    mark_rest(m, SB_ROLE_LITERAL);
}

static bool takes_only_ids(const struct sb_import *import)
{
    return import && (strcmp(import->name, "GLSL.std.450") == 0 || import->is_non_semantic);
}

static void mark_past_shape(const struct sb_module *module, struct marking *m)
{
    switch (m->inst->op) {
    case SpvOpConstant:
    case SpvOpSpecConstant:
    case SB_OP_CONSTANT_DATA:
    case SB_OP_SPEC_CONSTANT_DATA:
    case SpvOpExecutionMode:
    case SpvOpDecorate:
    case SpvOpDecorateString:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
    case SpvOpCompositeExtract:
    case SpvOpCompositeInsert:
    case SpvOpVectorShuffle:
    case SpvOpLoopMerge:
    case SpvOpBranchConditional:
        mark_rest(m, SB_ROLE_LITERAL);
        break;
    case SpvOpExecutionModeId:
    case SpvOpDecorateId:
    case SpvOpMemberDecorateIdEXT:
        mark_shape(m, "lI");
        break;
    case SpvOpLoad:
    case SpvOpStore:
    case SpvOpCopyMemory:
    case SpvOpCopyMemorySized:
    case SpvOpCooperativeMatrixLoadKHR:
    case SpvOpCooperativeMatrixStoreKHR:
    case SpvOpCooperativeMatrixLoadNV:
    case SpvOpCooperativeMatrixStoreNV:
    case SpvOpCooperativeVectorLoadNV:
    case SpvOpCooperativeVectorStoreNV:
        mark_memory_operands(m);
        break;
    case SpvOpSwitch:
        mark_cases(module, m);
        break;
    case SpvOpSpecConstantOp:
        mark_specialized_operation(m);
        break;
    default:
        if (takes_only_ids(sb_import_of(module, m->inst)))
            mark_rest(m, SB_ROLE_ID);
    }
}

void sb_word_roles(const struct sb_module *module, const struct sb_inst *inst, uint8_t *roles)
{
    struct marking m = {inst, roles, 1};
    const struct sb_opcode *opcode = sb_opcode(inst->op);
    roles[0] = SB_ROLE_LITERAL;
    mark_shape(&m, opcode ? opcode->shape : "");
    mark_past_shape(module, &m);
    mark_rest(&m, SB_ROLE_UNKNOWN);
}

bool sb_is_plain_declaration(const struct sb_inst *inst)
{
    switch (inst->op) {
    case SpvOpString:
    case SpvOpExtInstImport:
    case SpvOpUndef:
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstantNull:
    case SpvOpConstantComposite:
        return true;
    default:
        return inst->op >= SpvOpTypeVoid && inst->op <= SpvOpTypeFunction;
    }
}
