/* What is worked out once for all replays of a plan. */
#include "spirv/replay/replayer.h"
#include "spirv/sites/stops.h"

#define MAX_SCOPE_SEARCH 512 /* instructions */

static bool is_join(const struct sb_flow *flow, const struct sb_inst *event)
{
    const struct sb_inst *phi =
        sb_definition_as(flow->module, sb_debug_operand(event, 1), SpvOpPhi);
    if (!phi || sb_block_of(flow->dominators, phi) != sb_block_of(flow->dominators, event))
        return !sb_line_at(flow, event);
    /* Slang's own assignment has its store next. */
    if (event[1].op == SpvOpStore && event[1].words[2] == phi->id)
        return false;
    for (const struct sb_inst *inst = phi; inst < event; inst++)
        if (sb_rank_of(flow, inst) != SB_NOT_CODE)
            return !sb_line_at(flow, event);
    return true;
}

bool sb_is_parameter(const struct sb_module *module, const struct sb_inst *event)
{
    const struct sb_inst *local =
        sb_debug_definition(module, sb_debug_operand(event, 0), SB_DEBUG(LocalVariable));
    return local && sb_debug_operand(local, SB_ARG_NUMBER);
}

static uint32_t key_of_file(const struct sb_module *module, const char *file)
{
    return (uint32_t)(file - (const char *)module->words);
}

static enum sb_rank *best_of(struct sb_script_parts *s, struct sb_memo *lines,
                             const struct sb_function *function, struct sb_position at)
{
    return SB_MEMO(s->arena, lines, enum sb_rank, function->inst->id,
                   key_of_file(s->flow.module, at.file), at.line);
}

/* The DebugFunction that starts last above the instruction's line, or NULL. */
static const struct sb_inst *function_of_line(struct sb_script_parts *s, const struct sb_inst *inst)
{
    const struct sb_module *module = s->flow.module;
    struct sb_position at = sb_cursor_line(module, sb_cursor_at(&s->flow, inst));
    if (!at.line)
        return NULL;
    const struct sb_inst **found = SB_MEMO(s->arena, &s->functions_of_lines, const struct sb_inst *,
                                           key_of_file(module, at.file), at.line);
    for (size_t i = 0, is_known = *found != NULL; !is_known && i < s->described.count; i++) {
        const struct sb_inst *function = s->described.items[i];
        const char *file = sb_scope_file(module, function);
        uint32_t line = sb_debug_number(module, function, 3);
        if (file && strcmp(file, at.file) == 0 && line <= at.line &&
            (!*found || line > sb_debug_number(module, *found, 3)))
            *found = function;
    }
    return *found;
}

/* Instances of a generic, and an entry point and its wrapper, start at the same line. */
static bool lies_in(const struct sb_module *module, uint32_t scope, const struct sb_inst *function)
{
    const struct sb_inst *own = sb_debug_function_of(module, scope);
    return own && sb_debug_number(module, own, 3) == sb_debug_number(module, function, 3) &&
           sb_debug_operand(own, 2) == sb_debug_operand(function, 2);
}

/* Optimizers drop scopes, and leave lines. Code nearby then says which call of its function it is
 * in: the next in its block, or else the last on the way to it. */
static const struct sb_inst *find_scoped(struct sb_script_parts *s, const struct sb_inst *code)
{
    const struct sb_flow *flow = &s->flow;
    const struct sb_inst *function =
        sb_cursor_at(flow, code)->scope ? NULL : function_of_line(s, code);
    const struct sb_inst *inst = code;
    bool goes_back = false;
    for (int passed = 0; function && inst && passed < MAX_SCOPE_SEARCH; passed++) {
        const struct sb_inst *scope = sb_cursor_at(flow, inst)->scope;
        if (scope && lies_in(flow->module, sb_debug_operand(scope, 0), function))
            return inst;
        const struct sb_block *above = sb_block_of(flow->dominators, inst)->immediate;
        if (goes_back)
            inst = inst->op != SpvOpLabel ? inst - 1 : above ? above->terminator : NULL;
        else
            inst = (goes_back = sb_ends_block(inst) || passed > MAX_SCOPE_SEARCH / 2) ? code
                                                                                      : inst + 1;
    }
    return code;
}

