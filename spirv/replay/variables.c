/* Which variables of the source an instruction assigns. */
#include "spirv/replay/replayer.h"

#define FIRST_INDEX (SB_FIRST_DEBUG_OPERAND + 3)

static struct sb_followed *new_variable(struct sb_replayer *r, const char *name,
                                        const struct sb_value_type *type,
                                        enum sb_variable_kind kind,
                                        const struct sb_function *function)
{
    struct sb_followed *variable = sb_alloc(r->scratch, 1, sizeof *variable);
    struct sb_trace_variable listed = {sb_kept_name(r, *name ? name : type->name),
                                       sb_shape_of(r, type), kind};
    *variable =
        (struct sb_followed){listed.name,
                             type,
                             (uint32_t)SB_PUSH(r->arena, r->trace->variables, listed),
                             !*name,
                             .function = function,
                             .cells = sb_alloc(r->scratch, type->scalars, sizeof *variable->cells)};
    sb_forget(variable->cells, type->scalars, SB_UNSET, NULL);
    SB_PUSH(r->scratch, r->variables, variable);
    if (function)
        SB_PUSH(r->scratch, r->functions[function->inst->id].variables, variable);
    return variable;
}

struct sb_followed *sb_follow_track(struct sb_replayer *r, const struct sb_track *track)
{
    const char *name = track ? sb_debug_string(r->module, track->local, 0) : NULL;
    if (!name || !*name || !sb_is_whole_type(track->value_type))
        return NULL;
    struct sb_followed **known =
        SB_MEMO(r->scratch, &r->followed, struct sb_followed *, SB_POINTER_KEY(track), 1);
    const struct sb_inst *start = sb_track_start(track);
    if (!*known)
        *known = new_variable(r, name, track->value_type, SB_VARIABLE_LOCAL,
                              start ? sb_function_at(&r->script->flow, start) : NULL);
    return *known;
}

/* SB_VARIABLE_KINDS for what others may write to. */
static enum sb_variable_kind kind_of_global(struct sb_replayer *r, const struct sb_inst *inst,
                                            uint32_t type)
{
    SpvStorageClass storage = inst->op == SpvOpVariable ? inst->words[3] : SpvStorageClassInput;
    if (sb_is_own_memory(r->script->code, inst))
        return storage == SpvStorageClassOutput ? SB_VARIABLE_OUTPUT : SB_VARIABLE_GLOBAL;
    bool is_uniform = storage == SpvStorageClassUniform &&
                      sb_is_decorated(r->script->decorations, type, SpvDecorationBlock);
    bool is_fixed =
        is_uniform || storage == SpvStorageClassInput || storage == SpvStorageClassPushConstant;
    return is_fixed && !sb_is_decorated(r->script->decorations, inst->id, SpvDecorationVolatile)
               ? SB_VARIABLE_INPUT
               : SB_VARIABLE_KINDS;
}

struct sb_followed *sb_follow_named(struct sb_replayer *r, uint32_t id)
{
    struct known {
        bool is_sought;
        struct sb_followed *variable;
    } *known = SB_MEMO(r->scratch, &r->followed, struct known, id);
    if (known->is_sought)
        return known->variable;
    known->is_sought = true;
    const struct sb_inst *inst = sb_definition(r->module, id);
    const struct sb_function *function = sb_function_at(&r->script->flow, inst);
    uint32_t stored =
        sb_is_logical_pointer(r->module, id) ? sb_type_of(r->module, id)->words[3] : inst->words[1];
    const struct sb_value_type *type = sb_traced_type(r->script->code, stored);
    const char *name = function ? sb_source_name(r->module, id) : sb_name_of_global(r, inst);
    enum sb_variable_kind kind = function ? SB_VARIABLE_LOCAL : kind_of_global(r, inst, stored);
    if (name && (*name || !function) && !type->reason && kind != SB_VARIABLE_KINDS)
        known->variable = new_variable(r, name, type, kind, function);
    return known->variable;
}

/* Those of the value's cells that have no name yet are known by these from now on. */
static void lend_name(struct sb_replayer *r, uint32_t id, const struct sb_cell *cells,
                      uint32_t count)
{
    const struct sb_inst *inst = sb_definition(r->module, id);
    /* A constant is the same value in all places that have nothing to do with each other. */
    struct sb_object_state *value =
        inst && sb_function_at(&r->script->flow, inst) ? sb_value_of(r, id) : NULL;
    for (uint32_t i = 0; value && value->type->scalars == count && i < count; i++) {
        if (value->cells[i].is_named)
            continue;
        value->cells[i].cause = cells[i].cause;
        value->cells[i].is_named = true;
    }
}

static bool holds(const struct sb_cell *held, const struct sb_cell *cells, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (held[i].unknown || cells[i].unknown
                ? !held[i].unknown != !cells[i].unknown
                : sb_as_unsigned(held[i].number) != sb_as_unsigned(cells[i].number))
            return false;
    return true;
}

