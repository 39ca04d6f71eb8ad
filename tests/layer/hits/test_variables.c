/* Call stacks, and the variables of their frames. */
#include "tests/support/layer/fixture.h"

#define NOT_SET "<unavailable: it has not been set yet>"
#define STALE "<unavailable: the optimizer may have hidden a later assignment; last known "

static const char *hit_of(VkPipeline pipeline, uint32_t first, uint32_t second)
{
    inbox.count = 0;
    run(pipeline, 1, first, second);
    return only_message("hit")->text;
}

LAYER_TEST(a_helper_names_the_line_that_did_call_it)
{
    START(0);
    const char *const builds[] = {"calls", "calls-optimized", "calls-old", "calls-opline"};
    for (size_t i = 0; i < COUNT(builds); i++) {
        VkPipeline pipeline = compute(builds[i]);
        const char *hit = hit_of(pipeline, 10, 0);
        assert_string_equal(frames_of(hit), "leaf:11 main:24");
        assert_value(hit, 0, "value", "10");
        assert_lacks(names_in(hit, 1), "b");

        hit = hit_of(pipeline, 20, 0);
        assert_string_equal(frames_of(hit), "leaf:11 main:25");
        assert_value(hit, 0, "depth", "2");
        assert_value(hit, 1, "a", "11");

        hit = hit_of(pipeline, 21, 0);
        assert_string_equal(frames_of(hit), "leaf:11 middle:18 main:27");
        assert_value(hit, 1, "own", "(21, 0.5)");
        assert_value(hit, 1, "total", "21");
        assert_contains(value_in(hit, 1, "doubled"), "<unavailable: ");
        assert_value(hit, 2, "b", "21");
        assert_int_equal(gpu.data[1], 11 + 22 + 65 + 3);
    }
}

LAYER_TEST(a_frame_has_its_parameters_its_locals_and_the_globals_that_it_uses)
{
    START(0);
    const char *hit = hit_of(compute("calls"), 21, 0);
    assert_contains(hit, "\n  invocation (0, 0, 0)\n"
                         "    #0 leaf at calls.comp:11\n"
                         "         value = 21\n"
                         "         limit = 21\n"
                         "         depth = 3\n"
                         "    #1 middle at calls.comp:18\n");
    assert_string_equal(names_in(hit, 1), "total doubled own push");
    assert_value(hit, 1, "push",
                 "{first = 21, second = <unavailable: the shader never reads it>, never_pushed = "
                 "<unavailable: the shader never reads it>}");
    assert_json(logged("hit"), "/0/samples/0/stack/1/locals/2",
                "{\"name\":\"own\",\"type\":\"vec2\",\"value\":[21,0.5]}");
    assert_json(logged("hit"), "/0/samples/0/stack/2/locals/2",
                "{\"name\":\"c\",\"type\":\"uint\",\"value\":null,\"unavailable\":\"it has not "
                "been set yet\"}");
}

LAYER_TEST(without_locals_or_without_names_there_is_still_a_stack)
{
    START(0);
    const char *hit = hit_of(compute("calls-stripped"), 21, 0);
    assert_int_equal(count_occurrences(hit, "\n    #"), 3);
    assert_string_equal(names_in(hit, 0), "");

    set("LOCALS", " Off ");
    START(0);
    hit = hit_of(compute("calls"), 21, 0);
    assert_string_equal(frames_of(hit), "leaf:11 middle:18 main:27");
    assert_lacks(hit, " = ");
}

LAYER_TEST(only_what_is_in_scope_and_set_is_shown)
{
    START(0);
    const char *const builds[] = {"scopes", "scopes-optimized", "scopes-old"};
    for (size_t i = 0; i < COUNT(builds); i++) {
        VkPipeline pipeline = compute(builds[i]);
        const char *hit = hit_of(pipeline, 0, 0);
        assert_value(hit, 0, "x", "1");
        assert_value(hit, 0, "seed", "2.5");
        assert_contains(value_in(hit, 0, "push"), "{first = 0, second = 0, ");
        /* glslang 12 puts these two in the block of their first use. */
        if (i < 2) {
            assert_value(hit, 0, "both", "3");
            assert_contains(value_in(hit, 0, "maybe"), "<unavailable: ");
        }
        assert_contains(value_in(hit, 0, "partly"), ">, 4, <unavailable: ");
        assert_lacks(names_in(hit, 0), "gone");
        assert_lacks(names_in(hit, 0), "later");
        if (i == 0) {
            assert_value(hit, 0, "unset", NOT_SET);
            assert_value(hit, 0, "never_set", NOT_SET);
        }
        if (i == 0)
            assert_value(hit_of(pipeline, 0, 1), 0, "maybe", "1");
        hit = hit_of(pipeline, 1, 0);
        assert_value(hit, 0, "x", "0.5");
        assert_int_equal(count_occurrences(hit, "   x "), 1);
    }
}

LAYER_TEST(with_only_names_a_namesake_is_not_guessed)
{
    START(0);
    const char *hit = hit_of(compute("scopes-opline"), 0, 0);
    assert_value(hit, 0, "x", "<unavailable: several variables have this name>");
    assert_value(hit, 0, "both", "3");
    assert_value(hit, 0, "partly", "(" NOT_SET ", 4, " NOT_SET ")");
}

