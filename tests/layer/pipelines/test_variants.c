/* Pipelines that are built again while the program runs. Libraries and shader objects have theirs
 * in their own suites. */
#include "tests/support/layer/clients.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <unistd.h>

#define LATE "stations.comp:24 if id == 9"
#define POLLS 3000

static void start_live(void)
{
    set("DEBUGGING", "live");
    START(0);
}

/* Records a frame anew each time, as most applications do. */
static void run_until_message(VkPipeline pipeline)
{
    for (int i = 0; i < POLLS && !inbox.count; i++) {
        usleep(10000);
        run(pipeline, 1, 0, 1);
    }
}

static VkPipeline compute_with_passing_layout(const VkAllocationCallbacks *allocator)
{
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                            .stageFlags = VK_SHADER_STAGE_ALL};
    VkDescriptorSetLayoutCreateInfo set_info = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .bindingCount = 1, &binding};
    VkDescriptorSetLayout sets[2];
    VK_OK(vkCreateDescriptorSetLayout(gpu.device, &set_info, allocator, &sets[0]));
    VkSampler sampler = VK_NULL_HANDLE;
    VK_OK(vkCreateSampler(gpu.device,
                          &(VkSamplerCreateInfo){.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO},
                          allocator, &sampler));
    binding.descriptorType = VK_DESCRIPTOR_TYPE_SAMPLER;
    binding.pImmutableSamplers = &sampler;
    VK_OK(vkCreateDescriptorSetLayout(gpu.device, &set_info, allocator, &sets[1]));
    VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, GPU_PUSH_WORDS * sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .setLayoutCount = 2, sets, 1, &range};
    VkComputePipelineCreateInfo info =
        gpu_compute_info(&gpu, gpu_module(&gpu, "stations-no-break"));
    VK_OK(vkCreatePipelineLayout(gpu.device, &layout, allocator, &info.layout));
    VkPipeline pipeline;
    VK_OK(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &info, allocator, &pipeline));
    vkDestroyShaderModule(gpu.device, info.stage.module, NULL);
    vkDestroyPipelineLayout(gpu.device, info.layout, allocator);
    vkDestroyDescriptorSetLayout(gpu.device, sets[0], allocator);
    vkDestroyDescriptorSetLayout(gpu.device, sets[1], allocator);
    vkDestroySampler(gpu.device, sampler, allocator);
    return pipeline;
}

LAYER_TEST(ctl_sets_a_breakpoint_in_a_pipeline_whose_makings_are_gone)
{
    start_live();
    VkPipeline pipeline = keep(compute_with_passing_layout(NULL));
    gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "stations");
    run(pipeline, 1, 0, 1);
    assert_int_equal(inbox.count, 0);
    assert_json(ctl_on("break", LATE), "/rebuilds", "true");
    run_until_message(pipeline);
    const struct message *hit = only_message("hit");
    assert_contains(hit->text, "compute pipeline \"stations\"");
    assert_int_equal(hit->objects->handle, (uint64_t)pipeline);
    assert_value(hit->text, 0, "sum", "27");
    assert_int_equal(gpu.data[63], 189);

    ctl_on("unbreak", LATE);
    run(pipeline, 1, 0, 1);
    assert_int_equal(logged_hits(), 1);
}

LAYER_TEST(a_breakpoint_lasts_while_ctl_or_the_editor_wants_it)
{
    set("PAUSE_TIMEOUT", "0.01");
    set("STDERR", "never");
    start_live();
    VkPipeline pipeline = compute("stations-no-break");
    ctl_on("break", LATE);
    run_until_message(pipeline);
    attach();
    assert_json(ask("break " LATE), "/line", "24");
    assert_json(ask("unbreak " LATE), "/ok", "true");
    hang_up();
    while (strcmp(at(ctl("status"), "/debugger"), "true") == 0)
        usleep(1000);
    run(pipeline, 1, 0, 1);
    assert_int_equal(logged_hits(), 2);
}

LAYER_TEST(a_command_buffer_from_before_keeps_the_old_form_and_the_user_is_told)
{
    start_live();
    VkPipeline pipeline = compute("stations-no-break");
    VkCommandBuffer early = record(pipeline, 1, 0, 1);
    for (int i = 0; i < 3; i++)
        gpu_run(&gpu, early);
    assert_int_equal(inbox.count, 0);
    ctl_on("break", LATE);
    for (int i = 0; i < POLLS && !inbox.count; i++) {
        usleep(10000);
        gpu_run(&gpu, early);
    }
    assert_contains(only_message("setting")->text, "only when the application records it again");
    run(pipeline, 1, 0, 1);
    assert_int_equal(logged_hits(), 1);
}

static const char *draw_faulty(VkPipeline pipeline, uint32_t fault)
{
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_push(&gpu, commands, 0, fault);
    canvas_draw(&gpu, canvas(), commands, pipeline);
    gpu_end(commands);
    inbox.count = 0;
    gpu_run(&gpu, commands);
    return inbox.count ? inbox.messages->text : "";
}

