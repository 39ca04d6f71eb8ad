/* What the specifications say of each instruction of NonSemantic.Shader.DebugInfo,
 * OpenCL.DebugInfo.100 and DebugInfo. The three number their instructions alike, so one table
 * serves them all. Everything here is static data. */
#ifndef SB_SPIRV_DEBUGINFO_DEBUG_TABLE_H
#define SB_SPIRV_DEBUGINFO_DEBUG_TABLE_H

#include "spirv/ir/module.h"

/* What an id names, as finely as any operand cares. */
enum sb_class {
    SB_IS_UNSEEN,
    SB_IS_UNKNOWN, /* the result of an instruction that is newer than we are */
    SB_IS_OTHER,
    SB_IS_VOID,
    SB_IS_STRING,
    SB_IS_UINT32, /* this and the next four: OpConstant */
    SB_IS_SINT32,
    SB_IS_INT64,
    SB_IS_SMALL_INT,
    SB_IS_FLOAT,
    SB_IS_SPEC_UINT32,
    SB_IS_SPEC_SINT32,
    SB_IS_SPEC_INT64,
    SB_IS_NULL_INT,
    SB_IS_BOOL,
    SB_IS_CONSTANT,
    SB_IS_EXTENSION_CONSTANT,
    SB_IS_VARIABLE,
    SB_IS_UNTYPED_VARIABLE,
    SB_IS_PARAMETER,
    SB_IS_INT_VALUE,
    SB_IS_VALUE,
    SB_IS_OP_FUNCTION,
    /* The rest are debug instructions. */
    SB_IS_NONE,
    SB_IS_UNIT,
    SB_IS_BASIC,
    SB_IS_VECTOR,
    SB_IS_ALIAS,
    SB_IS_FUNCTION_TYPE,
    SB_IS_COMPOSITE,
    SB_IS_TYPE,
    SB_IS_MEMBER,
    SB_IS_INHERITANCE,
    SB_IS_TEMPLATE_PARAMETER,
    SB_IS_PACK,
    SB_IS_GLOBAL,
    SB_IS_LOCAL,
    SB_IS_DECLARATION,
    SB_IS_FUNCTION,
    SB_IS_BLOCK,
    SB_IS_RARE_SCOPE,
    SB_IS_INLINED_AT,
    SB_IS_OPERATION,
    SB_IS_EXPRESSION,
    SB_IS_MACRO,
    SB_IS_SOURCE,
    SB_IS_RECORD,
};
#define SB_CLASS(name) ((uint64_t)1 << SB_IS_##name)

enum sb_operand_kind {
    /* Numbers: constants in the non-semantic set, literals in the older two. */
    SB_KIND_NUMBER,
    SB_KIND_LINE,
    SB_KIND_COLUMN,
    SB_KIND_VECTOR_SIZE,
    SB_KIND_FLAGS,
    SB_KIND_BUILD_FLAGS,
    SB_KIND_ENCODING,
    SB_KIND_FP_ENCODING,
    SB_KIND_TAG,
    SB_KIND_IMPORT_TAG,
    SB_KIND_QUALIFIER,
    SB_KIND_OPCODE,
    SB_KIND_LANGUAGE,
    SB_KIND_STORAGE_CLASS,
    SB_LAST_NUMBER_KIND = SB_KIND_STORAGE_CLASS,

    SB_KIND_STRING,
    SB_KIND_SOURCE,
    SB_KIND_FIXED_SIZE,
    SB_KIND_SIZE,
    SB_KIND_COMPOSITE_SIZE,
    SB_KIND_OFFSET,
    SB_KIND_ENUMERATOR,
    SB_KIND_CONSTANT,
    SB_KIND_TEMPLATE_VALUE,
    SB_KIND_OPERATION_ARGUMENT,
    SB_KIND_ARRAY_LENGTH,
    SB_KIND_VECTOR_COUNT,
    SB_KIND_DIMENSION,
    SB_KIND_MAJOR,
    SB_KIND_TYPE,
    SB_KIND_GENERIC_TYPE,
    SB_KIND_UNDERLYING_TYPE,
    SB_KIND_RETURN_TYPE,
    SB_KIND_ELEMENT_TYPE,
    SB_KIND_VECTOR_TYPE,
    SB_KIND_FUNCTION_TYPE,
    SB_KIND_COMPOSITE,
    SB_KIND_CLASS,
    SB_KIND_PART,
    SB_KIND_MEMBER,
    SB_KIND_TEMPLATE_TARGET,
    SB_KIND_TEMPLATE_PARAMETER,
    SB_KIND_SCOPE,
    SB_KIND_UNIT,
    SB_KIND_FUNCTION,
    SB_KIND_DECLARATION,
    SB_KIND_OP_FUNCTION,
    SB_KIND_INLINED_AT,
    SB_KIND_GLOBAL_STORAGE,
    SB_KIND_LOCAL,
    SB_KIND_LOCAL_STORAGE,
    SB_KIND_VALUE,
    SB_KIND_INDEX,
    SB_KIND_EXPRESSION,
    SB_KIND_OPERATION,
    SB_KIND_MACRO,
    SB_KIND_ENTITY,
    SB_KIND_COUNT,
};

struct sb_kind_spec {
    const char *wanted; /* completes "it must be ..." */
    uint64_t allowed;   /* the classes that the specification allows */
    uint64_t portable;  /* those of them that spirv-val accepts too */
};

enum sb_operand_trait {
    SB_OPTIONAL = 1 << 0,
    SB_REPEATS = 1 << 1,
    SB_ENDS_PAIR = 1 << 2, /* it and the operand before it repeat together */
    SB_AHEAD = 1 << 3,     /* the older sets let it name a later instruction */
    SB_NESTS_IN = 1 << 4,  /* chains of these must end, as must chains of the next */
    SB_CONTAINS = 1 << 5,
};

struct sb_operand_spec {
    const char *name;
    enum sb_operand_kind kind;
    unsigned traits;
    unsigned only_in; /* a mask of sets; 0 for all */
    uint32_t since;   /* the version that brought it; 0 for the first */
};

#define SB_MAX_OPERAND_SPECS 11

struct sb_debug_spec {
    const char *name;
    struct sb_operand_spec operands[SB_MAX_OPERAND_SPECS + 1];
    enum sb_class class;
    bool in_block; /* it stands among a function's instructions, not among the globals */
    unsigned only_in;
    uint32_t since;
};

/* NULL if no version of the set has that instruction. */
const struct sb_debug_spec *sb_debug_spec(enum sb_set set, uint32_t number);
const struct sb_kind_spec *sb_kind_spec(enum sb_operand_kind kind);

/* The set's operand after `previous`, or its first after NULL. NULL when no more may follow. */
static inline const struct sb_operand_spec *sb_next_operand(const struct sb_debug_spec *spec,
                                                            enum sb_set set,
                                                            const struct sb_operand_spec *previous)
{
    if (previous && previous->traits & (SB_REPEATS | SB_ENDS_PAIR))
        return previous->traits & SB_REPEATS ? previous : previous - 1;
    for (const struct sb_operand_spec *next = previous ? previous + 1 : spec->operands; next->name;
         next++)
        if (!next->only_in || next->only_in & 1U << set)
            return next;
    return NULL;
}

#endif