/* DXC passes by reference, and describes an assignment under the caller's name and the callee's. */
static bool only_tells(struct sb_script_parts *s, const struct sb_inst *event)
{
    const struct sb_flow *flow = &s->flow;
    const struct sb_inst *local = sb_definition(flow->module, sb_debug_operand(event, 0));
    const struct sb_inst *function =
        flow->language == SpvSourceLanguageHLSL && local ? function_of_line(s, event) : NULL;
    return is_join(flow, event) ||
           (function && sb_debug_function_of(flow->module, sb_debug_operand(local, 5)) &&
            !lies_in(flow->module, sb_debug_operand(local, 5), function) &&
            sb_inlined_call_position(flow->module, sb_copy_at(flow, event)).line !=
                sb_line_at(flow, event));
}

/* Such a DebugValue has the line of the parameter, or that of the call that was inlined. */
static bool passes_argument(struct sb_script_parts *s, const struct sb_inst *event)
{
    const struct sb_flow *flow = &s->flow;
    const struct sb_module *module = flow->module;
    if (!sb_is_parameter(module, event))
        return false;
    const struct sb_inst *local = sb_definition(module, sb_debug_operand(event, 0));
    const struct sb_inst *scope = sb_cursor_at(flow, event)->scope;
    uint32_t line = sb_line_at(flow, event);
    /* So has an assignment in a function of one line, but that computes its value there. */
    const struct sb_inst *value = sb_definition(module, sb_debug_operand(event, 1));
    if (value && sb_function_at(flow, value) && sb_copy_at(flow, event) &&
        sb_copy_at(flow, value) == sb_copy_at(flow, event) && sb_line_at(flow, value) == line &&
        sb_debug_number(module, local, 3) == line && sb_making_of(s->code, value) == SB_IS_COMPUTED)
        return false;
    return !scope || sb_debug_number(module, local, 3) >= line ||
           sb_inlined_call_position(module, sb_copy_at(flow, event)).line == line ||
           sb_debug_function_of(module, sb_debug_operand(local, 5)) !=
               sb_debug_function_of(module, sb_debug_operand(scope, 0));
}

/* An assignment that an optimizer has left no code of is a step all the same. */
static enum sb_rank rank_for_steps(struct sb_script_parts *s, const struct sb_inst *inst,
                                   const struct sb_cue *cue)
{
    const struct sb_flow *flow = &s->flow;
    const struct sb_module *module = flow->module;
    const struct sb_inst *tested = inst->op == SpvOpBranchConditional || inst->op == SpvOpSwitch
                                       ? sb_definition(module, inst->words[1])
                                       : NULL;
    if (tested && tested->op >= SpvOpConstantTrue && tested->op <= SpvOpConstantNull)
        return SB_BARE_BRANCH;
    if (sb_debug_op(module, inst) != SB_DEBUG(Value))
        return sb_rank_of(flow, inst);
    const struct sb_inst *value = sb_definition(module, sb_debug_operand(inst, 1));
    if (passes_argument(s, inst) || cue->only_tells || !value || value->op == SpvOpUndef ||
        sb_is_logical_pointer(module, value->id))
        return SB_NOT_CODE;
    return sb_cursor_at(flow, inst)->scope ? SB_SCOPED : SB_UNSCOPED;
}

static void find_visits(struct sb_script_parts *s, const struct sb_function *function,
                        uint32_t *visits)
{
    const struct sb_flow *flow = &s->flow;
    struct sb_memo lines = {0};
    struct sb_memo numbers = {0};
    for (int pass = 0; pass < 2; pass++) {
        for (const struct sb_inst *inst = function->inst; inst <= function->end; inst++) {
            struct sb_cue *cue = &s->cues[inst - flow->module->insts.items];
            struct sb_position at = sb_cursor_line(flow->module, sb_cursor_at(flow, inst));
            cue->only_tells =
                sb_debug_op(flow->module, inst) == SB_DEBUG(Value) && only_tells(s, inst);
            enum sb_rank rank = rank_for_steps(s, inst, cue);
            if (!pass)
                cue->scoped = rank == SB_NOT_CODE ? inst : find_scoped(s, inst);
            cue->is_hidden = sb_is_our_header(at.file);
            if (!s->code->has_lines && rank != SB_NOT_CODE && inst->op != SpvOpBranch)
                cue->visit = ++*visits;
            if (!at.line || rank == SB_NOT_CODE || cue->is_hidden)
                continue;
            enum sb_rank *best = best_of(s, &lines, function, at);
            *best = rank > *best ? rank : *best;
            if (!pass ||
                (rank < *best && (rank != SB_BARE_TEST || !sb_cursor_at(flow, inst)->scope)))
                continue;
            uint32_t *number =
                SB_MEMO(s->arena, &numbers, uint32_t, key_of_file(flow->module, at.file), at.line,
                        sb_copy_at(flow, cue->scoped));
            cue->visit = *number = *number ? *number : ++*visits;
        }
    }
}

