#include "spirv/variables/assigned.h"

#include "spirv/analysis/loops.h"

#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

#define MAX_CALL_DEPTH 64

const char sb_may_be_unset[] = "it may not have been set yet";

/* A variable or a pointer parameter, as one function sees it. */
struct object {
    const struct sb_function *function;
    const struct sb_inst *root;
    const struct sb_value_type *value_type;
    bool is_private;
    bool has_unsure_writes;
    struct sb_history history;
    bool *set_on_entry, *set_on_return; /* by scalar; NULL until they are asked for */
};

static struct object *find_object(struct sb_assignments *a, const struct sb_function *function,
                                  const struct sb_inst *root);

struct sb_part sb_follow_path(const struct sb_constants *constants,
                              const struct sb_value_type *value_type, const uint32_t *indexes,
                              uint32_t depth, uint32_t *followed)
{
    struct sb_part at = {.value_type = value_type};
    uint32_t index = 0;
    for (*followed = 0; *followed < depth; ++*followed) {
        if (!sb_constant_value(constants, indexes[*followed], &index))
            break;
        if (index >= at.value_type->shown)
            return (struct sb_part){0};
        struct sb_part part = sb_part(at.value_type, index);
        part.first_scalar += at.first_scalar;
        at = part;
    }
    return at;
}

static void add_write(struct sb_assignments *a, struct object *object, const struct sb_inst *inst,
                      struct sb_scalar_range scalars)
{
    if (scalars.first < scalars.end)
        SB_PUSH(a->flow->arena, object->history.writes, (struct sb_write){inst, scalars, 0});
}

/* `ranges` holds the indexes that are written at each level of the path. */
static void add_writes(struct sb_assignments *a, struct object *object, const struct sb_inst *inst,
                       struct sb_part at, const struct sb_scalar_range *ranges, uint32_t depth)
{
    if (!depth) {
        add_write(a, object, inst, sb_scalars_of(at));
        return;
    }
    for (uint32_t i = ranges->first; i < ranges->end && i < at.value_type->shown; i++) {
        struct sb_part part = sb_part(at.value_type, i);
        part.first_scalar += at.first_scalar;
        add_writes(a, object, inst, part, ranges + 1, depth - 1);
    }
}

static bool is_same_place(const struct sb_module *module, uint32_t left, uint32_t right)
{
    struct sb_path a = sb_path_of(module, left);
    struct sb_path b = sb_path_of(module, right);
    return a.root == b.root && a.depth == b.depth &&
           memcmp(a.indexes, b.indexes, a.depth * sizeof *a.indexes) == 0;
}

uint32_t sb_swizzled_components(const struct sb_module *module, const struct sb_inst *store)
{
    const struct sb_inst *shuffle =
        store->op == SpvOpStore ? sb_definition_as(module, store->words[2], SpvOpVectorShuffle)
                                : NULL;
    const struct sb_inst *old =
        shuffle ? sb_definition_as(module, shuffle->words[3], SpvOpLoad) : NULL;
    if (!old || shuffle->length > 5 + SB_SWIZZLE_COMPONENTS ||
        !is_same_place(module, old->words[3], store->words[1]))
        return 0;
    uint32_t written = 0;
    for (uint32_t i = 0; i + 5 < shuffle->length; i++)
        written |= (uint32_t)(shuffle->words[5 + i] != i) << i;
    return written;
}

