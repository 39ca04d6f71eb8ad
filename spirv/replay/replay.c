/* Follows the path that the records show, instruction by instruction. */
#include "spirv/replay/replay.h"

#include "spirv/replay/replayer.h"

#include <stdlib.h>

/* Between two records. A loop with no way out writes none. */
#define MAX_QUIET_INSTRUCTIONS 4000000

struct run {
    struct sb_replayer r;
    struct sb_trace_vectors vectors;
    size_t next, end; /* of the vectors that are being read */
    uint64_t record_time;
    uint32_t block;
};

/* NULL unless a whole one starts at that vector. */
static const struct sb_trace_record *record_at(const struct run *run, size_t vector)
{
    const struct sb_script_parts *script = run->r.script;
    const uint32_t *tags = run->vectors.words + SB_VECTOR_PAYLOAD;
    uint32_t number = vector < run->end
                          ? (tags[vector * SB_VECTOR_WORDS] & SB_TRACE_NUMBER_MASK) - 1
                          : UINT32_MAX;
    const struct sb_trace_record *record =
        number < script->vectors ? script->by_vector[number] : NULL;
    if (!record || record->vectors > run->end - vector)
        return NULL;
    for (uint32_t i = 1; i < record->vectors; i++)
        if ((tags[(vector + i) * SB_VECTOR_WORDS] & SB_TRACE_NUMBER_MASK) != number + i + 1)
            return NULL;
    return record;
}

static bool open_record(struct run *run, const struct sb_trace_record *record)
{
    struct sb_replayer *r = &run->r;
    if (record_at(run, run->next) != record)
        return false;
    r->record = run->vectors.words + run->next * SB_VECTOR_WORDS;
    run->next += record->vectors;
    run->record_time = r->time;
    SB_EACH (entry, record->entries)
        if (!sb_function_at(&r->script->flow, entry->at))
            sb_make_value(r, entry->at);
    return true;
}

static void push(struct sb_replayer *r, const struct sb_function *function,
                 const struct sb_inst *call)
{
    if (r->stack.count > r->script->flow.sorted.count)
        sb_arena_fail(r->arena, "its functions call themselves");
    r->functions[function->inst->id].call = call;
    SB_PUSH(r->scratch, r->stack,
            (struct sb_running){function, ++r->time, .first_decision = r->decisions.count});
}

static const struct sb_inst *first_label(const struct sb_function *function)
{
    const struct sb_inst *inst = function->inst;
    while (inst < function->end && inst->op != SpvOpLabel)
        inst++;
    return inst < function->end ? inst : NULL;
}

static const struct sb_inst *call(struct sb_replayer *r, const struct sb_inst *inst)
{
    const struct sb_function *callee = sb_callee(&r->script->flow, inst);
    for (size_t i = 0; i < callee->parameters.count; i++) {
        uint32_t id = callee->parameters.items[i]->id;
        if (!sb_is_logical_pointer(r->module, id))
            sb_copy_value(r, sb_value_of(r, id), sb_word(inst, 4 + i));
    }
    push(r, callee, inst);
    r->inst = first_label(callee);
    if (r->inst)
        sb_enter_variables(r, callee, false);
    return r->inst;
}

static const struct sb_inst *leave(struct sb_replayer *r, const struct sb_inst *inst)
{
    const struct sb_function *function = sb_running(r)->function;
    const struct sb_inst *caller = r->functions[function->inst->id].call;
    if (caller && inst->op == SpvOpReturnValue) {
        struct sb_object_state *result = sb_value_of(r, caller->id);
        sb_copy_value(r, result, inst->words[1]);
        if (!sb_cue_of(r, inst)->is_hidden)
            sb_note(
                r,
                (struct sb_noting){SB_AS_RETURN, sb_name_of_result(r, inst), .type = result->type},
                result->cells);
    }
    sb_leave_branches(r, NULL);
    sb_leave_variables(r, function);
    r->trace->is_finished = function->inst->id == r->plan->entry->function;
    if (!caller)
        return NULL;
    r->stack.count--;
    return caller + 1;
}

