#include "tests/bench/contender.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SALT 0x5a175a17U /* as in site.glsl */
#define COVERAGE_LOG "coverage.jsonl"
#define MOST_TOOLS 16
#define FLOATS_OF_A_LIGHT 16

static const char *const layer_names[] = {
    [OURS] = "VK_LAYER_NSDI_shaderbreak",
    [PEER] = "VK_LAYER_KHRONOS_validation",
};

void prepare_process(void)
{
    const char *driver = getenv("SHADERBREAK_TEST_DRIVER");
    setenv("VK_DRIVER_FILES", driver && *driver ? driver : MAIN_DRIVER, 1);
    setenv("XDG_DATA_DIRS", text("%s/new/share:%s/below/share", LAYERS_FOLDER, LAYERS_FOLDER), 1);
    /* The peer's checks on the CPU would flatter us. */
    setenv("VK_LAYER_VALIDATE_CORE", "0", 1);
    setenv("VK_LAYER_THREAD_SAFETY", "0", 1);
    setenv("VK_LAYER_OBJECT_LIFETIME", "0", 1);
    setenv("VK_LAYER_STATELESS_PARAM", "0", 1);
    /* Salted modules miss any cache. These spare the two known ones the cost of storing them. */
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    setenv("__GL_SHADER_DISK_CACHE", "0", 1);
    gpu_load_vulkan(SDK_VULKAN_LOADER);
}

const char *contender_name(const struct contender *contender)
{
    static const char *const names[] = {"no layer", "shaderbreak", "the peer"};
    return contender->key ? text("shaderbreak with %s=%s", contender->key, contender->value)
                          : names[contender->layer];
}

const char *device_description(const struct contender *contender)
{
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 properties = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
    vkGetPhysicalDeviceProperties2(contender->gpu.physical, &properties);
    return text("Device: %s\nDriver: %s, %s", properties.properties.deviceName, driver.driverName,
                driver.driverInfo);
}

/* Every shader here has a local `x`, and a message aligns the values of a frame. */
static bool shows_x(const char *message)
{
    const char *name = strstr(message, "  x ");
    const char *value = name ? name + strspn(name, " x=") : "";
    return *value >= '0' && *value <= '9';
}

static VKAPI_ATTR VkBool32 VKAPI_CALL receive(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                              VkDebugUtilsMessageTypeFlagsEXT type,
                                              const VkDebugUtilsMessengerCallbackDataEXT *data,
                                              void *user_data)
{
    (void)severity, (void)type;
    static const char before_count[] = "(), hit ";
    struct contender *contender = user_data;
    const char *id = data->pMessageIdName ? data->pMessageIdName : "";
    const char *count = strstr(data->pMessage, before_count);
    if (strcmp(id, "SHADERBREAK-hit") == 0 && count) {
        contender->messages++;
        contender->hits_reported += strtoull(count + strlen(before_count), NULL, 10);
        contender->showed_variables |= shows_x(data->pMessage);
    } else if (strcmp(id, "SHADERBREAK-trace") == 0) {
        contender->traces += strstr(data->pMessage, "not seen to end") == NULL;
    } else if (contender->is_catching ? strcmp(id, "SHADERBREAK-catch") == 0 || strstr(id, "VUID-")
                                      : strstr(id, "DEBUG-PRINTF") != NULL) {
        contender->messages++;
    } else if (strstr(id, contender->allows_remarks ? "SHADERBREAK-unwatched" : "SHADERBREAK-")) {
        /* A setting that was refused, or a shader that is not watched, would flatter us. */
        die("%s said: %s", contender_name(contender), data->pMessage);
    }
    return VK_FALSE;
}

static void check_layers(const struct contender *contender)
{
    VkPhysicalDeviceToolProperties tools[MOST_TOOLS];
    uint32_t count = MOST_TOOLS;
    for (uint32_t i = 0; i < count; i++)
        tools[i] = (VkPhysicalDeviceToolProperties){
            .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES};
    VK_OK(vkGetPhysicalDeviceToolProperties(contender->gpu.physical, &count, tools));
    for (enum layer layer = OURS; layer <= PEER; layer++) {
        bool active = false;
        for (uint32_t i = 0; i < count; i++)
            active |= strcmp(tools[i].layer, layer_names[layer]) == 0;
        if (active != (layer == contender->layer))
            die("%s is %s in the run with %s", layer_names[layer], active ? "active" : "missing",
                contender_name(contender));
    }
}

static bool has_key(const struct contender *contender, const char *key)
{
    return contender->key && strcmp(contender->key, key) == 0;
}

