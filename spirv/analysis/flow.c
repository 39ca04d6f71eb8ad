#include "spirv/analysis/flow.h"

#include "spirv/ir/grammar.h"

#include <string.h>

const struct sb_cursor *sb_cursor_at(const struct sb_flow *flow, const struct sb_inst *inst)
{
    return &flow->cursors.items[flow->cursor_by_inst[inst - flow->module->insts.items]];
}

struct sb_function *sb_function_at(const struct sb_flow *flow, const struct sb_inst *inst)
{
    const struct sb_inst *function = sb_cursor_at(flow, inst)->function;
    return function ? flow->function_by_id[function->id] : NULL;
}

static struct sb_function *function_named(const struct sb_flow *flow, uint32_t id)
{
    return id < flow->module->id_count ? flow->function_by_id[id] : NULL;
}

struct sb_function *sb_callee(const struct sb_flow *flow, const struct sb_inst *call)
{
    return function_named(flow, call->words[3]);
}

struct sb_position sb_position_at(struct sb_flow *flow, struct sb_arena *lasting,
                                  const struct sb_inst *inst)
{
    return sb_outlined_position(&flow->outline, lasting, sb_cursor_at(flow, inst));
}

uint32_t sb_line_at(const struct sb_flow *flow, const struct sb_inst *inst)
{
    return sb_cursor_line(flow->module, sb_cursor_at(flow, inst)).line;
}

uint32_t sb_copy_at(const struct sb_flow *flow, const struct sb_inst *inst)
{
    const struct sb_inst *scope = sb_cursor_at(flow, inst)->scope;
    return scope ? sb_debug_operand(scope, 1) : 0;
}

uint32_t sb_line_of_call(const struct sb_flow *flow, const struct sb_inst *inst, uint32_t copy)
{
    uint32_t link = sb_copy_at(flow, inst);
    for (int depth = 0; link != copy && depth < SB_MAX_NESTING; depth++) {
        const struct sb_inst *call = sb_debug_definition(flow->module, link, SB_DEBUG(InlinedAt));
        if (!call)
            return 0;
        link = sb_debug_operand(call, 2);
        if (link == copy)
            return sb_debug_number(flow->module, call, 0);
    }
    return 0;
}

struct sb_accesses sb_accesses_of(const struct sb_flow *flow, uint32_t root)
{
    const struct sb_accesses *accesses = flow->accesses_by_id[root];
    return accesses ? *accesses : (struct sb_accesses){0};
}

static bool is_chain(const struct sb_inst *inst)
{
    return inst->op == SpvOpAccessChain || inst->op == SpvOpInBoundsAccessChain ||
           inst->op == SpvOpCopyObject;
}

struct sb_path sb_path_of(const struct sb_module *module, uint32_t pointer)
{
    struct sb_path path = {0};
    const struct sb_inst *inst = sb_definition(module, pointer);
    for (int links = 0; inst && is_chain(inst); links++) {
        uint32_t count = inst->length - 4U;
        if (links == SB_MAX_PATH_DEPTH || path.depth + count > SB_MAX_PATH_DEPTH)
            return (struct sb_path){0};
        memmove(path.indexes + count, path.indexes, path.depth * sizeof *path.indexes);
        memcpy(path.indexes, inst->words + 4, count * sizeof *path.indexes);
        path.depth += count;
        inst = sb_definition(module, inst->words[3]);
    }
    if (!inst || (inst->op != SpvOpVariable && inst->op != SpvOpFunctionParameter))
        return (struct sb_path){0};
    path.type = sb_definition_as(module, inst->words[1], SpvOpTypePointer);
    if (path.type && path.type->words[2] != SpvStorageClassPhysicalStorageBuffer)
        path.root = inst;
    return path;
}

static bool moved(const struct sb_cursor *from, const struct sb_cursor *to)
{
    return from->function != to->function || from->block != to->block ||
           from->definition != to->definition || from->scope != to->scope ||
           from->debug_line != to->debug_line || from->line != to->line;
}

static void note_in_function(struct sb_flow *flow, struct sb_function *function,
                             const struct sb_cursor *cursor, const struct sb_inst *inst)
{
    function->end = inst;
    if (cursor->definition == inst)
        function->described = sb_debug_function_of(flow->module, sb_debug_operand(inst, 0));
    else if (inst->op == SpvOpFunctionParameter)
        SB_PUSH(flow->arena, function->parameters, inst);
    else if (inst->op == SpvOpFunctionCall && cursor->block)
        SB_PUSH(flow->arena, function->calls, inst);
    else if (inst->op == SpvOpReturn || inst->op == SpvOpReturnValue)
        SB_PUSH(flow->arena, function->returns, inst);
}

