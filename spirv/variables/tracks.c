/* Follows DebugDeclare and DebugValue to where each scalar of a local variable is at a point. */
#include "spirv/analysis/loops.h"
#include "spirv/variables/viewer.h"

#define FIRST_INDEX (SB_FIRST_DEBUG_OPERAND + 3)
#define UNKNOWN_COPY UINT32_MAX

/* What one instruction says: the `to` part of the variable is the `from` part of the holder. */
struct location {
    const char *unavailable;
    struct sb_holder holder;
    struct sb_part to, from;
};

/* The copies of one DebugFunction within one OpFunction. */
struct copies {
    uint32_t only;
    bool any, several;
};

static struct copies *copies_of(struct sb_viewer *viewer, const struct sb_function *function,
                                const struct sb_inst *described)
{
    return SB_MEMO(viewer->scratch, &viewer->copies, struct copies, function->inst->id,
                   described->id);
}

static void note_scope(struct sb_viewer *viewer, const struct sb_function *function,
                       const struct sb_inst *scope)
{
    const struct sb_inst *described =
        sb_debug_function_of(viewer->module, sb_debug_operand(scope, 0));
    if (!described)
        return;
    struct copies *copies = copies_of(viewer, function, described);
    uint32_t copy = sb_debug_operand(scope, 1);
    *copies = (struct copies){copy, true, copies->several || (copies->any && copies->only != copy)};
}

/* An event belongs to the copy of its variable's function that its scope is in, or is called by. */
static uint32_t copy_of(struct sb_viewer *viewer, const struct sb_function *function,
                        const struct sb_inst *event, const struct sb_inst *local)
{
    const struct sb_module *module = viewer->module;
    const struct sb_inst *owner = sb_debug_function_of(module, sb_scope_of_local(viewer, local));
    if (!owner)
        return 0;
    const struct sb_inst *link = sb_cursor_at(viewer->flow, event)->scope;
    for (size_t depth = 0; link && depth < SB_MAX_INLINED_FRAMES; depth++) {
        /* DebugInlinedAt has a line before the two operands that it shares with DebugScope. */
        uint32_t copy = sb_debug_operand(link, depth ? 2 : 1);
        if (sb_debug_function_of(module, sb_debug_operand(link, depth ? 1 : 0)) == owner)
            return copy;
        link = sb_debug_definition(module, copy, SB_DEBUG(InlinedAt));
    }
    const struct copies *copies = copies_of(viewer, function, owner);
    return copies->several ? UNKNOWN_COPY : copies->only;
}

static struct sb_track *track_in(struct sb_viewer *viewer, const struct sb_function *function,
                                 const struct sb_inst *local, uint32_t copy)
{
    return SB_MEMO(viewer->scratch, &viewer->tracks, struct sb_track, function->inst->id, local->id,
                   copy);
}

void sb_index_tracks(struct sb_viewer *viewer)
{
    const struct sb_module *module = viewer->module;
    SB_EACH (each, viewer->flow->sorted) {
        const struct sb_function *function = *each;
        for (const struct sb_inst *inst = function->inst; inst <= function->end; inst++)
            if (sb_debug_op(module, inst) == SB_DEBUG(Scope))
                note_scope(viewer, function, inst);
        for (const struct sb_inst *inst = function->inst; inst <= function->end; inst++) {
            uint32_t op = sb_debug_op(module, inst);
            const struct sb_inst *local =
                op == SB_DEBUG(Declare) || op == SB_DEBUG(Value)
                    ? sb_debug_definition(module, sb_debug_operand(inst, 0),
                                          SB_DEBUG(LocalVariable))
                    : NULL;
            if (!local)
                continue;
            struct sb_track *track =
                track_in(viewer, function, local, copy_of(viewer, function, inst, local));
            SB_PUSH(viewer->scratch, track->events, inst);
        }
    }
}

struct sb_track *sb_track_of(struct sb_viewer *viewer, const struct sb_inst *local, uint32_t copy)
{
    struct sb_track *track = track_in(viewer, viewer->function, local, copy);
    if (!track->local) {
        track->local = local;
        track->copy = copy;
        track->strays = track_in(viewer, viewer->function, local, UNKNOWN_COPY)->events;
    }
    return track;
}

const struct sb_inst *sb_track_start(const struct sb_track *track)
{
    return track->events.count ? track->events.items[0] : NULL;
}

