/* What a name means to the emitter: a variable of the frame, an external, or a built-in. */
#include "base/strings.h"
#include "spirv/expr/emitter.h"

#include <string.h>

#define MAX_LISTED_NAMES 40

const struct sb_place *sb_place_of_external(struct sb_emitter *e,
                                            const struct sb_external *external)
{
    if (external->unavailable) {
        struct sb_place place = {
            .variable = external->name,
            SB_FORM_SCALAR,
            sb_stored_value_type(e->externals->value_types, external->type)->name,
            .unavailable = external->unavailable};
        return sb_copy(e->m.arena, &place, 1, sizeof place);
    }
    if (!external->is_held)
        return sb_memory_place(e, external);
    const struct sb_view *view = sb_view_external(e->view->point, external);
    return sb_held_place(e, view, view->frames.items->variables.items);
}

/* The ids of its three sizes, or 0 where the module does not give them. */
static void find_workgroup_size(struct sb_emitter *e, uint32_t ids[3], uint32_t sizes[3])
{
    const struct sb_module *module = e->b->module;
    const struct sb_inst *source = sb_workgroup_size_source(module, e->inputs->entry);
    for (uint32_t i = 0; source && source->length == 6 && i < 3; i++) {
        uint32_t word = source->words[3 + i];
        if (source->op == SpvOpExecutionMode)
            sizes[i] = word;
        else if (!sb_constant_u32(module, word, &sizes[i]) && sb_type_of(module, word))
            ids[i] = sb_type_of(module, word)->id == sb_uint_type(e->b)
                         ? word
                         : SB_VALUE(e->b, SpvOpBitcast, sb_uint_type(e->b), word);
        if (sizes[i])
            ids[i] = sb_cell_of(&e->m, SB_WORD, sizes[i]);
    }
}

static uint32_t load_sample_mask(struct sb_emitter *e)
{
    struct sb_builder *b = e->b;
    uint32_t type = SB_TYPE(b, SpvOpTypeArray, sb_uint_type(b), sb_uint(b, 1));
    uint32_t masks = sb_load_built_in(e->inputs, SpvBuiltInSampleMask, &type);
    const struct sb_inst *own = sb_definition(b->module, type);
    uint32_t element = own ? sb_word(own, 2) : sb_uint_type(b);
    uint32_t mask = SB_VALUE(b, SpvOpCompositeExtract, element, masks, 0);
    return element == sb_uint_type(b) ? mask : SB_VALUE(b, SpvOpBitcast, sb_uint_type(b), mask);
}

static void note_what_is_known(struct sb_emitter *e, const struct sb_built_in *row,
                               const uint32_t *cells)
{
    uint32_t ids[3] = {0};
    uint32_t sizes[3] = {0};
    if (row->built_in == SpvBuiltInLocalInvocationId ||
        row->built_in == SpvBuiltInLocalInvocationIndex)
        find_workgroup_size(e, ids, sizes);
    if (row->built_in == SpvBuiltInLocalInvocationIndex)
        sizes[0] *= sizes[1] * sizes[2];
    for (uint32_t i = 0; i < row->components && i < 3; i++) {
        if (sizes[i])
            sb_note_range(&e->hints, cells[i],
                          row->components == 1
                              ? row->names[0]
                              : sb_format(e->m.arena, "%s.%c", row->names[0], "xyz"[i]),
                          sizes[i] - 1);
        if (row->built_in == SpvBuiltInFragCoord && i < 2)
            sb_note_coordinate(&e->hints, cells[i]);
    }
}