/* A store whose indexes count through loops has written them all once the outermost loop ends. */
static bool add_store(struct sb_assignments *a, struct object *object,
                      const struct sb_access *store)
{
    struct sb_path path = sb_path_of(a->flow->module, store->pointer);
    struct sb_scalar_range ranges[SB_MAX_PATH_DEPTH + 1];
    struct sb_counted_loop loops[SB_MAX_PATH_DEPTH];
    size_t count = 0;
    for (uint32_t i = 0; i < path.depth; i++) {
        struct sb_counted_loop loop;
        if (sb_constant_value(a->flow->constants, path.indexes[i], &ranges[i].first)) {
            ranges[i].end = ranges[i].first + 1;
            continue;
        }
        if (!sb_find_counted_loop(a->flow, path.indexes[i], &loop))
            return false;
        ranges[i] = (struct sb_scalar_range){loop.first, loop.end};
        size_t place = count++;
        for (; place && loops[place - 1].header < loop.header; place--)
            loops[place] = loops[place - 1];
        loops[place] = loop;
    }
    const struct sb_inst *done = store->inst;
    for (size_t i = 0; i < count; done = loops[i++].merge->label)
        if (!sb_runs_every_round(a->flow, &loops[i], done))
            return false;
    const struct sb_part whole = {.value_type = object->value_type};
    uint32_t swizzled = sb_swizzled_components(a->flow->module, store->inst);
    if (!swizzled)
        add_writes(a, object, done, whole, ranges, path.depth);
    for (; swizzled; swizzled &= swizzled - 1) {
        uint32_t component = SB_LOWEST_BIT(swizzled);
        ranges[path.depth] = (struct sb_scalar_range){component, component + 1};
        add_writes(a, object, done, whole, ranges, path.depth + 1);
    }
    return !count;
}

static const bool *set_on_return(struct sb_assignments *a, struct object *object)
{
    if (object->set_on_return)
        return object->set_on_return;
    bool *set = object->set_on_return =
        sb_alloc(a->flow->arena, object->value_type->scalars, sizeof *set);
    for (uint32_t scalar = 0; object->history.writes.count && scalar < object->value_type->scalars;
         scalar++) {
        set[scalar] = true;
        SB_EACH (end, object->function->returns)
            set[scalar] &= !sb_reaching(a->flow, &object->history, scalar, *end).missing;
    }
    return set;
}

/* `inner` is the object's name in the callee. */
static void add_call(struct sb_assignments *a, struct object *object, const struct sb_inst *call,
                     const struct sb_inst *inner)
{
    const struct sb_function *callee = sb_callee(a->flow, call);
    if (a->depth >= MAX_CALL_DEPTH || callee->has_unknown_callers)
        return;
    a->depth++;
    struct object *seen = find_object(a, callee, inner);
    a->depth--;
    if (!seen || seen->value_type != object->value_type)
        return;
    const bool *set = set_on_return(a, seen);
    for (uint32_t first = 0, end = 0; first < object->value_type->scalars; first = ++end) {
        while (end < object->value_type->scalars && set[end])
            end++;
        add_write(a, object, call, (struct sb_scalar_range){first, end});
    }
}

bool sb_writes_through(const struct sb_module *module, const struct sb_access *access)
{
    const struct sb_inst *inst = access->inst;
    const struct sb_import *import = sb_import_of(module, inst);
    if (import)
        return strcmp(import->name, "GLSL.std.450") == 0 &&
               (inst->words[4] == GLSLstd450Modf || inst->words[4] == GLSLstd450Frexp);
    return (inst->op == SpvOpStore || inst->op == SpvOpCopyMemory) && access->word == 1;
}

static void add_access(struct sb_assignments *a, struct object *object,
                       const struct sb_access *access)
{
    const struct sb_inst *inst = access->inst;
    if (inst->op == SpvOpLoad ||
        (sb_writes_through(a->flow->module, access) && add_store(a, object, access)))
        return;
    object->has_unsure_writes = true;
    if (inst->op != SpvOpFunctionCall || access->pointer != object->root->id)
        return;
    const struct sb_function *callee = sb_callee(a->flow, inst);
    if (access->word - 4 < callee->parameters.count)
        add_call(a, object, inst, callee->parameters.items[access->word - 4]);
}

/* NULL if the root is no pointer. */
static struct object *find_object(struct sb_assignments *a, const struct sb_function *function,
                                  const struct sb_inst *root)
{
    const struct sb_inst *type =
        sb_definition_as(a->flow->module, root->words[1], SpvOpTypePointer);
    if (!type)
        return NULL;
    struct object *object =
        SB_MEMO(a->flow->arena, &a->objects, struct object, function->inst->id, root->id);
    if (object->root)
        return object;
    *object = (struct object){function, root, sb_stored_value_type(a->value_types, type->words[3]),
                              .is_private = !sb_function_at(a->flow, root)};
    object->history.scalars = object->value_type->scalars;
    struct sb_accesses accesses = sb_accesses_of(a->flow, root->id);
    SB_EACH (access, accesses)
        if (access->inst > function->inst && access->inst <= function->end)
            add_access(a, object, access);
    if (object->is_private)
        SB_EACH (call, function->calls)
            add_call(a, object, *call, root);
    return object;
}

