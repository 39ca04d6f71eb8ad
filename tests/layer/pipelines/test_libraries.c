/* Graphics pipeline libraries, shader groups, and one module for several stages. */
#include "tests/support/layer/clients.h"

#include <unistd.h>

#define INPUT VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT
#define VERTEX VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT
#define FRAGMENT VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT
#define OUTPUT VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT
#define LIBRARY                                                                                    \
    (VK_PIPELINE_CREATE_LIBRARY_BIT_KHR |                                                          \
     VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT)
#define OPTIMIZED VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT
#define LIST(...) ((const VkPipeline[]){__VA_ARGS__, VK_NULL_HANDLE})

static void start_libraries(void)
{
    const char *const *extensions = NAMES(VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
                                          VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME);
    need(0, extensions);
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, NULL, VK_TRUE};
    START(.gpu = {.device_extensions = extensions, .device_next = &features});
}

static VkPipeline make(const char *name, VkPipelineCreateFlags flags,
                       VkGraphicsPipelineLibraryFlagsEXT own, const VkPipeline *libraries)
{
    VkPipelineLibraryCreateInfoKHR linked = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR,
                                             .pLibraries = libraries};
    while (libraries && libraries[linked.libraryCount])
        linked.libraryCount++;
    VkGraphicsPipelineLibraryCreateInfoEXT parts = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &linked, own};
    VkGraphicsPipelineCreateInfo info = canvas_pipeline_info(&gpu, canvas());
    VkPipelineShaderStageCreateInfo stages[2];
    if (own & VERTEX)
        stages[info.stageCount++] =
            gpu_stage(VK_SHADER_STAGE_VERTEX_BIT, gpu_module(&gpu, "triangle-vert"));
    if (own & FRAGMENT)
        stages[info.stageCount++] =
            gpu_stage(VK_SHADER_STAGE_FRAGMENT_BIT, gpu_module(&gpu, "triangle-frag"));
    info.pNext = own ? (const void *)&parts : &linked;
    info.flags = flags;
    VkPipeline pipeline = gpu_create_graphics(&gpu, info, stages, info.stageCount);
    if (name)
        gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, name);
    return pipeline;
}

/* One draw with each, in one command buffer. */
static void draw(const VkPipeline *pipelines, bool vertex_fault, uint32_t fault)
{
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_push(&gpu, commands, vertex_fault, fault);
    canvas_begin(canvas(), commands);
    for (; *pipelines; pipelines++) {
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, *pipelines);
        vkCmdDraw(commands, 3, 1, 0, 0);
    }
    canvas_end(&gpu, canvas(), commands);
    gpu_end(commands);
    inbox.count = 0;
    gpu_run(&gpu, commands);
}

static void assert_both_stages_hit(VkPipeline pipeline, const char *name)
{
    draw(LIST(pipeline), false, 0);
    assert_int_equal(inbox.count, 0);
    draw(LIST(pipeline), true, EVERY_PIXEL);
    assert_int_equal(inbox.count, 2);
    assert_repeatable(announced_hits(), 1 + TRIANGLE_PIXELS);
    for (int i = 0; i < 2; i++) {
        assert_contains(inbox.messages[i].text, text("of pipeline \"%s\", draw 0 of ", name));
        assert_int_equal(inbox.messages[i].objects->handle, (uint64_t)pipeline);
    }
}

LAYER_TEST(four_libraries_hit_in_the_name_of_each_pipeline_that_links_them)
{
    start_libraries();
    const VkPipeline *libraries =
        LIST(keep(make("input", LIBRARY, INPUT, NULL)), keep(make("vertex", LIBRARY, VERTEX, NULL)),
             keep(make("fragment", LIBRARY, FRAGMENT, NULL)),
             keep(make("output", LIBRARY, OUTPUT, NULL)));
    VkPipeline fast = keep(make("fast", 0, 0, libraries));
    VkPipeline optimized = keep(make("optimized", OPTIMIZED, 0, libraries));
    assert_int_equal(inbox.count, 0);
    assert_both_stages_hit(fast, "fast");
    assert_both_stages_hit(optimized, "optimized");
    stop();
    assert_repeatable(logged_hits(), 2 * (1 + (uint64_t)TRIANGLE_PIXELS));
}

LAYER_TEST(a_pipeline_has_its_own_stages_and_those_of_nested_libraries)
{
    start_libraries();
    VkPipeline inner = keep(make("inner", LIBRARY, VERTEX, NULL));
    VkPipeline outer = keep(make("outer", LIBRARY, INPUT, LIST(inner)));
    assert_both_stages_hit(keep(make("whole", 0, FRAGMENT | OUTPUT, LIST(outer))), "whole");
}

