#include "spirv/passes/rewrite.h"

#include "spirv/ir/addresses.h"
#include "spirv/passes/strip.h"

static void remove_unwanted(struct sb_rewriting *r)
{
    if (r->options->remove_debug_info)
        sb_remove_debug_info(r->b);
    if (r->options->remove_breaks || r->plan)
        sb_remove_breaks(r->b);
}

static void declare_addresses(struct sb_rewriting *r)
{
    r->scope = sb_use_addresses(r->b, r->options->forbid_device_scope);
    if (r->plan->control.is_on)
        r->control_block = sb_declare_control_block(r->b, &r->plan->control, r->scope);
}

static void finish_entry_point(struct sb_rewriting *r)
{
    sb_finish_entry_point(&r->inputs);
    if (r->plan->depth_test == SB_DEPTH_MADE_EARLY)
        SB_DECLARE(r->b, SB_SECTION_EXECUTION_MODES, SpvOpExecutionMode,
                   sb_entry_function(&r->inputs), SpvExecutionModeEarlyFragmentTests);
}

static void tidy(struct sb_rewriting *r)
{
    if (r->plan)
        sb_remove_lines_outside_blocks(r->b);
    if (r->b->changed && r->shader->findings.seen[SB_RULE_STRAY_RESET])
        sb_remove_stray_resets(r->b);
    if (r->b->changed || r->shader->sites.count)
        sb_tidy_extensions(r->b);
}

static void write_words(struct sb_rewriting *r)
{
    if (r->b->changed)
        r->words = sb_builder_write(r->b);
    sb_switch_push_block(&r->transport.address.pushed, &r->shader->module, r->words);
}

enum need {
    NOTHING,
    A_PLAN,
    SITES
};

static const struct {
    void (*run)(struct sb_rewriting *r);
    enum need need;
} passes[] = {
    {sb_pass_freeze_constant, NOTHING},
    {remove_unwanted, NOTHING},
    {sb_pass_fix_positions, NOTHING},
    {declare_addresses, A_PLAN},
    {sb_pass_set_flags, SITES},
    {sb_pass_declare_trace, SITES},
    {sb_pass_instrument, SITES},
    {sb_pass_cover, SITES},
    {sb_pass_sanitize, SITES},
    {sb_pass_trace, SITES},
    {sb_pass_weigh_branches, SITES},
    {sb_pass_keep_unrolling, SITES},
    {finish_entry_point, SITES},
    {tidy, NOTHING},
    {write_words, NOTHING},
    {sb_pass_live, A_PLAN},
};

static struct sb_words run_passes(struct sb_arena *arena, const struct sb_shader *shader,
                                  const struct sb_rewrite_options *options)
{
    const struct sb_plan *plan = options->plan;
    struct sb_builder b;
    sb_builder_init(&b, arena, &shader->module);
    struct sb_rewriting r = {
        &b, shader, options, plan,
        .inputs = {&b, .entry = plan ? plan->entry : NULL,
                   .needs_uniform_lengths = plan && plan->needs_uniform_lengths}};
    /* The plan has given out these ids. */
    b.bound += plan ? plan->flags->words : 0;
    enum need met = !plan ? NOTHING : sb_writes_context(plan) ? SITES : A_PLAN;
    for (size_t i = 0; i < SB_COUNT(passes); i++)
        if (passes[i].need <= met)
            passes[i].run(&r);
    return r.words;
}

/* Stripping comes last and on the written words, so that no pass needs to know of it. */
static struct sb_words strip_again(struct sb_arena *arena, struct sb_words words,
                                   struct sb_build_id build)
{
    struct sb_module rewritten = sb_reparse(arena, words);
    struct sb_module bare = sb_bare_module(arena, &rewritten);
    struct sb_builder b;
    sb_builder_init(&b, arena, &bare);
    sb_pass_add_build_id(&b, build);
    return sb_builder_write(&b);
}

static struct sb_words rewrite_debug_module(struct sb_arena *arena,
                                            const struct sb_shader *debug_module,
                                            const struct sb_rewrite_options *options)
{
    bool freezes = options->constant != SB_CONSTANT_KEEP &&
                   sb_has_debug_constant(debug_module, options->constant_rule);
    if (!options->inject_debug_module && !options->plan && !freezes) {
        /* The debug module's names may have shown that an unnamed constant is not ours. */
        struct sb_rewrite_options own = *options;
        own.constant = SB_CONSTANT_KEEP;
        return run_passes(arena, debug_module->stripped, &own);
    }

    struct sb_words words = run_passes(arena, debug_module, options);
    if (!words.count) {
        words.count = words.capacity = debug_module->module.word_count;
        words.items = sb_copy(arena, debug_module->module.words, words.count, sizeof *words.items);
    }
    if (options->inject_debug_module)
        return words;
    /* Tools below may look for symbols too. */
    struct sb_build_id build = {0};
    if (!options->remove_debug_info)
        build = sb_build_id_of(&debug_module->stripped->module);
    return strip_again(arena, words, build);
}

struct sb_words sb_rewrite(struct sb_arena *arena, const struct sb_shader *shader,
                           const struct sb_rewrite_options *options)
{
    struct sb_words words = shader->stripped ? rewrite_debug_module(arena, shader, options)
                                             : run_passes(arena, shader, options);
    return !words.count && *sb_shipped(shader)->replaced ? sb_shipped_words(arena, shader) : words;
}

struct sb_words sb_shipped_words(struct sb_arena *arena, const struct sb_shader *shader)
{
    const struct sb_module *own = &sb_shipped(shader)->module;
    return (struct sb_words){.items =
                                 sb_copy(arena, own->words, own->word_count, sizeof *own->words),
                             .count = own->word_count};
}
