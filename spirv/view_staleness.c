/* Whether the last DebugValue of a variable can be believed.
 *
 * spirv-opt deletes a DebugValue that repeats an earlier one, or whose value it has folded away,
 * and then an older one seems current. Two things can show that none is missing: the stores of the
 * variable, which stay if the module has a DebugBreak, and the assignments in the embedded source.
 */
#include "spirv/loops.h"
#include "spirv/viewer.h"

/* Lines, scopes and other values between a store and its DebugValue. */
#define MAX_MARKS_BETWEEN 8
#define GENERATOR_ASSEMBLER 7

const struct sb_inst *sb_replaced_variable(const struct sb_module *module,
                                           const struct sb_inst *event)
{
    const struct sb_inst *store = event - 1;
    for (int passed = 0; passed < MAX_MARKS_BETWEEN && sb_debug_op(module, store) != SB_NOT_DEBUG;
         passed++)
        store--;
    if (store->op != SpvOpStore || store->words[2] != sb_debug_operand(event, 1))
        return NULL;
    const struct sb_inst *variable = sb_definition_as(module, store->words[1], SpvOpVariable);
    return variable && variable->words[3] == SpvStorageClassFunction ? variable : NULL;
}

/* spirv-opt writes the debug instructions after all types and constants. glslang and Slang mix
 * them, and what was assembled from text is as its author meant it. */
static bool has_been_optimized(const struct sb_module *module)
{
    bool after_debug_info = false;
    struct sb_insts globals = sb_section(module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals) {
        if (after_debug_info && inst->id && !sb_import_of(module, inst))
            return false;
        after_debug_info |= sb_debug_op(module, inst) != SB_NOT_DEBUG;
    }
    return module->generator >> 16 != GENERATOR_ASSEMBLER;
}

static bool is_only_stored_to(const struct sb_flow *flow, const struct sb_inst *variable)
{
    struct sb_accesses accesses = sb_accesses_of(flow, variable->id);
    SB_EACH (access, accesses)
        if (access->inst->op != SpvOpStore)
            return false;
    return accesses.count;
}

bool sb_may_have_lost_values(const struct sb_flow *flow)
{
    const struct sb_module *module = flow->module;
    if (!has_been_optimized(module))
        return false;
    struct sb_insts code = sb_section(module, SB_SECTION_FUNCTIONS);
    SB_EACH (inst, code) {
        const struct sb_inst *variable = sb_debug_op(module, inst) == SB_DEBUG(Value)
                                             ? sb_replaced_variable(module, inst)
                                             : NULL;
        if (variable && is_only_stored_to(flow, variable))
            return false;
    }
    return true;
}

static uint32_t line_of(const struct sb_viewer *viewer, const struct sb_inst *inst)
{
    return sb_cursor_line(viewer->module, sb_cursor_at(viewer->flow, inst)).line;
}

static bool loop_lies_between(struct sb_flow *flow, const struct sb_inst *earlier,
                              const struct sb_inst *later)
{
    const struct sb_block *top = sb_block_of(flow->dominators, earlier);
    for (const struct sb_block *block = sb_block_of(flow->dominators, later); block && block != top;
         block = block->immediate) {
        const struct sb_block *merge = sb_loop_merge(flow, block);
        flow->steps++;
        if (merge && !sb_dominates(flow->dominators, merge->label, later))
            return true;
    }
    return false;
}

static bool covers(struct sb_leaves leaves, uint32_t leaf)
{
    return leaves.first <= leaf && leaf < leaves.end;
}

bool sb_misses_no_write(struct sb_viewer *viewer, const struct sb_source_writes *source,
                        const struct sb_history *history, const struct sb_write *last,
                        uint32_t leaf, uint32_t line)
{
    if (!source->known || !line)
        return false;
    uint32_t from = line_of(viewer, last->inst);
    uint32_t to = loop_lies_between(viewer->flow, last->inst, viewer->before) ? UINT32_MAX : line;
    /* The step of a `for` runs after the lines below it. */
    from = from <= line ? from : 0;
    for (size_t first = 0, next = 0; first < source->list.count; first = next) {
        uint32_t at = source->list.items[first].line;
        size_t unmatched = 0;
        for (; next < source->list.count && source->list.items[next].line == at; next++)
            unmatched += covers(source->list.items[next].leaves, leaf);
        if (!unmatched || at < from || at > to)
            continue;
        viewer->flow->steps += history->writes.count;
        SB_EACH (write, history->writes)
            unmatched -=
                write->meaning && covers(write->leaves, leaf) && line_of(viewer, write->inst) == at;
        if (unmatched)
            return false;
    }
    return true;
}
