/* Commands that the device generates, and the pipelines and shader objects that it selects. */
#include "tests/support/layer/objects.h"

#define COMPUTE VK_SHADER_STAGE_COMPUTE_BIT
#define DRAW (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)
#define MEMBERS 3

/* selected.comp adds its factor to data[slot] once a group, and hits if `fault` is BAD. */
struct sequence {
    uint32_t member;
    uint32_t slot, fault;
    uint32_t arguments[4]; /* of a dispatch or a draw */
};

enum selection {
    NO_SELECTION,
    OF_PIPELINES,
    OF_OBJECTS
};

static const char *const members[MEMBERS] = {"selected-siteless", "selected-2", "selected-3"};

static struct {
    VkPipeline pipelines[MEMBERS]; /* either these */
    VkShaderEXT shaders[MEMBERS];  /* or these, each named after its shader */
    VkIndirectExecutionSetEXT set;
    VkIndirectCommandsLayoutEXT layout;
} scene;

/* The extension promises compute, and no binding at all. */
static void need_generated(VkShaderStageFlags stages, enum selection selection)
{
    need(VK_API_VERSION_1_4, NAMES(VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME));
    START(.activation = NOT_AT_ALL, .gpu.api_version = VK_API_VERSION_1_4);
    VkPhysicalDeviceDeviceGeneratedCommandsPropertiesEXT can = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_PROPERTIES_EXT};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &can};
    vkGetPhysicalDeviceProperties2(gpu.physical, &properties);
    const VkShaderStageFlags supported[] = {
        [NO_SELECTION] = can.supportedIndirectCommandsShaderStages,
        [OF_PIPELINES] = can.supportedIndirectCommandsShaderStagesPipelineBinding,
        [OF_OBJECTS] = can.maxIndirectShaderObjectCount
                           ? can.supportedIndirectCommandsShaderStagesShaderBinding
                           : 0};
    if (stages & ~supported[selection])
        SKIP("the device cannot generate these commands for the stages 0x%x", stages);
}

static void start_scene(bool no_validation)
{
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT, NULL, VK_TRUE};
    VkPhysicalDeviceDeviceGeneratedCommandsFeaturesEXT features = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_GENERATED_COMMANDS_FEATURES_EXT,
        .pNext = &libraries,
        .deviceGeneratedCommands = VK_TRUE};
    START_MODERN({VK_EXT_DEVICE_GENERATED_COMMANDS_EXTENSION_NAME,
                  VK_KHR_PIPELINE_LIBRARY_EXTENSION_NAME,
                  VK_EXT_GRAPHICS_PIPELINE_LIBRARY_EXTENSION_NAME},
                 .features = &features, .no_validation = no_validation);
    memset(&scene, 0, sizeof scene);
}

static void stop_scene(void)
{
    VK(DestroyIndirectExecutionSetEXT)(gpu.device, scene.set, NULL);
    VK(DestroyIndirectCommandsLayoutEXT)(gpu.device, scene.layout, NULL);
    stop_modern();
}

static void make_members(bool objects)
{
    for (int i = 0; objects && i < MEMBERS; i++) {
        VkShaderCreateInfoEXT info = object_info(COMPUTE, members[i]);
        info.flags = VK_SHADER_CREATE_INDIRECT_BINDABLE_BIT_EXT;
        scene.shaders[i] = object_from(info);
        gpu_name(&gpu, VK_OBJECT_TYPE_SHADER_EXT, (uint64_t)scene.shaders[i], members[i]);
    }
    for (int i = 0; !objects && i < MEMBERS; i++) {
        VkComputePipelineCreateInfo info = gpu_compute_info(&gpu, gpu_module(&gpu, members[i]));
        info.pNext = &(VkPipelineCreateFlags2CreateInfo){
            VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, NULL,
            VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT};
        scene.pipelines[i] = gpu_create_compute(&gpu, info);
        gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)keep(scene.pipelines[i]), members[i]);
    }
}

static VkIndirectExecutionSetInfoTypeEXT set_type(void)
{
    return scene.shaders[0] ? VK_INDIRECT_EXECUTION_SET_INFO_TYPE_SHADER_OBJECTS_EXT
                            : VK_INDIRECT_EXECUTION_SET_INFO_TYPE_PIPELINES_EXT;
}

