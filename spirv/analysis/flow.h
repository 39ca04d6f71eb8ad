/* An index of one entry point's code: who calls whom, where each instruction stands in the source,
 * and what touches each variable. It lives in one arena and points into the shader. */
#ifndef SB_SPIRV_ANALYSIS_FLOW_H
#define SB_SPIRV_ANALYSIS_FLOW_H

#include "spirv/analysis/constants.h"
#include "spirv/debuginfo/outline.h"
#include "spirv/ir/dominators.h"

#define SB_MAX_PATH_DEPTH 16

struct sb_inst_list {
    const struct sb_inst **items;
    size_t count, capacity;
};

struct sb_function {
    const struct sb_inst *inst, *end;
    const struct sb_inst *described; /* its DebugFunction, or NULL */
    bool reached;                    /* from the entry point */
    /* Something other than an OpFunctionCall may run it, or it is recursive. */
    bool has_unknown_callers;
    struct sb_inst_list parameters, calls, returns;
    struct sb_inst_list callers; /* the OpFunctionCalls in reached functions */
    size_t callers_to_sort;
};

/* An instruction that uses a variable or a pointer parameter, directly or through access chains. */
struct sb_access {
    const struct sb_inst *inst;
    uint32_t pointer;
    uint32_t word; /* of the instruction, that holds the pointer */
};

struct sb_accesses {
    struct sb_access *items; /* in the module's order */
    size_t count, capacity;
};

struct sb_flow {
    struct sb_arena *arena;
    const struct sb_module *module;
    const struct sb_sources *sources;
    const struct sb_constants *constants;
    const struct sb_dominators *dominators;
    SpvSourceLanguage language;
    struct sb_outline outline;
    SB_ARRAY(struct sb_function *) functions; /* all, in the module's order */
    SB_ARRAY(struct sb_function *) sorted;    /* the reached ones, each after its known callers */
    SB_ARRAY(uint32_t) globals;               /* the variables that reached functions access */

    struct sb_function **function_by_id;
    struct sb_accesses **accesses_by_id;
    uint32_t *cursor_by_inst;
    SB_ARRAY(struct sb_cursor) cursors;
    /* For searches of the blocks: the last mark, and how many steps they have taken in all. */
    uint64_t mark, steps;
    SB_ARRAY(struct sb_block *) pending;
};

void sb_flow_init(struct sb_flow *flow, struct sb_arena *arena, const struct sb_shader *shader,
                  const struct sb_constants *constants, const struct sb_entry_point *entry);

const struct sb_cursor *sb_cursor_at(const struct sb_flow *flow, const struct sb_inst *inst);
/* NULL for an instruction outside the functions. */
struct sb_function *sb_function_at(const struct sb_flow *flow, const struct sb_inst *inst);
struct sb_function *sb_callee(const struct sb_flow *flow, const struct sb_inst *call);
/* What it names lives in `lasting`. */
struct sb_position sb_position_at(struct sb_flow *flow, struct sb_arena *lasting,
                                  const struct sb_inst *inst);
/* 0 if it has none. */
uint32_t sb_line_at(const struct sb_flow *flow, const struct sb_inst *inst);
/* The DebugInlinedAt of its scope, or 0. */
uint32_t sb_copy_at(const struct sb_flow *flow, const struct sb_inst *inst);
/* The line, in that copy of a function, of the call that the instruction was inlined from; or 0. */
uint32_t sb_line_of_call(const struct sb_flow *flow, const struct sb_inst *inst, uint32_t copy);
/* Only those in reached functions. */
struct sb_accesses sb_accesses_of(const struct sb_flow *flow, uint32_t root);

/* A pointer as a variable or a parameter, and the ids of the indexes into it. */
struct sb_path {
    const struct sb_inst *root; /* NULL if it is any other kind of pointer, or none */
    const struct sb_inst *type; /* the root's OpTypePointer */
    uint32_t depth, indexes[SB_MAX_PATH_DEPTH];
};
struct sb_path sb_path_of(const struct sb_module *module, uint32_t pointer);

#endif
