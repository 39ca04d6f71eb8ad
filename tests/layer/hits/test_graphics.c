/* Hits in vertex and fragment shaders. */
#include "tests/support/layer/fixture.h"

LAYER_TEST(a_clean_draw_is_quiet)
{
    START(0);
    draw_triangle("triangle-vert", "triangle-frag", 0, 0);
    assert_int_equal(covered_pixels(), TRIANGLE_PIXELS);
    assert_int_equal(inbox.count, 0);
    assert_length(logged("shader"), 2);
}

LAYER_TEST(a_vertex_hit_names_vertex_and_instance)
{
    START(0);
    draw_triangle("triangle-vert", "triangle-frag", VERTEX_2, 0);
    const struct message *message = only_message("hit");
    assert_contains(message->text, place_of("triangle.vert", "DebugAssert"));
    assert_contains(message->text, "vertex shader of pipeline 0x");
    assert_contains(message->text, ", draw 0 of ");
    assert_contains(message->text, "\n  vertex 2, instance 7");
    assert_contains(message->text, "note: a GPU may shade a vertex more than once");
    assert_json(logged("hit"), "/0/may_repeat", "true");
    assert_json(logged("hit"), "/0/samples/0/invocation",
                "{\"vertex_index\":2,\"instance_index\":7}");
}

LAYER_TEST(a_fragment_hit_names_its_pixel)
{
    START(0);
    draw_triangle("triangle-vert", "triangle-frag", 0, ONE_PIXEL);
    const struct message *message = only_message("hit");
    assert_contains(message->text, place_of("triangle.frag", "// one pixel"));
    assert_contains(message->text, "\n  fragment (3.5, 5.5, 0.25, 1)");
    assert_json(logged("hit"), "/0/stage", "fragment");
    assert_lacks(message->text, "more than once");
    assert_lacks(at(logged("hit"), "/0"), "may_repeat");
    assert_json(logged("hit"), "/0/samples/0/invocation/frag_coord", "[3.5,5.5,0.25,1]");
}

LAYER_TEST(helper_invocations_do_not_count)
{
    START(0);
    draw_triangle("triangle-vert", "triangle-frag", 0, EVERY_PIXEL);
    assert_int_equal(logged_hits(), TRIANGLE_PIXELS);
}

LAYER_TEST(demoted_invocations_do_not_count)
{
    VkPhysicalDeviceVulkan13Features features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .shaderDemoteToHelperInvocation = VK_TRUE};
    START(.gpu = {.api_version = VK_API_VERSION_1_3, .device_next = &features});
    draw_triangle("triangle-vert", "triangle-demote", 0, EVERY_PIXEL);
    assert_int_equal(covered_pixels(), CANVAS_SIZE);
    assert_int_equal(logged_hits(), CANVAS_SIZE);
}

LAYER_TEST(both_stages_of_glslang_12_hit_in_one_draw)
{
    START(0);
    draw_triangle("triangle-vert-old", "triangle-frag-old", VERTEX_2, ONE_PIXEL);
    assert_int_equal(inbox.count, 2);
    assert_contains(inbox.messages[0].text, place_of("triangle.vert", "DebugAssert"));
    assert_contains(inbox.messages[1].text, place_of("triangle.frag", "// one pixel"));
}

LAYER_TEST(the_image_is_the_same_with_and_without_the_layer)
{
    uint32_t images[2][CANVAS_SIZE * CANVAS_SIZE];
    for (int with = 0; with < 2; with++) {
        START(.activation = with ? BY_INSTANCE_LAYERS : NOT_AT_ALL,
              .gpu.api_version = VK_API_VERSION_1_3);
        draw_triangle("triangle-vert-opline", "triangle-frag-opline", VERTEX_2, EVERY_PIXEL);
        assert_int_equal(covered_pixels(), TRIANGLE_PIXELS);
        assert_int_equal(inbox.count, with ? 2 : 0);
        memcpy(images[with], gpu.data, sizeof images[with]);
    }
    assert_memory_equal(images[0], images[1], sizeof images[0]);
}

LAYER_TEST(without_vertex_stores_fragments_still_report)
{
    spy.hide_vertex_stores = true;
    START(0);
    draw_triangle("triangle-vert", "triangle-frag", VERTEX_2, ONE_PIXEL);
    assert_int_equal(inbox.count, 2);
    assert_string_equal(inbox.messages[0].id, "SHADERBREAK-unwatched");
    assert_contains(inbox.messages[0].text, "vertexPipelineStoresAndAtomics");
    assert_contains(hit_at(place_of("triangle.frag", "// one pixel")), "hit 1 time");
}

LAYER_TEST(breakpoints_in_both_stages_take_their_own_ids_and_show_variables)
{
    set("BREAK_AT", "triangle.vert:11 if gl_VertexIndex == 1 && instance_index == 7,"
                    "triangle.frag:19 if frag_coord.x + gl_FragCoord.y >= 16 && wave < 2");
    START(0);
    draw_triangle("triangle-vert", "triangle-frag", 0, 0);
    assert_value(hit_at("triangle.vert:11"), 0, "corner", "(1, 0)");
    /* The pixels on the diagonal, without the helpers beyond it. */
    assert_contains(hit_at("triangle.frag:19"), "hit 16 times");
    assert_string_equal(names_in(hit_at("triangle.frag:19"), 0), "wave push");
}
