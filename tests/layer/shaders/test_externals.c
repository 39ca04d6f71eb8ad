/* What conditions and samples see besides the locals: buffers, constants, inputs and outputs. */
#include "tests/support/layer/fixture.h"

enum {
    DATA,
    SCENE,
    RARE,
    RESULTS,
    TABLES,
    BINDINGS
};

#define INVOCATIONS 8
#define STEPS 4
#define NOBODY 99
#define LIGHTS_WORD 12
#define PART_WORDS 256

/* The buffers of sights.comp and bindless.comp. Each is bound only as far as the shader uses it. */
static struct {
    struct buffer buffer;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
} own;

static VkDescriptorType type_of(uint32_t binding)
{
    return binding == SCENE ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static uint32_t *bind(uint32_t binding, uint32_t element, uint32_t words)
{
    size_t first = (size_t)(binding + element) * PART_WORDS;
    VkDescriptorBufferInfo range = {own.buffer.handle, first * sizeof(uint32_t),
                                    words * sizeof(uint32_t)};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  NULL,
                                  own.set,
                                  binding,
                                  element,
                                  1,
                                  type_of(binding),
                                  .pBufferInfo = &range};
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
    return own.buffer.words + first;
}

static void make_layout(void)
{
    VkDescriptorSetLayoutBinding bindings[BINDINGS];
    VkDescriptorBindingFlags flags[BINDINGS];
    for (uint32_t i = 0; i < BINDINGS; i++) {
        bindings[i] = (VkDescriptorSetLayoutBinding){i, type_of(i), i == TABLES ? 4 : 1,
                                                     VK_SHADER_STAGE_COMPUTE_BIT, NULL};
        flags[i] = VK_DESCRIPTOR_BINDING_PARTIALLY_BOUND_BIT;
    }
    VkDescriptorSetLayoutBindingFlagsCreateInfo partly = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_BINDING_FLAGS_CREATE_INFO, NULL, BINDINGS, flags};
    VkDescriptorSetLayoutCreateInfo set_layout = {
        VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, &partly, 0, BINDINGS, bindings};
    VK_OK(vkCreateDescriptorSetLayout(gpu.device, &set_layout, NULL, &own.set_layout));
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, 2 * sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, NULL, 0, 1, &own.set_layout, 1, &push};
    VK_OK(vkCreatePipelineLayout(gpu.device, &layout, NULL, &own.layout));
    const VkDescriptorPoolSize sizes[] = {{type_of(SCENE), 1}, {type_of(DATA), 8}};
    VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                       COUNT(sizes), sizes};
    VK_OK(vkCreateDescriptorPool(gpu.device, &pool, NULL, &own.pool));
    VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL,
                                       own.pool, 1, &own.set_layout};
    VK_OK(vkAllocateDescriptorSets(gpu.device, &set, &own.set));
}

static void fill_buffers(bool binds_rare)
{
    own.buffer = gpu_open_buffer(&gpu,
                                 &(VkBufferCreateInfo){VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                                       .size = sizeof(uint32_t) * 8 * PART_WORDS,
                                                       VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                                           VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT},
                                 false);
    uint32_t *data = bind(DATA, 0, 1 + INVOCATIONS);
    for (uint32_t i = 0; i < PART_WORDS; i++)
        data[i] = 99 + i;
    float scene[LIGHTS_WORD + 4 * STEPS] = {1.5F, 0, 0, 0, 1, 2, 0, 0, 3, 4};
    for (uint32_t i = 0; i < 4 * STEPS; i++)
        scene[LIGHTS_WORD + i] = (float)i;
    uint32_t *words = memcpy(bind(SCENE, 0, COUNT(scene)), scene, sizeof scene);
    words[1] = VK_TRUE;
    if (binds_rare)
        *bind(RARE, 0, 1) = 77;
    bind(RESULTS, 0, INVOCATIONS);
    for (uint32_t table = 0; table < 4; table += 2) {
        words = bind(TABLES, table, 1 + INVOCATIONS);
        for (uint32_t i = 0; i <= INVOCATIONS; i++)
            words[i] = 1000 * (table + 1) + i;
    }
}

