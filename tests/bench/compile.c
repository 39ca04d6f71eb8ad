/* Compiles pipelines and runs none, for the drivers of scripts/gpu_compilers.sh.
 *
 * bench-compile           prints what sites cost in time, code, registers and occupancy
 * bench-compile FILE...   has the driver compile each module, instrumented in several ways */
#include "tests/bench/contender.h"

#include <inttypes.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ROUNDS 3
#define MOST_STATISTICS 64
#define MOST_EXECUTABLES 8
#define HEADER_WORDS 5
#define COUNT(array) (sizeof(array) / sizeof *(array))

struct cost {
    double milliseconds;
    uint64_t code, registers, occupancy;
};

static bool has_objects, has_meshes, has_rays;

static bool add_extension(const struct gpu *gpu, const char *name, const char ***end,
                          void *features, void *chain)
{
    if (!gpu_has_extension(gpu, name))
        return false;
    *(*end)++ = name;
    if (features) {
        ((VkBaseOutStructure *)features)->pNext = ((VkBaseOutStructure *)chain)->pNext;
        ((VkBaseOutStructure *)chain)->pNext = features;
    }
    return true;
}

static void enable_everything(const struct gpu *gpu, struct gpu_options *options)
{
    static const char *extensions[8] = {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME};
    static VkPhysicalDeviceShaderObjectFeaturesEXT objects = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT};
    static VkPhysicalDeviceMeshShaderFeaturesEXT meshes = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT};
    static VkPhysicalDeviceRayTracingPipelineFeaturesKHR rays = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR};
    static VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR statistics = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR};
    static VkPhysicalDeviceVulkan13Features v13 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = &statistics};
    static VkPhysicalDeviceVulkan12Features v12 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = &v13};
    static VkPhysicalDeviceVulkan11Features v11 = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = &v12};
    static VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                                 .pNext = &v11};
    const char **end = extensions + 1;
    statistics.pNext = NULL;
    has_objects = add_extension(gpu, "VK_EXT_shader_object", &end, &objects, &statistics);
    has_meshes = add_extension(gpu, "VK_EXT_mesh_shader", &end, &meshes, &statistics);
    has_rays = add_extension(gpu, "VK_KHR_ray_tracing_pipeline", &end, &rays, &statistics) &&
               add_extension(gpu, "VK_KHR_acceleration_structure", &end, NULL, NULL) &&
               add_extension(gpu, "VK_KHR_deferred_host_operations", &end, NULL, NULL) &&
               add_extension(gpu, "VK_KHR_pipeline_library", &end, NULL, NULL);
    vkGetPhysicalDeviceFeatures2(gpu->physical, &features);
    meshes.primitiveFragmentShadingRateMeshShader = VK_FALSE;
    features.features.robustBufferAccess = v13.robustImageAccess = VK_FALSE;
    options->device_extensions = extensions;
    options->device_next = &features;
}

static void open_compiler(struct contender *contender)
{
    contender->shape_device = enable_everything;
    open_contender(contender);
    canvas_open(&contender->gpu, &contender->canvas);
}

/* A vertex or fragment shader gets a partner with no sites. */
static VkPipeline create(const struct contender *contender, struct blob code,
                         VkShaderStageFlagBits stage)
{
    const struct gpu *gpu = &contender->gpu;
    const VkPipelineCreateFlags flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR;
    VkShaderModule module = gpu_module_from(gpu, code);
    if (stage == VK_SHADER_STAGE_COMPUTE_BIT) {
        VkComputePipelineCreateInfo info = gpu_compute_info(gpu, module);
        info.flags = flags;
        return gpu_create_compute(gpu, info);
    }
    bool is_vertex = stage == VK_SHADER_STAGE_VERTEX_BIT;
    VkPipelineShaderStageCreateInfo stages[] = {
        gpu_stage(VK_SHADER_STAGE_VERTEX_BIT, is_vertex ? module : gpu_module(gpu, "bench-vertex")),
        gpu_stage(VK_SHADER_STAGE_FRAGMENT_BIT,
                  is_vertex ? gpu_module(gpu, "bench-plain") : module)};
    VkGraphicsPipelineCreateInfo info = canvas_pipeline_info(gpu, &contender->canvas);
    info.flags = flags;
    return gpu_create_graphics(gpu, info, stages, 2);
}

