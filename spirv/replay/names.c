/* What values are called, as nearly as can be in the source's words. */
#include "spirv/analysis/value_type_building.h"
#include "spirv/replay/replayer.h"
#include "spirv/variables/externals.h"

#include <inttypes.h>

static const char *name_of_builtin(const struct sb_replayer *r, uint32_t builtin)
{
    SB_EACH (id, r->plan->stage->ids)
        if (id->builtin == builtin)
            return id->key;
    return builtin == SpvBuiltInPosition    ? "position"
           : builtin == SpvBuiltInFragDepth ? "frag_depth"
                                            : sb_format(r->scratch, "builtin_%" PRIu32, builtin);
}

const char *sb_name_of_value(struct sb_replayer *r, uint32_t id)
{
    const char *name = sb_name(r->module, id);
    return name && *name ? name : sb_format(r->scratch, "%%%" PRIu32, id);
}

/* Empty for a block whose members stand alone. */
const char *sb_name_of_global(struct sb_replayer *r, const struct sb_inst *variable)
{
    const struct sb_inst *described = r->script->descriptions[variable->id];
    const char *name = described && sb_debug_op(r->module, described) == SB_DEBUG(GlobalVariable)
                           ? sb_debug_string(r->module, described, 0)
                           : sb_name(r->module, variable->id);
    const struct sb_inst *pointer =
        sb_definition_as(r->module, variable->words[1], SpvOpTypePointer);
    const struct sb_inst *block =
        pointer ? sb_definition_as(r->module, pointer->words[3], SpvOpTypeStruct) : NULL;
    bool has_members = block && sb_member_name(&r->script->code->value_types, block->id, 0);
    const char *own = sb_name(r->module, variable->id);
    /* glslang describes such a block by each of its members. */
    if (has_members && (own ? !*own : !name || !*name) &&
        variable->words[3] != SpvStorageClassFunction)
        return "";
    if (name && *name)
        return name;
    struct sb_decorations decorations = r->script->decorations;
    uint32_t number = 0;
    if (sb_find_decoration(decorations, variable->id, SB_NO_MEMBER, SpvDecorationBuiltIn, &number))
        return name_of_builtin(r, number);
    const char *made_up = sb_made_up_name(r->scratch, decorations, variable);
    if (made_up)
        return made_up;
    return sb_is_variable(variable) && variable->words[3] == SpvStorageClassPushConstant
               ? "push_constants"
               : sb_name_of_value(r, variable->id);
}

static const char *with_member(struct sb_replayer *r, const char *name, const char *member)
{
    return *name ? sb_format(r->scratch, "%s.%s", name, member) : member;
}

static const char *with_index(struct sb_replayer *r, const char *name, bool is_vector,
                              uint32_t index)
{
    return is_vector && index < 4 ? sb_format(r->scratch, "%s.%c", name, "xyzw"[index])
                                  : sb_format(r->scratch, "%s[%" PRIu32 "]", name, index);
}

static const char *name_of_root(struct sb_replayer *r, const struct sb_inst *root)
{
    const struct sb_inst *declared = r->script->descriptions[root->id];
    const char *name = NULL;
    if (!sb_is_variable(root)) {
        const struct sb_cell *cell = sb_value_of(r, root->id)->cells;
        name = cell->is_named && cell->cause ? cell->cause->name : NULL;
    } else if (!sb_function_at(&r->script->flow, root)) {
        name = sb_name_of_global(r, root);
    } else if (declared) {
        name =
            sb_debug_string(r->module, sb_definition(r->module, sb_debug_operand(declared, 0)), 0);
    }
    return name ? name : sb_name_of_value(r, root->id);
}

const char *sb_name_of_pointee(struct sb_replayer *r, const struct sb_pointer *pointer)
{
    if (!pointer->root || r->is_muted)
        return "?";
    const char *name = name_of_root(r, pointer->root);
    if (pointer->is_lost)
        return sb_format(r->scratch, "%s[?]", name);
    if (pointer->element)
        name = with_index(r, name, false, pointer->element);
    const struct sb_inst *type = sb_type_of(r->module, pointer->root->id);
    type = type && type->op == SpvOpTypePointer ? sb_definition(r->module, type->words[3]) : NULL;
    for (uint32_t i = 0; i < pointer->depth; i++) {
        uint32_t index = pointer->indexes[i];
        bool is_struct = type && type->op == SpvOpTypeStruct;
        const char *member =
            is_struct ? sb_member_name(&r->script->code->value_types, type->id, index) : NULL;
        /* HLSL's buffers are arrays, which its compilers wrap in a block. */
        bool is_wrapped = is_struct && type->length == 3 && *name &&
                          (!member || strncmp(member, "__member", 8) == 0) &&
                          sb_definition_as(r->module, type->words[2], SpvOpTypeRuntimeArray);
        if (!is_struct)
            name = with_index(r, name, type && type->op == SpvOpTypeVector, index);
        else if (!is_wrapped)
            name =
                with_member(r, name, member ? member : sb_format(r->scratch, "_%" PRIu32, index));
        type = type ? sb_definition(r->module, sb_word(type, is_struct ? 2 + (size_t)index : 2))
                    : NULL;
    }
    return *name ? name : "(block)";
}

const char *sb_name_of_result(struct sb_replayer *r, const struct sb_inst *inst)
{
    if (r->is_muted)
        return "?";
    return sb_format(
        r->scratch, "%s()",
        sb_cursor_position(r->scratch, r->module, sb_cursor_at(&r->script->flow, inst)).function);
}

const char *sb_name_of_image(struct sb_replayer *r, uint32_t id)
{
    const struct sb_inst *inst = sb_definition(r->module, id);
    for (int links = 0;
         inst && links < SB_MAX_PATH_DEPTH &&
         (inst->op == SpvOpSampledImage || inst->op == SpvOpImage || inst->op == SpvOpCopyObject);
         links++)
        inst = sb_definition(r->module, inst->words[3]);
    if (!inst || inst->op != SpvOpLoad)
        return sb_name_of_value(r, inst ? inst->id : id);
    struct sb_pointer pointer = sb_resolve(r, inst->words[3]);
    return sb_name_of_pointee(r, &pointer);
}

const char *sb_name_of_part(struct sb_replayer *r, const struct sb_followed *variable,
                            uint32_t first, const struct sb_value_type **type)
{
    const struct sb_value_type *wanted = *type;
    const struct sb_value_type *part = variable->type;
    const char *name = variable->is_anonymous ? "" : variable->name;
    struct sb_scalar_place place = sb_find_scalar(part, first);
    for (uint32_t i = 0;
         i < place.depth && (first || part->scalars > wanted->scalars ||
                             (part->form > SB_FORM_VECTOR && wanted->form <= SB_FORM_VECTOR));
         i++) {
        struct sb_part inner = sb_part(part, place.indexes[i]);
        if (!r->is_muted)
            name = inner.name ? with_member(r, name, inner.name)
                              : with_index(r, name, part->form == SB_FORM_VECTOR, place.indexes[i]);
        first -= inner.first_scalar;
        part = inner.value_type;
    }
    *type = part;
    if (first || part->scalars != wanted->scalars)
        return NULL;
    return *name ? name : variable->name;
}
