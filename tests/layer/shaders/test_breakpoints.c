/* The setting break_at. Each run is 64 invocations of stops.comp. */
#include "tests/support/layer/fixture.h"

#define LAST "stops.comp:35"

static uint64_t hits_of(const char *lead, const char *rest)
{
    json_object *hits = logged("hit");
    uint64_t count = 0;
    for (size_t i = 0; i < json_object_array_length(hits); i++)
        if (strcmp(at(hits, text("/%zu/breakpoint", i)), text("%s%s", lead, rest)) == 0)
            count += strtoull(at(hits, text("/%zu/count", i)), NULL, 10);
    return count;
}

struct expectation {
    const char *text;
    unsigned hits;
};

static void expect_hits(const char *shader, const char *lead, const struct expectation *expected,
                        size_t count)
{
    const char *all = "";
    for (size_t i = 0; i < count; i++)
        all = text("%s,%s%s", all, lead, expected[i].text);
    set("BREAK_AT", all);
    set("SAMPLES", "0");
    START(0);
    run(compute(shader), 64, 0, 0);
    assert_json(logged("breakpoint"), "", "[]");
    for (size_t i = 0; i < count; i++) {
        uint64_t hits = hits_of(lead, expected[i].text);
        if (hits != expected[i].hits)
            FAIL("%s: %s was hit %llu times", shader, expected[i].text, (unsigned long long)hits);
    }
}

LAYER_TEST(a_breakpoint_fires_once_each_time_that_its_line_is_reached)
{
    static const struct expectation lines[] = {
        {"9", 32 * 2 + 64 * 2},
        {"21", 64},
        {"22", 64},
        {"23", 64 * 3},
        {"29", 64 * 3},
        {"31", 64},
        {"34", 32},
        {"35", 64},
        {"25", 64}, /* an optimizer leaves no code for the `continue` */
    };
    START(0);
    run(compute("stops"), 64, 0, 0);
    uint32_t results[64];
    memcpy(results, gpu.data, sizeof results);
    assert_int_equal(inbox.count, 0);

    const char *const builds[] = {"stops", "stops-opline", "stops-optimized"};
    for (size_t i = 0; i < COUNT(builds); i++) {
        expect_hits(builds[i], "stops.comp:", lines, COUNT(lines) - (i == 2));
        assert_memory_equal(gpu.data, results, sizeof results);
    }
}

LAYER_TEST(a_breakpoint_stops_before_its_line_runs)
{
    set("BREAK_AT", "C:\\Project\\STOPS.comp:21 if global_id.x == 7");
    const char *const builds[] = {"stops", "stops-optimized", "stops-old", "stops-opline"};
    for (size_t i = 0; i < COUNT(builds); i++) {
        START(0);
        gpu.data[7] = 100;
        run(compute(builds[i]), 64, 0, 0);
        const char *hit = only_message("hit")->text;
        assert_contains(
            hit,
            "stops.comp:21: breakpoint in main(), hit 1 time\n   21 |     total = total + 5u;");
        assert_value(hit, 0, "total", "100");
        assert_json(logged("hit"), "/0/kind", "breakpoint");
    }
}

LAYER_TEST(conditions_choose_the_invocations)
{
    static const struct expectation conditions[] = {
        {"true", 64},
        {"id > 64", 0},
        {"gl_GlobalInvocationID.x < 10", 10},
        {"centred < -30", 2},
        {"1 + 2 * id - 4 / 2 == 9", 1},
        {"centred % 5 == -2", 7},
        {"even && !(id >= 8 || centred == -32)", 3},
        {"even == (id < 2)", 32},
        {"body.at.x >= 60.5", 3},
        {"-body.at.b == id", 64},
        {"body.at.zx + body.at.xz == 0", 64},
        {"body.at * 2 != body.at + body.at", 0},
        {"body.mass[1] > 1e1 && body.mass[0] == .5f", 53},
        {"body.mass[id] > 0", 3},
        {"!(body.mass[centred] > 100)", 3},
        {"id > 2 || body.mass[id] > 1.5", 62},
        {"12 / centred == 0", 64 - 25},
        {"isnan(ratio)", 1},
        {"isinf(body.at * ratio) && push.first == 0", 3},
        {"any(isnan(body.at * ratio))", 2},
        {"any(isinf(body.at))", 0},
    };
    expect_hits("stops", LAST " if ", conditions, COUNT(conditions));
    /* Those on the scalars that the line reads. */
    expect_hits("stops-optimized", LAST " if ", conditions, 6);
}