LAYER_TEST(a_library_has_coverage)
{
    set("COVERAGE", "true");
    start_libraries();
    VkPipeline inner = keep(make("inner", LIBRARY, VERTEX, NULL));
    VkPipeline whole = keep(make("whole", 0, INPUT | FRAGMENT | OUTPUT, LIST(inner)));
    assert_int_equal(covered_stages(), 0);
    draw(LIST(whole), false, 0);
    assert_int_equal(covered_stages(), 2);
}

LAYER_TEST(a_library_that_ran_in_two_pipelines_is_counted_once_and_names_neither)
{
    start_libraries();
    VkPipeline shared = keep(make("shared", LIBRARY, FRAGMENT | OUTPUT, NULL));
    VkPipeline first = keep(make("first", 0, INPUT | VERTEX, LIST(shared)));
    VkPipeline second = keep(make("second", 0, INPUT | VERTEX, LIST(shared)));
    draw(LIST(first, second, first), false, EVERY_PIXEL);
    assert_contains(only_message("hit")->text, "of pipeline \"shared\", one of 3 draws");
    assert_int_equal(announced_hits(), 3 * TRIANGLE_PIXELS);
    draw(LIST(second, second), false, ONE_PIXEL);
    assert_contains(only_message("hit")->text, "of pipeline \"second\", one of 2 draws");
    assert_contains(inbox.messages->text, "attribution=command");
}

LAYER_TEST(by_command_each_draw_has_the_hits_of_its_libraries)
{
    set("ATTRIBUTION", "command");
    start_libraries();
    const VkPipeline *libraries = LIST(keep(make("vertex", LIBRARY, INPUT | VERTEX, NULL)),
                                       keep(make("fragment", LIBRARY, FRAGMENT | OUTPUT, NULL)));
    VkPipeline fast = keep(make("fast", 0, 0, libraries));
    VkPipeline optimized = keep(make("optimized", OPTIMIZED, 0, libraries));
    draw(LIST(fast, optimized, fast), false, 0);
    assert_int_equal(inbox.count, 0);
    draw(LIST(fast, optimized, fast), true, EVERY_PIXEL);
    json_object *hits = logged("hit");
    assert_length(hits, 6);
    unsigned seen = 0;
    for (size_t i = 0; i < 6; i++) {
        json_object *hit = json_object_array_get_idx(hits, i);
        uint64_t index = number_at(hit, "/command/index");
        bool is_fragment = strcmp(at(hit, "/stage"), "fragment") == 0;
        assert_json(hit, "/pipeline", index == 1 ? "optimized" : "fast");
        assert_repeatable(number_at(hit, "/count"), is_fragment ? TRIANGLE_PIXELS : 1);
        seen |= 1U << (2 * index + is_fragment);
    }
    assert_int_equal(seen, 077);
    assert_length(logged("setting"), 0);
}

LAYER_TEST(a_late_breakpoint_reaches_pipelines_that_link_nested_libraries)
{
    set("DEBUGGING", "live");
    start_libraries();
    VkPipeline inner = keep(make("inner", LIBRARY, FRAGMENT, NULL));
    const VkPipeline *libraries = LIST(keep(make("vertex", LIBRARY, INPUT | VERTEX, NULL)),
                                       keep(make("outer", LIBRARY, OUTPUT, LIST(inner))));
    const VkPipeline linked[] = {keep(make("fast", 0, 0, libraries)),
                                 keep(make("optimized", OPTIMIZED, 0, libraries))};
    draw(LIST(linked[0], linked[1]), false, 0);
    assert_int_equal(inbox.count, 0);
    ctl_on("break", place_of("triangle.frag", "color = "));
    for (int i = 0; i < 2; i++) {
        inbox.count = 0;
        for (int polls = 0; polls < 3000 && !inbox.count; polls++) {
            usleep(10000);
            draw(LIST(linked[i]), false, 0);
        }
        assert_contains(only_message("hit")->text, i ? "\"optimized\"" : "\"fast\"");
        assert_int_equal(announced_hits(), TRIANGLE_PIXELS);
    }
}

