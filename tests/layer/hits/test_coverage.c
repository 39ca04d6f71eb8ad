/* The setting coverage. tests/oracle/covered.py judges lines and branches at large. */
#include "tests/support/layer/fixture.h"

#include <stdlib.h>

#define WAYS "ways.comp"
#define MODES 6

/* Its last event. */
static json_object *coverage_of(const char *file)
{
    json_object *events = logged("coverage");
    for (size_t i = json_object_array_length(events); i--;)
        if (strstr(at(events, text("/%zu/file", i)), file))
            return json_object_array_get_idx(events, i);
    fail_msg("%s has no coverage", file);
    return NULL;
}

static bool lists(json_object *event, const char *key, unsigned line)
{
    json_object *lines = json_object_object_get(event, key);
    for (size_t i = 0; i < json_object_array_length(lines); i++)
        if (number_at(lines, text("/%zu", i)) == line)
            return true;
    return false;
}

/* `mode` is the highest that has run, or -1. */
static void assert_lines(const char *file, int mode)
{
    struct blob source = read_file(text("%s/tests/shaders/coverage/%s", SOURCE_FOLDER, file));
    json_object *event = coverage_of(file);
    char *rest = source.data;
    unsigned judged = 0;
    for (unsigned line = 1; rest; line++) {
        const char *mark = strstr(strsep(&rest, "\n"), "// runs ");
        if (!mark)
            continue;
        bool has_run = strtol(mark + strlen("// runs "), NULL, 10) <= mode;
        if (lists(event, "reached", line) != has_run || lists(event, "missed", line) == has_run)
            fail_msg("%s:%u after mode %d: %s", file, line, mode, at(event, ""));
        judged++;
    }
    assert_true(judged > 0);
    free(source.data);
}

/* The values of that key in all items of a list that are at the marker's line. */
static const char *at_line(const char *list, const char *marker, const char *key)
{
    const char *line = strrchr(place_of("coverage/" WAYS, marker), ':') + 1;
    json_object *items = json_object_object_get(coverage_of(WAYS), list);
    const char *values = "";
    for (size_t i = 0; i < json_object_array_length(items); i++)
        if (strcmp(at(items, text("/%zu/line", i)), line) == 0)
            values = text("%s%s", values, at(items, text("/%zu/%s", i, key)));
    return values;
}

#define assert_taken(marker, expected)                                                             \
    assert_string_equal(at_line("branches", marker, "taken"), expected)
#define assert_reached(marker, expected)                                                           \
    assert_string_equal(at_line("asserts", marker, "reached"), expected)

static uint32_t run_modes(const char *shader, bool judges)
{
    VkPipeline pipeline = compute(shader);
    memset(gpu.data, 0, 64 * sizeof *gpu.data);
    gpu.data[64] = 3;
    for (int mode = -1; mode < MODES; mode++) {
        if (mode >= 0)
            run(pipeline, 1, mode, 0);
        if (judges) {
            assert_lines(WAYS, mode);
            assert_lines("scale.glsl", mode);
        }
    }
    return gpu.data[37] << 16 | gpu.data[38];
}

LAYER_TEST(lines_are_missed_until_they_run_and_results_stay_the_same)
{
    START(0);
    uint32_t plain = run_modes("coverage-ways", false);
    assert_length(logged("coverage"), 0);
    stop();
    const char *const builds[] = {"coverage-ways", "coverage-ways-lines",
                                  "coverage-ways-optimized"};
    set("COVERAGE", "true");
    for (size_t i = 0; i < COUNT(builds); i++) {
        START(0);
        assert_int_equal(run_modes(builds[i], true), plain);
        assert_int_equal(inbox.count, 0);
        assert_length(
            json_object_object_get(json_object_array_get_idx(logged("shader"), 0), "sites"), 3);
        stop();
    }
}

LAYER_TEST(each_way_of_a_branch_is_taken_or_not)
{
    set("COVERAGE", "true");
    START(0);
    VkPipeline pipeline = compute("coverage-ways");
    run(pipeline, 1, 0, 0);
    assert_taken("// switch", "[true,false,false,false]");
    assert_taken("// loop", "[false,true]");
    assert_taken("// return", "[true,false]");
    run(pipeline, 1, 2, 0);
    assert_taken("// switch", "[true,true,false,false]");
    run(pipeline, 1, 4, 0);
    assert_taken("// switch", "[true,true,true,false]");
    assert_taken("// loop", "[true,true]");
    assert_taken("// first assert", "");
}

LAYER_TEST(an_assert_is_reached_when_it_is_tested)
{
    set("COVERAGE", "true");
    START(0);
    VkPipeline pipeline = compute("coverage-ways");
    assert_reached("// first assert", "false");
    run(pipeline, 1, 0, 0);
    assert_reached("// first assert", "true");
    assert_reached("// second assert", "false");
    assert_reached("// through a function", "false");
    run(pipeline, 1, 4, 0);
    assert_reached("// second assert", "true");
    assert_reached("// through a function", "true");
    assert_int_equal(logged_hits(), 0);
    stop();

    set("DEBUGGING", "off");
    START(0);
    run(compute("coverage-ways"), 1, 0, 0);
    assert_lines(WAYS, 0);
    assert_reached("// first assert", "false");
}