static void index_records(struct sb_script_parts *s, const struct sb_trace_records *records)
{
    const struct sb_inst *insts = s->flow.module->insts.items;
    SB_EACH (record, *records)
        s->vectors += record->vectors;
    s->by_vector = sb_alloc(s->arena, s->vectors, sizeof(struct sb_trace_record *));
    SB_EACH (record, *records) {
        s->by_vector[record->first_vector] = s->cues[record->start - insts].record = record;
        SB_EACH (entry, record->entries) {
            struct sb_cue *cue = &s->cues[entry->at - insts];
            cue->entries = cue->entry_count++ ? cue->entries : entry;
        }
    }
}

static void index_instructions(struct sb_script_parts *s)
{
    const struct sb_module *module = s->flow.module;
    s->descriptions = sb_alloc_by_id(s->arena, module, sizeof(struct sb_inst *));
    SB_EACH (inst, module->insts) {
        s->cues[inst - module->insts.items].making =
            inst->id ? (uint8_t)sb_making_of(s->code, inst) : 0;
        uint32_t op = sb_debug_op(module, inst);
        if (op == SB_DEBUG(Function))
            SB_PUSH(s->arena, s->described, inst);
        uint32_t id = op == SB_DEBUG(GlobalVariable) ? sb_debug_operand(inst, 7)
                      : op == SB_DEBUG(Declare)      ? sb_debug_operand(inst, 1)
                                                     : 0;
        if (id && id < module->id_count && !s->descriptions[id])
            s->descriptions[id] = inst;
    }
}

/* A store that an optimizer has left behind may be all that is left of an assignment. */
static void find_homes(struct sb_script_parts *s, const struct sb_function *function)
{
    for (const struct sb_inst *inst = function->inst; inst <= function->end; inst++) {
        s->flow.steps = 0;
        const struct sb_track *track = sb_debug_op(s->flow.module, inst) == SB_DEBUG(Value)
                                           ? sb_track_of_event(s->viewer, inst)
                                           : NULL;
        for (size_t i = 0; track && i < track->homes.count; i++)
            if (track->homes.items[i].is_sure)
                s->lodgers[track->homes.items[i].variable->id] =
                    (struct sb_lodger){track, track->homes.items[i].part.first_scalar};
    }
}

struct sb_script_parts *sb_write_script(struct sb_arena *arena, const struct sb_shader *shader,
                                        const struct sb_plan *plan)
{
    const struct sb_module *module = &shader->module;
    struct sb_script_parts *s = sb_alloc(arena, 1, sizeof *s);
    s->arena = arena;
    sb_flow_init(&s->flow, arena, shader,
                 sb_evaluate_constants(arena, shader, plan->tracing.specialization,
                                       plan->tracing.constant_rule),
                 plan->entry);
    s->code = sb_new_traced_code(&s->flow, plan->entry->model, arena);
    s->viewer = sb_new_viewer(&s->flow, sb_new_set_flags(&s->flow, SB_TRACE_LIMITS), arena,
                              SB_TRACE_LIMITS, SB_SEE_VARIABLES);
    s->decorations = sb_index_decorations(arena, module);
    s->is_shown = sb_find_shown_values(s->code);
    s->cues = sb_alloc(arena, module->insts.count, sizeof *s->cues);
    index_instructions(s);
    index_records(s, &plan->tracing.records);
    uint32_t visits = 0;
    s->lodgers = sb_alloc_by_id(arena, module, sizeof *s->lodgers);
    SB_EACH (function, s->flow.sorted) {
        find_visits(s, *function, &visits);
        find_homes(s, *function);
    }
    return s;
}
