/* Hits in shader objects. */
#include "tests/support/layer/clients.h"
#include "tests/support/layer/objects.h"

#include <unistd.h>

#define COMPUTE VK_SHADER_STAGE_COMPUTE_BIT
#define VERTEX VK_SHADER_STAGE_VERTEX_BIT
#define FRAGMENT VK_SHADER_STAGE_FRAGMENT_BIT

static void fill_data(void)
{
    for (uint32_t i = 0; i < 1024; i++)
        gpu.data[i] = i == 777 ? BAD : i;
}

static void draw(VkCommandBuffer commands, uint32_t vertex_fault, uint32_t fragment_fault)
{
    gpu_push(&gpu, commands, vertex_fault, fragment_fault);
    vkCmdDraw(commands, 3, 1, 0, 0);
}

static void create_pair(VkShaderCreateFlagsEXT flags, VkShaderEXT shaders[2])
{
    VkShaderCreateInfoEXT infos[] = {object_info(VERTEX, "triangle-vert"),
                                     object_info(FRAGMENT, "triangle-frag")};
    infos[0].flags = infos[1].flags = flags;
    VK_OK(VK(CreateShadersEXT)(gpu.device, 2, infos, NULL, shaders));
    keep_object(shaders[0]);
    keep_object(shaders[1]);
}

static void draw_with(const VkShaderEXT shaders[2], uint32_t vertex_fault, uint32_t fragment_fault)
{
    VkCommandBuffer commands = gpu_begin(&gpu);
    begin_rendering(commands, 0);
    set_draw_state(commands);
    VK(CmdBindShadersEXT)(commands, 2, (VkShaderStageFlagBits[]){VERTEX, FRAGMENT}, shaders);
    draw(commands, vertex_fault, fragment_fault);
    finish_rendering(commands);
    gpu_run(&gpu, commands);
}

LAYER_TEST(shader_objects_have_coverage)
{
    set("COVERAGE", "true");
    START_MODERN(0);
    VkShaderEXT shaders[2];
    create_pair(VK_SHADER_CREATE_LINK_STAGE_BIT_EXT, shaders);
    assert_int_equal(covered_stages(), 0);
    draw_with(shaders, 0, 0);
    assert_int_equal(covered_stages(), 2);
    stop_modern();
}

LAYER_TEST(one_module_gives_equal_reports_as_a_pipeline_and_as_a_shader_object)
{
    START_MODERN(0);
    run_assert("assert");
    uint32_t results[1024];
    memcpy(results, gpu.data, sizeof results);
    VkShaderEXT shader = object(COMPUTE, "assert", "scrambler");
    fill_data();
    run_object(shader, 1024 / 64, 0, 0);
    assert_memory_equal(gpu.data, results, sizeof results);

    json_object *hits = logged("hit");
    assert_length(hits, 2);
    const char *const keys[] = {"kind",
                                "shader",
                                "stage",
                                "file",
                                "line",
                                "source",
                                "count",
                                "samples/0/stack",
                                "samples/0/invocation",
                                "command/index",
                                "command/candidates"};
    for (size_t i = 0; i < COUNT(keys); i++)
        assert_json(hits, text("/1/%s", keys[i]), at(hits, text("/0/%s", keys[i])));
    assert_json(hits, "/1/samples/0/invocation/global_id", "[777,0,0]");
    assert_json(hits, "/0/shader_object", "false");
    assert_json(hits, "/1/shader_object", "true");
    assert_json(hits, "/1/pipeline", "scrambler");

    assert_int_equal(inbox.count, 2);
    const struct message *message = &inbox.messages[1];
    assert_contains(message->text, "\n  compute shader object \"scrambler\", dispatch 0 of ");
    assert_int_equal(inbox.messages[0].objects[0].type, VK_OBJECT_TYPE_PIPELINE);
    assert_int_equal(message->objects[0].type, VK_OBJECT_TYPE_SHADER_EXT);
    assert_int_equal(message->objects[0].handle, (uint64_t)shader);
    assert_string_equal(message->objects[0].name, "scrambler");
    assert_int_equal(spy.barriers, 2);
    stop_modern();
}

LAYER_TEST(the_constant_is_patched_and_the_applications_own_are_kept)
{
    for (uint32_t on = 0; on < 2; on++) {
        set("DEBUGGING", on ? "on" : "off");
        START_MODERN(0);
        VkShaderCreateInfoEXT info = object_info(COMPUTE, "header-crowded");
        info.pSpecializationInfo = &(VkSpecializationInfo){
            1, &(VkSpecializationMapEntry){0x5b00, 0, 4}, 4, &(uint32_t){42}};
        run_object(object_from(info), 1, 0, 0);
        assert_int_equal(gpu.data[1], 42);
        assert_int_equal(gpu.data[2], on);
        assert_int_equal(inbox.count, on);
        assert_int_equal(logged_hits(), on);
    }
    stop_modern();
}

