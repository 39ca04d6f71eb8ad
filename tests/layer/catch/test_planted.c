/* The bugs of tests/shaders/catch, each beside its clean twin, in four builds. The shaders'
 * comments say what must be found. */
#include "tests/support/layer/resources.h"

#include <spirv/unified1/spirv.h>
#include <stdio.h>

#define MAX_EXPECTED 32
#define MAX_STAGES 5

static const char *const builds[] = {"", "-optimized", "-bare", "-bare-optimized"};

struct expected {
    unsigned bug, line;
    char check[16], operation[32], operands[64]; /* the last is * for any */
};

struct subject {
    const char *file;
    const char *modules[MAX_STAGES]; /* one for compute */
    unsigned first_bug, last_bug;    /* the last is found out if it is 0 */
    VkDeviceAddress address;

    struct expected expected[MAX_EXPECTED];
    size_t count, events;
    struct resources resources;
    const char *build;
    VkPipeline pipeline;
};

static void read_expectations(struct subject *subject)
{
    struct blob source = read_file(text("%s/tests/shaders/catch/%s", SOURCE_FOLDER, subject->file));
    unsigned bug = 0;
    char *rest = source.data;
    for (unsigned number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        const char *mark = strstr(line, "//!");
        bug = strstr(line, "    case ") ? (unsigned)strtoul(line + strlen("    case "), NULL, 10)
                                        : bug;
        if (!mark)
            continue;
        REQUIRE(subject->count < MAX_EXPECTED);
        struct expected *expected = &subject->expected[subject->count++];
        char *words = NULL;
        *expected =
            (struct expected){(unsigned)strtoul(mark + strlen("//!"), &words, 10), .line = number};
        expected->bug = expected->bug ? expected->bug : bug;
        assert_int_equal(sscanf(words, "%15s %31s %63s", expected->check, expected->operation,
                                expected->operands),
                         3);
    }
    subject->last_bug = subject->last_bug ? subject->last_bug : bug;
    free(source.data);
}

static VkShaderStageFlagBits stage_of(const char *module)
{
    static const char *const names[] = {"vert", "tesc", "tese", "geom", "frag", "", "task", "mesh"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (strcmp(names[i], module) == 0)
            return 1U << i;
    return VK_SHADER_STAGE_COMPUTE_BIT;
}

static VkPipeline make_pipeline(const struct subject *subject)
{
    if (!subject->modules[1])
        return compute_with_resources(
            &subject->resources, text("planted-%s%s", *subject->modules, subject->build), NULL);
    VkPipelineShaderStageCreateInfo stages[MAX_STAGES];
    uint32_t count = 0;
    for (; count < MAX_STAGES && subject->modules[count]; count++)
        stages[count] = gpu_stage(
            stage_of(subject->modules[count]),
            gpu_module(&gpu, text("planted-%s%s", subject->modules[count], subject->build)));
    VkGraphicsPipelineCreateInfo info = canvas_pipeline_info(&gpu, canvas());
    VkPipelineInputAssemblyStateCreateInfo assembly = *info.pInputAssemblyState;
    VkPipelineTessellationStateCreateInfo patches = {
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 3};
    assembly.topology = count == MAX_STAGES ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : assembly.topology;
    info.pInputAssemblyState = &assembly;
    info.pTessellationState = &patches;
    info.layout = subject->resources.layout;
    return keep(gpu_create_graphics(&gpu, info, stages, count));
}

static void run_bug(const struct subject *subject, unsigned bug, bool is_bad)
{
    memset(gpu.data, 0, GPU_DATA_WORDS * sizeof *gpu.data);
    memcpy(gpu.data + 60, (uint32_t[]){FLOAT_NAN, FLOAT_INFINITY, FLOAT_ONE}, 3 * sizeof *gpu.data);
    inbox.count = 0;
    if (!subject->modules[1]) {
        run_with_resources(&subject->resources, subject->pipeline, bug, is_bad, subject->address);
        return;
    }
    VkCommandBuffer commands = begin_with_resources(&subject->resources, bug, is_bad, 0);
    canvas_begin(canvas(), commands);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, subject->pipeline);
    if (stage_of(*subject->modules) == VK_SHADER_STAGE_TASK_BIT_EXT)
        vkCmdDrawMeshTasksEXT(commands, 1, 1, 1);
    else
        vkCmdDraw(commands, 3, 1, 0, 0);
    vkCmdEndRenderPass(commands);
    gpu_end(commands);
    gpu_run(&gpu, commands);
}

