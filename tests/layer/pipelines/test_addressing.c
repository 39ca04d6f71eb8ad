/* addressing=pushed: equal pipelines reach the driver equal, so that its caches know them. */
#include "tests/support/layer/fixture.h"

#define PIPELINES 50

static PFN_vkCreateComputePipelines create_below;
static unsigned specialized;

static VkResult count_specialized(VkDevice device, VkPipelineCache cache, uint32_t count,
                                  const VkComputePipelineCreateInfo *infos,
                                  const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    specialized += infos->stage.pSpecializationInfo != NULL;
    return create_below(device, cache, count, infos, allocator, pipelines);
}

static spy_function watch_creation(const char *name, spy_function next)
{
    if (strcmp(name, "vkCreateComputePipelines") != 0)
        return next;
    create_below = (PFN_vkCreateComputePipelines)next;
    return (spy_function)count_specialized;
}

LAYER_TEST(equal_pipelines_go_down_equal_and_still_count_apart)
{
    for (int pushes = 0; pushes < 2; pushes++) {
        set("ADDRESSING", pushes ? "pushed" : "baked");
        spy.replace = watch_creation;
        START(0);
        specialized = 0;
        VkPipeline pipelines[PIPELINES];
        const struct spy_module *first = NULL;
        for (int i = 0; i < PIPELINES; i++) {
            pipelines[i] = gpu_compute(&gpu, "flood", NULL);
            const struct spy_module *last = &spy.modules[spy.module_count - 1];
            first = first ? first : last;
            assert_int_equal(last->size, first->size);
            assert_memory_equal(last->words, first->words, first->size);
        }
        assert_int_equal(specialized, pushes ? 0 : PIPELINES);
        VkCommandBuffer commands = gpu_begin(&gpu);
        for (uint32_t i = 0; i < 3; i++) {
            gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipelines[i], text("p%u", i));
            gpu_push(&gpu, commands, 5 * i, 0);
            gpu_dispatch(commands, pipelines[i], 1);
        }
        gpu_end(commands);
        gpu_run(&gpu, commands);
        json_object *hits = logged("hit");
        assert_length(hits, 2);
        for (int i = 0; i < 2; i++)
            assert_int_equal(number_at(hits, text("/%d/count", i)),
                             5 * (at(hits, text("/%d/pipeline", i))[1] - '0'));
        assert_length(logged("setting"), 0);
        for (int i = 0; i < PIPELINES; i++)
            vkDestroyPipeline(gpu.device, pipelines[i], NULL);
    }
}

LAYER_TEST(both_stages_of_a_draw_find_their_own_contexts)
{
    set("ADDRESSING", "pushed");
    START(0);
    draw_triangle("triangle-vert", "triangle-frag", 0, 0);
    assert_int_equal(inbox.count, 0);
    draw_triangle("triangle-vert", "triangle-frag", VERTEX_2, EVERY_PIXEL);
    assert_int_equal(inbox.count, 2);
    assert_repeatable(logged_hits(), 1 + TRIANGLE_PIXELS);
    assert_contains(value_in(hit_at(place_of("triangle.frag", "everywhere")), 0, "push"),
                    "second = 1");
}