LAYER_TEST(one_that_only_reads_the_live_switch_follows_it_also_from_a_binary)
{
    START_MODERN(0);
    struct blob binary = save_object(object(COMPUTE, "derived", NULL));
    set("DEBUGGING", "live");
    START_MODERN(0);
    const VkShaderEXT shaders[] = {object(COMPUTE, "derived", NULL),
                                   object_from(binary_info(COMPUTE, binary))};
    for (int i = 0; i < 4; i++) {
        ctl(i % 2 ? "enable" : "disable");
        run_object(shaders[i / 2], 1, 1, 1);
        assert_int_equal(gpu.data[1], i % 2 ? 13 : 10);
    }
    assert_int_equal(inbox.count, 0);
    free(binary.data);
    stop_modern();
}

LAYER_TEST(a_debuggers_breakpoint_pauses_one_that_had_no_site)
{
    need_long_waits();
    set("ON_HIT", "pause");
    set("STDERR", "never");
    START_MODERN(0);
    attach();
    ask("break stations.comp:24 if id == 9");
    VkCommandBuffer commands = gpu_begin(&gpu);
    bind_object(commands, COMPUTE, object(COMPUTE, "stations-no-break", "stations"));
    gpu_push(&gpu, commands, 0, 0);
    vkCmdDispatch(commands, 1, 1, 1);
    gpu_end(commands);
    launch(commands);
    json_object *pause = await_event("pause");
    assert_json(pause, "/shader_object", "true");
    assert_json(pause, "/samples/0/invocation/global_id", "[9,0,0]");
    assert_false(has_finished());
    hang_up();
    finish();
    assert_int_equal(gpu.data[9], 27);
    assert_int_equal(logged_hits(), 1);
    stop_modern();
}

LAYER_TEST(a_late_breakpoint_replaces_linked_stages_together)
{
    set("DEBUGGING", "live");
    START_MODERN(0);
    VkShaderEXT shaders[2];
    create_pair(VK_SHADER_CREATE_LINK_STAGE_BIT_EXT, shaders);
    draw_with(shaders, 0, 0);
    assert_int_equal(inbox.count, 0);
    ctl_on("break", place_of("triangle.frag", "color = "));
    /* The validation layer objects to one of a linked pair without the other. */
    for (int polls = 0; polls < 3000 && !inbox.count; polls++) {
        usleep(10000);
        draw_with(shaders, 0, 0);
    }
    assert_int_equal(only_message("hit")->objects->handle, (uint64_t)shaders[1]);
    assert_int_equal(announced_hits(), TRIANGLE_PIXELS);
    stop_modern();
}

LAYER_TEST(by_command_each_draw_has_the_hits_of_the_objects_that_it_used)
{
    set("ATTRIBUTION", "command");
    START_MODERN(0);
    VkCommandBuffer commands = gpu_begin(&gpu);
    begin_rendering(commands, 0);
    set_draw_state(commands);
    bind_object(commands, VERTEX, object(VERTEX, "triangle-vert", "vertex"));
    bind_object(commands, FRAGMENT, object(FRAGMENT, "triangle-frag", "first"));
    draw(commands, 0, 0);
    draw(commands, 0, EVERY_PIXEL);
    draw(commands, VERTEX_2, 0);
    bind_object(commands, FRAGMENT, object(FRAGMENT, "triangle-frag", "second"));
    draw(commands, 0, 0);
    draw(commands, 0, ONE_PIXEL);
    finish_rendering(commands);
    gpu_run(&gpu, commands);
    assert_length(logged("hit"), 3);
    assert_json(hit_of("first"), "/command/index", "1");
    assert_int_equal(number_at(hit_of("first"), "/count"), TRIANGLE_PIXELS);
    assert_json(hit_of("vertex"), "/command/index", "2");
    assert_json(hit_of("second"), "/command/index", "4");
    assert_json(hit_of("second"), "/count", "1");
    assert_length(logged("setting"), 0);
    stop_modern();
}

