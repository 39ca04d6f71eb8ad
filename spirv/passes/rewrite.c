#include "spirv/passes/rewrite.h"

#include "spirv/ir/addresses.h"
#include "spirv/passes/debug_module.h"
#include "spirv/passes/passes.h"

static struct sb_words make_live(struct sb_arena *arena, const struct sb_shader *shader,
                                 const struct sb_rewrite_options *options,
                                 const struct sb_control_block *control_block,
                                 struct sb_words words)
{
    struct sb_words roots = {0};
    SB_EACH (constant, shader->spec_constants)
        if (sb_is_debug_constant(shader, constant, options->constant_rule))
            SB_PUSH(arena, roots, constant->inst->id);
    struct sb_module module = sb_reparse(arena, words);
    struct sb_builder b;
    sb_builder_init(&b, arena, &module);
    const char *static_use = sb_pass_live(&b, control_block, roots);
    if (options->static_use)
        *options->static_use = static_use;
    return sb_builder_write(&b);
}

struct sb_words sb_rewrite(struct sb_arena *arena, const struct sb_shader *shader,
                           const struct sb_rewrite_options *options)
{
    if (shader->stripped)
        return sb_rewrite_debug_module(arena, shader, options);
    struct sb_builder b;
    sb_builder_init(&b, arena, &shader->module);
    if (options->plan)
        b.bound += options->plan->flags->words;
    if (options->constant != SB_CONSTANT_KEEP)
        sb_pass_freeze_constant(&b, shader, options->constant_rule,
                                options->constant == SB_CONSTANT_TRUE);
    if (options->remove_debug_info)
        sb_pass_remove_debug_info(&b);
    if (options->remove_breaks || options->plan)
        sb_pass_remove_breaks(&b);
    struct sb_push_block pushed = {0};
    struct sb_control_block control_block = {0};
    const struct sb_plan *plan = options->plan;
    if (plan) {
        uint32_t scope = sb_use_addresses(&b, options->forbid_device_scope);
        if (plan->control.is_on)
            control_block = sb_declare_control_block(&b, &plan->control, scope);
        if (plan->sites.count)
            pushed = sb_pass_instrument(&b, plan, scope, &control_block);
        sb_pass_remove_lines_outside_blocks(&b);
    }
    if (b.changed && shader->findings.seen[SB_RULE_STRAY_RESET])
        sb_pass_remove_stray_resets(&b);
    if (b.changed || shader->sites.count)
        sb_pass_tidy_extensions(&b);
    struct sb_words words = b.changed ? sb_builder_write(&b) : (struct sb_words){0};
    if (pushed.variable)
        sb_switch_push_block(&pushed, &shader->module, words);
    return plan && plan->control.is_live ? make_live(arena, shader, options, &control_block, words)
                                         : words;
}