/* With no lines to go by, the word must start an instruction of the kind that the report names. */
static bool is_at_its_word(const struct subject *subject, json_object *event)
{
    static const struct {
        const char *name;
        SpvOp op;
    } opcodes[] = {{"FDiv", SpvOpFDiv},
                   {"FMul", SpvOpFMul},
                   {"Load", SpvOpLoad},
                   {"Store", SpvOpStore},
                   {"SDiv", SpvOpSDiv},
                   {"Sqrt", SpvOpExtInst},
                   {"Normalize", SpvOpExtInst},
                   {"ImageWrite", SpvOpImageWrite},
                   {"AtomicIAdd", SpvOpAtomicIAdd}};
    if (subject->modules[1])
        return true;
    struct blob code = load_shader(text("planted-%s%s", *subject->modules, subject->build));
    REQUIRE(number_at(event, "/word") < code.size / sizeof(uint32_t));
    uint32_t op = ((const uint32_t *)code.data)[number_at(event, "/word")] & SpvOpCodeMask;
    free(code.data);
    for (size_t i = 0; i < COUNT(opcodes); i++)
        if (strcmp(opcodes[i].name, at(event, "/operation")) == 0)
            return opcodes[i].op == op;
    return true;
}

static bool fits(const struct subject *subject, const struct expected *expected, json_object *event)
{
    /* An optimizer leaves no read of a variable that was never set, but a value that says so. */
    bool is_unset = strcmp(expected->operation, "unset") == 0;
    bool is_undef = is_unset && strstr(subject->build, "optimized");
    const char *operation = is_undef ? "Undef" : is_unset ? "Load" : expected->operation;
    bool has_lines = !strstr(subject->build, "bare");
    return strcmp(at(event, "/check"), expected->check) == 0 &&
           strcmp(at(event, "/operation"), operation) == 0 &&
           (*expected->operands == '*' ||
            strcmp(at(event, "/samples/0/operands"), expected->operands) == 0) &&
           (is_undef ||
            strcmp(at(event, "/line"), has_lines ? text("%u", expected->line) : "null") == 0) &&
           is_at_its_word(subject, event);
}

static void judge(struct subject *subject, unsigned bug, bool is_bad)
{
    json_object *events = logged("catch");
    size_t end = json_object_array_length(events);
    size_t wanted = 0;
    size_t found = 0;
    for (const struct expected *expected = subject->expected;
         is_bad && expected < subject->expected + subject->count; expected++) {
        bool is_found = false;
        for (size_t i = subject->events; expected->bug == bug && i < end; i++)
            is_found |= fits(subject, expected, json_object_array_get_idx(events, i));
        wanted += expected->bug == bug;
        found += is_found;
    }
    if (found != wanted || end - subject->events != wanted || inbox.count != wanted) {
        for (size_t i = subject->events; i < end; i++)
            print_error("%s\n", at(events, text("/%zu", i)));
        FAIL("%s%s, bug %u%s: %zu of %zu found, in %zu reports", subject->file, subject->build, bug,
             is_bad ? "" : "'s twin", found, wanted, end - subject->events);
    }
    for (unsigned i = 0; i < inbox.count; i++)
        assert_string_equal(inbox.messages[i].id, "SHADERBREAK-catch");
    subject->events = end;
}

static void try_bugs(struct subject *subject)
{
    read_expectations(subject);
    subject->resources = open_resources();
    for (size_t i = 0; i < COUNT(builds); i++) {
        subject->build = builds[i];
        subject->pipeline = make_pipeline(subject);
        for (unsigned bug = subject->first_bug; bug <= subject->last_bug; bug++) {
            for (int is_bad = 0; is_bad < 2; is_bad++) {
                run_bug(subject, bug, is_bad);
                judge(subject, bug, is_bad);
            }
        }
    }
    assert_true(subject->events >= COUNT(builds));
    close_resources(&subject->resources);
}