LAYER_TEST(linked_and_unlinked_stages_hit_and_draw_the_same_image)
{
    uint32_t image[CANVAS_SIZE * CANVAS_SIZE];
    for (int round = 0; round < 3; round++) {
        START_MODERN(.activation = round ? BY_INSTANCE_LAYERS : NOT_AT_ALL);
        VkShaderEXT shaders[2];
        create_pair(round == 2 ? VK_SHADER_CREATE_LINK_STAGE_BIT_EXT : 0, shaders);
        draw_with(shaders, 0, 0);
        assert_int_equal(inbox.count, 0);
        draw_with(shaders, VERTEX_2, EVERY_PIXEL);
        assert_int_equal(covered_pixels(), TRIANGLE_PIXELS);
        if (!round) {
            memcpy(image, gpu.data, sizeof image);
            continue;
        }
        assert_memory_equal(gpu.data, image, sizeof image);
        assert_int_equal(inbox.count, 2);
        assert_repeatable(logged_hits(), 1 + TRIANGLE_PIXELS);
        assert_contains(
            hit_at(place_of("triangle.vert", "DebugAssert")),
            text("vertex shader object 0x%llx, draw 0 of ", (unsigned long long)shaders[0]));
        assert_contains(
            hit_at(place_of("triangle.frag", "// everywhere")),
            text("fragment shader object 0x%llx, draw 0 of ", (unsigned long long)shaders[1]));
    }
    stop_modern();
}

static void assert_command(const char *name, const char *candidates, const char *index)
{
    assert_json(hit_of(name), "/command/candidates", candidates);
    assert_json(hit_of(name), "/command/index", index);
}

LAYER_TEST(each_stage_counts_only_the_draws_for_which_it_was_bound)
{
    START_MODERN(0);
    VkShaderEXT vertex = object(VERTEX, "triangle-vert", "vertex");
    VkCommandBuffer commands = gpu_begin(&gpu);
    begin_rendering(commands, 0);
    set_draw_state(commands);
    bind_object(commands, VERTEX, vertex);
    bind_object(commands, FRAGMENT, object(FRAGMENT, "triangle-frag", "first"));
    draw(commands, VERTEX_2, ONE_PIXEL);
    bind_object(commands, FRAGMENT, object(FRAGMENT, "triangle-frag", "second"));
    gpu_label(commands, "late");
    draw(commands, 0, ONE_PIXEL);
    vkCmdEndDebugUtilsLabelEXT(commands);
    VK(CmdBindShadersEXT)(commands, 1, &(VkShaderStageFlagBits){FRAGMENT}, NULL);
    draw(commands, 0, ONE_PIXEL);
    bind_object(commands, VERTEX, object(VERTEX, "triangle-vert-siteless", NULL));
    bind_object(commands, FRAGMENT, object(FRAGMENT, "triangle-frag", "third"));
    draw(commands, VERTEX_2, ONE_PIXEL);
    finish_rendering(commands);
    gpu_run(&gpu, commands);

    assert_length(logged("hit"), 4);
    assert_command("vertex", "3", "null");
    assert_contains(hit_at(place_of("triangle.vert", "DebugAssert")), "attribution=command");
    assert_command("first", "1", "0");
    assert_command("second", "1", "1");
    assert_command("third", "1", "3");
    assert_json(hit_of("first"), "/command/labels", "[]");
    assert_json(hit_of("second"), "/command/labels", "[\"late\"]");
    stop_modern();
}

LAYER_TEST(pipelines_and_shader_objects_unbind_each_other)
{
    START_MODERN(0);
    VkPipeline pipeline = compute("loop");
    gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, "compute pipeline");
    VkCommandBuffer commands = gpu_begin(&gpu);
    set_draw_state(commands);
    bind_object(commands, VERTEX, object(VERTEX, "triangle-vert", "vertex"));
    bind_object(commands, FRAGMENT, object(FRAGMENT, "triangle-frag", "fragment"));
    /* The other bind point leaves those two alone. */
    gpu_dispatch(commands, pipeline, 1);
    bind_object(commands, COMPUTE, object(COMPUTE, "loop", "compute"));
    vkCmdDispatch(commands, 1, 1, 1);
    gpu_dispatch(commands, compute("plain"), 1);
    gpu_order(commands);

    begin_rendering(commands, 0);
    draw(commands, VERTEX_2, ONE_PIXEL);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, rendering_pipeline("graphics"));
    draw(commands, 0, ONE_PIXEL);
    bind_object(commands, VERTEX, object(VERTEX, "triangle-vert-siteless", NULL));
    bind_object(commands, FRAGMENT, VK_NULL_HANDLE);
    set_draw_state(commands);
    draw(commands, 0, 0);
    finish_rendering(commands);
    gpu_run(&gpu, commands);

    assert_length(logged("hit"), 5);
    assert_command("compute pipeline", "1", "0");
    assert_command("compute", "1", "1");
    assert_command("vertex", "1", "3");
    assert_command("fragment", "1", "3");
    assert_command("graphics", "1", "4");
    stop_modern();
}

