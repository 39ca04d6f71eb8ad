#include "spirv/rewrite.h"

#include "spirv/passes.h"
#include "spirv/twin.h"

struct sb_words sb_rewrite(struct sb_arena *arena, const struct sb_shader *shader,
                           const struct sb_rewrite_options *options)
{
    if (shader->stripped)
        return sb_rewrite_twin(arena, shader, options);
    struct sb_builder b;
    sb_builder_init(&b, arena, &shader->module);
    if (options->constant != SB_CONSTANT_KEEP)
        sb_pass_freeze_constant(&b, shader, options->constant_rule,
                                options->constant == SB_CONSTANT_TRUE);
    if (options->remove_debug_info)
        sb_pass_remove_debug_info(&b);
    if (options->remove_breaks || options->probe)
        sb_pass_remove_breaks(&b);
    struct sb_push_block pushed = {0};
    if (options->probe)
        pushed = sb_pass_instrument(&b, options->probe, options->forbid_device_scope);
    if (b.changed && shader->findings.seen[SB_RULE_STRAY_RESET])
        sb_pass_remove_stray_resets(&b);
    if (b.changed || shader->sites.count)
        sb_pass_tidy_extensions(&b);
    struct sb_words words = b.changed ? sb_builder_write(&b) : (struct sb_words){0};
    if (pushed.variable)
        sb_switch_push_block(&pushed, &shader->module, words);
    return words;
}