/* Runs 8 invocations, and gives the sum of their results. Only `second` uses the buffer `rare`. */
static float run_with(const char *shader, const char *breakpoints, uint32_t first, uint32_t second)
{
    set("BREAK_AT", breakpoints);
    need(VK_API_VERSION_1_2, NULL);
    VkPhysicalDeviceVulkan12Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .descriptorBindingPartiallyBound = VK_TRUE, .runtimeDescriptorArray = VK_TRUE,
        .shaderStorageBufferArrayNonUniformIndexing = VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_2, .device_next = &features});
    make_layout();
    fill_buffers(second != NOBODY);
    VkComputePipelineCreateInfo info = gpu_compute_info(&gpu, gpu_module(&gpu, shader));
    info.layout = own.layout;
    info.stage.pSpecializationInfo = &(VkSpecializationInfo){
        1, &(VkSpecializationMapEntry){3, 0, sizeof(int32_t)}, sizeof(int32_t), &(int32_t){STEPS}};
    VkPipeline pipeline = keep(gpu_create_compute(&gpu, info));
    VkCommandBuffer commands = gpu_begin(&gpu);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, own.layout, 0, 1, &own.set, 0,
                            NULL);
    vkCmdPushConstants(commands, own.layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, 2 * sizeof(uint32_t),
                       (const uint32_t[]){first, second});
    gpu_dispatch(commands, pipeline,
                 strcmp(shader, "bindless") == 0 ? INVOCATIONS / 2 : INVOCATIONS / 4);
    gpu_end(commands);
    gpu_run(&gpu, commands);

    float results[INVOCATIONS];
    memcpy(results, own.buffer.words + (size_t)RESULTS * PART_WORDS, sizeof results);
    vkDestroyDescriptorPool(gpu.device, own.pool, NULL);
    vkDestroyPipelineLayout(gpu.device, own.layout, NULL);
    vkDestroyDescriptorSetLayout(gpu.device, own.set_layout, NULL);
    gpu_close_buffer(&gpu, own.buffer);
    float sum = 0;
    for (size_t i = 0; i < INVOCATIONS; i++)
        sum += results[i];
    return sum;
}

static const char *in(const char *file, const char *marker, const char *rest)
{
    return text("%s %s", place_of(text("expressions/%s", file), text("// %s", marker)), rest);
}

static const char *sights(const char *marker, const char *rest)
{
    return in("sights.comp", marker, rest);
}

static const char *last_hit(void)
{
    REQUIRE(inbox.count);
    return inbox.messages[inbox.count - 1].text;
}

#define assert_listed(hit, heading, name, expected)                                                \
    assert_string_equal(listed_in(hit, heading, name), expected)
#define assert_global(name, expected) assert_listed(last_hit(), "globals", name, expected)
#define assert_shown(name, expected) assert_listed(last_hit(), "shown", name, expected)
#define SHARED " (others may have changed it)"
#define UNSET "<unavailable: it has not been set yet>"
#define UNUSED "<unavailable: this invocation has not used its descriptor>"
#define PAST "<unavailable: it lies past what this invocation uses of its buffer>"
#define OUT_OF_RANGE "<unavailable: an index is out of range>"

LAYER_TEST(a_specialization_constant_has_the_application_s_value)
{
    const char *const builds[] = {"sights.comp", "sights-optimized"};
    for (size_t i = 0; i < COUNT(builds); i++) {
        run_with(builds[i],
                 text("%s,%s", sights("last", "if STEPS == 1"),
                      sights("steps", "if STEPS == 4 && TWICE == 8")),
                 0, NOBODY);
        assert_int_equal(logged_hits(), INVOCATIONS);
        assert_contains(only_message("hit")->text, "for (int i = 0; i < STEPS");
        assert_global("STEPS", "4");
        assert_global("TWICE", "8");
        assert_global("HALF", "(0.5, -0.5)");
    }
}