/* `noting.type` is that of the cells, and `source` the value that they are a copy of, or 0. */
static void assign(struct sb_replayer *r, struct sb_noting noting, struct sb_cell *cells,
                   uint32_t source)
{
    struct sb_followed *variable = noting.variable;
    uint32_t count = noting.type->scalars;
    struct sb_cell *held = variable->cells + noting.first;
    noting.name = sb_name_of_part(r, variable, noting.first, &noting.type);
    if (!noting.name) {
        sb_forget(variable->cells, variable->type->scalars, SB_MISMATCH, NULL);
        sb_note(r,
                (struct sb_noting){SB_AS_HELD, variable->name, variable->type, variable,
                                   .is_early = noting.is_early},
                variable->cells);
        return;
    }
    /* Slang says it twice: with a DebugValue, and with a store. */
    bool is_repeated = source && r->last_set.variable == variable &&
                       r->last_set.first == noting.first && r->last_set.id == source &&
                       r->last_set.step_time == r->step_time;
    if ((is_repeated || noting.role == SB_AS_HELD) && holds(held, cells, count)) {
        for (uint32_t i = 0; i < count; i++) {
            cells[i].cause = is_repeated         ? held[i].cause
                             : cells[i].is_named ? cells[i].cause
                                                 : sb_join(r, held[i].cause, cells[i].cause);
            cells[i].is_named = true;
        }
    } else {
        sb_note(r, noting, cells);
        r->last_set.variable = variable;
        r->last_set.first = noting.first;
        r->last_set.id = noting.role == SB_AS_SET ? source : 0;
        r->last_set.step_time = r->step_time;
    }
    lend_name(r, source, cells, count);
}

bool sb_assign_tied(struct sb_replayer *r, struct sb_object_state *object, struct sb_part part,
                    uint32_t source)
{
    bool is_tied = false;
    /* The last is the innermost function's. Callers that passed it only come to hold the value. */
    for (size_t i = object->ties.count; i--;) {
        const struct sb_tie *tie = &object->ties.items[i];
        struct sb_noting noting = {
            is_tied || tie->only_tells ? SB_AS_HELD : SB_AS_SET, NULL, part.value_type,
            tie->variable, .first = tie->first_scalar + part.first_scalar - tie->first_cell};
        uint32_t first = part.first_scalar;
        uint32_t end = first + part.value_type->scalars;
        if (first >= tie->first_cell + tie->count || end <= tie->first_cell)
            continue;
        if (first < tie->first_cell || end > tie->first_cell + tie->count) {
            first = tie->first_cell;
            noting.first = tie->first_scalar;
            noting.type = tie->type;
        }
        assign(r, noting, object->cells + first, is_tied ? 0 : source);
        is_tied = true;
    }
    return is_tied;
}

static bool has_value(const struct sb_cell *cells, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!cells[i].unknown)
            return true;
    return false;
}

/* `noting` has the variable, and where in that the pointer's memory goes. */
static void tie(struct sb_replayer *r, struct sb_noting noting, uint32_t id, bool says)
{
    struct sb_pointer pointer = sb_resolve(r, id);
    struct sb_object_state *object = sb_memory_of(r, pointer.root);
    noting.type = pointer.part.value_type;
    if (!object || !noting.type ||
        noting.first + noting.type->scalars > noting.variable->type->scalars)
        return;
    struct sb_tie new = {noting.variable, noting.type,          pointer.part.first_scalar,
                         noting.first,    noting.type->scalars, !says && noting.role == SB_AS_HELD};
    size_t kept = 0;
    SB_EACH (old, object->ties)
        if (old->variable != new.variable || old->first_scalar != new.first_scalar)
            object->ties.items[kept++] = *old;
    /* DXC's inlined `out` parameter may be the caller's own variable, also after the call. */
    new.only_tells |=
        kept && r->script->flow.language == SpvSourceLanguageHLSL &&pointer.root->id == id;
    bool is_new = kept == object->ties.count;
    object->ties.count = kept;
    SB_PUSH(r->scratch, object->ties, new);
    if (says && is_new && has_value(object->cells + new.first_cell, new.count))
        assign(r, noting, object->cells + new.first_cell, 0);
}

static void bind(struct sb_replayer *r, struct sb_noting noting, uint32_t id, bool says)
{
    if (sb_is_logical_pointer(r->module, id)) {
        tie(r, noting, id, says);
        return;
    }
    const struct sb_object_state *value = sb_value_of(r, id);
    if (!says)
        return;
    /* What has no value of the right type says only that the old one is gone. */
    bool fits = value->type->scalars == noting.type->scalars && value->type->words;
    struct sb_cell *cells = sb_alloc(r->scratch, noting.type->scalars, sizeof *cells);
    if (fits)
        memcpy(cells, value->cells, noting.type->scalars * sizeof *cells);
    else
        sb_forget(cells, noting.type->scalars, "it was optimized out", NULL);
    if (!has_value(cells, noting.type->scalars) && !sb_cause_of_all(r, cells, noting.type->scalars))
        noting.role = SB_AS_HELD;
    assign(r, noting, cells, fits ? id : 0);
}