LAYER_TEST(linked_stages_follow_the_live_switch_and_pause)
{
    need_long_waits();
    set("DEBUGGING", "live");
    set("ON_HIT", "pause");
    set("PAUSE_TIMEOUT", "0.05");
    set("STDERR", "never");
    start_libraries();
    const VkPipeline *libraries = LIST(keep(make("vertex", LIBRARY, INPUT | VERTEX, NULL)),
                                       keep(make("fragment", LIBRARY, FRAGMENT | OUTPUT, NULL)));
    const VkPipeline linked[] = {keep(make("fast", 0, 0, libraries)),
                                 keep(make("optimized", OPTIMIZED, 0, libraries))};
    draw(LIST(linked[0], linked[1]), true, EVERY_PIXEL);
    assert_int_equal(inbox.count, 0);
    ctl("enable");
    for (int i = 0; i < 4; i++) {
        draw(LIST(linked[i / 2]), i % 2, i % 2 ? 0 : EVERY_PIXEL);
        json_object *pause = json_object_array_get_idx(logged("pause"), (size_t)i);
        assert_json(pause, "/stage", i % 2 ? "vertex" : "fragment");
        assert_json(pause, "/pipeline", i / 2 ? "optimized" : "fast");
        assert_json(pause, "/samples/0/paused", "true");
    }
    assert_int_equal(logged_hits(), 2 * (1 + TRIANGLE_PIXELS));
}

/* Vulkan wants a library to outlive what links it, and lavapipe crashes otherwise. This plays a
 * driver that counts references, on which an application gets away with it. */
static PFN_vkDestroyPipeline destroy_below;
static VkPipeline still_linked;

static void destroy_unless_linked(VkDevice device, VkPipeline pipeline,
                                  const VkAllocationCallbacks *allocator)
{
    if (pipeline != still_linked)
        destroy_below(device, pipeline, allocator);
}

static PFN_vkVoidFunction play_counting_driver(const char *name, PFN_vkVoidFunction next)
{
    if (strcmp(name, "vkDestroyPipeline") != 0)
        return next;
    destroy_below = (PFN_vkDestroyPipeline)next;
    return (PFN_vkVoidFunction)destroy_unless_linked;
}

LAYER_TEST(a_destroyed_library_keeps_its_memory_and_its_counts_until_its_last_pipeline_goes)
{
    spy.replace = play_counting_driver;
    start_libraries();
    VkPipeline library = make(NULL, LIBRARY, INPUT | VERTEX | FRAGMENT, NULL);
    VkPipeline first = make("first", OPTIMIZED, OUTPUT, LIST(library));
    VkPipeline second = make("second", OPTIMIZED, OUTPUT, LIST(library));
    still_linked = library;
    vkDestroyPipeline(gpu.device, library, NULL);
    /* This one would be given the library's memory, and with it the others' hits. */
    keep(canvas_pipeline(&gpu, canvas(), "triangle-vert", "triangle-frag"));
    draw(LIST(first, second), false, ONE_PIXEL);
    assert_contains(only_message("hit")->text,
                    "(one of those that share a library), one of 2 draws");
    assert_int_equal(inbox.messages->objects->type, VK_OBJECT_TYPE_COMMAND_BUFFER);
    vkDestroyPipeline(gpu.device, first, NULL);
    assert_both_stages_hit(second, "second");

    /* A site's eleventh read is held back. */
    for (int read = 2; read <= 11; read++)
        draw(LIST(second), false, ONE_PIXEL);
    assert_int_equal(inbox.count, 0);
    vkDestroyPipeline(gpu.device, second, NULL);
    assert_int_equal(announced_hits(), 1);
    destroy_below(gpu.device, library, NULL);
}