struct sb_accesses sb_track_accesses(const struct sb_viewer *viewer, const struct sb_track *track)
{
    const struct sb_inst *last =
        track->events.count ? track->events.items[track->events.count - 1] : NULL;
    const struct sb_inst *root =
        last ? sb_path_of(viewer->module, sb_debug_operand(last, 1)).root : NULL;
    return root ? sb_accesses_of(viewer->flow, root->id) : (struct sb_accesses){0};
}

static bool is_called_by(const struct sb_module *module, uint32_t copy, uint32_t caller)
{
    for (size_t depth = 0; copy && copy != caller && depth < SB_MAX_INLINED_FRAMES; depth++) {
        const struct sb_inst *call = sb_debug_definition(module, copy, SB_DEBUG(InlinedAt));
        copy = call ? sb_debug_operand(call, 2) : 0;
    }
    return copy == caller;
}

/* Branches may have stale lines, and a parameter's DebugValue has the line of the call. */
static bool is_at_its_line(const struct sb_flow *flow, const struct sb_inst *inst)
{
    uint32_t op = sb_debug_op(flow->module, inst);
    const struct sb_inst *local =
        op == SB_DEBUG(Value) ? sb_definition(flow->module, sb_debug_operand(inst, 0)) : NULL;
    return sb_cursor_at(flow, inst)->scope &&
           (inst->op == SpvOpStore || op == SB_DEBUG(FunctionDefinition) ||
            (local && !sb_debug_operand(local, SB_ARG_NUMBER)));
}

/* Something from above the declaration, or from a caller, then lies between. */
bool sb_starts_over(struct sb_viewer *viewer, const struct sb_track *track,
                    const struct sb_inst *since)
{
    struct sb_flow *flow = viewer->flow;
    uint32_t line = sb_debug_number(flow->module, track->local, 3);
    for (const struct sb_inst *inst = since + 1; inst < viewer->before; inst++) {
        if (flow->steps++ > SB_MAX_STEPS)
            return true;
        uint32_t at = is_at_its_line(flow, inst) ? sb_line_at(flow, inst) : 0;
        uint32_t copy = at ? sb_copy_at(flow, inst) : 0;
        if (at &&
            (copy == track->copy ? at < line : !is_called_by(flow->module, copy, track->copy)))
            return true;
    }
    return false;
}

/* The number of Deref operations, or -1 if the expression does anything else. */
static int count_derefs(const struct sb_module *module, uint32_t id)
{
    const struct sb_inst *expression = sb_debug_definition(module, id, SB_DEBUG(Expression));
    if (!expression)
        return -1;
    for (size_t word = SB_FIRST_DEBUG_OPERAND; word < expression->length; word++) {
        const struct sb_inst *operation =
            sb_debug_definition(module, expression->words[word], SB_DEBUG(Operation));
        if (!operation ||
            sb_debug_number(module, operation, 0) != NonSemanticShaderDebugInfo100Deref)
            return -1;
    }
    return expression->length - SB_FIRST_DEBUG_OPERAND;
}

static const char *find_holder(struct sb_viewer *viewer, const struct sb_inst *event,
                               struct location *location)
{
    const struct sb_module *module = viewer->module;
    uint32_t id = sb_debug_operand(event, 1);
    struct sb_path path = sb_path_of(module, id);
    int derefs = count_derefs(module, sb_debug_operand(event, 2));

    const struct sb_inst *inst = sb_definition(module, id);
    if (!inst || inst->op == SpvOpUndef ||
        sb_import_of(module, inst) == sb_import_of(module, event))
        return "it was optimized out";
    if (derefs < 0 || derefs > (path.root ? 1 : 0))
        return "its debug expression cannot be followed";
    /* A declaration of a plain value says nothing of later assignments, unless there can be none.
     */
    if (!path.root && event->words[4] == SB_DEBUG(Declare) && inst->op != SpvOpFunctionParameter)
        return "its declaration names no variable";
    if (!sb_describe_holder(viewer, path.root ? path.root->id : id, &location->holder) ||
        location->holder.storage == SpvStorageClassPushConstant)
        return "it is in memory that the layer does not read";
    uint32_t followed = 0;
    location->from = sb_follow_path(viewer->flow->constants, location->holder.value_type,
                                    path.indexes, path.depth, &followed);
    return location->from.value_type && followed < path.depth ? "its place is not constant" : NULL;
}

