/* Matches the scalars of a variable with those of what holds it, and refuses what is not certain.
 */
#include "spirv/analysis/undefined.h"
#include "spirv/variables/viewer.h"

struct binding {
    struct sb_viewer *viewer;
    struct sb_variable *variable;
    const struct sb_holder *holder;
    struct sb_scalar_range wanted;
};

struct sb_variable sb_new_variable(struct sb_viewer *viewer, const char *name,
                                   const struct sb_value_type *value_type, const char *reason)
{
    struct sb_scalar_source *scalars =
        sb_alloc(viewer->lasting, value_type->scalars, sizeof *scalars);
    for (uint32_t i = 0; i < value_type->scalars; i++)
        scalars[i].unavailable = reason;
    return (struct sb_variable){name, value_type, .scalars = scalars};
}

/* The other members of a block of inputs may need capabilities that the shader lacks. */
static bool is_plain_input(const struct sb_module *module, const struct sb_inst *pointer)
{
    const struct sb_inst *type = sb_definition(module, pointer->words[3]);
    return pointer->words[2] == SpvStorageClassInput && type && type->op != SpvOpTypeStruct &&
           type->op != SpvOpTypeArray;
}

bool sb_describe_holder(struct sb_viewer *viewer, uint32_t id, struct sb_holder *holder)
{
    const struct sb_inst *type = sb_type_of(viewer->module, id);
    if (!type)
        return false;
    const struct sb_inst *inst = sb_definition(viewer->module, id);
    *holder = (struct sb_holder){id, type->id, .storage = SpvStorageClassMax,
                                 .is_global = !sb_function_at(viewer->flow, inst)};
    uint32_t stored = type->id;
    if (type->op == SpvOpTypePointer && type->words[2] != SpvStorageClassPhysicalStorageBuffer) {
        holder->storage = type->words[2];
        stored = type->words[3];
        /* Other invocations may be writing to any other kind of memory. */
        bool is_own = holder->is_global ? holder->storage == SpvStorageClassPrivate ||
                                              holder->storage == SpvStorageClassPushConstant ||
                                              is_plain_input(viewer->module, type)
                                        : holder->storage == SpvStorageClassFunction;
        if (!is_own || sb_path_of(viewer->module, id).root != inst)
            return false;
        /* Reading any other global would add to the entry point's interface. */
        if (holder->is_global && !sb_accesses_of(viewer->flow, id).count)
            return false;
    }
    holder->value_type = sb_stored_value_type(&viewer->value_types, stored);
    return true;
}

static uint32_t holder_index(struct sb_viewer *viewer, const struct sb_holder *holder)
{
    struct place {
        uint32_t serial, index;
    } *place = SB_MEMO(viewer->scratch, &viewer->holders, struct place, holder->id);
    if (place->serial != viewer->serial)
        *place = (struct place){viewer->serial,
                                (uint32_t)SB_PUSH(viewer->lasting, viewer->view.holders, *holder)};
    return place->index;
}

static const char *why_not_current(struct sb_viewer *viewer, const struct sb_holder *holder,
                                   uint32_t scalar)
{
    const struct sb_inst *inst = sb_definition(viewer->module, holder->id);
    if (!holder->is_global && (sb_function_at(viewer->flow, inst) != viewer->function ||
                               (inst->op != SpvOpFunctionParameter &&
                                !sb_precedes(viewer->flow->dominators, inst, viewer->before))))
        return "it is not computed on every path to here";
    if (holder->readable && !holder->readable[scalar])
        return "the shader never reads it";
    if (holder->storage != SpvStorageClassMax)
        return sb_why_unset(&viewer->assignments, inst, scalar, viewer->before);
    uint32_t undefined = viewer->undefined[holder->id];
    struct sb_scalar_place place = sb_find_scalar(holder->value_type, scalar);
    if (undefined & sb_part_bit(place.indexes[0]))
        return "it may be unset or optimized out";
    return place.value_type->only_stored ? "the shader can only store its type" : NULL;
}

