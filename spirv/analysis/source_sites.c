#include "spirv/analysis/source_sites.h"

#include "spirv/debuginfo/outline.h"

#include <string.h>

#define HLSL_ASSERT "_sba"

/* A break may have a line of our header: Slang gives the code of a macro the line of its
 * definition, and DXC inlines a function. The user's line is then the last on the way to it. */
struct mark {
    const struct sb_inst *debug_line, *line;
};

struct trail {
    struct mark *by_label; /* at the conditional branch that leads there */
    struct mark last;      /* of this block */
    bool has_code;         /* since the label */
};

static void follow(struct trail *trail, const struct sb_module *module,
                   const struct sb_cursor *cursor, const struct sb_inst *inst)
{
    bool sets_line = inst == cursor->debug_line || inst == cursor->line;
    if (inst->op == SpvOpLabel) {
        *trail = (struct trail){trail->by_label, .last = trail->by_label[inst->id]};
    } else if (sets_line || inst->op == SpvOpBranchConditional) {
        if (!sb_is_our_header(sb_cursor_line(module, cursor).file))
            trail->last = (struct mark){cursor->debug_line, cursor->line};
        for (size_t word = 2; !sets_line && word < 4; word++)
            if (inst->words[word] < module->id_count)
                trail->by_label[inst->words[word]] = trail->last;
    } else if (sb_debug_op(module, inst) == SB_NOT_DEBUG && inst->op != SpvOpNoLine) {
        trail->has_code = true;
    }
}

/* DXC passes every argument in a variable. */
static bool is_hlsl_assert(const struct sb_module *module, uint32_t function)
{
    const char *name = sb_name(module, function);
    const struct sb_inst *inst = sb_definition_as(module, function, SpvOpFunction);
    if (!name || !inst || strcmp(name, HLSL_ASSERT) != 0)
        return false;
    const struct sb_inst *type = sb_definition_as(module, inst->words[4], SpvOpTypeFunction);
    const struct sb_inst *pointer = type && type->length == 4
                                        ? sb_definition_as(module, type->words[3], SpvOpTypePointer)
                                        : NULL;
    return pointer && sb_definition_as(module, pointer->words[3], SpvOpTypeBool);
}

static struct sb_position users_position(struct sb_outline *outline, const struct trail *trail,
                                         struct sb_cursor cursor)
{
    const struct sb_module *module = outline->module;
    if (cursor.scope && sb_is_in_our_header(module, sb_debug_operand(cursor.scope, 0)))
        return sb_inlined_call_position(module, sb_debug_operand(cursor.scope, 1));
    /* DXC's way to a break always passes the argument. Slang's may come from another statement. */
    if (trail->has_code && sb_source_language(module) != SpvSourceLanguageHLSL)
        return (struct sb_position){0};
    cursor.debug_line = trail->last.debug_line;
    cursor.line = trail->last.line;
    return sb_outlined_position(outline, outline->arena, &cursor);
}

static void move_to_users_lines(struct sb_outline *outline, const struct sb_sites *breaks)
{
    const struct sb_module *module = outline->module;
    struct sb_cursor cursor = {0};
    struct trail trail = {.by_label = sb_alloc_by_id(outline->arena, module, sizeof(struct mark))};
    struct sb_site *site = breaks->items;
    for (const struct sb_inst *inst = module->insts.items; site < breaks->items + breaks->count;
         inst++) {
        sb_cursor_step(module, &cursor, inst);
        if (inst == site->inst && sb_is_our_header(site->position.file)) {
            struct sb_position moved = users_position(outline, &trail, cursor);
            site->position = moved.file ? moved : site->position;
        }
        site += inst == site->inst;
        follow(&trail, module, &cursor, inst);
    }
}

void sb_find_source_sites(struct sb_arena *arena, const struct sb_module *module,
                          const struct sb_sources *sources, struct sb_sites *breaks,
                          struct sb_sites *prints)
{
    struct sb_cursor cursor = {0};
    struct sb_outline outline = {arena, module, .sources = sources};
    bool has_breaks = sb_imports_any(module, 1U << SB_SET_BREAK);
    bool any_in_header = false;
    SB_EACH (inst, module->insts) {
        sb_cursor_step(module, &cursor, inst);
        if (!cursor.function || !cursor.block)
            continue;
        bool asserts = has_breaks && inst->op == SpvOpFunctionCall && inst->length == 5 &&
                       is_hlsl_assert(module, inst->words[3]);
        bool is_fault =
            asserts || (sb_is_break(module, inst) && !is_hlsl_assert(module, cursor.function->id));
        if (!is_fault && !sb_is_printf(module, inst))
            continue;
        struct sb_site site = {inst, cursor.function,
                               sb_outlined_position(&outline, arena, &cursor),
                               asserts ? inst->words[4] : 0};
        any_in_header |= is_fault && sb_is_our_header(site.position.file);
        struct sb_sites *list = is_fault ? breaks : prints;
        SB_PUSH(arena, *list, site);
    }
    if (any_in_header)
        move_to_users_lines(&outline, breaks);
}