LAYER_TEST(one_module_serves_two_stages_each_with_its_own_ids)
{
    set("SAMPLES", "16"); /* room for vertices that are shaded again */
    START(0);
    VkShaderModule module = gpu_module(&gpu, "two-stages");
    VkPipelineShaderStageCreateInfo stages[] = {gpu_stage(VK_SHADER_STAGE_VERTEX_BIT, module),
                                                gpu_stage(VK_SHADER_STAGE_FRAGMENT_BIT, module)};
    VkGraphicsPipelineCreateInfo info = canvas_pipeline_info(&gpu, canvas());
    info.stageCount = 2;
    info.pStages = stages;
    VkPipeline pipeline;
    VK_OK(vkCreateGraphicsPipelines(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(gpu.device, module, NULL);
    draw(LIST(keep(pipeline)), false, 0);
    json_object *hits = logged("hit");
    assert_length(hits, 2);
    assert_repeatable(number_at(hits, "/0/count"), 3);
    assert_contains(at(hits, "/0/samples"), "\"vertex_index\":2");
    assert_json(hits, "/1/count", "256");
    assert_contains(at(hits, "/1/samples"), "frag_coord");
    assert_json(hits, "/1/function", "shared");
}

static PFN_vkCreateGraphicsPipelines create_below;

/* Plays a driver that has nothing in its caches. */
static VkResult create_if_allowed(VkDevice device, VkPipelineCache cache, uint32_t count,
                                  const VkGraphicsPipelineCreateInfo *infos,
                                  const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    *pipelines = VK_NULL_HANDLE;
    return infos->flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT
               ? VK_PIPELINE_COMPILE_REQUIRED
               : create_below(device, cache, count, infos, allocator, pipelines);
}

static PFN_vkVoidFunction play_cold_driver(const char *name, PFN_vkVoidFunction next)
{
    if (strcmp(name, "vkCreateGraphicsPipelines") != 0)
        return next;
    create_below = (PFN_vkCreateGraphicsPipelines)next;
    return (PFN_vkVoidFunction)create_if_allowed;
}

LAYER_TEST(a_pipeline_that_only_links_watched_libraries_is_compiled_against_the_flag)
{
    spy.replace = play_cold_driver;
    start_libraries();
    VkPipeline library = keep(make("library", LIBRARY, INPUT | VERTEX | FRAGMENT, NULL));
    VkPipelineCreateFlags flags =
        OPTIMIZED | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    assert_both_stages_hit(keep(make("linked", flags, OUTPUT, LIST(library))), "linked");
}

/* Lavapipe has no shader groups. */
static VkResult create_without_groups(VkDevice device, VkPipelineCache cache, uint32_t count,
                                      const VkGraphicsPipelineCreateInfo *infos,
                                      const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    VkGraphicsPipelineCreateInfo info = *infos;
    const VkGraphicsPipelineShaderGroupsCreateInfoNV *groups = info.pNext;
    assert_memory_equal(groups->pGroups->pStages, info.pStages,
                        info.stageCount * sizeof *info.pStages);
    info.pNext = NULL;
    return create_below(device, cache, count, &info, allocator, pipelines);
}

static PFN_vkVoidFunction play_shader_groups(const char *name, PFN_vkVoidFunction next)
{
    if (strcmp(name, "vkCreateGraphicsPipelines") != 0)
        return next;
    create_below = (PFN_vkCreateGraphicsPipelines)next;
    return (PFN_vkVoidFunction)create_without_groups;
}

LAYER_TEST(the_stages_of_every_shader_group_are_named_as_unwatched)
{
    spy.replace = play_shader_groups;
    START(0);
    VkPipelineShaderStageCreateInfo stages[] = {
        gpu_stage(VK_SHADER_STAGE_VERTEX_BIT, gpu_module(&gpu, "triangle-vert")),
        gpu_stage(VK_SHADER_STAGE_FRAGMENT_BIT, gpu_module(&gpu, "triangle-frag")),
        gpu_stage(VK_SHADER_STAGE_VERTEX_BIT, gpu_module(&gpu, "two-stages"))};
    const VkStructureType type = VK_STRUCTURE_TYPE_GRAPHICS_SHADER_GROUP_CREATE_INFO_NV;
    VkGraphicsShaderGroupCreateInfoNV each[] = {{type, .stageCount = 2, .pStages = stages},
                                                {type, .stageCount = 2, .pStages = stages + 1}};
    VkGraphicsPipelineCreateInfo info = canvas_pipeline_info(&gpu, canvas());
    info.pNext = &(VkGraphicsPipelineShaderGroupsCreateInfoNV){
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV, .groupCount = 2,
        .pGroups = each};
    info.stageCount = 2;
    info.pStages = stages;
    VkPipeline pipeline;
    VK_OK(vkCreateGraphicsPipelines(gpu.device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    keep(pipeline);
    assert_int_equal(inbox.count, COUNT(stages));
    for (size_t i = 0; i < COUNT(stages); i++) {
        assert_contains(inbox.messages[i].text, "graphics shader groups cannot be watched");
        vkDestroyShaderModule(gpu.device, stages[i].module, NULL);
    }
}

LAYER_TEST(a_library_has_the_automatic_checks)
{
    set("CATCH", "all");
    start_libraries();
    VkGraphicsPipelineLibraryCreateInfoEXT parts = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, .flags = FRAGMENT};
    VkGraphicsPipelineCreateInfo info = canvas_pipeline_info(&gpu, canvas());
    info.pNext = &parts;
    info.flags = LIBRARY;
    VkPipelineShaderStageCreateInfo stage =
        gpu_stage(VK_SHADER_STAGE_FRAGMENT_BIT, gpu_module(&gpu, "catch-shade"));
    VkPipeline fragment = keep(gpu_create_graphics(&gpu, info, &stage, 1));
    VkPipeline rest = keep(make(NULL, LIBRARY, INPUT | VERTEX | OUTPUT, NULL));
    VkPipeline linked = keep(make("linked", OPTIMIZED, 0, LIST(fragment, rest)));
    draw(LIST(linked), false, 1);
    assert_int_equal(inbox.count, 0);
    draw(LIST(linked), false, 0);
    assert_contains(only_message("catch")->text, "pipeline \"linked\"");
    assert_repeatable(number_at(logged("catch"), "/0/count"), TRIANGLE_PIXELS);
    assert_json(logged("catch"), "/0/may_be_hidden", "true");
}