/* The initial member gets index 0. */
static void make_set(uint32_t initial)
{
    VkIndirectExecutionSetPipelineInfoEXT pipelines = {
        VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_PIPELINE_INFO_EXT, NULL, scene.pipelines[initial],
        MEMBERS};
    VkIndirectExecutionSetShaderLayoutInfoEXT layouts = {
        VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_SHADER_LAYOUT_INFO_EXT, NULL, 1, &gpu.set_layout};
    VkIndirectExecutionSetShaderInfoEXT shaders = {
        .sType = VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_SHADER_INFO_EXT,
        .shaderCount = 1,
        .pInitialShaders = &scene.shaders[initial],
        .pSetLayoutInfos = &layouts,
        .maxShaderCount = MEMBERS,
        .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, GPU_PUSH_WORDS * 4}};
    VkIndirectExecutionSetCreateInfoEXT info = {
        VK_STRUCTURE_TYPE_INDIRECT_EXECUTION_SET_CREATE_INFO_EXT, NULL, set_type(), {&pipelines}};
    if (scene.shaders[0])
        info.info.pShaderInfo = &shaders;
    VK_OK(VK(CreateIndirectExecutionSetEXT)(gpu.device, &info, NULL, &scene.set));
}

static void add_to_set(uint32_t member)
{
    VkWriteIndirectExecutionSetShaderEXT shader = {
        VK_STRUCTURE_TYPE_WRITE_INDIRECT_EXECUTION_SET_SHADER_EXT, NULL, member,
        scene.shaders[member]};
    VkWriteIndirectExecutionSetPipelineEXT pipeline = {
        VK_STRUCTURE_TYPE_WRITE_INDIRECT_EXECUTION_SET_PIPELINE_EXT, NULL, member,
        scene.pipelines[member]};
    if (shader.shader)
        VK(UpdateIndirectExecutionSetShaderEXT)(gpu.device, scene.set, 1, &shader);
    else
        VK(UpdateIndirectExecutionSetPipelineEXT)(gpu.device, scene.set, 1, &pipeline);
}

static void bind_member(VkCommandBuffer commands, uint32_t member)
{
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu.layout, 0, 1, &gpu.set, 0,
                            NULL);
    gpu_push(&gpu, commands, 0, 0);
    if (scene.shaders[member])
        bind_object(commands, COMPUTE, scene.shaders[member]);
    else
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, scene.pipelines[member]);
}

static void make_layout(VkShaderStageFlags stages)
{
    VkIndirectCommandsExecutionSetTokenEXT selection = {set_type(), stages};
    VkIndirectCommandsPushConstantTokenEXT push = {{VK_SHADER_STAGE_ALL, 0, 8}};
    const VkStructureType type = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_TOKEN_EXT;
    VkIndirectCommandsLayoutTokenEXT tokens[] = {
        {type,
         NULL,
         VK_INDIRECT_COMMANDS_TOKEN_TYPE_EXECUTION_SET_EXT,
         {.pExecutionSet = &selection},
         offsetof(struct sequence, member)},
        {type,
         NULL,
         VK_INDIRECT_COMMANDS_TOKEN_TYPE_PUSH_CONSTANT_EXT,
         {&push},
         offsetof(struct sequence, slot)},
        {type,
         NULL,
         stages == COMPUTE ? VK_INDIRECT_COMMANDS_TOKEN_TYPE_DISPATCH_EXT
                           : VK_INDIRECT_COMMANDS_TOKEN_TYPE_DRAW_EXT,
         {NULL},
         offsetof(struct sequence, arguments)},
    };
    uint32_t skipped = !scene.set;
    VkIndirectCommandsLayoutCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_INDIRECT_COMMANDS_LAYOUT_CREATE_INFO_EXT,
        .shaderStages = stages,
        .indirectStride = sizeof(struct sequence),
        .pipelineLayout = gpu.layout,
        .tokenCount = COUNT(tokens) - skipped,
        .pTokens = tokens + skipped};
    VK_OK(VK(CreateIndirectCommandsLayoutEXT)(gpu.device, &info, NULL, &scene.layout));
}

/* Selects from the scene's set, or else runs `bound`. Returns the sequences that the device reads.
 */