static bool is_set_at_call(struct sb_assignments *a, const struct object *object,
                           const struct sb_inst *call, uint32_t scalar)
{
    if (object->is_private)
        return !sb_why_unset(a, object->root, scalar, call);
    size_t index = 0;
    while (object->function->parameters.items[index] != object->root)
        index++;
    struct sb_path path = sb_path_of(a->flow->module, sb_word(call, 4 + index));
    if (!path.root)
        return false;
    const struct sb_value_type *whole = sb_stored_value_type(a->value_types, path.type->words[3]);
    if (whole == object->value_type)
        return !sb_why_unset(a, path.root, scalar, call);
    uint32_t followed = 0;
    struct sb_part part =
        sb_follow_path(a->flow->constants, whole, path.indexes, path.depth, &followed);
    return part.value_type && followed == path.depth &&
           part.value_type->scalars == object->value_type->scalars &&
           !sb_why_unset(a, path.root, part.first_scalar + scalar, call);
}

static bool is_set_on_entry(struct sb_assignments *a, struct object *object, uint32_t scalar)
{
    const struct sb_function *function = object->function;
    if (!function->callers.count || function->has_unknown_callers || a->depth >= MAX_CALL_DEPTH ||
        (!object->is_private && object->root->op != SpvOpFunctionParameter))
        return false;
    if (!object->set_on_entry) {
        object->set_on_entry = sb_alloc(a->flow->arena, object->value_type->scalars, sizeof(bool));
        a->depth++;
        for (uint32_t each = 0; each < object->value_type->scalars; each++) {
            bool set = true;
            for (size_t i = 0; set && i < function->callers.count; i++)
                set = is_set_at_call(a, object, function->callers.items[i], each);
            object->set_on_entry[each] = set;
        }
        a->depth--;
    }
    return object->set_on_entry[scalar];
}

static bool is_only_in_entry(const struct sb_flow *flow, const struct sb_inst *root,
                             const struct sb_function *function)
{
    struct sb_accesses accesses = sb_accesses_of(flow, root->id);
    SB_EACH (access, accesses)
        if (sb_function_at(flow, access->inst) != function)
            return false;
    return !function->callers.count && !function->has_unknown_callers;
}

const char *sb_why_unset(struct sb_assignments *assignments, const struct sb_inst *root,
                         uint32_t scalar, const struct sb_inst *before)
{
    struct sb_assignments *a = assignments;
    bool is_output = root->op == SpvOpVariable && root->words[3] == SpvStorageClassOutput;
    /* Emitting a vertex unsets the outputs, which only their flags follow. */
    if (is_output && sb_has_capability(a->flow->module, SpvCapabilityGeometry))
        return sb_may_be_unset;
    if (root->op == SpvOpVariable &&
        (root->length > 4 || (!is_output && root->words[3] != SpvStorageClassFunction &&
                              root->words[3] != SpvStorageClassPrivate)))
        return NULL;
    const struct sb_function *function = sb_function_at(a->flow, before);
    const struct sb_function *owner = sb_function_at(a->flow, root);
    if (owner ? owner != function : root->op != SpvOpVariable)
        return "it belongs to another function";
    struct object *object = find_object(a, function, root);
    struct sb_reaching found = sb_reaching(a->flow, &object->history, scalar, before);
    if (!found.missing || is_set_on_entry(a, object, scalar))
        return NULL;
    if (found.gave_up)
        return SB_TOO_COMPLEX;
    bool is_own = root->op == SpvOpVariable && owner;
    if (is_own && !sb_accesses_of(a->flow, root->id).count)
        return "it is never set, or was optimized out";
    if (is_output && !found.write && !object->has_unsure_writes &&
        is_only_in_entry(a->flow, root, function))
        return SB_UNSET;
    if (!owner || found.write || object->has_unsure_writes)
        return sb_may_be_unset;
    return is_own ? SB_UNSET : "its caller may not have set it";
}
