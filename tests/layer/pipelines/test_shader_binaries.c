/* Binaries of shader objects, saved in one run and loaded in another. */
#include "tests/support/layer/objects.h"

#define COMPUTE VK_SHADER_STAGE_COMPUTE_BIT

/* header.comp, which breaks once and stores this constant in data[1]. */
static VkShaderEXT specialized(void)
{
    VkShaderCreateInfoEXT info = object_info(COMPUTE, "header-crowded");
    info.pSpecializationInfo =
        &(VkSpecializationInfo){1, &(VkSpecializationMapEntry){0x5b00, 0, 4}, 4, &(uint32_t){42}};
    return object_from(info);
}

static struct blob saved_by_a_run(enum activation activation)
{
    START_MODERN(.activation = activation);
    return save_object(specialized());
}

static VkResult load(struct blob binary, VkShaderEXT *shader)
{
    VkShaderCreateInfoEXT info = binary_info(COMPUTE, binary);
    return VK(CreateShadersEXT)(gpu.device, 1, &info, NULL, shader);
}

static void assert_refused(struct blob binary, const char *reason)
{
    inbox.count = 0;
    VkShaderEXT shader;
    assert_int_equal(load(binary, &shader), VK_INCOMPATIBLE_SHADER_BINARY_EXT);
    assert_null(shader);
    assert_contains(only_message("unwatched")->text, reason);
}

LAYER_TEST(a_binary_is_watched_in_a_later_run_under_that_runs_settings)
{
    set("DEBUGGING", "off");
    struct blob binary = saved_by_a_run(BY_INSTANCE_LAYERS);
    set("DEBUGGING", "on");
    START_MODERN(0);
    VkShaderEXT shader = object_from(binary_info(COMPUTE, binary));
    run_object(shader, 1, 0, 0);
    assert_contains(only_message("hit")->text, place_of("header.comp", "// always"));
    assert_int_equal(gpu.data[1], 42);
    assert_int_equal(gpu.data[2], 1);

    /* So it holds neither an address nor a patched constant. */
    struct blob again = save_object(shader);
    assert_int_equal(again.size, binary.size);
    assert_memory_equal(again.data, binary.data, binary.size);
    free(again.data);
    free(binary.data);
    stop_modern();
}

LAYER_TEST(a_run_without_the_layer_refuses_ours_and_takes_its_own)
{
    struct blob ours = saved_by_a_run(BY_INSTANCE_LAYERS);
    struct blob its_own = saved_by_a_run(NOT_AT_ALL);
    VkShaderEXT shader;
    assert_int_equal(load(ours, &shader), VK_INCOMPATIBLE_SHADER_BINARY_EXT);
    assert_int_equal(load(its_own, &shader), VK_SUCCESS);
    keep_object(shader);
    free(ours.data);
    free(its_own.data);
    stop_modern();
}

LAYER_TEST(a_drivers_binary_is_refused_unless_nothing_is_watched)
{
    struct blob binary = saved_by_a_run(NOT_AT_ALL);
    START_MODERN(0);
    assert_refused(binary, "saved without shaderbreak");
    set("BREAKS", "never");
    set("PRINTF", "false");
    START_MODERN(0);
    run_object(object_from(binary_info(COMPUTE, binary)), 1, 0, 0);
    assert_int_equal(gpu.data[1], 42);
    assert_int_equal(inbox.count, 0);
    free(binary.data);
    stop_modern();
}

static void read_uuid(enum activation activation, uint8_t *uuid)
{
    START_MODERN(.activation = activation);
    VkPhysicalDeviceShaderObjectPropertiesEXT objects = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &objects};
    vkGetPhysicalDeviceProperties2(gpu.physical, &properties);
    memcpy(uuid, objects.shaderBinaryUUID, VK_UUID_SIZE);
    stop_modern();
}

LAYER_TEST(the_uuid_tells_runs_with_the_layer_from_those_without)
{
    uint8_t uuids[5][VK_UUID_SIZE];
    read_uuid(NOT_AT_ALL, uuids[0]);
    read_uuid(BY_INSTANCE_LAYERS, uuids[1]);
    read_uuid(BY_INSTANCE_LAYERS, uuids[2]);
    set("BREAKS", "never");
    set("PRINTF", "false");
    read_uuid(BY_INSTANCE_LAYERS, uuids[4]);
    set("BREAKS", "auto");
    set("DISABLE", "1");
    read_uuid(BY_INSTANCE_LAYERS, uuids[3]);
    assert_memory_not_equal(uuids[0], uuids[1], VK_UUID_SIZE);
    assert_memory_equal(uuids[1], uuids[2], VK_UUID_SIZE);
    assert_memory_equal(uuids[0], uuids[3], VK_UUID_SIZE);
    assert_memory_equal(uuids[0], uuids[4], VK_UUID_SIZE);
}