static void run_binding(struct sb_replayer *r, const struct sb_inst *event, bool says)
{
    const struct sb_track *track = sb_track_of_event(r->script->viewer, event);
    struct sb_followed *variable = sb_follow_track(r, track);
    if (!variable || sb_is_our_header(sb_debug_file(r->module, sb_debug_operand(track->local, 2))))
        return;
    struct sb_noting noting = {SB_AS_SET, NULL, variable->type, .variable = variable};
    bool is_value = event->words[4] == SB_DEBUG(Value);
    bool is_join = sb_cue_of(r, event)->only_tells;
    bool is_passed = sb_is_parameter(r->module, event) && !sb_cue_of(r, event)->visit && !is_join;
    noting.role = is_passed || (is_value && !is_join) ? SB_AS_SET : SB_AS_HELD;
    noting.is_early = is_passed || (noting.role == SB_AS_HELD &&
                                    (r->must_step || r->step_frame != sb_running(r)->serial));
    uint32_t id = sb_is_plain_binding(r->module, event) ? sb_debug_operand(event, 1) : 0;
    struct sb_cause *cause = NULL;
    for (uint32_t word = FIRST_INDEX; word < event->length; word++) {
        uint32_t index = 0;
        if (!sb_index_of(r, event->words[word], &index, &cause) || index >= noting.type->shown) {
            id = 0;
            break;
        }
        noting.first += sb_part(noting.type, index).first_scalar;
        noting.type = sb_part(noting.type, index).value_type;
    }
    noting.role = says ? noting.role : SB_AS_SET;
    bind(r, noting, id, says);
}

void sb_run_binding(struct sb_replayer *r, const struct sb_inst *event)
{
    run_binding(r, event, true);
}

static void clear(struct sb_replayer *r, struct sb_followed *variable)
{
    if (!variable->has_value)
        return;
    sb_forget(variable->cells, variable->type->scalars, SB_UNSET, NULL);
    variable->has_value = false;
    variable->is_unsaid = r->is_muted;
    if (!r->is_muted)
        SB_PUSH(r->arena, r->clears, variable->number);
}

void sb_enter_variables(struct sb_replayer *r, const struct sb_function *function, bool resumes)
{
    if (!resumes)
        SB_EACH (variable, r->functions[function->inst->id].variables)
            clear(r, *variable);
    for (const struct sb_inst *inst = function->inst; inst <= function->end && !sb_ends_block(inst);
         inst++) {
        if (inst->op != SpvOpVariable && inst->op != SpvOpFunctionParameter)
            continue;
        if (!resumes && inst->op == SpvOpVariable)
            sb_start_variable(r, inst);
        const struct sb_inst *declared = r->script->descriptions[inst->id];
        bool is_named = !r->script->code->has_variables && !sb_cue_of(r, inst)->is_hidden;
        struct sb_followed *variable = is_named ? sb_follow_named(r, inst->id) : NULL;
        const struct sb_lodger *lodger = &r->script->lodgers[inst->id];
        struct sb_followed *lodging = sb_follow_track(r, lodger->track);
        /* DXC's parameter may be the caller's own variable. */
        bool may_be_shared = lodging && r->script->flow.language == SpvSourceLanguageHLSL &&
                             sb_debug_operand(lodger->track->local, SB_ARG_NUMBER);
        if (lodging)
            tie(r,
                (struct sb_noting){may_be_shared ? SB_AS_HELD : SB_AS_SET, .variable = lodging,
                                   lodger->first},
                inst->id, false);
        /* A store may come before its variable's declaration. */
        if (declared && sb_debug_op(r->module, declared) == SB_DEBUG(Declare) &&
            (resumes || (inst->op == SpvOpVariable && inst->length == 4 &&
                         !sb_is_parameter(r->module, declared))))
            run_binding(r, declared, false);
        else if (variable)
            bind(r, (struct sb_noting){SB_AS_SET, NULL, variable->type, variable, .is_early = true},
                 inst->id, !resumes);
    }
}

void sb_leave_variables(struct sb_replayer *r, const struct sb_function *function)
{
    SB_EACH (parameter, function->parameters) {
        if (!sb_is_logical_pointer(r->module, (*parameter)->id))
            continue;
        struct sb_object_state *object = sb_memory_of(r, sb_resolve(r, (*parameter)->id).root);
        while (object && object->ties.count &&
               object->ties.items[object->ties.count - 1].variable->function == function)
            object->ties.count--;
    }
}

void sb_say_unsaid(struct sb_replayer *r)
{
    SB_EACH (each, r->variables) {
        struct sb_followed *variable = *each;
        if (!variable->is_unsaid)
            continue;
        SB_PUSH(r->arena, r->clears, variable->number);
        if (has_value(variable->cells, variable->type->scalars))
            sb_note(r,
                    (struct sb_noting){SB_AS_HELD, variable->name, variable->type, variable,
                                       .is_early = true},
                    variable->cells);
    }
}
