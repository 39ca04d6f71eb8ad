/* Reads NonSemantic.Shader.DebugInfo and OpenCL.DebugInfo.100 as one model: the two number their
 * instructions alike. Nothing here trusts the debug info to be valid. */
#ifndef SB_SPIRV_DEBUGINFO_DEBUG_INFO_H
#define SB_SPIRV_DEBUGINFO_DEBUG_INFO_H

#include "spirv/ir/module.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#define SB_DEBUG(name) NonSemanticShaderDebugInfo100Debug##name
#define SB_CONSTANT_NAME "IsDebuggingEnabled"
#define SB_NOT_DEBUG UINT32_MAX
#define SB_FIRST_DEBUG_OPERAND 5 /* the word of an extended instruction's operand 0 */
#define SB_ARG_NUMBER 7          /* the operand that only a parameter's DebugLocalVariable has */
#define SB_MAX_NESTING 1024      /* of scopes; it also ends cycles */

/* SB_NOT_DEBUG for NULL and for an instruction of any other kind. */
uint32_t sb_debug_op(const struct sb_module *module, const struct sb_inst *inst);
const struct sb_inst *sb_debug_definition(const struct sb_module *module, uint32_t id, uint32_t op);

static inline uint32_t sb_debug_operand(const struct sb_inst *inst, size_t index)
{
    return sb_word(inst, SB_FIRST_DEBUG_OPERAND + index);
}

/* An operand that is a constant's id in one set and a literal in the other. 0 if it is neither. */
uint32_t sb_debug_number(const struct sb_module *module, const struct sb_inst *inst, size_t index);
const char *sb_debug_string(const struct sb_module *module, const struct sb_inst *inst,
                            size_t index);

/* The DebugFunction that a scope lies in, or NULL. */
const struct sb_inst *sb_debug_function_of(const struct sb_module *module, uint32_t scope);

/* The scope that holds a lexical block, or NULL for any other scope. */
const struct sb_inst *sb_enclosing_scope(const struct sb_module *module,
                                         const struct sb_inst *scope);
/* The file of a DebugSource, or NULL. */
const char *sb_debug_file(const struct sb_module *module, uint32_t source);
/* A DebugFunction's name without what compilers put before an entry point's, or NULL. */
const char *sb_debug_function_name(const struct sb_module *module, const struct sb_inst *function);

/* By its last compilation unit, or else its OpSource. */
SpvSourceLanguage sb_source_language(const struct sb_module *module);

/* A place in the source. Each part is NULL or 0 when it is not known. */
struct sb_position {
    const char *file;
    uint32_t line;
    const char *function;
    bool is_from_unknown_call; /* the function was inlined, and nothing says where */
};

/* The file of a DebugFunction or a DebugLexicalBlock, or NULL. */
const char *sb_scope_file(const struct sb_module *module, const struct sb_inst *scope);
/* Of the call that a DebugInlinedAt describes. Zeroed if the id is none, or names no function. */
struct sb_position sb_inlined_call_position(const struct sb_module *module, uint32_t inlined_at);

/* Follows lines and scopes through the instructions in order. Zeroed to start. */
struct sb_cursor {
    const struct sb_inst *function;   /* OpFunction */
    const struct sb_inst *block;      /* OpLabel */
    const struct sb_inst *definition; /* DebugFunctionDefinition */
    const struct sb_inst *scope;      /* DebugScope */
    const struct sb_inst *debug_line; /* DebugLine */
    const struct sb_inst *line;       /* OpLine */
    bool block_ended;
};

/* Moves onto the next instruction. A terminator still has its block's line and scope. */
void sb_cursor_step(const struct sb_module *module, struct sb_cursor *cursor,
                    const struct sb_inst *inst);
/* The position without its function, which takes no memory. */
struct sb_position sb_cursor_line(const struct sb_module *module, const struct sb_cursor *cursor);
struct sb_position sb_cursor_position(struct sb_arena *arena, const struct sb_module *module,
                                      const struct sb_cursor *cursor);

#endif