LAYER_TEST(mesh_and_vertex_shader_objects_take_turns)
{
    const VkShaderStageFlagBits mesh = VK_SHADER_STAGE_MESH_BIT_EXT;
    VkPhysicalDeviceMeshShaderFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, .meshShader = VK_TRUE};
    START_MODERN({VK_EXT_MESH_SHADER_EXTENSION_NAME}, .features = &features);
    VkShaderCreateInfoEXT info = object_info(mesh, "cover-mesh");
    info.flags = VK_SHADER_CREATE_NO_TASK_SHADER_BIT_EXT;
    info.nextStage = FRAGMENT;
    VkShaderEXT shader = object_from(info);
    gpu_name(&gpu, VK_OBJECT_TYPE_SHADER_EXT, (uint64_t)shader, "mesh");
    VkCommandBuffer commands = gpu_begin(&gpu);
    begin_rendering(commands, 0);
    set_draw_state(commands);
    bind_object(commands, FRAGMENT, object(FRAGMENT, "triangle-frag", "quiet"));
    bind_object(commands, VERTEX, VK_NULL_HANDLE);
    bind_object(commands, mesh, shader);
    gpu_push(&gpu, commands, 1, 0);
    vkCmdDrawMeshTasksEXT(commands, 2, 1, 1);
    bind_object(commands, mesh, VK_NULL_HANDLE);
    bind_object(commands, VERTEX, object(VERTEX, "triangle-vert", "vertex"));
    draw(commands, VERTEX_2, 0);
    finish_rendering(commands);
    gpu_run(&gpu, commands);

    assert_int_equal(covered_pixels(), TRIANGLE_PIXELS);
    assert_int_equal(inbox.count, 2);
    assert_repeatable(number_at(hit_of("mesh"), "/count"), 2);
    assert_command("mesh", "1", "0");
    assert_command("vertex", "1", "1");
    stop_modern();
}

LAYER_TEST(a_secondary_names_its_own_command)
{
    START_MODERN(0);
    VkCommandBuffer secondary = gpu_begin_secondary(&gpu, 0);
    gpu_name(&gpu, VK_OBJECT_TYPE_COMMAND_BUFFER, (uint64_t)secondary, "inner");
    bind_object(secondary, COMPUTE, object(COMPUTE, "loop", "looper"));
    vkCmdDispatch(secondary, 1, 1, 1);
    VK_OK(vkEndCommandBuffer(secondary));
    VkCommandBuffer commands = begin_once();
    vkCmdExecuteCommands(commands, 1, &secondary);
    gpu_end(commands);
    gpu_run(&gpu, commands);
    assert_contains(only_message("hit")->text, "\"looper\", dispatch 0 of \"inner\"");
    assert_int_equal(logged_hits(), 640);
    assert_int_equal(spy.barriers, 1);
    stop_modern();
}

LAYER_TEST(refused_code_goes_down_unchanged_and_is_named)
{
    spy.refuse_address_constants = true;
    START_MODERN(0);
    /* The first is made before the second fails, and validation would tell of its leak. */
    VkShaderCreateInfoEXT infos[] = {object_info(COMPUTE, "plain"), object_info(COMPUTE, "header")};
    VkShaderEXT shaders[2];
    VK_OK(VK(CreateShadersEXT)(gpu.device, 2, infos, NULL, shaders));
    run_object(keep_object(shaders[0]), 1, 0, 0);
    run_object(keep_object(shaders[1]), 1, 0, 0);
    assert_int_equal(gpu.data[0], 1);
    assert_int_equal(gpu.data[1], 5);
    assert_contains(only_message("unwatched")->text, "the driver refused");
    stop_modern();
}

LAYER_TEST(without_memory_for_records_it_is_patched_and_named)
{
    START_MODERN(0);
    spy.refuse_memory = true;
    run_object(object(COMPUTE, "header", NULL), 1, 0, 0);
    assert_int_equal(gpu.data[2], 1);
    assert_contains(only_message("unwatched")->text, "no host-visible memory");
    stop_modern();
}

LAYER_TEST(destroying_a_shader_object_announces_what_was_held_back)
{
    START_MODERN(0);
    VkShaderCreateInfoEXT info = object_info(COMPUTE, "loop");
    VkShaderEXT shader;
    VK_OK(VK(CreateShadersEXT)(gpu.device, 1, &info, NULL, &shader));
    for (int i = 0; i < 11; i++)
        run_object(shader, 1, 0, 0);
    assert_int_equal(announced_hits(), 10 * 640);
    VK(DestroyShaderEXT)(gpu.device, shader, NULL);
    assert_int_equal(announced_hits(), 11 * 640);
    stop_modern();
}

LAYER_TEST(a_shader_object_has_the_automatic_checks)
{
    set("CATCH", "all");
    START_MODERN(0);
    VkShaderEXT shader = object(COMPUTE, "catch-one", "divider");
    run_object(shader, 1, 2, 3);
    assert_int_equal(inbox.count, 0);
    run_object(shader, 1, 0, 3);
    assert_contains(only_message("catch")->text, "compute shader object \"divider\"");
    stop_modern();
}