static bool is_any(const char *name, const char *const *names)
{
    while (*names && strcmp(name, *names) != 0)
        names++;
    return *names;
}
#define IS_ANY(name, ...) is_any(name, (const char *const[]){__VA_ARGS__, NULL})

/* Each of RADV, NVK and Turnip has its own names. */
static struct cost statistics_of(VkDevice device, VkPipeline pipeline, VkShaderStageFlagBits stage)
{
    VkPipelineExecutablePropertiesKHR executables[MOST_EXECUTABLES];
    uint32_t count = MOST_EXECUTABLES;
    for (uint32_t i = 0; i < count; i++)
        executables[i] = (VkPipelineExecutablePropertiesKHR){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_PROPERTIES_KHR};
    VkPipelineInfoKHR whole = {VK_STRUCTURE_TYPE_PIPELINE_INFO_KHR, NULL, pipeline};
    VK_OK(vkGetPipelineExecutablePropertiesKHR(device, &whole, &count, executables));
    VkPipelineExecutableInfoKHR one = {VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, NULL,
                                       pipeline, 0};
    while (one.executableIndex + 1 < count && !(executables[one.executableIndex].stages & stage))
        one.executableIndex++;

    static VkPipelineExecutableStatisticKHR all[MOST_STATISTICS];
    count = MOST_STATISTICS;
    for (uint32_t i = 0; i < count; i++)
        all[i].sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR;
    VK_OK(vkGetPipelineExecutableStatisticsKHR(device, &one, &count, all));
    struct cost cost = {0};
    for (const VkPipelineExecutableStatisticKHR *each = all; each < all + count; each++) {
        if (IS_ANY(each->name, "Code size", "Code Size"))
            cost.code = each->value.u64;
        else if (IS_ANY(each->name, "VGPRs", "Number of GPRs", "Registers used"))
            cost.registers = each->value.u64;
        else if (IS_ANY(each->name, "Subgroups per SIMD", "Max warps/SM", "Max Waves Per Core"))
            cost.occupancy = each->value.u64;
    }
    if (!cost.code || !cost.registers || !cost.occupancy)
        die("This driver's statistics have other names.");
    return cost;
}

static double cpu_milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* With the least time of a few rounds. */
static struct cost measure(struct contender *contender, const char *shader,
                           VkShaderStageFlagBits stage)
{
    struct cost best = {0};
    for (int round = 0; round < ROUNDS; round++) {
        struct blob code = load_salted(contender, shader, true);
        double start = cpu_milliseconds();
        VkPipeline pipeline = create(contender, code, stage);
        double elapsed = cpu_milliseconds() - start;
        if (!round || elapsed < best.milliseconds) {
            best = statistics_of(contender->gpu.device, pipeline, stage);
            best.milliseconds = elapsed;
        }
        vkDestroyPipeline(contender->gpu.device, pipeline, NULL);
        free(code.data);
    }
    return best;
}

static void print_costs(void)
{
    static struct contender contenders[] = {{.layer = NO_LAYER},
                                            {.layer = PEER},
                                            {.layer = OURS},
                                            {OURS, .key = "LOCALS", .value = "lazy"},
                                            {OURS, .key = "DEBUGGING", .value = "live"}};
    for (size_t i = 0; i < COUNT(contenders); i++) {
        struct contender *contender = &contenders[i];
        open_compiler(contender);
        if (i == 0)
            (void)printf("%s\n\n| | 100 sites: CPU ms | Code | Lighting: registers | Occupancy |\n"
                         "|---|--:|--:|--:|--:|\n",
                         device_description(contender));
        struct cost lighting = measure(contender, "lighting", VK_SHADER_STAGE_FRAGMENT_BIT);
        struct cost sites = measure(contender, "sites-100", VK_SHADER_STAGE_COMPUTE_BIT);
        (void)printf("| %s | %.0f | %" PRIu64 " | %" PRIu64 " | %" PRIu64 " |\n",
                     contender_name(contender), sites.milliseconds, sites.code, lighting.registers,
                     lighting.occupancy);
        close_contender(contender);
    }
}