static const struct sb_inst *go_to(struct run *run, const struct sb_inst *from, uint32_t label)
{
    const struct sb_flow *flow = &run->r.script->flow;
    const struct sb_inst *target = sb_definition_as(run->r.module, label, SpvOpLabel);
    run->block = sb_cursor_at(flow, from)->block->id;
    return target && sb_function_at(flow, target) == sb_function_at(flow, from) ? target : NULL;
}

static void end(struct sb_replayer *r, const struct sb_inst *inst)
{
    r->trace->is_finished = true;
    r->trace->is_discarded = sb_discards(inst);
    struct sb_cell cell = {.number = {SB_BOOL, 32, 1}};
    static const struct sb_value_type truth = {SB_FORM_SCALAR, "bool",          .scalars = 1,
                                               .words = 1,     .kind = SB_BOOL, .width = 32};
    if (r->trace->is_discarded)
        sb_note(r, (struct sb_noting){SB_AS_DISCARD, "discard", .type = &truth}, &cell);
}

/* Returns the next instruction, or NULL at the end. */
static const struct sb_inst *run_instruction(struct run *run, const struct sb_inst *inst)
{
    struct sb_replayer *r = &run->r;
    const struct sb_import *import = sb_import_of(r->module, inst);
    if (import && import->set != SB_SET_SEMANTIC) {
        uint32_t op = sb_debug_op(r->module, inst);
        if (op == SB_DEBUG(Declare) || op == SB_DEBUG(Value))
            sb_run_binding(r, inst);
        return inst + 1;
    }
    if (sb_ends_invocation(inst)) {
        end(r, inst);
        return NULL;
    }
    switch (inst->op) {
    case SpvOpLabel:
        sb_run_phis(r, inst, run->block, sb_leave_branches(r, inst));
        return inst + 1;
    case SpvOpBranch:
        return go_to(run, inst, inst->words[1]);
    case SpvOpBranchConditional:
    case SpvOpSwitch:
        return go_to(run, inst, sb_take_branch(r, inst));
    case SpvOpFunctionCall:
        return call(r, inst);
    case SpvOpReturn:
    case SpvOpReturnValue:
        return leave(r, inst);
    case SpvOpPhi:
    case SpvOpVariable:
        return inst + 1;
    default:
        if (sb_cue_of(r, inst)->making)
            sb_make_value(r, inst);
        sb_write(r, inst);
        return sb_ends_block(inst) || inst->op == SpvOpFunctionEnd ? NULL : inst + 1;
    }
}

/* Returns the instruction whose record is missing, or NULL. */
static const struct sb_inst *run_from(struct run *run, const struct sb_inst *inst)
{
    struct sb_replayer *r = &run->r;
    while (inst && ++r->time - run->record_time < MAX_QUIET_INSTRUCTIONS) {
        const struct sb_cue *cue = sb_cue_of(r, r->inst = inst);
        if (cue->record && !open_record(run, cue->record))
            return inst;
        sb_step_if_due(r);
        inst = run_instruction(run, inst);
    }
    return NULL;
}

/* The call that runs a function as the records resume: the one that it first returns to. */
static const struct sb_inst *find_call(const struct run *run, const struct sb_function *function)
{
    if (function->callers.count == 1)
        return *function->callers.items;
    const struct sb_trace_record *record;
    for (size_t vector = run->next; (record = record_at(run, vector)); vector += record->vectors)
        if (record->follows_call && record->start[-1].words[3] == function->inst->id)
            return record->start - 1;
    return NULL;
}

static void rebuild_stack(struct run *run, const struct sb_function *function, size_t depth)
{
    struct sb_replayer *r = &run->r;
    const struct sb_inst *call =
        depth < r->script->flow.sorted.count ? find_call(run, function) : NULL;
    if (call)
        rebuild_stack(run, sb_function_at(&r->script->flow, call), depth + 1);
    else
        r->stack_is_cut = function->inst->id != r->plan->entry->function;
    push(r, function, call);
    sb_enter_variables(r, function, true);
}

/* Where the outermost function is, with the innermost at `inst`. */
static const struct sb_inst *outermost(const struct sb_replayer *r, const struct sb_inst *inst)
{
    return r->stack.count > 1 ? r->functions[r->stack.items[1].function->inst->id].call : inst;
}

