/* Where steps start, and the frames and variables that each can see. */
#include "spirv/catch/locations.h"
#include "spirv/replay/replayer.h"

/* A variable that the line declares is not in scope as that starts. */
static const struct sb_inst *start_of_line(const struct sb_flow *flow, const struct sb_inst *code)
{
    const struct sb_inst *start = code;
    for (const struct sb_inst *inst = code - 1;
         inst->op == SpvOpLine || sb_debug_op(flow->module, inst) != SB_NOT_DEBUG; inst--)
        if (sb_debug_op(flow->module, inst) == SB_DEBUG(Declare) &&
            !sb_is_parameter(flow->module, inst) &&
            sb_line_at(flow, inst) == sb_line_at(flow, code))
            start = inst;
    return start;
}

static const struct sb_view *view_at(struct sb_replayer *r, const struct sb_inst *inst)
{
    struct sb_cue *cue = sb_cue_of(r, inst);
    if (!cue->view) {
        /* The limit on searches is meant for a plan's few sites. */
        r->script->flow.steps = 0;
        struct sb_flow *flow = &r->script->flow;
        struct sb_position position = sb_position_at(flow, r->script->arena, inst);
        if (cue->scoped != inst)
            position.function = sb_position_at(flow, r->script->arena, cue->scoped).function;
        struct sb_view view =
            sb_view_at(r->script->viewer, cue->scoped, start_of_line(flow, inst), &position);
        cue->view = sb_copy(r->script->arena, &view, 1, sizeof view);
    }
    return cue->view;
}

static bool is_in_memory(const struct sb_replayer *r, const struct sb_track *track)
{
    SB_EACH (event, track->events)
        if (sb_is_logical_pointer(r->module, sb_debug_operand(*event, 1)))
            return true;
    return false;
}

/* A trace sees every store, but only the assignments to a value that the debug info has kept. */
static bool may_be_stale(const struct sb_replayer *r, const struct sb_variable *variable)
{
    bool goes_by_values = variable->track && !is_in_memory(r, variable->track);
    bool has_any = false;
    for (uint32_t i = 0; i < variable->value_type->scalars; i++) {
        const struct sb_scalar_source *scalar = &variable->scalars[i];
        if (scalar->currency != SB_PROVED_CURRENT)
            return true;
        has_any |= !scalar->unavailable;
        if (goes_by_values && scalar->unavailable &&
            strcmp(scalar->unavailable, SB_UNSET_OR_GONE) != 0 &&
            sb_find_scalar(variable->value_type, i).value_type->form != SB_FORM_OPAQUE)
            return true;
    }
    return goes_by_values && !has_any;
}

static uint32_t add_place(struct sb_replayer *r, const struct sb_frame *frame, uint32_t caller)
{
    struct sb_trace *trace = r->trace;
    struct sb_trace_place place = {{sb_kept_name(r, frame->position.file), frame->position.line,
                                    .function = sb_kept_name(r, frame->position.function)},
                                   .caller = caller};
    if (caller != SB_NO_NUMBER) {
        const struct sb_trace_place *outer = &trace->places.items[caller];
        bool is_wrapper = outer->caller == SB_NO_NUMBER && !outer->is_cut &&
                          sb_is_wrapper(outer->position.function, place.position.function);
        place.caller = is_wrapper ? SB_NO_NUMBER : caller;
        place.depth = is_wrapper ? 0 : outer->depth + 1;
    }
    if (frame->position.is_from_unknown_call || (caller == SB_NO_NUMBER && r->stack_is_cut)) {
        place.caller = SB_NO_NUMBER;
        place.depth = 0;
        place.is_cut = true;
    }
    SB_EACH (variable, frame->variables) {
        const struct sb_followed *followed = variable->track   ? sb_follow_track(r, variable->track)
                                             : variable->named ? sb_follow_named(r, variable->named)
                                                               : NULL;
        if (!followed)
            continue;
        SB_PUSH(r->arena, place.variables, followed->number);
        if (may_be_stale(r, variable))
            SB_PUSH(r->arena, place.stale, followed->number);
    }
    return (uint32_t)SB_PUSH(r->arena, trace->places, place);
}

/* Of an instruction in that frame of the stack. */
static uint32_t place_of(struct sb_replayer *r, const struct sb_inst *inst, size_t level)
{
    struct sb_running *frame = &r->stack.items[level];
    if (level && !frame->caller)
        frame->caller = 1 + place_of(r, r->functions[frame->function->inst->id].call, level - 1);
    uint32_t caller = frame->caller - 1;
    uint32_t *known = SB_MEMO(r->scratch, &r->places, uint32_t, sb_offset(r->module, inst), caller,
                              r->stack_is_cut);
    if (*known)
        return *known - 1;
    const struct sb_view *view = view_at(r, inst);
    for (size_t i = view->frames.count; i--;)
        if (!sb_is_our_header(view->frames.items[i].position.file) || caller == SB_NO_NUMBER)
            caller = add_place(r, &view->frames.items[i], caller);
    if (r->trace->is_by_instruction && caller != SB_NO_NUMBER)
        r->trace->places.items[caller].instruction = sb_sketch(r->arena, r->module, inst);
    *known = caller + 1;
    return caller;
}

void sb_start_cut(struct sb_replayer *r)
{
    if (r->cut)
        return;
    struct sb_cell cell = {.unknown = SB_LOST_IN_GAP};
    sb_note(r,
            (struct sb_noting){SB_AS_HELD, "(steps that were cut out)",
                               sb_traced_type(r->script->code, 0), .is_early = true},
            &cell);
    r->cut = cell.cause;
    r->is_muted = true;
}

static void start_step(struct sb_replayer *r, uint32_t visit)
{
    struct sb_trace *trace = r->trace;
    size_t number = r->steps++;
    if (number == r->mute_from)
        sb_start_cut(r);
    if (r->is_muted && number >= r->mute_to) {
        r->is_muted = false;
        trace->gap = (uint32_t)trace->steps.count;
        sb_say_unsaid(r);
    }
    r->visit = visit;
    r->step_frame = sb_running(r)->serial;
    r->step_time = r->time;
    r->must_step = false;
    if (r->is_muted)
        return;
    struct sb_trace_step step = {
        place_of(r, r->inst, r->stack.count - 1), sb_own_offset(r->shader, r->inst),
        (uint32_t)(r->first_early < trace->values.count ? r->first_early : trace->values.count),
        r->clears};
    SB_PUSH(r->arena, trace->steps, step);
    r->first_early = SIZE_MAX;
    r->clears = (struct sb_numbers){0};
}

void sb_step_if_due(struct sb_replayer *r)
{
    uint32_t visit = sb_cue_of(r, r->inst)->visit;
    if (!visit)
        return;
    /* A loop on one line has a step for each round. */
    uint64_t *ran_at = &r->ran_at[r->inst - r->module->insts.items];
    if (visit != r->visit || r->step_frame != sb_running(r)->serial || *ran_at >= r->step_time ||
        r->must_step)
        start_step(r, visit);
    *ran_at = r->time;
}

void sb_have_step(struct sb_replayer *r)
{
    if (r->must_step || r->step_frame != sb_running(r)->serial)
        start_step(r, 0);
}
