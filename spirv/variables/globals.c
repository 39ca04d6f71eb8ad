/* The private globals and push constants that a frame's function uses. */
#include "spirv/variables/viewer.h"

#define ANY_FUNCTION UINT32_MAX

struct global {
    const struct sb_inst *described; /* its DebugGlobalVariable, or NULL */
    const char *name;                /* NULL for a block whose members stand alone */
    struct sb_holder holder;
    const struct sb_value_type *value_type;
};

/* The scalars of one global that one function uses. */
struct use {
    const struct global *global;
    bool *scalars;
};

struct uses {
    struct use *items;
    size_t count, capacity;
};

static struct uses *uses_in(struct sb_viewer *viewer, uint32_t function, uint32_t described)
{
    return SB_MEMO(viewer->scratch, &viewer->global_uses, struct uses, function, described);
}

static const bool *note_use(struct sb_viewer *viewer, struct uses *uses,
                            const struct global *global, struct sb_scalar_range scalars)
{
    if (!uses->count || uses->items[uses->count - 1].global != global)
        SB_PUSH(viewer->scratch, *uses,
                (struct use){global, sb_alloc(viewer->scratch, global->holder.value_type->scalars,
                                              sizeof(bool))});
    bool *used = uses->items[uses->count - 1].scalars;
    for (uint32_t scalar = scalars.first; scalar < scalars.end; scalar++)
        used[scalar] = true;
    return used;
}

static void note_accesses(struct sb_viewer *viewer, struct global *global)
{
    const bool *used = NULL;
    struct sb_accesses accesses = sb_accesses_of(viewer->flow, global->holder.id);
    SB_EACH (access, accesses) {
        struct sb_path path = sb_path_of(viewer->module, access->pointer);
        /* An application sets whole members, whichever of their parts the shader reads. */
        uint32_t followed = 0;
        struct sb_scalar_range scalars =
            sb_scalars_of(sb_follow_path(viewer->flow->constants, global->holder.value_type,
                                         path.indexes, path.depth > 0, &followed));
        const struct sb_function *function = sb_function_at(viewer->flow, access->inst);
        const struct sb_inst *scope = sb_cursor_at(viewer->flow, access->inst)->scope;
        const struct sb_inst *inlined =
            scope && sb_debug_operand(scope, 1)
                ? sb_debug_function_of(viewer->module, sb_debug_operand(scope, 0))
                : NULL;
        note_use(viewer, uses_in(viewer, function->inst->id, inlined ? inlined->id : 0), global,
                 scalars);
        used = note_use(viewer, uses_in(viewer, ANY_FUNCTION, 0), global, scalars);
    }
    /* The application need not have pushed a constant that the shader never reads. */
    if (global->holder.storage == SpvStorageClassPushConstant)
        global->holder.readable =
            sb_copy(viewer->lasting, used, global->holder.value_type->scalars, sizeof *used);
}

void sb_index_globals(struct sb_viewer *viewer)
{
    const struct sb_module *module = viewer->module;
    struct sb_insts declarations = sb_section(module, SB_SECTION_GLOBALS);
    SB_EACH (inst, declarations)
        if (sb_debug_op(module, inst) == SB_DEBUG(GlobalVariable))
            SB_MEMO(viewer->scratch, &viewer->globals, struct global, sb_debug_operand(inst, 7))
                ->described = inst;

    SB_EACH (id, viewer->flow->globals) {
        struct global *global = SB_MEMO(viewer->scratch, &viewer->globals, struct global, *id);
        if (!sb_describe_holder(viewer, *id, &global->holder) ||
            global->holder.storage == SpvStorageClassInput)
            continue;
        const struct sb_value_type *stored = global->value_type = global->holder.value_type;
        global->name = sb_name(module, *id);
        if (global->described) {
            const char *name = sb_debug_string(module, global->described, 0);
            global->name = name && *name ? name : global->name;
            global->value_type = sb_described_value_type(
                &viewer->value_types, sb_debug_operand(global->described, 1), stored->type);
        }
        bool is_block = global->holder.storage == SpvStorageClassPushConstant &&
                        global->value_type->members && stored->members &&
                        global->value_type->length == stored->length &&
                        (global->described || sb_name(module, stored->type));
        if (global->name || is_block)
            note_accesses(viewer, global);
    }
}

/* A local of the same name that is listed with its line may be the one in scope. */
static const char *name_beside_locals(struct sb_viewer *viewer, const struct sb_frame *frame,
                                      const char *name)
{
    size_t length = strlen(name);
    SB_EACH (variable, frame->variables)
        if (strncmp(variable->name, name, length) == 0 && variable->name[length] == ' ')
            return sb_format(viewer->lasting, "%s (global)", name);
    return name;
}

static void add_part(struct sb_viewer *viewer, struct sb_frame *frame, const struct global *global,
                     struct sb_part shown, struct sb_part stored)
{
    if (sb_has_room_for(frame, shown.name))
        SB_PUSH(viewer->lasting, frame->variables,
                sb_held_variable(viewer, name_beside_locals(viewer, frame, shown.name),
                                 shown.value_type, &global->holder, stored));
}

static const struct uses *uses_seen(struct sb_viewer *viewer, struct sb_activation activation)
{
    return viewer->sight == SB_SEE_OPERANDS
               ? uses_in(viewer, ANY_FUNCTION, 0)
               : uses_in(viewer, viewer->function->inst->id,
                         activation.copy ? activation.described->id : 0);
}

bool sb_uses_global(struct sb_viewer *viewer, struct sb_activation activation, const char *name)
{
    const struct uses *uses = uses_seen(viewer, activation);
    SB_EACH (use, *uses)
        if (use->global->name && strcmp(use->global->name, name) == 0)
            return true;
    return false;
}

void sb_add_globals(struct sb_viewer *viewer, struct sb_frame *frame,
                    struct sb_activation activation)
{
    const struct uses *uses = uses_seen(viewer, activation);
    SB_EACH (use, *uses) {
        const struct global *global = use->global;
        const struct sb_value_type *stored = global->holder.value_type;
        const struct sb_part whole = {global->name, .value_type = global->value_type};
        if (global->name)
            add_part(viewer, frame, global, whole, (struct sb_part){.value_type = stored});
        for (uint32_t i = 0; !global->name && i < global->value_type->shown && i < stored->shown;
             i++)
            if (use->scalars[stored->members[i].first_scalar])
                add_part(viewer, frame, global, global->value_type->members[i], stored->members[i]);
    }
}