LAYER_TEST(a_line_without_code_moves_and_says_so_once)
{
    set("BREAK_AT", "stops.comp:20");
    START(0);
    compute("stops");
    VkPipeline pipeline = compute("stops");
    assert_string_equal(only_message("setting")->text,
                        "the breakpoint \"stops.comp:20\" moves to stops.comp:21 in main(), since "
                        "line 20 has no code");
    run(pipeline, 64, 0, 0);
    assert_contains(hit_at("stops.comp:21"), "hit 64 times");
    assert_json(logged("breakpoint"), "/0/watched", "true");
}

LAYER_TEST(a_condition_that_cannot_be_evaluated_says_why_and_costs_no_other_hit)
{
    static const char *const faults[][2] = {
        {"i > 0", "there is no i here; in scope are id, centred, ratio, even, body, total, left, "
                  "push, global_id"},
        {"body.weight > 0", "Body has no member weight; it has at, mass"},
        {"body.at.w > 0", "a vector of 3 components has no .w"},
        {"body.mass[3] > 0", "the index 3 is not from 0 to 2"},
        {"body > 0", "body gives a Body"},
        {"body.at > 0", "use any(), all() or a component"},
        {"id", "a condition needs one bool"},
        {"even + 1 > 0", "+ cannot take a bool"},
        {"isnan(id)", "isnan needs a float"},
        {"id > 5000000000", "does not fit in 32 bits"},
        {"push.second > 0", "push is unavailable: the shader never reads it"},
    };
    for (size_t i = 0; i < COUNT(faults); i++) {
        set("BREAK_AT", text(LAST " if %s, stops.comp:21", faults[i][0]));
        START(0);
        VkPipeline pipeline = compute("stops");
        assert_contains(only_message("unwatched")->text, "cannot be set at " LAST " in main(): ");
        assert_contains(only_message("unwatched")->text, faults[i][1]);
        run(pipeline, 64, 0, 0);
        assert_int_equal(logged_hits(), 64);
        stop();
        assert_int_equal(inbox.count, 2);
    }
}

LAYER_TEST(a_syntax_error_is_reported_at_once)
{
    set("BREAK_AT", LAST " if id >, stops.comp:21, stops.comp:21");
    START(0);
    assert_contains(only_message("setting")->text,
                    "\"" LAST " if id >\" of break_at is not set: expected a name");
    run(compute("stops"), 64, 0, 0);
    assert_int_equal(logged_hits(), 64);
}

LAYER_TEST(a_breakpoint_that_matches_nothing_is_named_when_the_device_goes)
{
    const char *const misses[] = {"tops.comp:21", "stops.comp:999"};
    for (size_t i = 0; i < COUNT(misses); i++) {
        set("BREAK_AT", misses[i]);
        START(0);
        run(compute("stops"), 64, 0, 0);
        assert_int_equal(inbox.count, 0);
        stop();
        assert_contains(only_message("unwatched")->text,
                        text("\"%s\" has matched no shader", misses[i]));
        assert_json(logged("breakpoint"), "/0/watched", "false");
    }
}

LAYER_TEST(breakpoints_follow_the_setting_shaders_and_not_debugging)
{
    set("BREAK_AT", LAST);
    set("DEBUGGING", "off");
    START(0);
    run(compute("stops"), 64, 0, 0);
    assert_int_equal(logged_hits(), 64);
    set("SHADERS", "!stops.comp");
    START(0);
    run(compute("stops"), 64, 0, 0);
    assert_int_equal(logged_hits(), 0);
}