static unsigned invariant_modules(void)
{
    unsigned count = 0;
    for (const struct spy_module *each = spy.modules; each < spy.modules + spy.module_count; each++)
        for (size_t i = 5; i < each->size / sizeof(uint32_t);
             i += each->words[i] >> SpvWordCountShift)
            count += (each->words[i] & SpvOpCodeMask) == SpvOpMemberDecorate &&
                     each->words[i + 3] == SpvDecorationInvariant;
    return count;
}

LAYER_TEST(lazy_locals_are_those_of_the_line_until_the_site_has_fired)
{
    set("LOCALS", "lazy");
    set("STDERR", "never");
    START(0);
    struct canvas passing;
    canvas_open(&gpu, &passing);
    VkPipeline pipeline =
        keep(canvas_pipeline(&gpu, &passing, "triangle-vert-siteless", "triangle-frag"));
    canvas_close(&gpu, &passing);
    unsigned modules = spy.module_count;
    assert_int_equal(invariant_modules(), 1);
    assert_string_equal(draw_faulty(pipeline, 0), "");
    uint32_t image[CANVAS_SIZE * CANVAS_SIZE];
    memcpy(image, gpu.data, sizeof image);
    assert_int_equal(spy.module_count, modules);

    const char *hit = draw_faulty(pipeline, ONE_PIXEL);
    assert_contains(value_in(hit, 0, "push"), "second = 2");
    assert_contains(value_in(hit, 0, "wave"), "locals=lazy");
    uint64_t frames = 1;
    for (; frames < POLLS && strstr(hit, "locals=lazy"); frames++) {
        usleep(10000);
        assert_int_equal(logged_hits(), frames);
        draw_faulty(pipeline, ONE_PIXEL);
        hit = json_object_to_json_string(json_object_array_get_idx(logged("hit"), frames));
    }
    assert_contains(hit, "0.389");
    assert_int_equal(logged_hits(), frames);
    assert_memory_equal(gpu.data, image, sizeof image);
    /* Both forms promise the same depths, as a prepass and an EQUAL test need. */
    assert_int_equal(invariant_modules(), 2);
}

static atomic_uint foreign_calls;
static pthread_t own_thread;

static VKAPI_ATTR void *VKAPI_CALL allocate(void *unused, size_t size, size_t alignment,
                                            VkSystemAllocationScope scope)
{
    (void)unused, (void)scope;
    foreign_calls += !pthread_equal(pthread_self(), own_thread);
    return aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
}

static VKAPI_ATTR void *VKAPI_CALL reallocate(void *unused, void *old, size_t size,
                                              size_t alignment, VkSystemAllocationScope scope)
{
    (void)unused, (void)alignment, (void)scope;
    foreign_calls += !pthread_equal(pthread_self(), own_thread);
    return realloc(old, size);
}

static VKAPI_ATTR void VKAPI_CALL release(void *unused, void *memory)
{
    (void)unused;
    foreign_calls += !pthread_equal(pthread_self(), own_thread);
    free(memory);
}

LAYER_TEST(the_applications_allocator_is_not_used_on_other_threads)
{
    const VkAllocationCallbacks allocator = {.pfnAllocation = allocate, reallocate, release};
    own_thread = pthread_self();
    start_live();
    VkPipeline pipeline = compute_with_passing_layout(&allocator);
    ctl_on("break", LATE);
    run_until_message(pipeline);
    only_message("hit");
    vkDestroyPipeline(gpu.device, pipeline, &allocator);
    stop();
    assert_int_equal(foreign_calls, 0);
}

static PFN_vkDestroyPipelineLayout destroy_below;
static unsigned destroyed_layouts;

static void count_layout(VkDevice device, VkPipelineLayout layout,
                         const VkAllocationCallbacks *allocator)
{
    destroyed_layouts++;
    destroy_below(device, layout, allocator);
}

static spy_function count_layouts(const char *name, spy_function next)
{
    if (strcmp(name, "vkDestroyPipelineLayout") != 0)
        return next;
    destroy_below = (PFN_vkDestroyPipelineLayout)next;
    return (spy_function)count_layout;
}

LAYER_TEST(a_layout_is_kept_only_for_a_setting_that_needs_it_and_only_while_it_does)
{
    for (unsigned is_live = 0; is_live < 2; is_live++) {
        set("DEBUGGING", is_live ? "live" : "on");
        spy.replace = count_layouts;
        START(0);
        destroyed_layouts = 0;
        VkPipeline pipeline = compute_with_passing_layout(NULL);
        assert_int_equal(destroyed_layouts, !is_live);
        vkDestroyPipeline(gpu.device, pipeline, NULL);
        assert_int_equal(destroyed_layouts, 1);
    }
}

LAYER_TEST(a_device_with_generated_commands_says_that_it_cannot)
{
    const char *const *extensions =
        NAMES("VK_EXT_device_generated_commands", "VK_KHR_maintenance5");
    need(VK_API_VERSION_1_3, extensions);
    set("DEBUGGING", "live");
    START(.gpu = {VK_API_VERSION_1_3, .device_extensions = extensions});
    compute("stations-no-break");
    json_object *reply = ctl_on("break", LATE);
    assert_json(reply, "/needs_restart", "true");
    assert_contains(at(reply, "/reason"), "generated commands");
}