#define TRY_BUGS(...) try_bugs(&(struct subject){__VA_ARGS__})

LAYER_TEST(nans_and_infinities_are_traced_to_their_origins)
{
    set("CATCH", "nan, inf");
    START(.activation = BY_INSTANCE_LAYERS);
    TRY_BUGS("floats.comp", {"floats"}, .first_bug = 1);
}

LAYER_TEST(undefined_values_are_faults_where_they_are_used)
{
    set("CATCH", "undefined, div");
    START(.activation = BY_INSTANCE_LAYERS);
    TRY_BUGS("undefined.comp", {"undefined"}, .first_bug = 1);
}

LAYER_TEST(indexes_and_texels_are_held_to_their_bounds)
{
    set("CATCH", "all");
    START(.gpu.features =
              &(VkPhysicalDeviceFeatures){.shaderStorageBufferArrayDynamicIndexing = VK_TRUE});
    TRY_BUGS("bounds.comp", {"bounds"}, .first_bug = 1);
}

LAYER_TEST(addresses_must_lie_in_a_buffer)
{
    set("CATCH", "all");
    VkPhysicalDeviceVulkan12Features features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .bufferDeviceAddress = VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_2, .device_next = &features});
    struct buffer buffer = open_addressed_buffer("words");
    TRY_BUGS("addresses.comp", {"addresses"}, 1, .address = buffer.address);
    gpu_close_buffer(&gpu, buffer);
}

LAYER_TEST(numbers_of_16_and_64_bits_are_checked)
{
    set("CATCH", "all");
    VkPhysicalDeviceVulkan11Features storage = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .storageBuffer16BitAccess = VK_TRUE};
    VkPhysicalDeviceVulkan12Features halves = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, &storage, .shaderFloat16 = VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_2, .device_next = &halves,
                  .features = &(VkPhysicalDeviceFeatures){.shaderFloat64 = VK_TRUE,
                                                          .shaderInt64 = VK_TRUE}});
    TRY_BUGS("widths.comp", {"widths"}, .first_bug = 1);
}

#define STORES .vertexPipelineStoresAndAtomics = VK_TRUE, .fragmentStoresAndAtomics = VK_TRUE

LAYER_TEST(vertex_and_fragment_shaders_are_checked)
{
    set("CATCH", "all");
    START(.gpu.features = &(VkPhysicalDeviceFeatures){STORES});
    TRY_BUGS("stages.glsl", {"vert", "frag"}, 1, .last_bug = 7);
}

LAYER_TEST(tessellation_and_geometry_shaders_are_checked_and_covered)
{
    set("CATCH", "all");
    set("COVERAGE", "true");
    START(.gpu.features = &(VkPhysicalDeviceFeatures){
              .geometryShader = VK_TRUE, .tessellationShader = VK_TRUE, STORES});
    TRY_BUGS("stages.glsl", {"vert", "tesc", "tese", "geom", "frag"}, 8, .last_bug = 11);
    assert_int_equal(covered_stages(), 5);
}

LAYER_TEST(task_and_mesh_shaders_are_checked_and_covered)
{
    const char *const *extensions = NAMES(VK_EXT_MESH_SHADER_EXTENSION_NAME);
    need(VK_API_VERSION_1_3, extensions);
    set("CATCH", "all");
    set("COVERAGE", "true");
    VkPhysicalDeviceVulkan13Features features13 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .maintenance4 = VK_TRUE};
    VkPhysicalDeviceMeshShaderFeaturesEXT features = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT, &features13,
        .taskShader = VK_TRUE, .meshShader = VK_TRUE};
    START(.gpu = {VK_API_VERSION_1_3, .device_extensions = extensions, .device_next = &features,
                  .features = &(VkPhysicalDeviceFeatures){STORES}});
    TRY_BUGS("stages.glsl", {"task", "mesh", "frag"}, 12, .last_bug = 13);
    assert_int_equal(covered_stages(), 3);
}