static struct sb_operand read_built_in(struct sb_emitter *e, const struct sb_built_in *row)
{
    struct sb_builder *b = e->b;
    struct sb_operand *result = SB_MEMO(b->arena, &e->built_ins, struct sb_operand, row->built_in);
    if (result->count)
        return *result;
    struct sb_operand read = {{row->kind, 32, 0}, .count = row->components};
    uint32_t type = sb_cell_type(b, read.type);
    if (row->needs != SpvCapabilityShader)
        sb_require_capability(b, row->needs);
    if (row->built_in == SpvBuiltInWorkgroupSize)
        find_workgroup_size(e, read.cells, (uint32_t[3]){0});
    else if (row->built_in == SpvBuiltInHelperInvocation)
        read.cells[0] = sb_load_is_helper(e->inputs);
    else if (row->built_in == SpvBuiltInSampleMask)
        read.cells[0] = load_sample_mask(e);
    else if (row->kind == SB_BOOL)
        read.cells[0] = sb_load_built_in(e->inputs, row->built_in, &type);
    else
        sb_load_id(e->inputs,
                   &(struct sb_invocation_id){.builtin = row->built_in, row->kind, row->components},
                   read.cells);
    for (uint32_t i = 0; i < read.count; i++) {
        if (!read.cells[i])
            return sb_lack(&e->m, row->names[0], "the module does not give it");
        if (row->kind == SB_FLOAT)
            read.cells[i] = SB_VALUE(b, SpvOpBitcast, type, read.cells[i]);
    }
    note_what_is_known(e, row, read.cells);
    return *result = read;
}

static const struct sb_external *find_external(const struct sb_emitter *e, const char *name,
                                               const struct sb_built_in *row)
{
    const struct sb_external *near = NULL;
    for (size_t i = 0; e->externals && i < e->externals->count; i++) {
        const struct sb_external *external = &e->externals->items[i];
        if (strcmp(external->name, name) == 0)
            return external;
        if (!near && ((external->alias && sb_equal_in_any_case(external->alias, name)) ||
                      (row && external->built_in == row)))
            near = external;
    }
    return near;
}

bool sb_look_up_name(struct sb_machine *m, const char *name, struct sb_term *found)
{
    struct sb_emitter *e = sb_emitter_of(m);
    SpvExecutionModel model = e->inputs->entry->model;
    const struct sb_variable *variable =
        e->view->frames.count ? sb_variable_named(e->view->frames.items, name) : NULL;
    if (variable) {
        *found = (struct sb_term){.place = sb_held_place(e, e->view, variable)};
        return true;
    }
    const struct sb_built_in *row = sb_built_in_named(name);
    const struct sb_external *external = find_external(e, name, row);
    bool may_add = row && sb_may_add_built_in(row, e->b->module, model);
    /* GLSL's name for the sample mask is an array's, and for the primitive's id may be an output's.
     */
    bool is_own =
        external &&
        (external->built_in != row ||
         (strcmp(external->name, name) == 0 && !external->unavailable && row &&
          (external->storage == SpvStorageClassOutput || row->built_in == SpvBuiltInSampleMask)));
    if (may_add && !is_own)
        *found = (struct sb_term){.operand = read_built_in(e, row)};
    else if (external)
        *found = (struct sb_term){.place = sb_place_of_external(e, external)};
    return may_add || external;
}

const char *sb_why_no_name(struct sb_machine *m, const char *name)
{
    struct sb_emitter *e = sb_emitter_of(m);
    SpvExecutionModel model = e->inputs->entry->model;
    const struct sb_built_in *row = sb_built_in_named(name);
    if (row)
        return sb_format(m->arena, "%.80s is unavailable: %s", name, sb_why_not_added(row, model));
    SB_ARRAY(const char *) names = {0};
    for (size_t i = 0; e->view->frames.count && i < e->view->frames.items->variables.count; i++)
        SB_PUSH(m->arena, names, e->view->frames.items->variables.items[i].name);
    SB_EACH (id, sb_stage(model)->ids)
        SB_PUSH(m->arena, names, id->key);
    for (size_t i = 0; e->externals && i < e->externals->count; i++)
        if (e->externals->items[i].is_listed)
            SB_PUSH(m->arena, names, e->externals->items[i].name);
    const char *text = sb_format(m->arena, "there is no %.80s here; in scope are", name);
    for (size_t i = 0; i < names.count && i <= MAX_LISTED_NAMES; i++)
        text = sb_format(m->arena, "%s%s %.80s", text, i ? "," : "",
                         i < MAX_LISTED_NAMES ? names.items[i] : "...");
    return text;
}