static void cross_gap(struct run *run, const struct sb_inst *stop)
{
    struct sb_replayer *r = &run->r;
    run->next = run->vectors.gap;
    run->end = run->vectors.count;
    while (run->next < run->end && !record_at(run, run->next))
        run->next++;
    const struct sb_trace_record *record = record_at(run, run->next);
    if (!record)
        return;
    const struct sb_inst *from = outermost(r, stop);
    r->steps_before_gap = r->steps;
    r->decisions.count = 0;
    sb_start_cut(r);
    for (; r->stack.count; r->stack.count--)
        sb_leave_variables(r, sb_running(r)->function);
    rebuild_stack(run, sb_function_at(&r->script->flow, record->start), 0);
    sb_forget_between(r, from, r->stack_is_cut ? NULL : outermost(r, record->start));
    run->block = 0;
    run_from(run, record->start);
}

static struct sb_replayer *run_all(struct sb_arena *arena, struct sb_arena *scratch,
                                   struct sb_replay replay, size_t mute_from, size_t mute_to)
{
    const struct sb_module *module = &replay.shader->module;
    struct run *run = sb_alloc(scratch, 1, sizeof *run);
    *run = (struct run){
        {arena, scratch, replay.script->parts, replay.shader, replay.plan, module,
         sb_alloc(arena, 1, sizeof(struct sb_trace)),
         .objects = sb_alloc_by_id(scratch, module, sizeof(struct sb_object_state *)),
         .functions = sb_alloc_by_id(scratch, module, sizeof(struct sb_function_state)),
         .mute_from = mute_from, .mute_to = mute_to, .steps_before_gap = SIZE_MAX,
         .ran_at = sb_alloc(scratch, module->insts.count, sizeof(uint64_t)),
         .first_early = SIZE_MAX},
        replay.vectors,
        .end = replay.vectors.gap ? replay.vectors.gap : replay.vectors.count};
    struct sb_replayer *r = &run->r;
    struct sb_trace *trace = r->trace;
    trace->gap = SB_NO_NUMBER;
    trace->is_by_instruction = !r->script->code->has_lines;
    const struct sb_function *entry = r->script->flow.function_by_id[replay.plan->entry->function];
    push(r, entry, NULL);
    r->inst = first_label(entry);
    sb_start_globals(r);
    sb_enter_variables(r, entry, false);
    const struct sb_inst *stop = run_from(run, r->inst);
    if (stop && replay.vectors.gap)
        cross_gap(run, stop);
    /* What waits for a step that never came. */
    if (r->first_early < trace->values.count)
        sb_have_step(r);
    if (r->first_early < trace->values.count)
        trace->values.count = r->first_early;
    trace->lacks_end = trace->gap == SB_NO_NUMBER && (r->cut || replay.vectors.gap);
    trace->first_output = trace->values.count;
    /* A geometry shader's outputs leave with each vertex, and are undefined after it. */
    if (trace->is_finished && !trace->is_discarded &&
        r->plan->stage->model != SpvExecutionModelGeometry)
        sb_note_outputs(r);
    return r;
}

void sb_free_script(struct sb_script *script)
{
    if (script)
        sb_arena_free(&script->arena);
    free(script);
}

struct sb_trace *sb_replay(struct sb_arena *arena, struct sb_arena *scratch,
                           struct sb_replay replay)
{
    struct sb_script *script = replay.script;
    scratch->serves = script->arena.serves = arena;
    if (!script->parts)
        script->parts = sb_write_script(&script->arena, replay.shader, replay.plan);

    /* The first run only counts, so that the second knows which steps to leave out. */
    const struct sb_replayer *counted = run_all(scratch, scratch, replay, 0, SIZE_MAX);
    size_t room = replay.plan->tracing.steps;
    size_t from = counted->steps > room ? room / 2 : SIZE_MAX;
    size_t to = counted->steps > room ? counted->steps - (room - from) : 0;
    if (counted->steps_before_gap != SIZE_MAX && to < counted->steps_before_gap)
        to = counted->steps_before_gap;
    struct sb_trace *trace = run_all(arena, scratch, replay, from, to)->trace;
    scratch->serves = script->arena.serves = NULL;
    return trace;
}
