#include "spirv/passes/debug_module.h"

#include "spirv/ir/operands.h"
#include "spirv/passes/strip.h"

#include <string.h>

/* The instructions of the functions that the semantic hash counts by their place. */
static bool is_counted(const struct sb_builder *b, const struct sb_inst *inst)
{
    return !sb_is_removed(b, inst) && !sb_is_plain_declaration(inst) && !sb_is_variable(inst);
}

static const struct sb_inst *skip_to_counted(const struct sb_builder *b, const struct sb_inst *inst)
{
    const struct sb_inst *end = b->module->insts.items + b->module->insts.count;
    while (inst < end && !is_counted(b, inst))
        inst++;
    return inst < end ? inst : NULL;
}

static const uint32_t *pair_offsets(struct sb_arena *arena, const struct sb_module *debug_module,
                                    const struct sb_module *stripped)
{
    struct sb_builder from;
    struct sb_builder to;
    sb_builder_init(&from, arena, debug_module);
    sb_builder_init(&to, arena, stripped);
    sb_pass_strip(&from);
    sb_pass_strip(&to);

    uint32_t *offsets = sb_alloc(arena, debug_module->insts.count, sizeof *offsets);
    const struct sb_inst *partner =
        skip_to_counted(&to, sb_section(stripped, SB_SECTION_FUNCTIONS).items);
    struct sb_insts functions = sb_section(debug_module, SB_SECTION_FUNCTIONS);
    SB_EACH (inst, functions) {
        if (!partner)
            break;
        /* What only the debug module has goes with the next instruction that both have. */
        offsets[inst - debug_module->insts.items] = sb_offset(stripped, partner);
        if (is_counted(&from, inst))
            partner = skip_to_counted(&to, partner + 1);
    }
    return offsets;
}

struct keeping {
    struct sb_shader *debug_module;
    const char *path;
    const uint32_t *offsets;
};

static void keep_in_debug_module(void *context)
{
    const struct keeping *keeping = context;
    struct sb_shader *debug_module = keeping->debug_module;
    debug_module->debug_module_path = sb_copy_string(&debug_module->arena, keeping->path);
    debug_module->stripped_offsets = sb_copy(&debug_module->arena, keeping->offsets,
                                             debug_module->module.insts.count, sizeof(uint32_t));
}

void sb_adopt_stripped(struct sb_arena *arena, struct sb_shader *debug_module, const char *path,
                       struct sb_shader *stripped)
{
    struct keeping keeping = {debug_module, path,
                              pair_offsets(arena, &debug_module->module, &stripped->module)};
    if (!sb_arena_run(&debug_module->arena, keep_in_debug_module, &keeping))
        sb_arena_fail(arena, debug_module->arena.failure);
    memcpy(debug_module->hash, stripped->hash, sizeof debug_module->hash);
    debug_module->stripped = stripped;
}
