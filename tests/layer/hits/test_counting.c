/* Counts are exact whether each invocation adds its own hit, or one adds its subgroup's. */
#include "tests/support/layer/fixture.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

#define HEADER_WORDS 5

/* The first instruction with this opcode and length among all modules that came down, or NULL. */
static const uint32_t *find_in_modules(SpvOp op, uint32_t length)
{
    for (unsigned i = 0; i < spy.module_count; i++) {
        const uint32_t *words = spy.modules[i].words;
        for (size_t at = HEADER_WORDS; at < spy.modules[i].size / sizeof *words;
             at += words[at] >> SpvWordCountShift)
            if (words[at] == (length << SpvWordCountShift | op))
                return &words[at];
    }
    return NULL;
}

static bool uses_ballot(void)
{
    return find_in_modules(SpvOpGroupNonUniformBallot, 5) != NULL;
}

static bool has_ballots(VkShaderStageFlags stage)
{
    VkPhysicalDeviceSubgroupProperties subgroups = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &subgroups};
    vkGetPhysicalDeviceProperties2(gpu.physical, &properties);
    return subgroups.supportedOperations & VK_SUBGROUP_FEATURE_BALLOT_BIT &&
           subgroups.supportedStages & stage && subgroups.subgroupSize > 1;
}

static void count_a_flood(const char *shader)
{
    START(0);
    run(compute(shader), 100, 6003, 6006);
    assert_json(logged("hit"), "/0/count", "6003");
    assert_json(logged("hit"), "/1/count", "1");
}

LAYER_TEST(subgroups_count_exactly_when_only_some_invocations_hit)
{
    count_a_flood("flood-1.3");
    assert_int_equal(uses_ballot(), has_ballots(VK_SHADER_STAGE_COMPUTE_BIT));
}

LAYER_TEST(a_module_that_is_too_old_for_subgroups_gets_none)
{
    count_a_flood("flood");
    assert_false(uses_ballot());
}

LAYER_TEST(a_dispatch_counts_by_subgroup_and_by_command)
{
    set("ATTRIBUTION", "command");
    count_a_flood("flood-1.3");
    assert_int_equal(uses_ballot(), has_ballots(VK_SHADER_STAGE_COMPUTE_BIT));
}

LAYER_TEST(a_subgroup_does_not_count_its_helpers)
{
    START(0);
    draw_triangle("triangle-vert", "triangle-frag-1.3", 0, EVERY_PIXEL);
    assert_int_equal(logged_hits(), TRIANGLE_PIXELS);
    bool is_swiftshader = strstr(gpu.properties.deviceName, "SwiftShader");
    assert_int_equal(uses_ballot(), has_ballots(VK_SHADER_STAGE_FRAGMENT_BIT) && !is_swiftshader);
}

LAYER_TEST(draws_that_may_share_a_subgroup_count_each_invocation)
{
    set("ATTRIBUTION", "command");
    START(0);
    draw_triangle("triangle-vert-1.3", "triangle-frag-1.3", 0, EVERY_PIXEL);
    assert_int_equal(logged_hits(), TRIANGLE_PIXELS);
    assert_false(uses_ballot());
}

LAYER_TEST(a_shader_that_discards_counts_each_invocation)
{
    START(0);
    draw_triangle("triangle-vert", "discarding", 0, 0);
    assert_int_equal(logged_hits(), CANVAS_SIZE);
    assert_false(uses_ballot());
}

LAYER_TEST(a_vertex_counts_the_same_in_old_and_new_modules)
{
    uint64_t hits[2];
    for (int is_new = 0; is_new < 2; is_new++) {
        START(0);
        draw_triangle(is_new ? "triangle-vert-1.3" : "triangle-vert", "triangle-frag", VERTEX_2, 0);
        hits[is_new] = logged_hits();
    }
    assert_true(hits[0] > 0);
    assert_int_equal(hits[1], hits[0]);
}

static PFN_vkMapMemory next_map;
static uint32_t *first_mapping;

static VKAPI_ATTR VkResult VKAPI_CALL note_mapping(VkDevice device, VkDeviceMemory memory,
                                                   VkDeviceSize offset, VkDeviceSize size,
                                                   VkMemoryMapFlags flags, void **data)
{
    VkResult result = next_map(device, memory, offset, size, flags, data);
    if (!first_mapping)
        first_mapping = *data;
    return result;
}