LAYER_TEST(a_sample_has_buffers_and_shared_memory_and_changes_no_result)
{
    float plain = run_with("sights.comp", "", 0, 5);
    assert_int_equal(inbox.count, 0);
    const char *const builds[] = {"sights.comp", "sights-optimized"};
    for (size_t i = 0; i < COUNT(builds); i++) {
        assert_true(run_with(builds[i], sights("last", "if global_id.x == 5"), 0, 5) == plain);
        assert_int_equal(logged_hits(), 1);
        assert_contains(
            listed_in(last_hit(), "globals", "scene"),
            "{exposure = 1.5, is_lit = true, turn = [(1, 2), (3, 4)], lights = [{color = (0, 1, "
            "2), radius = 3}, {color = (4, 5, 6), radius = 7}, "
            "{color = (8, 9, 10), radius = 11}, {color = (12, 13, 14), radius = 15}, " PAST);
        assert_global("data", "[100, 101, 102, 103, ... 4 more not shown]" SHARED);
        assert_global("rare", "{values = [77]}");
        assert_global("tile", "[40, 50, 60, 70]" SHARED);
        assert_global("gl_LocalInvocationID", "(1, 0, 0)");
        assert_contains(listed_in(last_hit(), "globals", "results"),
                        "<unavailable: the shader may only write it>");
    }
    assert_contains(
        at(logged("hit"), "/0/samples/0/globals"),
        "{\"name\":\"tile\",\"type\":\"uint[4]\",\"value\":[40,50,60,70],\"shared\":true}");
}

LAYER_TEST(a_descriptor_is_read_only_by_an_invocation_that_has_used_it)
{
    const char *rest = "if id == 5 show rare.values[0]; rare.values.length()";
    run_with("sights.comp", sights("last", rest), 0, NOBODY);
    assert_shown("rare.values[0]", UNUSED);
    assert_shown("rare.values.length()", UNUSED);
    assert_global("rare", UNUSED);
    run_with("sights.comp",
             text("%s,%s", sights("last", "if rare.values[0] == 77"), sights("last", rest)), 0, 5);
    assert_int_equal(logged_hits(), 2);
    assert_contains(inbox.messages->text, "tests rare only in invocations that have accessed");
    assert_shown("rare.values[0]", "77");
    assert_shown("rare.values.length()", "1");
}

LAYER_TEST(every_read_stays_within_its_buffer)
{
    run_with("sights.comp",
             sights("last",
                    "if id == 5 show data[7]; data[8]; data[int(id) - 6]; data[id << 28]; count; "
                    "scene.lights[id - 2].radius; scene.lights[id - 1].radius; scene.lights[id + "
                    "59]; scene.beyond; tile[id]; tile[id - 2]"),
             0, NOBODY);
    assert_shown("data[7]", "107" SHARED);
    assert_shown("data[8]", OUT_OF_RANGE);
    assert_shown("data[int(id) - 6]", OUT_OF_RANGE);
    assert_shown("data[id << 28]", OUT_OF_RANGE);
    assert_shown("count", "99" SHARED);
    assert_shown("scene.lights[id - 2].radius", "15");
    assert_shown("scene.lights[id - 1].radius", PAST);
    assert_shown("scene.lights[id + 59]", OUT_OF_RANGE);
    assert_contains(listed_in(last_hit(), "shown", "scene.beyond"),
                    "never goes that far into its buffer");
    assert_shown("tile[id]", OUT_OF_RANGE);
    assert_shown("tile[id - 2]", "70" SHARED);
}

