/* Eight threads create pipelines and submit. `./dev test` also runs this under ThreadSanitizer. */
#include "tests/support/layer/fixture.h"

#define THREADS 8
#define PIPELINES 3
#define FRAMES 25

struct queue {
    VkQueue handle;
    pthread_mutex_t lock;
};

struct worker {
    struct gpu gpu; /* a copy, with a pool and a fence of its own */
    struct queue *queue;
    VkShaderModule module;
    VkCommandBuffer shared; /* other threads submit it too */
};

static atomic_uint heard_hits, other_messages;

static VKAPI_ATTR VkBool32 VKAPI_CALL add_up(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                             VkDebugUtilsMessageTypeFlagsEXT type,
                                             const VkDebugUtilsMessengerCallbackDataEXT *data,
                                             void *user_data)
{
    (void)severity, (void)type, (void)user_data;
    const char *count = strstr(data->pMessage, "(), hit ");
    if (count)
        heard_hits += (unsigned)strtoul(count + strlen("(), hit "), NULL, 10);
    else if (strcmp(data->pMessageIdName, "SHADERBREAK-pause") != 0)
        other_messages++;
    return VK_FALSE;
}

static void run_frame(struct worker *worker, VkPipeline pipeline, int frame)
{
    const struct gpu *own = &worker->gpu;
    gpu_name(own, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, frame % 2 ? "odd" : "even");
    VkCommandBuffer commands = gpu_begin(own);
    gpu_label(commands, "frame");
    gpu_push(own, commands, 2, 0);
    gpu_dispatch(commands, pipeline, 1);
    vkCmdEndDebugUtilsLabelEXT(commands);
    gpu_end(commands);

    pthread_mutex_lock(&worker->queue->lock);
    gpu_submit(own, worker->shared, VK_NULL_HANDLE);
    gpu_submit(own, commands, own->fence);
    if (frame % 5 == 0)
        VK_OK(vkQueueWaitIdle(own->queue));
    pthread_mutex_unlock(&worker->queue->lock);

    if (frame % 2 || vkGetFenceStatus(own->device, own->fence) != VK_SUCCESS)
        VK_OK(vkWaitForFences(own->device, 1, &own->fence, VK_TRUE, UINT64_MAX));
    VK_OK(vkResetFences(own->device, 1, &own->fence));
    vkFreeCommandBuffers(own->device, own->pool, 1, &commands);
}

static void *work(void *context)
{
    struct worker *worker = context;
    struct gpu *own = &worker->gpu;
    own->queue = worker->queue->handle;
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL, 0,
                                    own->family};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VK_OK(vkCreateCommandPool(own->device, &pool, NULL, &own->pool));
    VK_OK(vkCreateFence(own->device, &fence, NULL, &own->fence));
    for (int i = 0; i < PIPELINES; i++) {
        VkComputePipelineCreateInfo info = gpu_compute_info(own, worker->module);
        VkPipeline pipeline;
        VK_OK(vkCreateComputePipelines(own->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
        for (int frame = 0; frame < FRAMES; frame++)
            run_frame(worker, pipeline, frame);
        vkDestroyPipeline(own->device, pipeline, NULL);
    }
    vkDestroyFence(own->device, own->fence, NULL);
    vkDestroyCommandPool(own->device, own->pool, NULL);
    return NULL;
}

/* One device, and what its threads share. */
struct team {
    const struct gpu *gpu;
    VkDebugUtilsMessengerEXT messenger;
    VkShaderModule module;
    VkPipeline pipeline;
    VkCommandBuffer shared;
};

static struct team form_team(const struct gpu *on)
{
    struct team team = {on, .module = gpu_module(on, "tally"),
                        .pipeline = gpu_compute(on, "tally", NULL), .shared = gpu_begin(on)};
    VkDebugUtilsMessengerCreateInfoEXT info = gpu_messenger_info(add_up, NULL);
    VK_OK(vkCreateDebugUtilsMessengerEXT(on->instance, &info, NULL, &team.messenger));
    gpu_push(on, team.shared, 1, 0);
    gpu_dispatch(team.shared, team.pipeline, 1);
    gpu_end(team.shared);
    return team;
}

static void disband(const struct team *team)
{
    vkDestroyPipeline(team->gpu->device, team->pipeline, NULL);
    vkDestroyShaderModule(team->gpu->device, team->module, NULL);
    vkDestroyDebugUtilsMessengerEXT(team->gpu->instance, team->messenger, NULL);
}

static void run_threads(const struct team *const teams[2], const VkQueue handles[2])
{
    struct queue queues[] = {{handles[0], PTHREAD_MUTEX_INITIALIZER},
                             {handles[1], PTHREAD_MUTEX_INITIALIZER}};
    struct worker workers[THREADS];
    pthread_t threads[THREADS];
    heard_hits = other_messages = 0;
    for (int i = 0; i < THREADS; i++) {
        const struct team *team = teams[i % 2];
        workers[i] = (struct worker){*team->gpu, &queues[i % 2], team->module, team->shared};
        REQUIRE(pthread_create(&threads[i], NULL, work, &workers[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void assert_all_were_heard(void)
{
    assert_int_equal(heard_hits, THREADS * PIPELINES * FRAMES * 3);
    assert_int_equal(logged_hits(), heard_hits);
    assert_int_equal(other_messages, 0);
}

/* No validation: its locks would order the threads, and hide races. */
static void work_on_two_queues(void)
{
    START(.gpu.two_queues = true, .no_messenger = true, .no_validation = true);
    VkQueue queues[] = {gpu.queue, VK_NULL_HANDLE};
    vkGetDeviceQueue(gpu.device, gpu.family, 1, &queues[1]);
    struct team team = form_team(&gpu);
    run_threads((const struct team *[]){&team, &team}, queues);
    disband(&team);
    assert_all_were_heard();
}

LAYER_TEST(on_two_queues_of_one_device)
{
    set("HANG_MS", "4"); /* so that waits are cut, and unfinished work is read */
    work_on_two_queues();
}

LAYER_TEST(beside_the_control_thread)
{
    need_spinning();
    set("ON_HIT", "pause");
    set("PAUSE_TIMEOUT", "0.001");
    set("STDERR", "never");
    work_on_two_queues();
    assert_int_not_equal(json_object_array_length(logged("pause")), 0);
    assert_length(logged("resume"), json_object_array_length(logged("pause")));
}

LAYER_TEST(on_two_instances_that_share_a_log)
{
    START(.no_messenger = true, .no_validation = true);
    struct gpu other;
    const struct gpu_options options = {.layers = NAMES("VK_LAYER_NSDI_spy")};
    REQUIRE(gpu_open_instance(&other, &options));
    gpu_open_device(&other, &options);
    struct team teams[] = {form_team(&gpu), form_team(&other)};
    run_threads((const struct team *[]){&teams[0], &teams[1]}, (VkQueue[]){gpu.queue, other.queue});
    disband(&teams[0]);
    disband(&teams[1]);
    gpu_close_device(&other);
    gpu_close_instance(&other);
    assert_all_were_heard();
}