LAYER_TEST(with_nothing_watched_only_changed_shaders_are_saved_in_our_format)
{
    set("BREAKS", "never");
    set("PRINTF", "false");
    struct blob changed = saved_by_a_run(BY_INSTANCE_LAYERS);
    struct blob unchanged = save_object(object(COMPUTE, "plain-opline", NULL));
    START_MODERN(.activation = NOT_AT_ALL);
    VkShaderEXT shader;
    assert_int_equal(load(changed, &shader), VK_INCOMPATIBLE_SHADER_BINARY_EXT);
    assert_int_equal(load(unchanged, &shader), VK_SUCCESS);
    keep_object(shader);
    free(changed.data);
    free(unchanged.data);
    stop_modern();
}

LAYER_TEST(a_damaged_binary_is_refused_wherever_the_damage_is)
{
    struct blob binary = saved_by_a_run(BY_INSTANCE_LAYERS);
    assert_refused((struct blob){binary.data, binary.size - 1}, "damaged");
    VkShaderEXT shader;
    for (size_t i = 0; i < binary.size; i += i < 128 ? 1 : 97) {
        ((char *)binary.data)[i] ^= 0x40;
        assert_int_equal(load(binary, &shader), VK_INCOMPATIBLE_SHADER_BINARY_EXT);
        ((char *)binary.data)[i] ^= 0x40;
    }
    assert_int_equal(load(binary, &shader), VK_SUCCESS);
    keep_object(shader);
    free(binary.data);
    stop_modern();
}

LAYER_TEST(a_binary_without_its_layouts_is_refused)
{
    struct blob binary = saved_by_a_run(BY_INSTANCE_LAYERS);
    VkShaderCreateInfoEXT info = binary_info(COMPUTE, binary);
    info.setLayoutCount = 0;
    VkShaderEXT shader;
    assert_int_equal(VK(CreateShadersEXT)(gpu.device, 1, &info, NULL, &shader),
                     VK_INCOMPATIBLE_SHADER_BINARY_EXT);
    assert_contains(only_message("unwatched")->text, "other flags, layouts");
    free(binary.data);
    stop_modern();
}

LAYER_TEST(a_small_buffer_gets_nothing)
{
    START_MODERN(0);
    VkShaderEXT shader = specialized();
    struct blob binary = save_object(shader);
    memset(binary.data, 0, binary.size);
    size_t size = binary.size - 1;
    assert_int_equal(VK(GetShaderBinaryDataEXT)(gpu.device, shader, &size, binary.data),
                     VK_INCOMPLETE);
    assert_int_equal(size, 0);
    assert_int_equal(*(const char *)binary.data, 0);
    free(binary.data);
    stop_modern();
}

LAYER_TEST(linked_binaries_load_together_and_the_first_null_handle_is_the_bad_one)
{
    const VkShaderStageFlagBits stages[] = {VK_SHADER_STAGE_VERTEX_BIT,
                                            VK_SHADER_STAGE_FRAGMENT_BIT};
    START_MODERN(0);
    VkShaderCreateInfoEXT infos[] = {object_info(stages[0], "triangle-vert-siteless"),
                                     object_info(stages[1], "triangle-frag")};
    infos[0].flags = infos[1].flags = VK_SHADER_CREATE_LINK_STAGE_BIT_EXT;
    VkShaderEXT shaders[2];
    VK_OK(VK(CreateShadersEXT)(gpu.device, 2, infos, NULL, shaders));
    struct blob binaries[] = {save_object(keep_object(shaders[0])),
                              save_object(keep_object(shaders[1]))};

    START_MODERN(0);
    for (int i = 0; i < 2; i++) {
        infos[i] = binary_info(stages[i], binaries[i]);
        infos[i].flags = VK_SHADER_CREATE_LINK_STAGE_BIT_EXT;
    }
    VK_OK(VK(CreateShadersEXT)(gpu.device, 2, infos, NULL, shaders));
    VkCommandBuffer commands = gpu_begin(&gpu);
    begin_rendering(commands, 0);
    set_draw_state(commands);
    for (int i = 0; i < 2; i++)
        bind_object(commands, stages[i], keep_object(shaders[i]));
    gpu_push(&gpu, commands, 0, ONE_PIXEL);
    vkCmdDraw(commands, 3, 1, 0, 0);
    finish_rendering(commands);
    gpu_run(&gpu, commands);
    assert_int_equal(covered_pixels(), TRIANGLE_PIXELS);
    assert_contains(only_message("hit")->text, place_of("triangle.frag", "// one pixel"));

    infos[1].codeSize /= 2;
    assert_int_equal(VK(CreateShadersEXT)(gpu.device, 2, infos, NULL, shaders),
                     VK_INCOMPATIBLE_SHADER_BINARY_EXT);
    keep_object(shaders[0]);
    assert_null(shaders[1]);
    free(binaries[0].data);
    free(binaries[1].data);
    stop_modern();
}
