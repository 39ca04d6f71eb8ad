#include "spirv/sanitize/outlining.h"

#include "spirv/ir/operands.h"

#define MAX_DERIVATIONS 256

static uint32_t *inner_of(struct sb_outlining *o, uint32_t id)
{
    return SB_MEMO(o->s->b->arena, &o->inner, uint32_t, id);
}

/* NULL for what any function can name. */
static const struct sb_inst *local_definition(const struct sb_module *module, uint32_t id)
{
    const struct sb_inst *inst = sb_definition(module, id);
    return inst && inst >= sb_section(module, SB_SECTION_FUNCTIONS).items ? inst : NULL;
}

static const uint8_t *roles_of(struct sb_builder *b, const struct sb_inst *inst)
{
    uint8_t *roles = sb_alloc(b->arena, inst->length, 1);
    sb_word_roles(b->module, inst, roles);
    return roles;
}

static void find_arguments(struct sb_outlining *o, uint32_t id, int depth)
{
    struct sb_builder *b = o->s->b;
    const struct sb_inst *inst = local_definition(b->module, id);
    if (!inst)
        return;
    if (depth == MAX_DERIVATIONS || !sb_type_of(b->module, id))
        sb_arena_fail(b->arena, "an access is derived in a way that cannot be followed");
    if (sb_derives_reference(b->module, inst)) {
        const uint8_t *roles = roles_of(b, inst);
        for (uint32_t word = 3; word < inst->length; word++)
            if (roles[word] == SB_ROLE_ID)
                find_arguments(o, inst->words[word], depth + 1);
    } else if (!*inner_of(o, id)) {
        *inner_of(o, id) = id;
        SB_PUSH(b->arena, o->arguments, id);
    }
}

static void copy_decorations(struct sb_outlining *o, uint32_t from, uint32_t to)
{
    static const SpvDecoration kept[] = {SpvDecorationNonUniform, SpvDecorationRelaxedPrecision};
    for (size_t i = 0; i < SB_COUNT(kept); i++)
        if (sb_is_decorated(o->s->finder->decorations, from, kept[i]))
            SB_DECORATE(o->s->b, to, kept[i]);
}

static bool is_address(const struct sb_inst *type)
{
    return type && (type->op == SpvOpTypePointer || type->op == SpvOpTypeUntypedPointerKHR) &&
           type->words[2] == SpvStorageClassPhysicalStorageBuffer;
}

static const struct sb_inst *without_arrays(const struct sb_module *module,
                                            const struct sb_inst *type)
{
    for (int depth = 0; type && type->op == SpvOpTypeArray && depth < SB_MAX_VALUE_TYPE_DEPTH;
         depth++)
        type = sb_definition(module, type->words[2]);
    return type;
}

static void declare_aliasing(struct sb_builder *b, uint32_t parameter, const struct sb_inst *type)
{
    if (is_address(without_arrays(b->module, type)))
        SB_DECORATE(b, parameter, SpvDecorationAliased);
    else if (type->op == SpvOpTypePointer &&
             is_address(without_arrays(b->module, sb_definition(b->module, type->words[3]))))
        SB_DECORATE(b, parameter, SpvDecorationAliasedPointer);
}

static uint32_t passed_type(struct sb_sanitizer *s, uint32_t type)
{
    return sb_wide_type(s, type) ? sb_wide_type(s, type) : type;
}

void sb_begin_outline(struct sb_outlining *o, uint32_t type, const uint32_t *ids, size_t count)
{
    struct sb_sanitizer *s = o->s;
    struct sb_builder *b = s->b;
    o->type = type;
    SB_EACH (substitute, o->substitutes)
        substitute->inner = substitute->id;
    if (!o->condition)
        return;
    for (size_t i = 0; i < count; i++)
        find_arguments(o, ids[i], 0);
    uint32_t *parameters =
        sb_alloc(b->arena, o->arguments.count + 1 + o->substitutes.count, sizeof *parameters);
    for (size_t i = 0; i < o->arguments.count; i++)
        parameters[i] = passed_type(s, sb_type_of(b->module, o->arguments.items[i])->id);
    parameters[o->arguments.count] = sb_bool_type(b);
    uint32_t *others = parameters + o->arguments.count + 1;
    for (size_t i = 0; i < o->substitutes.count; i++)
        others[i] = o->substitutes.items[i].type;
    o->cursor = b->cursor;
    o->function = sb_begin_function(b, type ? passed_type(s, type) : sb_void_type(b), parameters,
                                    o->arguments.count + 1 + o->substitutes.count);
    for (size_t i = 0; i < o->substitutes.count; i++) {
        struct sb_substitute *substitute = &o->substitutes.items[i];
        substitute->inner = others[i];
        copy_decorations(o, substitute->inst->words[substitute->word], others[i]);
        const struct sb_inst *own = sb_definition(b->module, substitute->type);
        if (own)
            declare_aliasing(b, others[i], own);
    }
    for (size_t i = 0; i < o->arguments.count; i++) {
        uint32_t id = o->arguments.items[i];
        const struct sb_inst *own = sb_type_of(b->module, id);
        copy_decorations(o, id, parameters[i]);
        declare_aliasing(b, parameters[i], own);
        *inner_of(o, id) = sb_wide_type(s, own->id)
                               ? SB_VALUE(b, sb_widening(s, own->id), own->id, parameters[i])
                               : parameters[i];
    }
    o->zero = type ? sb_zero_of(s, passed_type(s, type)) : 0;
    o->entry = b->block;
    o->merge = sb_if(b, parameters[o->arguments.count]);
}