LAYER_TEST(only_news_is_logged_and_the_text_only_once)
{
    set("COVERAGE", "true");
    START(0);
    run(compute("coverage-ways"), 1, 0, 0);
    run(compute("coverage-ways"), 1, 0, 0);
    stop();
    json_object *events = logged("coverage");
    assert_length(events, 3);
    assert_contains(at(events, "/0/text"), "uint scale(uint value)");
    assert_contains(at(events, "/1/text"), "void fail()");
    assert_json(events, "/2/text", "null");
    assert_json(events, "/2/text_hash", at(events, "/1/text_hash"));
    assert_string_not_equal(at(events, "/0/text_hash"), at(events, "/1/text_hash"));
}

LAYER_TEST(a_pipeline_that_adds_nothing_to_others_of_its_shader_logs_nothing)
{
    set("COVERAGE", "true");
    START(0);
    VkPipeline first = compute("coverage-ways");
    VkPipeline second = compute("coverage-ways");
    run(first, 1, 0, 0);
    run(first, 1, 2, 0);
    size_t count = json_object_array_length(logged("coverage"));
    run(second, 1, 2, 0);
    assert_length(logged("coverage"), count);
    run(second, 1, 9, 0);
    assert_taken("// switch", "[false,true,false,true]");
}

LAYER_TEST(a_shader_with_no_lines_counts_its_blocks)
{
    set("COVERAGE", "true");
    START(0);
    VkPipeline pipeline = compute("coverage-ways-bare");
    run(pipeline, 1, 0, 0);
    run(pipeline, 1, 5, 0);
    json_object *events = logged("coverage");
    assert_json(events, "/0/file", "null");
    assert_json(events, "/0/blocks_reached", "0");
    assert_in_range(number_at(events, "/1/blocks_reached"), 1,
                    number_at(events, "/2/blocks_reached") - 1);
    assert_true(number_at(events, "/2/blocks_reached") < number_at(events, "/2/blocks"));
}

LAYER_TEST(an_assert_with_no_line_is_known_by_its_word)
{
    set("COVERAGE", "true");
    START(0);
    run(compute("coverage-ways-bare"), 1, 0, 0);
    json_object *events = logged("coverage");
    json_object *shaders = logged("shader");
    /* Only the first assert of main() runs. fail() comes after it in the module. */
    for (int i = 0; i < 3; i++) {
        const char *item = text("/1/unplaced_asserts/%d", i);
        assert_json(events, text("%s/word", item), at(shaders, text("/0/sites/%d/word", i)));
        assert_json(events, text("%s/reached", item), i ? "false" : "true");
    }
}

LAYER_TEST(a_break_in_a_block_that_nothing_leads_to_never_runs)
{
    set("COVERAGE", "true");
    START(0);
    run(compute("coverage-dead"), 1, 0, 0);
    assert_json(logged("shader"), "/0/sites/0/line", "2");
    assert_json(coverage_of("dead.comp"), "/reached", "[1]");
    assert_json(coverage_of("dead.comp"), "/asserts", "[{\"line\":2,\"reached\":false}]");
}

LAYER_TEST(probes_may_fill_several_words_however_the_address_comes)
{
    const char *const settings[][2] = {{"ADDRESSING", "baked"},
                                       {"ADDRESSING", "pushed"},
                                       {"ATTRIBUTION", "command"},
                                       {"ON_HIT", "pause"}};
    set("COVERAGE", "true");
    for (size_t i = 0; i < COUNT(settings); i++) {
        set(settings[i][0], settings[i][1]);
        START(0);
        run(compute("coverage-wide"), 1, 50, 0);
        assert_int_equal(gpu.data[0], 51);
        for (int branch = 0; branch < 56; branch++)
            assert_json(coverage_of("wide.comp"), text("/branches/%d/taken", branch),
                        branch == 50 ? "[true,false]" : "[false,true]");
        stop();
    }
}

LAYER_TEST(a_switch_may_choose_by_64_bits)
{
    set("COVERAGE", "true");
    START(.gpu.features = &(VkPhysicalDeviceFeatures){.shaderInt64 = VK_TRUE});
    VkPipeline pipeline = compute("coverage-long-cases");
    run(pipeline, 1, 1, 1);
    assert_json(coverage_of("long-cases"), "/branches/0/taken", "[false,false,true]");
    run(pipeline, 1, 1, 2);
    assert_json(coverage_of("long-cases"), "/branches/0/taken", "[true,false,true]");
}

static void assert_leaves(const char *fragment)
{
    for (int mode = 0; mode < 2; mode++) {
        draw_triangle("triangle-vert", fragment, 0, mode);
        assert_int_equal(covered_pixels(), mode * TRIANGLE_PIXELS);
        if (mode == 0)
            assert_lines("leave.frag", mode);
    }
    json_object *event = coverage_of("leave.frag");
    assert_true(lists(event, "reached", 18));
    assert_true(lists(event, "missed", 16));
}

LAYER_TEST(a_discarded_fragment_counts_as_far_as_it_came_and_a_helper_not_at_all)
{
    set("COVERAGE", "true");
    START(0);
    assert_leaves("coverage-discard");
}

LAYER_TEST(so_does_a_demoted_one)
{
    set("COVERAGE", "true");
    START(.gpu = {VK_API_VERSION_1_3, .device_next = &(VkPhysicalDeviceVulkan13Features){
                                          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                          .shaderDemoteToHelperInvocation = VK_TRUE}});
    assert_leaves("coverage-demote");
}

LAYER_TEST(it_follows_shaders_and_asks_for_a_log)
{
    set("COVERAGE", "true");
    set("SHADERS", "wide.comp");
    START(0);
    run(compute("coverage-ways-bare"), 1, 0, 0);
    assert_length(logged("coverage"), 0);
    stop();

    set("LOG", "");
    START(0);
    compute("coverage-wide");
    assert_contains(only_message("setting")->text, "set `log` too");
}
