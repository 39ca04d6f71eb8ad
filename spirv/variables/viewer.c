/* The frames at a point, from its scope and the calls that were inlined around it. */
#include "spirv/variables/viewer.h"
#include "spirv/analysis/undefined.h"

#include <string.h>

struct sb_viewer *sb_new_viewer(struct sb_flow *flow, struct sb_set_flags *flags,
                                struct sb_arena *lasting, struct sb_value_type_limits limits,
                                enum sb_sight sight)
{
    struct sb_viewer *viewer = sb_alloc(flow->arena, 1, sizeof *viewer);
    *viewer = (struct sb_viewer){
        flow,
        flow->arena,
        lasting,
        flow->module,
        sight,
        flags,
        .value_types = sb_new_value_types(flow, lasting, limits),
        .assignments = {flow, .value_types = &viewer->value_types},
    };
    if (sight != SB_SEE_FRAMES) {
        viewer->undefined = sb_find_undefined(flow->arena, flow->module);
        sb_index_locals(viewer);
        sb_index_tracks(viewer);
        sb_gather_evidence(viewer);
        sb_index_globals(viewer);
    }
    return viewer;
}

struct sb_variable *sb_variable_named(const struct sb_frame *frame, const char *name)
{
    SB_EACH (variable, frame->variables)
        if (strcmp(variable->name, name) == 0)
            return variable;
    return NULL;
}

bool sb_has_room_for(struct sb_frame *frame, const char *name)
{
    if (!name || !*name)
        return false;
    if (frame->variables.count == SB_MAX_FRAME_VARIABLES) {
        frame->omitted++;
        return false;
    }
    return !sb_variable_named(frame, name);
}

static void add_frame(struct sb_viewer *viewer, struct sb_position position,
                      struct sb_activation activation)
{
    SB_PUSH(viewer->lasting, viewer->view.frames, (struct sb_frame){.position = position});
    struct sb_frame *frame = &viewer->view.frames.items[viewer->view.frames.count - 1];
    if (viewer->sight == SB_SEE_FRAMES ||
        (viewer->sight == SB_SEE_LINE && (!viewer->is_site || viewer->view.frames.count > 1)))
        return;
    if (activation.scope && viewer->has_local_variables)
        sb_add_locals(viewer, frame, activation);
    else if (!activation.copy && !position.is_from_unknown_call)
        sb_add_named_locals(viewer, frame);
    sb_add_globals(viewer, frame, activation);
}

static struct sb_activation activation_of(const struct sb_module *module, uint32_t scope,
                                          uint32_t copy)
{
    const struct sb_inst *described = sb_debug_function_of(module, scope);
    return described ? (struct sb_activation){sb_definition(module, scope), described, copy}
                     : (struct sb_activation){0};
}

/* Zeroed unless the activation was inlined. */
static struct sb_activation caller_of(const struct sb_module *module, struct sb_activation callee)
{
    const struct sb_inst *call = sb_debug_definition(module, callee.copy, SB_DEBUG(InlinedAt));
    return call ? activation_of(module, sb_debug_operand(call, 1), sb_debug_operand(call, 2))
                : (struct sb_activation){0};
}

void sb_start_view(struct sb_viewer *viewer, const struct sb_inst *before)
{
    viewer->view = (struct sb_view){0};
    viewer->serial++;
    viewer->function = sb_function_at(viewer->flow, before);
    viewer->before = before;
}

struct sb_viewpoint *sb_new_viewpoint(struct sb_viewer *viewer, const struct sb_inst *before)
{
    return sb_copy(viewer->scratch, &(struct sb_viewpoint){viewer, .before = before}, 1,
                   sizeof(struct sb_viewpoint));
}

struct sb_view sb_view_at(struct sb_viewer *viewer, const struct sb_inst *at,
                          const struct sb_inst *before, const struct sb_position *position)
{
    const struct sb_module *module = viewer->module;
    const struct sb_cursor *cursor = sb_cursor_at(viewer->flow, at);
    sb_start_view(viewer, before);
    viewer->is_site = position;
    struct sb_activation activation = {0};
    if (cursor->scope)
        activation = activation_of(module, sb_debug_operand(cursor->scope, 0),
                                   sb_debug_operand(cursor->scope, 1));
    /* An assert has its caller's position, and so its caller's frame. */
    if (position && !sb_is_our_header(position->file) && activation.copy && activation.scope &&
        sb_is_in_our_header(module, activation.scope->id))
        activation = caller_of(module, activation);
    if (!activation.scope)
        activation =
            (struct sb_activation){viewer->function->described, viewer->function->described, 0};
    add_frame(viewer, position ? *position : sb_position_at(viewer->flow, viewer->lasting, at),
              activation);

    while (viewer->sight != SB_SEE_OPERANDS && viewer->view.frames.count < SB_MAX_INLINED_FRAMES) {
        struct sb_position call = sb_inlined_call_position(module, activation.copy);
        activation = caller_of(module, activation);
        if (!activation.scope)
            break;
        add_frame(viewer, call, activation);
    }
    if (viewer->sight == SB_SEE_LINE && position)
        sb_keep_line_reads(viewer);
    if (viewer->sight == SB_SEE_OPERANDS)
        viewer->view.point = sb_new_viewpoint(viewer, before);
    return viewer->view;
}

struct sb_view sb_view_operands(struct sb_viewer *viewer, const struct sb_inst *inst,
                                uint32_t first_word)
{
    sb_start_view(viewer, inst);
    if (!viewer->undefined)
        viewer->undefined = sb_find_undefined(viewer->scratch, viewer->module);
    struct sb_frame frame = {0};
    for (uint32_t word = first_word;
         word < inst->length && frame.variables.count < SB_MAX_FRAME_VARIABLES; word++) {
        struct sb_holder holder;
        bool is_value = sb_describe_holder(viewer, inst->words[word], &holder) &&
                        holder.storage == SpvStorageClassMax;
        SB_PUSH(viewer->lasting, frame.variables,
                is_value
                    ? sb_held_variable(viewer, "", holder.value_type, &holder,
                                       (struct sb_part){.value_type = holder.value_type})
                    : sb_new_variable(viewer, "", sb_stored_value_type(&viewer->value_types, 0),
                                      "it is no value"));
    }
    SB_PUSH(viewer->lasting, viewer->view.frames, frame);
    return viewer->view;
}