static void find_functions(struct sb_flow *flow)
{
    const struct sb_module *module = flow->module;
    struct sb_cursor cursor = {0};
    struct sb_function *function = NULL;
    SB_PUSH(flow->arena, flow->cursors, cursor);
    struct sb_insts code = sb_section(module, SB_SECTION_FUNCTIONS);
    SB_EACH (inst, code) {
        sb_cursor_step(module, &cursor, inst);
        if (moved(&flow->cursors.items[flow->cursors.count - 1], &cursor))
            SB_PUSH(flow->arena, flow->cursors, cursor);
        flow->cursor_by_inst[inst - module->insts.items] = (uint32_t)flow->cursors.count - 1;
        if (inst->op == SpvOpFunction) {
            function = flow->function_by_id[inst->id] = sb_alloc(flow->arena, 1, sizeof *function);
            function->inst = inst;
            SB_PUSH(flow->arena, flow->functions, function);
        }
        if (function && cursor.function)
            note_in_function(flow, function, &cursor, inst);
    }
    /* OpenCL.DebugInfo.100 links the two from the other side. */
    struct sb_insts globals = sb_section(module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals)
        if (sb_debug_op(module, inst) == SB_DEBUG(Function) &&
            (function = function_named(flow, sb_debug_operand(inst, 9))))
            function->described = inst;
}

static void reach(struct sb_flow *flow, struct sb_function *function)
{
    if (!function->reached)
        SB_PUSH(flow->arena, flow->sorted, function);
    function->reached = true;
}

static void note_use(struct sb_flow *flow, const struct sb_inst *inst, uint32_t word)
{
    uint32_t id = inst->words[word];
    struct sb_function *named = function_named(flow, id);
    if (named) {
        reach(flow, named);
        if (inst->op == SpvOpFunctionCall && word == 3 && sb_cursor_at(flow, inst)->block)
            SB_PUSH(flow->arena, named->callers, inst);
        else
            named->has_unknown_callers = true;
    }
}

static void note_access(struct sb_flow *flow, const struct sb_inst *inst, uint32_t word)
{
    const struct sb_inst *root = sb_path_of(flow->module, inst->words[word]).root;
    if (!root || is_chain(inst))
        return;
    struct sb_accesses **accesses = &flow->accesses_by_id[root->id];
    if (!*accesses) {
        *accesses = sb_alloc(flow->arena, 1, sizeof **accesses);
        if (!sb_function_at(flow, root))
            SB_PUSH(flow->arena, flow->globals, root->id);
    }
    SB_PUSH(flow->arena, **accesses, (struct sb_access){inst, inst->words[word], word});
}

static void visit_uses(struct sb_flow *flow, const struct sb_function *function,
                       void (*note)(struct sb_flow *, const struct sb_inst *, uint32_t))
{
    for (const struct sb_inst *inst = function->inst; inst <= function->end; inst++) {
        const struct sb_import *import = sb_import_of(flow->module, inst);
        if (import && import->set != SB_SET_SEMANTIC)
            continue;
        /* Any word of these may be an id: one is new, and the other names a function late. */
        if (!sb_opcode(inst->op) || inst->op == SpvOpCooperativeMatrixLoadTensorNV) {
            for (uint32_t word = 1; word < inst->length; word++)
                note(flow, inst, word);
            continue;
        }
        struct sb_uses uses = sb_uses_of(inst);
        for (uint32_t id; sb_next_use(&uses, &id);)
            note(flow, inst, uses.word - 1);
    }
}

static void sort_functions(struct sb_flow *flow)
{
    flow->sorted.count = 0;
    SB_EACH (function, flow->functions) {
        (*function)->callers_to_sort = (*function)->callers.count;
        if ((*function)->reached && !(*function)->callers.count)
            SB_PUSH(flow->arena, flow->sorted, *function);
    }
    for (size_t i = 0; i < flow->sorted.count; i++)
        SB_EACH (call, flow->sorted.items[i]->calls)
            if (--sb_callee(flow, *call)->callers_to_sort == 0)
                SB_PUSH(flow->arena, flow->sorted, sb_callee(flow, *call));
    SB_EACH (function, flow->functions) {
        if ((*function)->callers_to_sort) {
            (*function)->has_unknown_callers = true;
            SB_PUSH(flow->arena, flow->sorted, *function);
        }
    }
}

void sb_flow_init(struct sb_flow *flow, struct sb_arena *arena, const struct sb_shader *shader,
                  const struct sb_constants *constants, const struct sb_entry_point *entry)
{
    const struct sb_module *module = &shader->module;
    *flow = (struct sb_flow){arena, module, &shader->sources, .constants = constants};
    flow->language = sb_source_language(module);
    flow->outline = (struct sb_outline){arena, module, .sources = flow->sources};
    flow->dominators = sb_find_dominators(arena, module);
    flow->function_by_id = sb_alloc(arena, module->id_count, sizeof(struct sb_function *));
    flow->accesses_by_id = sb_alloc(arena, module->id_count, sizeof(struct sb_accesses *));
    flow->cursor_by_inst = sb_alloc(arena, module->insts.count, sizeof *flow->cursor_by_inst);
    find_functions(flow);

    reach(flow, flow->function_by_id[entry->function]);
    for (size_t i = 0; i < flow->sorted.count; i++)
        visit_uses(flow, flow->sorted.items[i], note_use);
    sort_functions(flow);
    SB_EACH (function, flow->functions)
        if ((*function)->reached)
            visit_uses(flow, *function, note_access);
}