static struct sequence *generate(VkCommandBuffer commands, VkShaderStageFlags stages,
                                 VkPipeline bound, const struct sequence *sequences, uint32_t count)
{
    make_layout(stages);
    VkGeneratedCommandsPipelineInfoEXT pipeline = {
        VK_STRUCTURE_TYPE_GENERATED_COMMANDS_PIPELINE_INFO_EXT, NULL, bound};
    VkGeneratedCommandsMemoryRequirementsInfoEXT question = {
        VK_STRUCTURE_TYPE_GENERATED_COMMANDS_MEMORY_REQUIREMENTS_INFO_EXT,
        bound ? &pipeline : NULL,
        scene.set,
        scene.layout,
        count,
        0};
    VkMemoryRequirements2 needs = {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2};
    VK(GetGeneratedCommandsMemoryRequirementsEXT)(gpu.device, &question, &needs);
    const VkDeviceSize size = count * sizeof *sequences;
    struct buffer input = addressable_buffer(size, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT);
    memcpy(input.words, sequences, size);
    struct buffer scratch = addressable_buffer(needs.memoryRequirements.size + 4,
                                               VK_BUFFER_USAGE_2_PREPROCESS_BUFFER_BIT_EXT);
    VkGeneratedCommandsInfoEXT info = {.sType = VK_STRUCTURE_TYPE_GENERATED_COMMANDS_INFO_EXT,
                                       .pNext = question.pNext,
                                       .shaderStages = stages,
                                       .indirectExecutionSet = scene.set,
                                       .indirectCommandsLayout = scene.layout,
                                       .indirectAddress = input.address,
                                       .indirectAddressSize = size,
                                       .preprocessAddress = scratch.address,
                                       .preprocessSize = needs.memoryRequirements.size,
                                       .maxSequenceCount = count};
    VK(CmdExecuteGeneratedCommandsEXT)(commands, VK_FALSE, &info);
    return (struct sequence *)input.words;
}

static void assert_unknown_command(const char *name, const char *count)
{
    assert_json(hit_of(name), "/count", count);
    assert_json(hit_of(name), "/command/index", "null");
    assert_json(hit_of(name), "/command/candidates", "0");
    assert_json(hit_of(name), "/command/labels", "[]");
}

