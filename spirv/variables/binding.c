/* Matches the leaves of a variable with those of what holds it, and refuses what is not certain. */
#include "spirv/analysis/undefined.h"
#include "spirv/variables/viewer.h"

struct binding {
    struct sb_viewer *viewer;
    struct sb_variable *variable;
    const struct sb_holder *holder;
    struct sb_leaves wanted;
};

struct sb_variable sb_new_variable(struct sb_viewer *viewer, const char *name,
                                   const struct sb_shape *shape, const char *reason)
{
    struct sb_leaf *leaves = sb_alloc(viewer->lasting, shape->leaves, sizeof *leaves);
    for (uint32_t i = 0; i < shape->leaves; i++)
        leaves[i].unavailable = reason;
    return (struct sb_variable){name, shape, leaves};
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
    holder->shape = sb_stored_shape(&viewer->shapes, stored);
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
                                   uint32_t leaf)
{
    const struct sb_inst *inst = sb_definition(viewer->module, holder->id);
    if (!holder->is_global && (sb_function_at(viewer->flow, inst) != viewer->function ||
                               (inst->op != SpvOpFunctionParameter &&
                                !sb_precedes(viewer->flow->dominators, inst, viewer->before))))
        return "it is not computed on every path to here";
    if (holder->readable && !holder->readable[leaf])
        return "the shader never reads it";
    if (holder->storage != SpvStorageClassMax)
        return sb_why_unset(&viewer->assignments, inst, leaf, viewer->before);
    uint32_t undefined = viewer->undefined[holder->id];
    struct sb_leaf_place place = sb_find_leaf(holder->shape, leaf);
    if (undefined & sb_part_bit(place.indexes[0]))
        return "it may be unset or optimized out";
    return place.shape->only_stored ? "the shader can only store its type" : NULL;
}

static struct sb_leaf held_leaf(struct sb_viewer *viewer, const struct sb_holder *holder,
                                uint32_t number)
{
    static const struct sb_shape word = {SB_FORM_SCALAR, .leaves = 1, .words = 1};
    struct sb_leaf leaf = {why_not_current(viewer, holder, number), .leaf = number};
    struct sb_set_flag flag = {0};
    if (leaf.unavailable == sb_may_be_unset && !holder->has_no_start) {
        struct sb_leaf_place place = sb_find_leaf(holder->shape, number);
        flag = sb_set_flag_of(viewer->flags, sb_definition(viewer->module, holder->id), &place);
    }
    if (flag.word) {
        struct sb_holder flags = {flag.word, .shape = &word, .storage = SpvStorageClassPrivate,
                                  .is_global = true, .is_flags = true};
        leaf = (struct sb_leaf){.leaf = number,
                                .if_unset = flag.if_clear,
                                .flag_bit = flag.bit,
                                .flag_holder = holder_index(viewer, &flags)};
    }
    if (!leaf.unavailable)
        leaf.holder = holder_index(viewer, holder);
    return leaf;
}

static bool scalars_match(const struct sb_shape *described, const struct sb_shape *stored)
{
    if (described->scalar == SB_BOOL) /* in a buffer it is an integer */
        return !sb_is_float(stored->scalar) && stored->scalar != SB_ADDRESS;
    if (stored->scalar == SB_BOOL || sb_is_float(described->scalar) != sb_is_float(stored->scalar))
        return false;
    /* HLSL's minimum precisions are stored in 32 bits. */
    return described->width == stored->width || (described->width == 16 && stored->width == 32);
}

static bool shapes_match(const struct sb_shape *described, const struct sb_shape *stored)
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
    struct sb_leaves leaves = sb_leaves_of(to);
    for (uint32_t leaf = leaves.first; leaf < leaves.end; leaf++)
        if (leaf >= binding->wanted.first && leaf < binding->wanted.end)
            binding->variable->leaves[leaf].unavailable = reason;
}

static void bind(const struct binding *binding, struct sb_part to, struct sb_part from)
{
    if (to.first_leaf >= binding->wanted.end || sb_leaves_of(to).end <= binding->wanted.first ||
        to.shape->form == SB_FORM_OPAQUE)
        return;
    if (!from.shape) {
        refuse(binding, to, "it lies past the limit on a variable's size");
    } else if (!shapes_match(to.shape, from.shape)) {
        refuse(binding, to, SB_MISMATCH);
    } else if (from.shape->form == SB_FORM_OPAQUE) {
        refuse(binding, to, from.shape->reason ? from.shape->reason : "it is stored as a handle");
    } else if (to.shape->form == SB_FORM_SCALAR) {
        binding->variable->leaves[to.first_leaf] =
            held_leaf(binding->viewer, binding->holder, from.first_leaf);
    } else {
        for (uint32_t i = 0; i < to.shape->shown; i++) {
            struct sb_part inner_to = sb_part(to.shape, i);
            struct sb_part inner_from = {0};
            if (i < from.shape->shown)
                inner_from = sb_part(from.shape, i);
            inner_to.first_leaf += to.first_leaf;
            inner_from.first_leaf += from.first_leaf;
            bind(binding, inner_to, inner_from);
        }
    }
}

void sb_bind(struct sb_viewer *viewer, struct sb_variable *variable, struct sb_part to,
             const struct sb_holder *holder, struct sb_part from, struct sb_leaves wanted)
{
    bind(&(struct binding){viewer, variable, holder, wanted}, to, from);
}

struct sb_variable sb_held_variable(struct sb_viewer *viewer, const char *name,
                                    const struct sb_shape *shape, const struct sb_holder *holder,
                                    struct sb_part from)
{
    struct sb_variable variable = sb_new_variable(viewer, name, shape, SB_MISMATCH);
    sb_bind(viewer, &variable, (struct sb_part){.shape = shape}, holder, from,
            (struct sb_leaves){0, shape->leaves});
    return variable;
}
