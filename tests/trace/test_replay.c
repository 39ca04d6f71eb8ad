/* Traces of many modules, with no device: the code that writes them must be valid, and the replay
 * must take whatever a stray write may have left in their buffers. */
#include "report/trace.h"
#include "spirv/passes/rewrite.h"
#include "spirv/replay/replay.h"
#include "spirv/sites/planner.h"
#include "tests/support/unit.h"

#include <stdlib.h>

#define ROOM 40
#define RECORDS 60

static const char *const modules[] = {
    "calls",          "calls-optimized",    "aggregates",        "widths",
    "encodings",      "pointers",           "described",         "printing",
    "trace-rounds",   "trace-rounds-lines", "trace-rounds-bare", "trace-memory",
    "trace-demoting", "trace-screen",       "trace-copies"};

static struct sb_shader *plan_trace(const char *name, bool loops, struct sb_plan *plan)
{
    static struct sb_trace_request request;
    struct blob code = load_shader(name);
    struct sb_shader *shader = sb_shader_read(code.data, code.size);
    free(code.data);
    assert_null(sb_parse_trace_request(&arena, "true", &request));
    const struct sb_plan_options options = {.breaks = true,
                                            .locals = true,
                                            .samples = 1,
                                            .scatters_stores = loops,
                                            .tracing = {&request, 1, ROOM}};
    sb_make_plan(&arena, shader, shader->module.entry_points.items, &options, plan);
    assert_true(plan->tracing.is_on);
    return shader;
}

UNIT_TEST(both_ways_of_writing_give_valid_modules)
{
    for (size_t i = 0; i < 2 * COUNT(modules); i++) {
        struct sb_plan plan = {0};
        struct sb_shader *shader = plan_trace(modules[i / 2], i % 2, &plan);
        struct sb_words words = sb_rewrite(
            &arena, shader, &(struct sb_rewrite_options){.plan = &plan, .remove_debug_info = true});
        assert_valid_spirv(words.items, words.count * sizeof *words.items);
        sb_arena_free(&plan.arena);
        sb_shader_free(shader);
    }
}

static void add_record(struct sb_words *words, const struct sb_trace_record *record,
                       uint64_t *random)
{
    for (uint32_t i = 0; i < record->vectors * SB_VECTOR_WORDS; i++) {
        uint32_t value = (uint32_t)next_random(random);
        bool is_tag = i % SB_VECTOR_WORDS == SB_VECTOR_PAYLOAD;
        SB_PUSH(&arena, *words,
                is_tag      ? record->first_vector + 1 + i / SB_VECTOR_WORDS
                : value % 8 ? value >> 3 & 1
                            : value);
    }
}

static void put_trace(struct sb_json to, const void *trace)
{
    sb_put_trace(to, trace);
}

static size_t count_steps(struct sb_replay replay, struct sb_words words, size_t gap)
{
    struct sb_arena scratch = {0};
    replay.vectors = (struct sb_trace_vectors){words.items, words.count / SB_VECTOR_WORDS, gap};
    const struct sb_trace *trace = sb_replay(&arena, &scratch, replay);
    sb_arena_free(&scratch);
    assert_in_range(trace->steps.count, 0, ROOM + 2);
    for (size_t i = 1; i < trace->values.count; i++)
        assert_true(trace->values.items[i - 1].id < trace->values.items[i].id);
    assert_non_null(sb_json_line(&arena, put_trace, trace));
    return trace->steps.count;
}

/* Records in the module's order, with some left out and some repeated, make sense for a while. */
UNIT_TEST(any_records_replay)
{
    uint64_t random = 1;
    for (size_t i = 0; i < COUNT(modules); i++) {
        struct sb_plan plan = {0};
        struct sb_shader *shader = plan_trace(modules[i], false, &plan);
        const struct sb_trace_records *records = &plan.tracing.records;
        struct sb_replay replay = {calloc(1, sizeof(struct sb_script)), shader, .plan = &plan};
        size_t steps = 0;
        for (int round = 0; round < 20; round++) {
            struct sb_words words = {0};
            for (size_t n = 0, next = 0; n < RECORDS;
                 n++, next = next_random(&random) % 4 ? next + 1 : next_random(&random))
                add_record(&words, &records->items[next % records->count], &random);
            steps += count_steps(replay, words, round % 4 ? next_random(&random) % RECORDS : 0);
        }
        assert_true(steps > 0);
        assert_int_equal(count_steps(replay, (struct sb_words){0}, 0) < steps, true);
        sb_free_script(replay.script);
        sb_arena_free(&plan.arena);
        sb_shader_free(shader);
    }
}

UNIT_TEST(a_request_splits_at_its_last_if)
{
    static const char *const cases[][2] = {{"pixel(1, 2)", NULL},
                                           {"if diff > 1", NULL},
                                           {"a.frag if(x)", "a.frag"},
                                           {"what if.frag  IF x", "what if.frag"}};
    struct sb_trace_request request;
    for (size_t i = 0; i < COUNT(cases); i++) {
        assert_null(sb_parse_trace_request(&arena, cases[i][0], &request));
        assert_string_equal(request.glob ? request.glob : "none",
                            cases[i][1] ? cases[i][1] : "none");
        assert_int_equal(sb_is_history(&request), i == 0);
    }
    uint64_t random = 1;
    for (int round = 0; round < 2000; round++) {
        static const char *const pieces[] = {"if", " ",          "(",  ")", "a",
                                             "*",  "pixel(1,2)", "\t", "i", "\xff"};
        const char *input = "";
        for (unsigned count = next_random(&random) % 7; count--;)
            input = sb_format(&arena, "%s%s", input, pieces[next_random(&random) % COUNT(pieces)]);
        const char *fault = sb_parse_trace_request(&arena, input, &request);
        assert_true(fault ? *fault : request.condition && (!request.glob || *request.glob));
    }
}