LAYER_TEST(a_generated_draw_is_not_blamed_on_a_recorded_one)
{
    need_generated(DRAW, NO_SELECTION);
    start_scene(false);
    VkPipeline pipeline = rendering_pipeline("triangle");
    VkCommandBuffer commands = begin_once();
    begin_rendering(commands, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    gpu_push(&gpu, commands, 0, 0);
    gpu_label(commands, "innocent");
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndDebugUtilsLabelEXT(commands);
    const struct sequence sequences[] = {{0, 0, 0, {3, 1}}, {0, 0, ONE_PIXEL, {3, 2}}};
    generate(commands, DRAW, pipeline, sequences, COUNT(sequences));
    finish_rendering(commands);
    gpu_run(&gpu, commands);
    assert_int_equal(covered_pixels(), TRIANGLE_PIXELS);
    assert_lacks(only_message("hit")->text, "innocent");
    assert_unknown_command("triangle", "2");
    stop_scene();
}

/* Nothing watched is ever bound, and the last member joins the set after recording. */
static void select_unbound_members(bool objects)
{
    need_generated(COMPUTE, objects ? OF_OBJECTS : OF_PIPELINES);
    /* The validation layer 1.4.341 crashes on updating a set of compute shader objects. */
    start_scene(objects);
    make_members(objects);
    make_set(0);
    add_to_set(1);
    VkCommandBuffer commands = begin_once();
    bind_member(commands, 0);
    const struct sequence quiet[] = {
        {0, 0, BAD, {1, 1, 1}}, {1, 1, 0, {4, 1, 1}}, {2, 2, 0, {7, 1, 1}}};
    struct sequence *sequences = generate(commands, COMPUTE, VK_NULL_HANDLE, quiet, COUNT(quiet));
    gpu_end(commands);
    assert_int_equal(spy.barriers, 1);
    add_to_set(2);
    gpu_run(&gpu, commands);
    assert_int_equal(inbox.count, 0);

    sequences[1].fault = sequences[2].fault = BAD;
    gpu_run(&gpu, commands);
    assert_memory_equal(gpu.data, ((uint32_t[]){2 * 5, 2 * 4 * 2, 2 * 7 * 3}), 12);
    assert_int_equal(inbox.count, 2);
    assert_unknown_command("selected-2", "4");
    assert_unknown_command("selected-3", "7");
    stop_scene();
}

LAYER_TEST(selected_pipelines_report_under_their_own_names)
{
    select_unbound_members(false);
}

LAYER_TEST(selected_shader_objects_report_under_their_own_names)
{
    select_unbound_members(true);
}

LAYER_TEST(a_selected_hit_is_not_blamed_on_another_buffers_dispatch)
{
    need_generated(COMPUTE, OF_PIPELINES);
    start_scene(false);
    make_members(false);
    make_set(0);
    add_to_set(1);
    VkCommandBuffer buffers[] = {begin_once(), begin_once()};
    gpu_name(&gpu, VK_OBJECT_TYPE_COMMAND_BUFFER, (uint64_t)buffers[0], "innocent");
    bind_member(buffers[0], 1);
    vkCmdDispatch(buffers[0], 1, 1, 1);
    /* This one is in no set, so its command is certain. */
    bind_member(buffers[0], 2);
    gpu_push(&gpu, buffers[0], 0, BAD);
    vkCmdDispatch(buffers[0], 1, 1, 1);
    gpu_end(buffers[0]);
    bind_member(buffers[1], 0);
    generate(buffers[1], COMPUTE, VK_NULL_HANDLE, &(struct sequence){1, 1, BAD, {1, 1, 1}}, 1);
    gpu_end(buffers[1]);
    run_together(buffers, 2);
    assert_int_equal(inbox.count, 2);
    assert_unknown_command("selected-2", "1");
    assert_contains(inbox.messages[0].text, "compute pipeline \"selected-2\"\n");
    assert_contains(inbox.messages[1].text, "\"selected-3\", dispatch 1 of \"innocent\"");

    /* With no selection in flight, a member's own dispatch is certain too. */
    inbox.count = 0;
    run(scene.pipelines[1], 1, 0, BAD);
    assert_contains(only_message("hit")->text, "\"selected-2\", dispatch 0 of ");
    stop_scene();
}

static VkPipeline link_library(VkPipeline library, const char *name, const void *next)
{
    VkPipelineLibraryCreateInfoKHR list = {VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR, next,
                                           1, &library};
    VkGraphicsPipelineLibraryCreateInfoEXT own_part = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &list,
        VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT};
    VkGraphicsPipelineCreateInfo info = canvas_pipeline_info(&gpu, canvas());
    info.pNext = &own_part;
    info.renderPass = VK_NULL_HANDLE;
    VkPipeline pipeline = gpu_create_graphics(&gpu, info, NULL, 0);
    gpu_name(&gpu, VK_OBJECT_TYPE_PIPELINE, (uint64_t)pipeline, name);
    return keep(pipeline);
}

LAYER_TEST(a_selected_hit_is_not_blamed_on_a_pipeline_that_shares_its_library)
{
    need_generated(DRAW, OF_PIPELINES);
    start_scene(false);
    const VkPipelineCreateFlags2CreateInfo bindable = {
        VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO, NULL,
        VK_PIPELINE_CREATE_2_INDIRECT_BINDABLE_BIT_EXT};
    VkPipelineCreateFlags2CreateInfo flags = bindable;
    flags.flags |= VK_PIPELINE_CREATE_2_LIBRARY_BIT_KHR;
    VkGraphicsPipelineLibraryCreateInfoEXT parts = {
        VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT, &flags,
        VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
            VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
            VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT};
    VkPipeline library = rendering_pipeline_with("library", &parts);
    scene.pipelines[0] = rendering_pipeline_with("initial", &bindable);
    scene.pipelines[1] = link_library(library, "selected", &bindable);
    make_set(0);
    add_to_set(1);
    VkCommandBuffer commands = begin_once();
    begin_rendering(commands, 0);
    gpu_push(&gpu, commands, 0, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS,
                      link_library(library, "innocent", NULL));
    vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene.pipelines[0]);
    generate(commands, DRAW, VK_NULL_HANDLE, &(struct sequence){1, 0, ONE_PIXEL, {3, 1}}, 1);
    finish_rendering(commands);
    gpu_run(&gpu, commands);
    assert_lacks(only_message("hit")->text, "innocent");
    assert_unknown_command("library", "1");
    stop_scene();
}
