/* Which parameters and local variables are in scope in a frame. */
#include "spirv/loops.h"
#include "spirv/viewer.h"

#include <string.h>

#define ARG_NUMBER 7

static struct sb_inst_list *variables_of(struct sb_viewer *viewer, uint32_t scope)
{
    return SB_MEMO(viewer->scratch, &viewer->scope_variables, struct sb_inst_list, scope);
}

void sb_index_locals(struct sb_viewer *viewer)
{
    const struct sb_module *module = viewer->module;
    SB_EACH (inst, module->insts) {
        if (sb_debug_op(module, inst) != SB_DEBUG(LocalVariable))
            continue;
        /* Statics, and globals that an optimizer made local, are filed under 0. */
        uint32_t scope = sb_debug_operand(inst, 5);
        struct sb_inst_list *list =
            variables_of(viewer, sb_debug_function_of(module, scope) ? scope : 0);
        SB_PUSH(viewer->scratch, *list, inst);
        viewer->has_local_variables = true;
    }
}

/* glslang 12 gives a `for` no block, so its counter would outlive it and hide a namesake. */
static bool has_ended_with_loop(struct sb_viewer *viewer, const struct sb_track *track,
                                uint32_t line)
{
    const struct sb_inst *start = sb_track_start(track);
    const struct sb_block *header = start ? sb_loop_after(viewer->flow, start) : NULL;
    return header &&
           sb_cursor_line(viewer->module, sb_cursor_at(viewer->flow, header->terminator)).line ==
               line &&
           sb_dominates(viewer->flow->dominators, sb_loop_merge(viewer->flow, header)->label,
                        viewer->before) &&
           sb_track_end(viewer, track) < viewer->before;
}

static bool is_declared(struct sb_viewer *viewer, const struct sb_frame *frame,
                        const struct sb_inst *local, const struct sb_track *track)
{
    const struct sb_module *module = viewer->module;
    if (sb_debug_operand(local, ARG_NUMBER))
        return true;
    const char *file = sb_debug_file(module, sb_debug_operand(local, 2));
    uint32_t line = sb_debug_number(module, local, 3);
    if (has_ended_with_loop(viewer, track, line))
        return false;
    /* An optimizer moves and drops declarations, so lines decide where they can. */
    if (file && frame->position.file && strcmp(file, frame->position.file) == 0 && line &&
        line != frame->position.line)
        return line < frame->position.line;
    const struct sb_inst *start = sb_track_start(track);
    return start && start < viewer->before;
}

static void reverse_from(struct sb_frame *frame, size_t first)
{
    for (size_t end = frame->variables.count; first + 1 < end; first++, end--) {
        struct sb_variable variable = frame->variables.items[first];
        frame->variables.items[first] = frame->variables.items[end - 1];
        frame->variables.items[end - 1] = variable;
    }
}

static void add_tracked(struct sb_viewer *viewer, struct sb_frame *frame,
                        const struct sb_inst *local, struct sb_track *track)
{
    if (sb_has_room_for(frame, sb_debug_string(viewer->module, local, 0)))
        SB_PUSH(viewer->lasting, frame->variables,
                sb_tracked_variable(viewer, track, frame->position.line));
}

void sb_add_locals(struct sb_viewer *viewer, struct sb_frame *frame,
                   struct sb_activation activation)
{
    /* From the latest declaration outwards, so that each hides its earlier namesakes. */
    for (const struct sb_inst *scope = activation.scope; scope;
         scope = sb_enclosing_scope(viewer->module, scope)) {
        const struct sb_inst_list *list = variables_of(viewer, scope->id);
        for (size_t i = list->count; i--;) {
            struct sb_track *track = sb_track_of(viewer, list->items[i], activation.copy);
            if (is_declared(viewer, frame, list->items[i], track))
                add_tracked(viewer, frame, list->items[i], track);
        }
    }
    reverse_from(frame, 0);
    if (frame != viewer->view.frames.items)
        return;
    const struct sb_inst_list *statics = variables_of(viewer, 0);
    SB_EACH (local, *statics) {
        struct sb_track *track = sb_track_of(viewer, *local, 0);
        if (sb_track_start(track))
            add_tracked(viewer, frame, *local, track);
    }
}

static bool is_temporary(const char *name)
{
    return strcmp(name, "param") == 0 || strcmp(name, "indexable") == 0 || strchr(name, '.');
}

static struct sb_variable *namesake_in(struct sb_frame *frame, const char *name)
{
    SB_EACH (variable, frame->variables)
        if (strcmp(variable->name, name) == 0)
            return variable;
    return NULL;
}

/* Names have no scopes. Of namesakes, the latest is the one in scope if it is used again. */
static void add_named(struct sb_viewer *viewer, struct sb_frame *frame, const struct sb_inst *inst)
{
    const char *name = sb_name(viewer->module, inst->id);
    struct sb_accesses uses = sb_accesses_of(viewer->flow, inst->id);
    struct sb_holder holder;
    if (!name || is_temporary(name) || !sb_describe_holder(viewer, inst->id, &holder))
        return;
    if (inst->op == SpvOpVariable &&
        (!uses.count || uses.items->inst >= viewer->before ||
         (!sb_precedes(viewer->flow->dominators, uses.items->inst, viewer->before) &&
          sb_why_unset(&viewer->assignments, inst, 0, viewer->before))))
        return;
    struct sb_variable *namesake = namesake_in(frame, name);
    if (!namesake && !sb_has_room_for(frame, name))
        return;
    struct sb_variable variable =
        namesake && (!uses.count || uses.items[uses.count - 1].inst < viewer->before)
            ? sb_new_variable(viewer, name, holder.shape, "several variables have this name")
            : sb_held_variable(viewer, name, holder.shape, &holder,
                               (struct sb_part){.shape = holder.shape});
    if (namesake)
        *namesake = variable;
    else
        SB_PUSH(viewer->lasting, frame->variables, variable);
}

void sb_add_named_locals(struct sb_viewer *viewer, struct sb_frame *frame)
{
    const struct sb_function *function = viewer->function;
    for (const struct sb_inst *inst = function->inst; inst < function->end && !sb_ends_block(inst);
         inst++)
        if (inst->op == SpvOpFunctionParameter || inst->op == SpvOpVariable)
            add_named(viewer, frame, inst);
}
