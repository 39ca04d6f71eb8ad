/* The layer's memory stays flat, and a site that never stops firing is counted exactly. */
#include "tests/support/layer/fixture.h"

#define FRAMES_IN_FLIGHT 20

struct usage {
    long host_blocks, host_bytes, memories, buffers;
};

static struct usage usage(void)
{
    return (struct usage){spy.live_host_blocks, spy.live_host_bytes, spy.live_memories,
                          spy.live_buffers};
}

/* The slack is for the layer's fences, of which it keeps as many as were ever in flight. */
static void assert_flat(struct usage early, long spare_fences)
{
    struct usage late = usage();
    print_message("host blocks %ld to %ld, bytes %ld to %ld, device memories %ld to %ld\n",
                  early.host_blocks, late.host_blocks, early.host_bytes, late.host_bytes,
                  early.memories, late.memories);
    assert_int_not_equal(early.host_blocks, 0);
    assert_in_range(late.host_blocks, 1, early.host_blocks + spare_fences);
    /* The allocator may round the same request differently from one time to the next. */
    assert_in_range(late.host_bytes, 1, early.host_bytes + 64 * spare_fences + 1024);
    assert_int_equal(late.memories, early.memories);
    assert_int_equal(late.buffers, early.buffers);
}

static void start_counted(void)
{
    count_host_allocations();
    set("LOG", "");
    START(.no_validation = true);
}

static void submit_frames(VkCommandBuffer commands, int frames)
{
    for (int frame = 1; frame <= frames; frame++) {
        gpu_submit(&gpu, commands, VK_NULL_HANDLE);
        if (frame % FRAMES_IN_FLIGHT == 0)
            VK_OK(vkQueueWaitIdle(gpu.queue));
    }
}

LAYER_TEST(a_hundred_thousand_submissions_that_all_hit)
{
    start_counted();
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_label(commands, "frame");
    gpu_push(&gpu, commands, 1, 0);
    gpu_dispatch(commands, compute("tally"), 1);
    vkCmdEndDebugUtilsLabelEXT(commands);
    gpu_end(commands);

    submit_frames(commands, 1000);
    struct usage early = usage();
    submit_frames(commands, 99000);
    assert_flat(early, FRAMES_IN_FLIGHT);
    stop();
    assert_int_equal(announced_hits(), 100000);
    assert_in_range(inbox.count, 11, 27);
    assert_int_equal(spy.live_host_blocks, 0);
}

LAYER_TEST(submissions_that_get_no_fence_do_not_pile_up)
{
    start_counted();
    spy.refuse_fences = true;
    VkCommandBuffer commands = record(compute("tally"), 1, 1, 0);
    submit_frames(commands, 100);
    struct usage early = usage();
    submit_frames(commands, 900);
    assert_flat(early, 0);
    stop();
    assert_int_equal(announced_hits(), 1000);
}

LAYER_TEST(submissions_to_a_lost_device_do_not_pile_up)
{
    start_counted();
    VkCommandBuffer commands = record(compute("tally"), 1, 1, 0);
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &commands};
    spy.lose_device = true;
    struct usage early = {0};
    for (int i = 0; i < 100; i++) {
        assert_int_equal(vkQueueSubmit(gpu.queue, 1, &submit, NULL), VK_ERROR_DEVICE_LOST);
        early = i ? early : usage();
    }
    assert_flat(early, 0);
}

static void churn_pipelines(struct blob code, int count)
{
    for (int i = 0; i < count; i++) {
        VkPipeline pipeline = gpu_compute_with(&gpu, gpu_module_from(&gpu, code), NULL);
        VkCommandBuffer commands = record(pipeline, 1, 0, 0);
        gpu_submit(&gpu, commands, VK_NULL_HANDLE);
        VK_OK(vkQueueWaitIdle(gpu.queue));
        vkDestroyPipeline(gpu.device, pipeline, NULL);
        vkFreeCommandBuffers(gpu.device, gpu.pool, 1, &commands);
    }
}

LAYER_TEST(ten_thousand_pipelines_created_used_and_destroyed)
{
    start_counted();
    spy.swallow_pipelines = true;
    struct blob code = load_shader("tally");
    churn_pipelines(code, 10);
    struct usage early = usage();
    churn_pipelines(code, 9990);
    free(code.data);
    assert_flat(early, 0);
    assert_int_equal(spy.barriers, 10000); /* so each was watched */
    assert_int_equal(inbox.count, 0);
    stop();
    assert_int_equal(spy.live_host_blocks, 0);
}