static struct sb_scalar_source held_scalar(struct sb_viewer *viewer, const struct sb_holder *holder,
                                           uint32_t number)
{
    static const struct sb_value_type word = {SB_FORM_SCALAR, .scalars = 1, .words = 1};
    struct sb_scalar_source scalar = {why_not_current(viewer, holder, number), .scalar = number};
    struct sb_set_flag flag = {0};
    if (scalar.unavailable == sb_may_be_unset && !holder->has_no_start) {
        struct sb_scalar_place place = sb_find_scalar(holder->value_type, number);
        flag = sb_set_flag_of(viewer->flags, sb_definition(viewer->module, holder->id), &place);
    }
    if (flag.word) {
        struct sb_holder flags = {flag.word, .value_type = &word, .storage = SpvStorageClassPrivate,
                                  .is_global = true, .is_flags = true};
        scalar = (struct sb_scalar_source){.scalar = number,
                                           .if_unset = flag.if_clear,
                                           .flag_bit = flag.bit,
                                           .flag_holder = holder_index(viewer, &flags)};
    }
    if (!scalar.unavailable)
        scalar.holder = holder_index(viewer, holder);
    return scalar;
}

static bool scalars_match(const struct sb_value_type *described, const struct sb_value_type *stored)
{
    if (described->kind == SB_BOOL) /* in a buffer it is an integer */
        return !sb_is_float(stored->kind) && stored->kind != SB_ADDRESS;
    if (stored->kind == SB_BOOL || sb_is_float(described->kind) != sb_is_float(stored->kind))
        return false;
    /* HLSL's minimum precisions are stored in 32 bits. */
    return described->width == stored->width || (described->width == 16 && stored->width == 32);
}

static bool value_types_match(const struct sb_value_type *described,
                              const struct sb_value_type *stored)
{
    if (described->form == SB_FORM_OPAQUE || stored->form == SB_FORM_OPAQUE)
        return true;
    if (described->form == SB_FORM_SCALAR && stored->form == SB_FORM_SCALAR)
        return scalars_match(described, stored);
    return described->length == stored->length &&
           (described->form == SB_FORM_STRUCT) == (stored->form == SB_FORM_STRUCT);
}

static void refuse(const struct binding *binding, struct sb_part to, const char *reason)
{
    struct sb_scalar_range scalars = sb_scalars_of(to);
    for (uint32_t scalar = scalars.first; scalar < scalars.end; scalar++)
        if (scalar >= binding->wanted.first && scalar < binding->wanted.end)
            binding->variable->scalars[scalar].unavailable = reason;
}

static void bind(const struct binding *binding, struct sb_part to, struct sb_part from)
{
    if (to.first_scalar >= binding->wanted.end || sb_scalars_of(to).end <= binding->wanted.first ||
        to.value_type->form == SB_FORM_OPAQUE)
        return;
    if (!from.value_type) {
        refuse(binding, to, "it lies past the limit on a variable's size");
    } else if (!value_types_match(to.value_type, from.value_type)) {
        refuse(binding, to, SB_MISMATCH);
    } else if (from.value_type->form == SB_FORM_OPAQUE) {
        refuse(binding, to,
               from.value_type->reason ? from.value_type->reason : "it is stored as a handle");
    } else if (to.value_type->form == SB_FORM_SCALAR) {
        binding->variable->scalars[to.first_scalar] =
            held_scalar(binding->viewer, binding->holder, from.first_scalar);
    } else {
        for (uint32_t i = 0; i < to.value_type->shown; i++) {
            struct sb_part inner_to = sb_part(to.value_type, i);
            struct sb_part inner_from = {0};
            if (i < from.value_type->shown)
                inner_from = sb_part(from.value_type, i);
            inner_to.first_scalar += to.first_scalar;
            inner_from.first_scalar += from.first_scalar;
            bind(binding, inner_to, inner_from);
        }
    }
}

void sb_bind(struct sb_viewer *viewer, struct sb_variable *variable, struct sb_part to,
             const struct sb_holder *holder, struct sb_part from, struct sb_scalar_range wanted)
{
    bind(&(struct binding){viewer, variable, holder, wanted}, to, from);
}

struct sb_variable sb_held_variable(struct sb_viewer *viewer, const char *name,
                                    const struct sb_value_type *value_type,
                                    const struct sb_holder *holder, struct sb_part from)
{
    struct sb_variable variable = sb_new_variable(viewer, name, value_type, SB_MISMATCH);
    sb_bind(viewer, &variable, (struct sb_part){.value_type = value_type}, holder, from,
            (struct sb_scalar_range){0, value_type->scalars});
    return variable;
}