LAYER_TEST(a_condition_reaches_what_its_line_is_about_to_read)
{
    run_with("sights.comp", sights("shade", "if scene.lights[light].radius == 11 && id == 0"), 0,
             NOBODY);
    assert_contains(only_message("unwatched")->text, "there is no id here");
    const struct {
        const char *marker, *condition;
        unsigned hits;
    } cases[] = {
        {"shade", "scene.lights[light].radius == 11", INVOCATIONS},
        {"shade", "scene.lights[light + 1].radius > 0", 0},
        {"start", "scene.is_lit && data[global_id.x] > 105", 2},
        {"start",
         "local_id.x == 3 && workgroup_id.x == 1 && gl_WorkGroupSize.x * num_workgroups.x == 8", 1},
        {"start", "SV_GroupIndex == 2", 2},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        run_with("sights.comp", sights(cases[i].marker, text("if %s", cases[i].condition)), 0,
                 NOBODY);
        assert_json(logged("breakpoint"), "", "[]");
        if (logged_hits() != cases[i].hits)
            FAIL("%s was hit %u times", cases[i].condition, (unsigned)logged_hits());
    }
}

/* What comes after a failed assert may be the very access that crashes. */
LAYER_TEST(an_assert_trusts_only_the_accesses_before_it)
{
    run_with("sights.comp", "", 1, NOBODY);
    assert_global("data", "<unavailable: this invocation may not have used its descriptor>");
    assert_global("STEPS", "4");
    run_with("sights.comp", "", 2, NOBODY);
    assert_global("data", "[100, 101, 102, 103, ... 4 more not shown]" SHARED);
    assert_contains(listed_in(last_hit(), "globals", "scene"),
                    "{exposure = 1.5, is_lit = true, turn = <unavailable: ");
    set("LOCALS", "false");
    run_with("sights.comp", "", 2, NOBODY);
    assert_lacks(only_message("hit")->text, "globals");
}

LAYER_TEST(a_module_with_no_names_has_its_externals_by_number)
{
    run_with("sights-stripped", "", 2, NOBODY);
    assert_global("constant3", "4");
    assert_global("set0_binding0",
                  "{_0 = 99, _1 = [100, 101, 102, 103, ... 4 more not shown]}" SHARED);
}

LAYER_TEST(of_an_array_of_descriptors_only_those_in_use_are_read)
{
    const char *shown = "show tables[which].first; tables[which + 1].first; tables[2 - "
                        "which].values[0]; tables[0].first; tables";
    run_with("bindless",
             in("bindless.comp", "read", text("if tables[which].values[id] == 3006 %s", shown)), 0,
             NOBODY);
    assert_int_equal(logged_hits(), 1);
    assert_shown("tables[which].first", "3000");
    assert_shown("tables[which + 1].first", UNUSED);
    assert_shown("tables[0].first", UNUSED);
    assert_contains(listed_in(last_hit(), "shown", "tables"), "it is an array of descriptors");
    run_with("bindless", in("bindless.comp", "last", text("if id == 3 %s", shown)), 0, NOBODY);
    assert_shown("tables[which].first", "3000");
    assert_shown("tables[0].first", "1000");
    assert_shown("tables[2 - which].values[0]", "1001");
}

static void draw_with(const char *breakpoints)
{
    set("BREAK_AT", breakpoints);
    START(0);
    draw_triangle("sights.vert", "sights.frag", 0, 0);
}