static VkShaderStageFlagBits stage_of(struct blob code)
{
    const uint32_t *inst = (const uint32_t *)code.data + HEADER_WORDS;
    while ((*inst & SpvOpCodeMask) != SpvOpEntryPoint)
        inst += *inst >> SpvWordCountShift;
    uint32_t model = inst[1];
    if (model <= SpvExecutionModelGLCompute)
        return 1U << model;
    if (model >= SpvExecutionModelTaskEXT)
        return VK_SHADER_STAGE_TASK_BIT_EXT << (model - SpvExecutionModelTaskEXT);
    static const VkShaderStageFlagBits rays[] = {
        VK_SHADER_STAGE_RAYGEN_BIT_KHR,  VK_SHADER_STAGE_INTERSECTION_BIT_KHR,
        VK_SHADER_STAGE_ANY_HIT_BIT_KHR, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR,
        VK_SHADER_STAGE_MISS_BIT_KHR,    VK_SHADER_STAGE_CALLABLE_BIT_KHR};
    return rays[(model - SpvExecutionModelRayGenerationKHR) % COUNT(rays)];
}

static void compile_object(const struct gpu *gpu, struct blob code, VkShaderStageFlagBits stage)
{
    VkPushConstantRange range = {VK_SHADER_STAGE_ALL, 0, GPU_PUSH_WORDS * sizeof(uint32_t)};
    VkShaderCreateInfoEXT info = {VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT,
                                  .stage = stage,
                                  .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                  code.size,
                                  code.data,
                                  "main",
                                  1,
                                  &gpu->set_layout,
                                  1,
                                  &range,
                                  NULL};
    VkShaderEXT shader;
    VK_OK(((PFN_vkCreateShadersEXT)vkGetDeviceProcAddr(gpu->device, "vkCreateShadersEXT"))(
        gpu->device, 1, &info, NULL, &shader));
    ((PFN_vkDestroyShaderEXT)vkGetDeviceProcAddr(gpu->device, "vkDestroyShaderEXT"))(gpu->device,
                                                                                     shader, NULL);
}

static void compile_ray_library(const struct gpu *gpu, struct blob code,
                                VkShaderStageFlagBits stage)
{
    VkPipelineShaderStageCreateInfo only = gpu_stage(stage, gpu_module_from(gpu, code));
    VkRayTracingPipelineInterfaceCreateInfoKHR sizes = {
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR, NULL, 64, 32};
    VkRayTracingPipelineCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
        1,
        &only,
        .maxPipelineRayRecursionDepth = 1,
        .pLibraryInterface = &sizes,
        .layout = gpu->layout};
    VkPipeline pipeline;
    VK_OK(vkCreateRayTracingPipelinesKHR(gpu->device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info,
                                         NULL, &pipeline));
    vkDestroyPipeline(gpu->device, pipeline, NULL);
    vkDestroyShaderModule(gpu->device, only.module, NULL);
}

/* False if the device has no way to compile that stage alone. */
static bool compile(const struct contender *contender, struct blob code)
{
    VkShaderStageFlagBits stage = stage_of(code);
    bool is_ray = stage >= VK_SHADER_STAGE_RAYGEN_BIT_KHR;
    if (stage &
        (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT | VK_SHADER_STAGE_COMPUTE_BIT))
        vkDestroyPipeline(contender->gpu.device, create(contender, code, stage), NULL);
    else if (is_ray && has_rays)
        compile_ray_library(&contender->gpu, code, stage);
    else if (!is_ray && has_objects && (has_meshes || stage & VK_SHADER_STAGE_ALL_GRAPHICS))
        compile_object(&contender->gpu, code, stage);
    else
        return false;
    return true;
}

/* The contender ends the program if a shader is not watched, as when the driver refuses it. */
static void compile_all(char **paths)
{
    static struct contender contenders[] = {{.layer = OURS},
                                            {OURS, .key = "ATTRIBUTION", .value = "command"},
                                            {OURS, .key = "ADDRESSING", .value = "pushed"},
                                            {OURS, .key = "ON_HIT", .value = "pause"},
                                            {OURS, .key = "CATCH", .value = "all"},
                                            {OURS, .key = "COVERAGE", .value = "true"}};
    for (size_t i = 0; i < COUNT(contenders); i++) {
        contenders[i].allows_remarks = true;
        open_compiler(&contenders[i]);
        for (char **path = paths; *path; path++) {
            (void)printf("%s: %s\n", contender_name(&contenders[i]), *path);
            (void)fflush(stdout);
            struct blob code = read_file(*path);
            if (!compile(&contenders[i], code))
                (void)puts("  the device lacks that stage, or shader objects");
            free(code.data);
        }
        close_contender(&contenders[i]);
    }
}

int main(int argc, char **argv)
{
    prepare_process();
    if (argc > 1)
        compile_all(argv + 1);
    else
        print_costs();
    return 0;
}
