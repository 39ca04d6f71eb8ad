#include "tests/spirv/check/fuzz.h"

#include "report/event.h"
#include "spirv/check/check.h"
#include "spirv/passes/rewrite.h"
#include "spirv/sites/planner.h"
#include "tests/support/promises.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Work that is repeated for each entry point or site stops here, to keep the runs short. */
#define MAX_REPEATS 4

struct job {
    struct sb_arena arena;
    const struct sb_shader *shader;
    const struct sb_entry_point *entry;
    struct sb_plan plan;
};

static void word_findings(void *context)
{
    struct job *job = context;
    SB_EACH (finding, job->shader->findings.list) {
        struct sb_event event = {.kind = SB_EVENT_FINDING,
                                 .finding = {job->shader->hash, finding, NULL}};
        PROMISE(!strpbrk(sb_event_text(&job->arena, &event), "\x1b\r\n\a\b"));
    }
}

static void write_unchanged(void *context)
{
    struct job *job = context;
    const struct sb_module *module = &job->shader->module;
    struct sb_builder b;
    sb_builder_init(&b, &job->arena, module);
    struct sb_words words = sb_builder_write(&b);
    PROMISE(words.count == module->word_count);
    PROMISE(memcmp(words.items, module->words, words.count * sizeof *words.items) == 0);
}

static bool finds_semantic_use(const struct sb_module *module)
{
    SB_EACH (inst, module->insts)
        if (sb_semantic_use(module, inst, SB_NOT_SEMANTIC_SETS))
            return true;
    return false;
}

static void strip(void *context)
{
    struct job *job = context;
    struct sb_rewrite_options options = {.remove_debug_info = true};
    struct sb_words words = sb_rewrite(&job->arena, job->shader, &options);
    if (!words.count)
        return;
    struct sb_module stripped = {0};
    struct sb_findings findings = {0};
    if (!sb_module_parse(&job->arena, words.items, words.count * sizeof *words.items, &stripped,
                         &findings))
        broken(findings.list.items[0].message);
    sb_check(&job->arena, &stripped, &findings);
    PROMISE(findings.seen[SB_RULE_UNDEFINED_ID] <=
            job->shader->findings.seen[SB_RULE_UNDEFINED_ID]);
}

static void instrument(void *context)
{
    struct job *job = context;
    const struct sb_shader *shader = job->shader;
    struct sb_plan_options wanted = {
        .breaks = true, .prints = true, .locals = true, .samples = 2, .printf_lines = 2};
    wanted.covers = shader->module.word_count % 3 == 0;
    bool is_controlled = shader->module.word_count % 2;
    wanted.control =
        (struct sb_control_plan){is_controlled, is_controlled, .gates_breaks = is_controlled};
    wanted.constant_rule.spec_id = SB_DEFAULT_CONSTANT_ID;
    SB_EACH (source, shader->sources.list) {
        struct sb_breakpoint breakpoint;
        const char *text = sb_format(
            &job->arena, "%s:%zu%s", source->file, shader->module.word_count % 32,
            shader->module.bound % 2 ? " if i > 1 || v.x < 0.5"
                                     : " show data[i]; scene.lights[id]; tables[which]; gl_in[1]");
        if (!wanted.breakpoints.count && !sb_parse_breakpoint(&job->arena, text, &breakpoint))
            SB_PUSH(&job->arena, wanted.breakpoints, breakpoint);
    }
    const struct sb_plan *plan = &job->plan;
    sb_make_plan(&job->arena, shader, job->entry, &wanted, &job->plan);
    struct sb_rewrite_options options = {
        .constant = is_controlled ? SB_CONSTANT_FALSE : SB_CONSTANT_TRUE,
        .constant_rule = wanted.constant_rule,
        .remove_breaks = true,
        .remove_debug_info = sb_has_invalid_debug_info(&shader->findings) ||
                             sb_debug_info_needs_relaxed(&shader->module),
        .plan = sb_has_work(plan) && !plan->obstacle ? plan : NULL,
    };
    PROMISE(sb_rewrite(&job->arena, shader, &options).count || !options.plan);
    for (size_t i = 0; options.plan && i < plan->sites.count && i < MAX_REPEATS; i++) {
        const struct sb_planned_site *site = &plan->sites.items[i];
        PROMISE(is_safe_text(
            report_of(&job->arena, plan, site,
                      sb_alloc(&job->arena, sb_payload_words(plan, site), sizeof(uint32_t)))));
    }
}

static void quote_sources(void *context)
{
    struct job *job = context;
    const struct sb_shader *shader = job->shader;
    for (size_t i = 0; i < shader->sources.list.count && i < MAX_REPEATS; i++) {
        const char *file = shader->sources.list.items[i].file;
        const char *text = sb_embedded_text(&job->arena, &shader->module, &shader->sources, file);
        uint32_t line = i < shader->sites.count ? shader->sites.items[i].position.line : 2;
        const char *quoted = text ? sb_source_line(&job->arena, text, file, line) : NULL;
        PROMISE(!quoted || !strchr(quoted, '\n'));
        struct sb_excerpt around = sb_find_excerpt(&job->arena, text, file, line);
        PROMISE(!quoted || !around.text ||
                strcmp(quoted, sb_excerpt_lines(&job->arena, &around, line, line)) == 0);
    }
}

static void run(void (*work)(void *), const struct sb_shader *shader,
                const struct sb_entry_point *entry)
{
    struct job job = {.shader = shader, .entry = entry};
    PROMISE(sb_arena_run(&job.arena, work, &job) || job.arena.failure);
    sb_arena_free(&job.plan.arena);
    sb_arena_free(&job.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct sb_shader *shader = sb_shader_read(data, size);
    PROMISE(shader);
    PROMISE(shader->readable || shader->findings.list.count == 1);
    run(word_findings, shader, NULL);
    if (shader->readable) {
        PROMISE(shader->module.has_semantic_use == finds_semantic_use(&shader->module));
        run(write_unchanged, shader, NULL);
        run(strip, shader, NULL);
        run(quote_sources, shader, NULL);
        for (size_t i = 0; i < shader->module.entry_points.count && i < MAX_REPEATS; i++)
            run(instrument, shader, &shader->module.entry_points.items[i]);
    }
    sb_shader_free(shader);
    return 0;
}
