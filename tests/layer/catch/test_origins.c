/* What a report says of where a bad value came from, and how sure it is. */
#include "tests/support/layer/resources.h"

#define GOOD_INDEX 3

static const char *place_in(json_object *root, const char *pointer)
{
    return text("%s:%s", at(root, text("%s/file", pointer)), at(root, text("%s/line", pointer)));
}

#define ONE(marker) (place_of("catch/one.comp", marker) + strlen("catch/"))
#define LARGE(marker) (place_of("catch/large.comp", marker) + strlen("catch/"))

LAYER_TEST(a_report_has_the_origin_its_operands_its_callers_and_the_write)
{
    set("CATCH", "all");
    START(0);
    VkPipeline pipeline = compute("catch-one");
    run(pipeline, 5, 2, GOOD_INDEX);
    assert_int_equal(inbox.count, 0);
    run(pipeline, 5, 0, GOOD_INDEX);
    const struct message *message = only_message("catch");
    assert_int_equal(message->severity, VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT);
    assert_contains(message->text,
                    text("%s: infinity made by 1 / 0, written to ", ONE("// ratio")));
    assert_contains(message->text, "5 times");
    assert_contains(message->text, "return SCALE / below;");
    json_object *events = logged("catch");
    assert_length(events, 1);
    assert_string_equal(place_in(events, "/0/escape"), ONE("data.f[1]"));
    assert_json(events, "/0/count", "5");
    assert_json(events, "/0/submit", "1");
    assert_json(events, "/0/samples/0/stack/1/function", "main");
    assert_length(logged("hit"), 0);
}

LAYER_TEST(any_nan_also_reports_one_that_is_discarded)
{
    set("CATCH", "any-nan");
    START(0);
    VkPipeline pipeline = compute("catch-one");
    run(pipeline, 1, 2, GOOD_INDEX);
    assert_int_equal(inbox.count, 0);
    run(pipeline, 1, 0, GOOD_INDEX);
    assert_length(logged("catch"), 1);
    assert_string_equal(place_in(logged("catch"), "/0"), ONE("// discarded"));
}

LAYER_TEST(a_shader_with_no_lines_is_reported_by_hash_function_and_instruction)
{
    set("CATCH", "inf");
    START(0);
    run(compute("catch-one-names"), 1, 0, GOOD_INDEX);
    json_object *events = logged("catch");
    const char *report = only_message("catch")->text;
    assert_contains(report, text("shader %s, word %s in ratio()", at(events, "/0/shader"),
                                 at(events, "/0/word")));
    assert_contains(report, "FDiv");
    assert_contains(report, "%below");
}

LAYER_TEST(a_value_that_came_in_is_reported_with_its_resource)
{
    set("CATCH", "nan");
    START(.gpu.features =
              &(VkPhysicalDeviceFeatures){.shaderStorageBufferArrayDynamicIndexing = VK_TRUE});
    struct resources resources = open_resources();
    run_with_resources(&resources, compute_with_resources(&resources, "planted-bounds", NULL), 16,
                       true, 0);
    assert_contains(only_message("catch")->text,
                    "NaN that came in by texture photo (set 1, binding 1)");
    assert_json(logged("catch"), "/0/resource",
                "{\"kind\":\"texture\",\"name\":\"photo\",\"set\":1,\"binding\":1}");
    close_resources(&resources);
}

LAYER_TEST(the_origin_is_found_among_more_suspects_than_a_word_has_bits)
{
    set("CATCH", "inf");
    START(0);
    VkPipeline pipeline = compute("planted-large");
    run(pipeline, 1, 0, 0);
    assert_int_equal(inbox.count, 0);
    run(pipeline, 1, 33, 0);
    assert_string_equal(place_in(logged("catch"), "/0"), LARGE("// last step"));
    assert_length(logged("catch"), 1);
    assert_json(logged("catch"), "/0/samples/0/operands", "[1,0]");
}

LAYER_TEST(two_origins_of_one_value_are_both_reported_as_such)
{
    set("CATCH", "inf");
    START(0);
    run(compute("planted-large"), 1, 2, 3);
    json_object *events = logged("catch");
    assert_length(events, 2);
    for (int i = 0; i < 2; i++)
        assert_json(events, text("/%d/origins", i), "2");
    assert_true(number_at(events, "/0/word") != number_at(events, "/1/word"));
}

static json_object *overflow_in_large(uint32_t bug)
{
    set("CATCH", "inf");
    START(0);
    run(compute("planted-large"), 1, bug, 0);
    assert_length(logged("catch"), 1);
    return json_object_array_get_idx(logged("catch"), 0);
}

LAYER_TEST(unwatched_arithmetic_is_named_only_where_it_is_the_one_candidate)
{
    json_object *event = overflow_in_large(50);
    assert_json(event, "/operation", "FMul");
    assert_string_equal(place_in(event, ""), LARGE("// one product"));
}

LAYER_TEST(several_candidates_are_listed_and_none_is_chosen)
{
    json_object *event = overflow_in_large(51);
    assert_json(event, "/operation", "null");
    assert_json(event, "/candidates/0/operation", "FAdd");
    assert_json(event, "/candidates/1/operation", "FMul");
    assert_contains(inbox.messages->text, "origins=all");
}

LAYER_TEST(an_operation_that_only_passes_it_on_is_not_blamed)
{
    json_object *event = overflow_in_large(52);
    assert_contains(at(event, "/message"), "infinity passed on by sqrt(");
    assert_json(event, "/candidates/0/operation", "FMul");
}

LAYER_TEST(origins_all_tells_the_candidates_apart)
{
    set("ORIGINS", "all");
    json_object *event = overflow_in_large(51);
    assert_json(event, "/operation", "FMul");
    assert_json(event, "/samples/0/operands", "[1e+20,1e+20]");
}

LAYER_TEST(faults_past_the_last_tally_are_reported_or_counted_as_dropped)
{
    enum {
        FAULTS = 36,
        GROUPS = 10
    };
    set("CATCH", "bounds");
    START(0);
    VkPipeline pipeline = compute("planted-large");
    VkCommandBuffer commands = gpu_begin(&gpu);
    for (uint32_t i = 0; i < FAULTS; i++) {
        gpu_push(&gpu, commands, 100 + i, 0);
        gpu_dispatch(commands, pipeline, GROUPS);
    }
    gpu_end(commands);
    gpu_run(&gpu, commands);
    stop();
    uint64_t total = 0;
    const char *const kinds[] = {"catch", "dropped"};
    for (size_t kind = 0; kind < COUNT(kinds); kind++)
        for (size_t i = 0; i < json_object_array_length(logged(kinds[kind])); i++)
            total += number_at(logged(kinds[kind]), text("/%zu/count", i));
    assert_int_equal(total, FAULTS * GROUPS);
    assert_json(logged("dropped"), "/0/what", "catch");
}