LAYER_TEST(a_pixel_shows_its_inputs_and_the_outputs_that_it_has_set)
{
    draw_with("");
    uint32_t picture[CANVAS_SIZE * CANVAS_SIZE];
    memcpy(picture, gpu.data, sizeof picture);
    draw_with(in("sights.frag", "last",
                 "if pixel(3, 5) show front_facing; gl_SampleMaskIn; helper_invocation"));
    assert_memory_equal(gpu.data, picture, sizeof picture);
    assert_contains(only_message("hit")->text, "fragment (3.5, 5.5, 0.25, 1)");
    assert_global("uv", "(0.21875, 0.34375)");
    assert_global("tag", "42");
    assert_global("color", "(" UNSET ", " UNSET ", " UNSET ", 1)");
    assert_shown("front_facing", "false");
    assert_shown("gl_SampleMaskIn", "1");
    assert_shown("helper_invocation", "false");
    draw_with(in("sights.frag", "last", "if color.r < 0.3 && uv.y < 0.05"));
    assert_int_equal(logged_hits(), 1);
    assert_global("color", "(0.28125, " UNSET ", " UNSET ", 1)");

    draw_with(in("sights.vert", "tag", "if gl_Position.x > 0"));
    assert_contains(only_message("hit")->text, "vertex 1,");
    assert_global("gl_Position", "(1, -1, 0.25, 1)");
    assert_global("tag", UNSET);
}

LAYER_TEST(no_input_is_added_that_changes_rendering_or_that_nothing_supplies)
{
    static const char *const refused[][2] = {
        {"gl_SampleID == 0", "reading it would shade each sample apart"},
        {"sample_position.x > 0", "reading it would shade each sample apart"},
        {"gl_PrimitiveID == 0", "nothing need supply it"},
        {"unfed.x > 0", "unfed is unavailable: the shader never uses it"},
        {"gl_ViewIndex == 0", "the device may lack the feature"},
        {"double(uv.x) > 0", "the shader has no doubles"},
    };
    const char *all = in("sights.vert", "tag", "if pixel(1, 1)");
    for (size_t i = 0; i < COUNT(refused); i++)
        all = text("%s,%s", all, in("sights.frag", "last", text("if %s", refused[i][0])));
    draw_with(all);
    assert_int_equal(logged_hits(), 0);
    assert_contains(at(logged("breakpoint"), "/0/message"), "pixel() is only for fragment shaders");
    for (size_t i = 0; i < COUNT(refused); i++)
        assert_contains(at(logged("breakpoint"), text("/%zu/message", i + 1)), refused[i][1]);
}

LAYER_TEST(a_condition_that_can_never_hold_gets_a_hint)
{
    static const char *const conditions[][2] = {
        {"frag_coord.x == 6", "its pixel's centre, such as 6.5; use pixel(x, y)"},
        {"tag > 0 && gl_FragCoord.xy == vec2(1.5, 2)", "such as 2.5"},
        {"tag == 42.5", "an integer with a fraction"},
        {"uint(tag) < 0u", "an unsigned integer is never negative"},
        {"(tag & 1) == 2", "the result of its & is from 0 to 1"},
        {"pixel(-2.0, 3) || frag_coord.y < -1", NULL},
        {"frag_coord.x == 6.5", NULL},
        {"frag_coord.x == 6 || tag == 42", NULL},
        {"!(frag_coord.x == 6)", NULL},
        {"tag < 0", NULL},
    };
    const char *all = "";
    for (size_t i = 0; i < COUNT(conditions); i++)
        all = text("%s,%s", all, in("sights.frag", "last", text("if %s", conditions[i][0])));
    set("SAMPLES", "0");
    draw_with(all);
    size_t hints = 0;
    for (; conditions[hints][1]; hints++) {
        assert_contains(at(logged("breakpoint"), text("/%zu/message", hints)),
                        "has a condition that can never hold: ");
        assert_contains(at(logged("breakpoint"), text("/%zu/message", hints)),
                        conditions[hints][1]);
    }
    assert_length(logged("breakpoint"), hints);
    assert_length(logged("hit"), 3);

    run_with("sights.comp",
             text("%s,%s,%s", sights("last", "if local_id.x == 4"),
                  sights("last", "if id > 5 && sum > 0 && id < 3"),
                  sights("last", "if id >= 3 && id <= 3")),
             0, NOBODY);
    assert_contains(at(logged("breakpoint"), "/0/message"), "local_id.x is from 0 to 3");
    assert_contains(at(logged("breakpoint"), "/1/message"), "rule each other out");
    assert_length(logged("breakpoint"), 2);
}