/* The first event of each shader has nothing reached. */
static bool has_covered(void)
{
    static const char key[] = "\"blocks_reached\":";
    struct blob log = read_file(scratch_path(COVERAGE_LOG));
    bool has = false;
    for (const char *at = log.data; (at = strstr(at, key)); at++)
        has |= at[strlen(key)] != '0';
    free(log.data);
    return remove(scratch_path(COVERAGE_LOG)) == 0 && has;
}

void open_contender(struct contender *contender)
{
    VkDebugUtilsMessengerCreateInfoEXT info = gpu_messenger_info(receive, contender);
    info.messageSeverity |= VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT;
    struct gpu_options options = {VK_API_VERSION_1_3,
                                  .layers = (const char *[]){layer_names[contender->layer], NULL},
                                  .instance_next = &info};
    setenv("VK_LAYER_PRINTF_ONLY_PRESET", contender->is_catching ? "0" : "1", 1);
    setenv("VK_LAYER_GPUAV_ENABLE", contender->is_catching ? "1" : "0", 1);
    if (contender->key)
        setenv(text("VK_SHADERBREAK_%s", contender->key), contender->value, 1);
    /* Writing a trace or coverage out is a part of its cost. */
    const char *log = has_key(contender, "TRACE")      ? "/dev/null"
                      : has_key(contender, "COVERAGE") ? scratch_path(COVERAGE_LOG)
                                                       : "";
    setenv("VK_SHADERBREAK_LOG", log, 1);
    if (!gpu_open_instance(&contender->gpu, &options) ||
        contender->gpu.properties.apiVersion < VK_API_VERSION_1_3)
        die("The benchmark needs a Vulkan 1.3 device.");
    if (contender->key)
        unsetenv(text("VK_SHADERBREAK_%s", contender->key));
    check_layers(contender);
    VK_OK(vkCreateDebugUtilsMessengerEXT(contender->gpu.instance, &info, NULL,
                                         &contender->messenger));
    if (contender->shape_device)
        contender->shape_device(&contender->gpu, &options);
    gpu_open_device(&contender->gpu, &options);
    contender->commands = gpu_begin(&contender->gpu);
    gpu_end(contender->commands);
}

static bool reported_rightly(const struct contender *contender)
{
    if (has_key(contender, "COVERAGE") && contender->hits_made && !has_covered())
        return false;
    if (contender->layer == NO_LAYER || contender->is_muted || !contender->hits_made)
        return !contender->messages;
    if (contender->layer == PEER || contender->is_catching)
        return contender->messages;
    return contender->showed_variables &&
           (contender->hits_are_inexact ? contender->hits_reported >= contender->hits_made
                                        : contender->hits_reported == contender->hits_made);
}

void close_contender(struct contender *contender)
{
    struct gpu *gpu = &contender->gpu;
    gpu_select(gpu);
    for (size_t i = 0; i < MOST_PIPELINES && contender->pipelines[i]; i++)
        vkDestroyPipeline(gpu->device, contender->pipelines[i], NULL);
    canvas_close(gpu, &contender->canvas);
    gpu_close_device(gpu); /* which brings out the counts that were held back */
    vkDestroyDebugUtilsMessengerEXT(gpu->instance, contender->messenger, NULL);
    gpu_close_instance(gpu);
    if (!reported_rightly(contender))
        die("After %" PRIu64 " hits, %s gave %" PRIu64 " messages that count %" PRIu64
            ", %s variables",
            contender->hits_made, contender_name(contender), contender->messages,
            contender->hits_reported, contender->showed_variables ? "with" : "without");
}

struct blob load_salted(struct contender *contender, const char *name, bool has_sites)
{
    struct blob code = load_shader(
        text("bench-%s%s", name, has_sites && contender->layer == PEER ? "-printf" : ""));
    uint32_t *words = code.data;
    contender->modules_salted++;
    for (size_t i = 0; i < code.size / sizeof *words; i++)
        if (words[i] == SALT)
            words[i] += contender->modules_salted;
    return code;
}

void begin_commands(const struct contender *contender, uint32_t rounds, uint32_t limit)
{
    const struct gpu *gpu = &contender->gpu;
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VK_OK(vkBeginCommandBuffer(contender->commands, &begin));
    vkCmdBindDescriptorSets(contender->commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->layout, 0, 1,
                            &gpu->set, 0, NULL);
    gpu_push(gpu, contender->commands, rounds, limit);
}

void fill_with_lights(const struct contender *contender)
{
    for (uint32_t i = 0; i < GPU_DATA_WORDS; i++) {
        float value = 0.1F + 0.05F * (float)(i % FLOATS_OF_A_LIGHT) + 0.001F * (float)(i % 37);
        memcpy(&contender->gpu.data[i], &value, sizeof value);
    }
}