static spy_function watch_mappings(const char *name, spy_function next)
{
    if (strcmp(name, "vkMapMemory") != 0)
        return next;
    next_map = (PFN_vkMapMemory)next;
    return (spy_function)note_mapping;
}

LAYER_TEST(a_count_carries_past_32_bits)
{
    enum {
        HITS = 1001,
        SEARCHED_WORDS = 64
    };
    /* The low word is made to wrap within a subgroup's sum, and at the very end of one. */
    const uint32_t starts[] = {UINT32_MAX - 2, 0U - HITS};
    for (int round = 0; round < 4; round++) {
        spy.replace = watch_mappings;
        START(0);
        first_mapping = NULL;
        VkPipeline pipeline = compute(round / 2 ? "flood-1.3" : "flood");
        run(pipeline, 16, HITS, 0);
        REQUIRE(first_mapping);
        /* From the end, since the window comes first and has the same value. */
        uint32_t *low = first_mapping + SEARCHED_WORDS;
        while (low > first_mapping && *low != HITS)
            low--;
        REQUIRE(*low == HITS);
        *low = starts[round % 2];
        run(pipeline, 16, HITS, 0);
        assert_int_equal(logged_hits(), (uint64_t)starts[round % 2] + HITS);
    }
}

LAYER_TEST(the_branch_to_a_break_is_marked_as_rare)
{
    START(0);
    compute("plain");
    assert_null(find_in_modules(SpvOpBranchConditional, 6));
    compute("flood");
    /* The application's functions come before ours. */
    const uint32_t *branch = find_in_modules(SpvOpBranchConditional, 6);
    REQUIRE(branch);
    assert_int_equal(branch[-1], SpvSelectionControlMaskNone);
    assert_true(branch[4] < branch[5]);
}

/* Lavapipe 22 gives all loops 65,535 rounds together, and enters ours even where no site fires. */
LAYER_TEST(a_site_takes_no_rounds_from_the_loop_around_it)
{
    set("PAUSE_TIMEOUT", "0.01");
    set("STDERR", "never");
    for (int pauses = 0; pauses < 2; pauses++) {
        set("ON_HIT", pauses ? "pause" : "report");
        START(0);
        run(compute("rounds"), 1, 60000, 5);
        assert_int_equal(gpu.data[0], 60000);
        assert_int_equal(logged_hits(), 1);
    }
}

static bool asks_to_unroll(const char *shader, uint32_t rounds)
{
    START(0);
    run(compute(shader), 1, rounds, 5);
    assert_int_equal(gpu.data[0], rounds);
    const struct spy_module *module = &spy.modules[spy.module_count - 1];
    for (const uint32_t *inst = module->words + HEADER_WORDS;
         inst < module->words + module->size / sizeof *inst; inst += *inst >> SpvWordCountShift)
        if ((*inst & SpvOpCodeMask) == SpvOpLoopMerge && inst[3] == SpvLoopControlUnrollMask)
            return true;
    return false;
}

LAYER_TEST(only_a_short_loop_with_a_site_is_marked_for_unrolling)
{
    assert_true(asks_to_unroll("rounds-6", 6));
    assert_value(only_message("hit")->text, 1, "i", "5");
    assert_false(asks_to_unroll("rounds", 6));
    assert_false(asks_to_unroll("rounds-33", 33));
    assert_false(asks_to_unroll("rounds-6-no-site", 6));
}

/* Lavapipe 22 ends a whole group if its invocations meet different numbers of memory barriers. */
LAYER_TEST(sites_in_a_loop_of_uneven_length_change_no_result)
{
    enum {
        GROUP = 32,
        ROUNDS = 40,
        LONGEST = ROUNDS - 1
    };
    const char *const settings[][2] = {
        {"ATTRIBUTION", "pipeline"}, {"ATTRIBUTION", "command"}, {"DEBUGGING", "live"}};
    for (size_t i = 0; i < COUNT(settings); i++) {
        set(settings[i][0], settings[i][1]);
        START(0);
        run(compute("uneven"), 1, ROUNDS, LONGEST);
        for (uint32_t id = 0; id < GROUP; id++)
            assert_int_equal(gpu.data[id], ROUNDS - id);
        assert_int_equal(logged_hits(), strcmp(settings[i][1], "live") != 0);
    }
}
