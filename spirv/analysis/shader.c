#include "spirv/analysis/shader.h"

#include "spirv/analysis/source_sites.h"
#include "spirv/check/check.h"
#include "spirv/check/generators.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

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
    if (shader->readable) {
        shader->module = module;
        sb_find_sources(&shader->arena, &shader->module, &shader->sources);
        sb_check(&shader->arena, &shader->module, &shader->findings);
        sb_find_source_sites(&shader->arena, &shader->module, &shader->sources, &shader->sites,
                             &shader->prints);
        find_spec_constants(shader);
    }
    sb_name_generator(&shader->arena, module.generator, &shader->findings);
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