LAYER_TEST(aggregates_are_shown_whole_or_say_what_is_missing)
{
    START(0);
    const char *hit = hit_of(compute("aggregates"), 0, 9);
    assert_value(hit, 0, "flags", "(true, false)");
    assert_value(hit, 0, "m", "[(1, 2, 3), (4, 5, 6)]");
    assert_value(hit, 0, "outer",
                 "{inner = [{ok = true, at = (-1, 2)}, {ok = false, at = (3, -4)}], weight = 0.1}");
    assert_value(hit, 0, "odd", "(NaN, Infinity, -Infinity, -0)");
    assert_value(hit, 0, "sized", "[0, 1, 4, 9]");
    assert_value(hit, 0, "grid", "[[0, 1, 2], [10, 11, 12]]");
    assert_contains(value_in(hit, 0, "many"), ", 30, 31, ... 68 more not shown]");
    assert_value(hit, 0, "half_filled", "[" NOT_SET ", " NOT_SET ", 2, 3]");
    assert_value(hit, 0, "left_early", "[0, 1, 2, 3]");

    json_object *locals = NULL;
    json_pointer_get(logged("hit"), "/0/samples/0/stack/0/locals", &locals);
    assert_json(locals, "/1/type", "mat2x3");
    assert_json(locals, "/2/value/inner/1", "{\"ok\":false,\"at\":[3,-4]}");
    assert_json(locals, "/3/value", "[\"NaN\",\"Infinity\",\"-Infinity\",-0.0]");
    assert_json(locals, "/5/type", "int[2][3]");
    assert_json(locals, "/6/type", "int[100]");
    assert_json(locals, "/6/cut", "true");
    assert_json(locals, "/7/value", "[null,null,2,3]");
}

LAYER_TEST(an_array_has_the_length_that_the_pipeline_gives_it)
{
    START(0);
    const int32_t n = 3;
    const VkSpecializationInfo info = {1, &(VkSpecializationMapEntry){1, 0, sizeof n}, sizeof n,
                                       &n};
    assert_value(hit_of(keep(gpu_compute(&gpu, "aggregates", &info)), 0, 0), 0, "sized",
                 "[0, 1, 4, 9, 16, 25]");
}

LAYER_TEST(what_other_compilers_describe_is_read_and_what_is_wrong_is_not_shown)
{
    set("CHECK", "off");
    START(0);
    run(compute("described"), 1, 0, 0);
    const char *hit = hit_at("b.slang:101");
    assert_lacks(hit, "text of a.slang");
    assert_string_equal(frames_of(hit), "Ray.trace:101 main:20");
    assert_value(hit, 0, "this", "{Base = {tag = 2}, at = (1, 2, 3)}");
    assert_value(hit, 1, "mode", "Fast (2)");
    assert_value(hit, 1, "length", "3");
    assert_value(hit, 1, "image", "<Texture2D<float3>>");
    assert_value(hit, 1, "updated", "{at = (1, 4, 3)}");
    assert_value(hit, 1, "lost", "<unavailable: it is unset or optimized out>");
    assert_value(hit, 1, "undef", "<unavailable: it was optimized out>");
    assert_value(hit, 1, "mistyped", "<unavailable: its debug info does not match its type>");
    assert_value(hit, 1, "outside", "<unavailable: its debug info does not match its type>");
    assert_value(hit, 1, "shifted", "<unavailable: its debug expression cannot be followed>");
    assert_value(hit, 1, "forked",
                 "<unavailable: the debug info does not say which value is current>");
    assert_contains(value_in(hit, 1, "half_set"), "optimized out>, 2, <unavailable");
    json_object *locals = NULL;
    json_pointer_get(logged("hit"), "/0/samples/0/stack/1/locals", &locals);
    assert_json(locals, "/0",
                "{\"name\":\"mode\",\"type\":\"Mode\",\"value\":2,\"text\":\"Fast (2)\"}");
    assert_json(locals, "/1/type", "Metres");
    assert_json(locals, "/2/type", "Box<float3>");

    assert_string_equal(frames_of(hit_at("b.slang:3")), "inlined:3 main:21");
    assert_value(hit_at("b.slang:3"), 0, "param", "1");
    assert_string_equal(frames_of(hit_at("b.slang:4")), "inlined:4 main:22");
    assert_contains(value_in(hit_at("b.slang:4"), 0, "param"), "<unavailable: ");
    assert_string_equal(frames_of(hit_at("b.slang:23")), "main:23");
    assert_string_equal(frames_of(hit_at("b.slang:24")), "main:24");
}

LAYER_TEST(the_wrapper_of_an_hlsl_entry_point_is_hidden)
{
    set("BREAK_AT", "wrapped.hlsl:6");
    START(0);
    const char *hit = hit_of(compute("wrapped"), 0, 0);
    assert_string_equal(frames_of(hit), "helper:6 main:12");
    assert_value(hit, 0, "pair", "(3, 0.5)");
    assert_value(hit, 1, "id", "(0, 0, 0)");
}

LAYER_TEST(a_value_that_the_optimizer_has_left_stale_is_not_shown_as_current)
{
    START(0);
    const char *hit = hit_of(compute("reassigned"), 3, 4);
    assert_value(hit, 0, "again", "3");
    assert_value(hit, 0, "once", "8");

    /* These modules have spirv-opt's stray DebugNoScope, and nothing else to rewrite. */
    set("DRIVER_DEBUG_INFO", "strip");
    set("BREAK_AT", "reassigned.comp:15");
    START(0);
    hit = hit_of(compute("reassigned-no-break"), 3, 4);
    assert_value(hit, 0, "again", STALE "4>");
    assert_value(hit, 0, "once", "8");
    assert_json(logged("hit"), "/0/samples/0/stack/0/locals/2/value", "null");
    assert_json(logged("hit"), "/0/samples/0/stack/0/locals/2/last_known", "4");
    assert_value(hit_of(compute("reassigned-no-text"), 3, 4), 0, "once", STALE "8>");

    set("BREAK_AT", "reassigned.comp:15 if again == 4");
    START(0);
    compute("reassigned-no-break");
    assert_contains(only_message("unwatched")->text, "again is unavailable: the optimizer may");
}