void sb_begin_outline_of(struct sb_outlining *o, const struct sb_inst *inst)
{
    struct sb_builder *b = o->s->b;
    const uint8_t *roles = roles_of(b, inst);
    struct sb_words ids = {0};
    for (uint32_t word = 1; word < inst->length; word++)
        if (roles[word] == SB_ROLE_ID)
            SB_PUSH(b->arena, ids, inst->words[word]);
    sb_begin_outline(o, inst->id ? inst->words[1] : 0, ids.items, ids.count);
}

void sb_redirect(struct sb_outlining *o, uint32_t id, uint32_t other)
{
    *inner_of(o, id) = other;
}

uint32_t sb_outlined(struct sb_outlining *o, uint32_t id)
{
    const struct sb_module *module = o->s->b->module;
    const struct sb_inst *inst = local_definition(module, id);
    if (!inst)
        return id;
    uint32_t *inner = inner_of(o, id);
    if (!*inner)
        *inner = sb_derives_reference(module, inst) ? sb_copy_instruction(o, inst) : id;
    return *inner;
}

uint32_t sb_copy_instruction(struct sb_outlining *o, const struct sb_inst *inst)
{
    struct sb_builder *b = o->s->b;
    const uint8_t *roles = roles_of(b, inst);
    uint32_t *words = sb_copy(b->arena, inst->words, inst->length, sizeof *words);
    for (uint32_t word = 1; word < inst->length; word++)
        if (roles[word] == SB_ROLE_ID)
            words[word] = sb_outlined(o, words[word]);
    SB_EACH (substitute, o->substitutes)
        if (substitute->inst == inst)
            words[substitute->word] = substitute->inner;
    if (inst->id) {
        words[2] = sb_new_id(b);
        copy_decorations(o, inst->id, words[2]);
    }
    sb_emit(b, inst->op, words + 1, inst->length - 1U);
    return inst->id ? words[2] : 0;
}

uint32_t sb_end_outline(struct sb_outlining *o, uint32_t value, uint32_t result)
{
    struct sb_sanitizer *s = o->s;
    struct sb_builder *b = s->b;
    if (!o->condition)
        return value;
    uint32_t wide = sb_wide_type(s, o->type);
    uint32_t type = wide ? wide : o->type ? o->type : sb_void_type(b);
    if (wide)
        value = SB_VALUE(b, sb_widening(s, o->type), wide, value);
    uint32_t body = b->block;
    sb_end_if(b, o->merge);
    sb_end_function(b, o->type ? SB_VALUE(b, SpvOpPhi, type, o->zero, o->entry, value, body) : 0);

    b->cursor = o->cursor;
    result = result ? result : sb_new_id(b);
    struct sb_words call = {0};
    SB_PUSH(b->arena, call, type);
    SB_PUSH(b->arena, call, wide ? sb_new_id(b) : result);
    SB_PUSH(b->arena, call, o->function);
    SB_EACH (id, o->arguments) {
        uint32_t own = sb_type_of(b->module, *id)->id;
        uint32_t passed = sb_wide_type(s, own)
                              ? SB_VALUE(b, sb_widening(s, own), sb_wide_type(s, own), *id)
                              : *id;
        SB_PUSH(b->arena, call, passed);
    }
    SB_PUSH(b->arena, call, o->condition);
    SB_EACH (substitute, o->substitutes)
        SB_PUSH(b->arena, call, substitute->id);
    sb_emit(b, SpvOpFunctionCall, call.items, call.count);
    if (wide)
        SB_EMIT(b, sb_widening(s, o->type), o->type, result, call.items[1]);
    return result;
}