/* An index past the type's end is wrong, but one past what is shown only leaves nothing to do. */
static bool is_in_range(const struct sb_constants *constants,
                        const struct sb_value_type *value_type, const uint32_t *indexes,
                        uint32_t depth)
{
    uint32_t index = 0;
    for (uint32_t i = 0; i < depth && sb_constant_value(constants, indexes[i], &index); i++) {
        if (index >= value_type->shown)
            return index < value_type->length;
        value_type = sb_part(value_type, index).value_type;
    }
    return true;
}

static struct location locate(struct sb_viewer *viewer, const struct sb_track *track,
                              const struct sb_inst *event)
{
    const struct sb_constants *constants = viewer->flow->constants;
    uint32_t depth = event->length > FIRST_INDEX ? event->length - FIRST_INDEX : 0;
    const uint32_t *indexes = event->words + event->length - depth;
    struct location location = {SB_MISMATCH, .to.value_type = track->value_type};
    if (!is_in_range(constants, track->value_type, indexes, depth))
        return location;
    uint32_t followed = 0;
    location.to = sb_follow_path(constants, track->value_type, indexes, depth, &followed);
    location.unavailable = followed < depth ? "it was set at an index that is not constant"
                                            : find_holder(viewer, event, &location);
    return location;
}

static uint32_t stored_type(struct sb_viewer *viewer, const struct sb_track *track)
{
    SB_EACH (event, track->events) {
        const struct sb_inst *type = sb_type_of(viewer->module, sb_debug_operand(*event, 1));
        if ((*event)->length <= FIRST_INDEX && type && type->op != SpvOpTypeVoid)
            return type->op == SpvOpTypePointer &&
                           type->words[2] != SpvStorageClassPhysicalStorageBuffer
                       ? type->words[3]
                       : type->id;
    }
    return 0;
}

/* Each store that an optimizer has left behind ends what was said before. */
static void add_home(struct sb_viewer *viewer, struct sb_track *track, const struct sb_inst *event,
                     struct sb_part part, struct sb_memo *seen)
{
    struct sb_home home = sb_home_of(viewer, event);
    bool *is_added =
        home.variable ? SB_MEMO(viewer->scratch, seen, bool, home.variable->id, part.first_scalar)
                      : NULL;
    if (!home.variable || *is_added)
        return;
    *is_added = true;
    home.part = part;
    SB_PUSH(viewer->scratch, track->homes, home);
    struct sb_accesses accesses = sb_accesses_of(viewer->flow, home.variable->id);
    SB_EACH (access, accesses)
        if (access->inst->op != SpvOpLoad)
            SB_PUSH(viewer->scratch, track->history.writes,
                    (struct sb_write){access->inst, sb_scalars_of(part), 0});
}

/* Slang gives a DebugValue with each store to a variable that it has declared. The memory says it
 * all. `declared` has the variables that the track's earlier events name. */
static bool mirrors_store(const struct sb_viewer *viewer, const struct sb_inst *event,
                          struct sb_memo *declared)
{
    const struct sb_inst *store = sb_store_beside(viewer, event);
    uint32_t pointer = store ? store->words[1] : sb_debug_operand(event, 1);
    const struct sb_inst *root = sb_path_of(viewer->module, pointer).root;
    if (!root)
        return false;
    bool *is_declared = SB_MEMO(viewer->scratch, declared, bool, root->id);
    *is_declared |= !store;
    return store && *is_declared;
}

static void build_history(struct sb_viewer *viewer, struct sb_track *track)
{
    uint32_t type = stored_type(viewer, track);
    track->value_type =
        sb_described_value_type(&viewer->value_types, sb_debug_operand(track->local, 1), type);
    /* glslang describes an array that is a `const in` parameter by its element. */
    if (sb_debug_operand(track->local, SB_ARG_NUMBER) &&
        sb_definition_as(viewer->module, type, SpvOpTypeArray) &&
        track->value_type->form != SB_FORM_ARRAY)
        track->value_type = sb_stored_value_type(&viewer->value_types, type);
    track->history.scalars = track->value_type->scalars;
    struct sb_memo seen = {0};
    struct sb_memo declared = {0};
    SB_EACH (event, track->events) {
        if (mirrors_store(viewer, *event, &declared))
            continue;
        struct location location = locate(viewer, track, *event);
        /* Instructions with the same id name the same place, and the rest each stand alone. */
        uint32_t meaning = location.unavailable ? (*event)->id : sb_debug_operand(*event, 1);
        struct sb_write write = {*event, sb_scalars_of(location.to), meaning};
        if (!location.to.value_type)
            continue;
        SB_PUSH(viewer->scratch, track->history.writes, write);
        add_home(viewer, track, *event, location.to, &seen);
    }
    SB_EACH (stray, track->strays)
        SB_PUSH(viewer->scratch, track->history.writes,
                (struct sb_write){*stray, {0, track->value_type->scalars}, 0});
}

