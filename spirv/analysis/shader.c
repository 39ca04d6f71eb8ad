#include "spirv/analysis/shader.h"

#include "spirv/check/check.h"

#include <inttypes.h>
#include <spirv/unified1/NonSemanticDebugBreak.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* Slang gives the code of a macro the line of its definition. Only the test of an assert has the
 * line that used it: on the branch to the break, or just before the break if the test is constant.
 */
struct asserts {
    struct sb_position *by_label; /* of the conditional branch that leads there */
    struct sb_position
        in_block; /* the last line of the user's, if no code has come since the label */
    bool has_code;
};

static void follow_asserts(struct asserts *asserts, const struct sb_module *module,
                           const struct sb_cursor *cursor, const struct sb_inst *inst)
{
    bool sets_line = inst == cursor->debug_line || inst == cursor->line;
    if (inst->op == SpvOpLabel) {
        *asserts = (struct asserts){asserts->by_label, .in_block = asserts->by_label[inst->id]};
    } else if (sets_line || inst->op == SpvOpBranchConditional) {
        struct sb_position at = sb_cursor_line(module, cursor);
        if (sb_is_our_header(at.file))
            return;
        asserts->in_block = at;
        for (size_t word = 2; !sets_line && word < 4; word++)
            if (inst->words[word] < module->id_count)
                asserts->by_label[inst->words[word]] = at;
    } else if (sb_debug_op(module, inst) == SB_NOT_DEBUG && inst->op != SpvOpNoLine) {
        asserts->has_code = true;
    }
}

static void place_asserts(struct sb_shader *shader)
{
    const struct sb_module *module = &shader->module;
    struct sb_cursor cursor = {0};
    struct asserts asserts = {.by_label =
                                  sb_alloc_by_id(&shader->arena, module, sizeof *asserts.by_label)};
    struct sb_site *site = shader->sites.items;
    for (const struct sb_inst *inst = module->insts.items;
         site < shader->sites.items + shader->sites.count; inst++) {
        sb_cursor_step(module, &cursor, inst);
        if (inst == site->inst && sb_is_our_header(site->position.file) && !asserts.has_code &&
            asserts.in_block.file) {
            site->position.file = asserts.in_block.file;
            site->position.line = asserts.in_block.line;
        }
        site += inst == site->inst;
        follow_asserts(&asserts, module, &cursor, inst);
    }
}

static void find_sites(struct sb_shader *shader)
{
    const struct sb_module *module = &shader->module;
    struct sb_cursor cursor = {0};
    bool any_in_header = false;
    SB_EACH (inst, module->insts) {
        sb_cursor_step(module, &cursor, inst);
        const struct sb_import *import = sb_import_of(module, inst);
        if (!import || !cursor.function || !cursor.block)
            continue;
        bool breaks =
            import->set == SB_SET_BREAK && inst->words[4] == NonSemanticDebugBreakDebugBreak;
        if (!breaks && !sb_is_printf(module, inst))
            continue;
        struct sb_site site = {inst, cursor.function,
                               sb_cursor_position(&shader->arena, module, &cursor)};
        any_in_header |= breaks && sb_is_our_header(site.position.file);
        if (breaks)
            SB_PUSH(&shader->arena, shader->sites, site);
        else
            SB_PUSH(&shader->arena, shader->prints, site);
    }
    if (any_in_header)
        place_asserts(shader);
}

static void find_spec_constants(struct sb_shader *shader)
{
    const struct sb_module *module = &shader->module;
    struct sb_insts globals = sb_section(module, SB_SECTION_GLOBALS);
    SB_EACH (inst, globals)
        if (inst->op == SpvOpSpecConstantTrue || inst->op == SpvOpSpecConstantFalse ||
            inst->op == SpvOpSpecConstant)
            SB_PUSH(&shader->arena, shader->spec_constants,
                    (struct sb_spec_constant){.inst = inst, .name = sb_name(module, inst->id)});
    if (!shader->spec_constants.count)
        return;

    uint32_t *index_after = sb_alloc(&shader->arena, module->id_count, sizeof *index_after);
    for (uint32_t i = 0; i < shader->spec_constants.count; i++)
        index_after[shader->spec_constants.items[i].inst->id] = i + 1;
    SB_EACH (inst, module->insts) {
        bool numbers =
            inst->op == SpvOpDecorate && inst->words[2] == SpvDecorationSpecId && inst->length > 3;
        bool names = sb_debug_op(module, inst) == SB_DEBUG(GlobalVariable);
        uint32_t id = numbers ? inst->words[1] : names ? sb_debug_operand(inst, 7) : 0;
        if (id >= module->id_count || !index_after[id])
            continue;
        struct sb_spec_constant *constant = &shader->spec_constants.items[index_after[id] - 1];
        const char *name = names ? sb_debug_string(module, inst, 0) : NULL;
        if (numbers)
            constant->decoration = inst;
        else if (!constant->name && name && *name)
            constant->name = name;
    }
}

struct reading {
    struct sb_shader *shader;
    const void *code;
    size_t size;
};

static void read_shader(void *context)
{
    const struct reading *reading = context;
    struct sb_shader *shader = reading->shader;
    struct sb_module module = {0};
    shader->readable =
        sb_module_parse(&shader->arena, reading->code, reading->size, &module, &shader->findings);
    if (!shader->readable)
        return;
    shader->module = module;
    sb_find_sources(&shader->arena, &shader->module, &shader->sources);
    sb_check(&shader->arena, &shader->module, &shader->findings);
    find_sites(shader);
    find_spec_constants(shader);
}

void sb_hash_code(char hash[17], const void *code, size_t size)
{
    (void)snprintf(hash, 17, "%016" PRIx64, XXH3_64bits(code, size));
}

struct sb_shader *sb_shader_read(const void *code, size_t size)
{
    struct sb_shader *shader = calloc(1, sizeof *shader);
    if (!shader)
        return NULL;
    sb_hash_code(shader->hash, code, size);
    if (sb_arena_run(&shader->arena, read_shader, &(struct reading){shader, code, size}))
        return shader;
    sb_shader_free(shader);
    return NULL;
}

void sb_shader_free(struct sb_shader *shader)
{
    while (shader) {
        struct sb_shader *stripped = shader->stripped;
        sb_arena_free(&shader->arena);
        free(shader);
        shader = stripped;
    }
}

bool sb_is_debug_constant(const struct sb_shader *shader, const struct sb_spec_constant *constant,
                          struct sb_constant_rule rule)
{
    bool is_bool = constant->inst->op != SpvOpSpecConstant;
    if (!is_bool && !sb_is_int32_type(&shader->module, constant->inst->words[1]))
        return false;
    if (constant->name && strcmp(constant->name, SB_CONSTANT_NAME) == 0)
        return true;
    if (!constant->decoration || constant->decoration->words[3] != rule.spec_id)
        return false;
    return rule.any_name || (is_bool && !constant->name);
}

bool sb_has_debug_constant(const struct sb_shader *shader, struct sb_constant_rule rule)
{
    SB_EACH (constant, shader->spec_constants)
        if (sb_is_debug_constant(shader, constant, rule))
            return true;
    return false;
}
