#include "tests/spirv/variables/fuzz.h"

#include "spirv/passes/rewrite.h"
#include "spirv/sites/planner.h"
#include "tests/support/files.h"
#include "tests/support/promises.h"

#include <stdlib.h>
#include <string.h>

#define LAST_LINE 35

struct job {
    struct sb_arena arena;
    const uint8_t *data;
    size_t size;
};

static struct sb_shader *read_shader(const char *name)
{
    struct blob code = load_shader(name);
    struct sb_shader *shader = sb_shader_read(code.data, code.size);
    free(code.data);
    return shader;
}

static void run(void (*work)(void *), const uint8_t *data, size_t size)
{
    struct job job = {.data = data, .size = size};
    PROMISE(sb_arena_run(&job.arena, work, &job));
    sb_arena_free(&job.arena);
}

static const char *as_text(struct job *job)
{
    return sb_format(&job->arena, "%.*s", (int)job->size, job->size ? (const char *)job->data : "");
}

struct sb_words module_with_condition(struct sb_arena *arena, const char *condition)
{
    static struct sb_shader *shader;
    shader = shader ? shader : read_shader("stops");
    struct sb_breakpoint breakpoint;
    struct sb_words words = {0};
    if (sb_parse_breakpoint(arena, sb_format(arena, "stops.comp:%d if %s", LAST_LINE, condition),
                            &breakpoint))
        return words;
    struct sb_plan plan = {0};
    sb_make_plan(
        arena, shader, shader->module.entry_points.items,
        &(struct sb_plan_options){.locals = true, .samples = 1, .breakpoints = {&breakpoint, 1, 1}},
        &plan);
    PROMISE(plan.notes.count && !!plan.notes.items->line == (plan.sites.count == 1));
    PROMISE(!!plan.notes.items->line == !plan.notes.items->message);
    if (plan.sites.count)
        words = sb_rewrite(arena, shader, &(struct sb_rewrite_options){.plan = &plan});
    sb_arena_free(&plan.arena);
    return words;
}

static void try_condition(void *context)
{
    struct job *job = context;
    struct sb_breakpoint breakpoint;
    const char *fault = sb_parse_breakpoint(&job->arena, as_text(job), &breakpoint);
    PROMISE(fault ? *fault
                  : (breakpoint.place.function ? *breakpoint.place.function
                                               : breakpoint.place.line && *breakpoint.place.file));

    struct sb_words words = module_with_condition(&job->arena, as_text(job));
    struct sb_module module = {0};
    PROMISE(!words.count ||
            sb_module_parse(&job->arena, words.items, words.count * sizeof *words.items, &module,
                            &(struct sb_findings){0}));
}

void fuzz_condition(const uint8_t *data, size_t size)
{
    run(try_condition, data, size);
}

static const struct sb_plan *plan_of(struct sb_arena *arena, size_t choice)
{
    static const char *const names[] = {"calls",     "calls-optimized", "aggregates", "widths",
                                        "encodings", "pointers",        "described",  "printing"};
    static struct sb_shader *shaders[SB_COUNT(names)];
    static struct sb_plan plans[SB_COUNT(names)];
    choice %= SB_COUNT(names);
    if (!shaders[choice]) {
        shaders[choice] = read_shader(names[choice]);
        sb_make_plan(
            arena, shaders[choice], shaders[choice]->module.entry_points.items,
            &(struct sb_plan_options){
                .breaks = true, .prints = true, .locals = true, .samples = 2, .printf_lines = 2},
            &plans[choice]);
    }
    return &plans[choice];
}

static uint32_t *as_words(struct job *job, size_t count)
{
    uint8_t *bytes = sb_alloc(&job->arena, count, sizeof(uint32_t));
    for (size_t i = 0; job->size && i < count * sizeof(uint32_t); i++)
        bytes[i] = job->data[i % job->size];
    return (uint32_t *)(void *)bytes;
}

static void try_record(void *context)
{
    struct job *job = context;
    const struct sb_plan *plan = plan_of(&job->arena, job->size);
    uint32_t *words = as_words(job, plan->layout.counter_words);
    uint32_t *rings = as_words(job, plan->layout.ring_words);
    SB_EACH (planned, plan->sites) {
        struct sb_planned_site site = *planned;
        site.format = as_text(job);
        struct sb_site_reader reader = {.window = words[site.channel.window]};
        uint64_t hits = sb_context_new_hits(&site.channel, words, &reader);
        struct sb_harvest harvest =
            sb_context_peek(&job->arena, &site.channel, words, rings, reader, hits);
        PROMISE(harvest.payloads.count <= hits && harvest.payloads.count <= site.channel.slots);
        PROMISE(is_safe_text(
            report_of(&job->arena, plan, &site, as_words(job, sb_payload_words(plan, &site)))));
    }
}

void fuzz_record(const uint8_t *data, size_t size)
{
    run(try_record, data, size);
}