struct sb_track *sb_track_of_event(struct sb_viewer *viewer, const struct sb_inst *event)
{
    const struct sb_inst *local =
        sb_debug_definition(viewer->module, sb_debug_operand(event, 0), SB_DEBUG(LocalVariable));
    viewer->function = sb_function_at(viewer->flow, event);
    uint32_t copy = local ? copy_of(viewer, viewer->function, event, local) : UNKNOWN_COPY;
    struct sb_track *track = copy == UNKNOWN_COPY ? NULL : sb_track_of(viewer, local, copy);
    if (track && !track->value_type)
        build_history(viewer, track);
    return track;
}

bool sb_is_plain_binding(const struct sb_module *module, const struct sb_inst *event)
{
    int derefs = count_derefs(module, sb_debug_operand(event, 2));
    return derefs == 0 || (derefs == 1 && sb_path_of(module, sb_debug_operand(event, 1)).root);
}

const struct sb_mentions *sb_mentions_of(struct sb_viewer *viewer, struct sb_track *track)
{
    const struct sb_module *module = viewer->module;
    if (track->mentions)
        return track->mentions;
    if (!track->value_type)
        build_history(viewer, track);
    if (!viewer->scan)
        viewer->scan = sb_scan_sources(viewer->scratch, module, viewer->flow->sources);
    const char *file = sb_debug_file(module, sb_debug_operand(track->local, 2));
    const char *name = sb_debug_string(module, track->local, 0);
    struct sb_mentions found = {0};
    if (file && name)
        found = sb_find_mentions(viewer->scan, file, sb_debug_number(module, track->local, 3), name,
                                 track->value_type);
    return track->mentions = sb_copy(viewer->scratch, &found, 1, sizeof found);
}

/* NULL unless just one holds the scalar. */
static const struct sb_home *home_of_scalar(const struct sb_track *track, uint32_t scalar)
{
    const struct sb_home *found = NULL;
    SB_EACH (home, track->homes) {
        if (!sb_covers(sb_scalars_of(home->part), scalar))
            continue;
        if (found || !home->is_sure)
            return NULL;
        found = home;
    }
    return found;
}

static struct location locate_reaching(struct sb_viewer *viewer, const struct sb_track *track,
                                       uint32_t scalar, struct sb_reaching found)
{
    if (found.gave_up)
        return (struct location){.unavailable = SB_TOO_COMPLEX};
    if (!found.write)
        return (struct location){.unavailable = SB_UNSET_OR_GONE};
    if (!found.missing && !found.several && found.write->meaning)
        return locate(viewer, track, found.write->inst);

    /* The stores show what the DebugValues do not. */
    const struct sb_home *home = home_of_scalar(track, scalar);
    struct location location = {0};
    if (!home || !sb_describe_holder(viewer, home->variable->id, &location.holder))
        return (struct location){.unavailable =
                                     "the debug info does not say which value is current"};
    location.holder.has_no_start = sb_loop_depth(viewer->flow, found.write->inst);
    location.to = home->part;
    location.from.value_type = location.holder.value_type;
    return location;
}

struct sb_variable sb_tracked_variable(struct sb_viewer *viewer, struct sb_track *track,
                                       uint32_t line)
{
    if (!track->value_type)
        build_history(viewer, track);
    struct sb_variable variable = sb_new_variable(
        viewer, sb_debug_string(viewer->module, track->local, 0), track->value_type, SB_MISMATCH);
    variable.track = track;
    for (uint32_t scalar = 0; scalar < track->value_type->scalars;) {
        struct sb_reaching found =
            sb_reaching(viewer->flow, &track->history, scalar, viewer->before);
        struct location location = locate_reaching(viewer, track, scalar, found);
        if (!location.unavailable)
            sb_bind(viewer, &variable, location.to, &location.holder, location.from,
                    (struct sb_scalar_range){scalar, found.end});
        for (; scalar < found.end; scalar++) {
            if (location.unavailable)
                variable.scalars[scalar].unavailable = location.unavailable;
            else if (location.holder.storage == SpvStorageClassMax &&
                     !variable.scalars[scalar].unavailable)
                variable.scalars[scalar].currency =
                    sb_currency_of(viewer, track, found.write, scalar, line);
        }
    }
    return variable;
}
