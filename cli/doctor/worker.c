#include "cli/doctor/worker.h"

#include "cli/common/json_read.h"
#include "os/client.h"
#include "os/library.h"
#include "os/os.h"

#include <json_tokener.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

/* clang-format off */
#define COMMANDS(X) \
    X(DestroyInstance) X(EnumeratePhysicalDevices) X(EnumerateDeviceExtensionProperties) \
    X(GetPhysicalDeviceProperties) X(GetPhysicalDeviceProperties2) \
    X(GetPhysicalDeviceQueueFamilyProperties) X(CreateDevice) X(DestroyDevice) X(GetDeviceQueue) \
    X(CreateShaderModule) X(DestroyShaderModule) X(CreatePipelineLayout) X(DestroyPipelineLayout) \
    X(CreateComputePipelines) X(CreateGraphicsPipelines) X(DestroyPipeline) X(CreateRenderPass) \
    X(DestroyRenderPass) X(CreateFramebuffer) X(DestroyFramebuffer) X(CreateCommandPool) \
    X(DestroyCommandPool) X(AllocateCommandBuffers) X(BeginCommandBuffer) X(EndCommandBuffer) \
    X(CmdBindPipeline) X(CmdPushConstants) X(CmdDispatch) X(CmdBeginRenderPass) X(CmdDraw) \
    X(CmdEndRenderPass) X(QueueSubmit) X(QueueWaitIdle) X(CreateFence) X(DestroyFence) \
    X(WaitForFences)
/* clang-format on */

static const uint32_t compute_words[] = {
#include "generated/doctor_comp.inc"
};
static const uint32_t vertex_words[] = {
#include "generated/doctor_vert.inc"
};
static const uint32_t fragment_words[] = {
#include "generated/doctor_frag.inc"
};
static const uint32_t control_words[] = {
#include "generated/doctor_control.inc"
};

#define POLL_NANOSECONDS 1000000

#define STAGES                                                                                     \
    (VK_SHADER_STAGE_COMPUTE_BIT | VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT)

struct worker {
    struct sb_arena arena;
    const char *job;
    bool controls;
    struct sb_worker_answer answer;
    PFN_vkGetInstanceProcAddr get;
#define DECLARE(name) PFN_vk##name name;
    COMMANDS(DECLARE)
    VkInstance instance;
    VkDevice device;
    VkShaderModule modules[3];
    size_t module_count;
    VkPipelineLayout layout;
    VkPipeline compute, graphics;
    VkRenderPass pass;
    VkFramebuffer framebuffer;
    VkCommandPool pool;
    VkFence fence;
};

static const char *name_of(struct sb_arena *arena, VkResult result)
{
#define NAMED(name)                                                                                \
    case name:                                                                                     \
        return #name
    switch (result) {
        NAMED(VK_ERROR_OUT_OF_HOST_MEMORY);
        NAMED(VK_ERROR_OUT_OF_DEVICE_MEMORY);
        NAMED(VK_ERROR_INITIALIZATION_FAILED);
        NAMED(VK_ERROR_DEVICE_LOST);
        NAMED(VK_ERROR_LAYER_NOT_PRESENT);
        NAMED(VK_ERROR_EXTENSION_NOT_PRESENT);
        NAMED(VK_ERROR_FEATURE_NOT_PRESENT);
        NAMED(VK_ERROR_INCOMPATIBLE_DRIVER);
        NAMED(VK_ERROR_UNKNOWN);
    default:
        return sb_format(arena, "%d", (int)result);
    }
}

static void require(struct worker *self, const char *command, VkResult result)
{
    if (result < VK_SUCCESS)
        sb_arena_fail(&self->arena, sb_format(&self->arena, "%s returned %s", command,
                                              name_of(&self->arena, result)));
}
#define CALL(name, ...) require(self, "vk" #name, self->name(__VA_ARGS__))

static void open_loader(struct worker *self)
{
    struct sb_library loader = sb_os_load(&self->arena, NULL, "vkGetInstanceProcAddr");
    if (!loader.entry)
        sb_arena_fail(&self->arena, loader.error);
    self->get = (PFN_vkGetInstanceProcAddr)loader.entry;
    (void)snprintf(self->answer.loader_path, sizeof self->answer.loader_path, "%s", loader.path);
    PFN_vkEnumerateInstanceVersion version =
        (PFN_vkEnumerateInstanceVersion)self->get(NULL, "vkEnumerateInstanceVersion");
    self->answer.loader_version = VK_API_VERSION_1_0;
    if (version)
        require(self, "vkEnumerateInstanceVersion", version(&self->answer.loader_version));
}

static void create_instance(struct worker *self)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "shaderbreak doctor",
                                     .apiVersion = self->answer.loader_version < VK_API_VERSION_1_1
                                                       ? VK_API_VERSION_1_0
                                                       : VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    PFN_vkCreateInstance create = (PFN_vkCreateInstance)self->get(NULL, "vkCreateInstance");
    VkInstance instance = NULL;
    require(self, "vkCreateInstance", create(&info, NULL, &instance));
    self->instance = instance;
    self->answer.had_instance = true;
    const char *layer = sb_os_loaded_layer(&self->arena);
    (void)snprintf(self->answer.layer_path, sizeof self->answer.layer_path, "%s",
                   layer ? layer : "");
#define LOAD(name) self->name = (PFN_vk##name)self->get(instance, "vk" #name);
    COMMANDS(LOAD)
}

/* The first family with all the flags, or UINT32_MAX. */
static uint32_t find_family(struct worker *self, VkPhysicalDevice physical, VkQueueFlags flags)
{
    uint32_t count = 0;
    self->GetPhysicalDeviceQueueFamilyProperties(physical, &count, NULL);
    VkQueueFamilyProperties *families = sb_alloc(&self->arena, count, sizeof *families);
    self->GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++)
        if ((families[i].queueFlags & flags) == flags)
            return i;
    return UINT32_MAX;
}

static void describe(struct worker *self, VkPhysicalDevice physical, struct sb_doctor_device *out)
{
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    self->GetPhysicalDeviceProperties(physical, &all.properties);
    out->api_version = all.properties.apiVersion;
    if (out->api_version >= VK_API_VERSION_1_2 && self->GetPhysicalDeviceProperties2)
        self->GetPhysicalDeviceProperties2(physical, &all);
    (void)snprintf(out->name, sizeof out->name, "%.255s", all.properties.deviceName);
    (void)snprintf(out->driver, sizeof out->driver, "%.255s%s%.255s", driver.driverName,
                   *driver.driverInfo ? " " : "", driver.driverInfo);
    out->is_cpu = all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    out->draws =
        find_family(self, physical, VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT) != UINT32_MAX;
}

static void create_device(struct worker *self, VkPhysicalDevice physical, uint32_t family)
{
    static const char *const wanted = VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME;
    static const float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .ppEnabledExtensionNames = &wanted};
    uint32_t count = 0;
    CALL(EnumerateDeviceExtensionProperties, physical, NULL, &count, NULL);
    VkExtensionProperties *offered = sb_alloc(&self->arena, count, sizeof *offered);
    CALL(EnumerateDeviceExtensionProperties, physical, NULL, &count, offered);
    /* Without it, the layer keeps the debug info from the driver. */
    for (uint32_t i = 0; i < count; i++)
        if (strcmp(offered[i].extensionName, wanted) == 0)
            info.enabledExtensionCount = 1;
    CALL(CreateDevice, physical, &info, NULL, &self->device);
}

static VkPipelineShaderStageCreateInfo
create_stage(struct worker *self, VkShaderStageFlagBits stage, const uint32_t *words, size_t size)
{
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = size, .pCode = words};
    VkShaderModule *module = &self->modules[self->module_count++];
    CALL(CreateShaderModule, self->device, &info, NULL, module);
    return (VkPipelineShaderStageCreateInfo){
        .sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
        .stage = stage,
        .module = *module,
        .pName = "main"};
}

static void create_compute(struct worker *self)
{
    VkPushConstantRange range = {STAGES, 0, 2 * sizeof(uint32_t)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &range};
    CALL(CreatePipelineLayout, self->device, &layout, NULL, &self->layout);
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = create_stage(self, VK_SHADER_STAGE_COMPUTE_BIT,
                              self->controls ? control_words : compute_words,
                              self->controls ? sizeof control_words : sizeof compute_words),
        .layout = self->layout};
    CALL(CreateComputePipelines, self->device, VK_NULL_HANDLE, 1, &info, NULL, &self->compute);
}

/* It has no attachments: the hits are all that is wanted. */
static void create_pass(struct worker *self)
{
    VkSubpassDescription subpass = {.pipelineBindPoint = VK_PIPELINE_BIND_POINT_GRAPHICS};
    VkRenderPassCreateInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                   .subpassCount = 1,
                                   .pSubpasses = &subpass};
    CALL(CreateRenderPass, self->device, &pass, NULL, &self->pass);
    VkFramebufferCreateInfo framebuffer = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                           .renderPass = self->pass,
                                           .width = SB_TRIAL_SIDE,
                                           .height = SB_TRIAL_SIDE,
                                           .layers = 1};
    CALL(CreateFramebuffer, self->device, &framebuffer, NULL, &self->framebuffer);
}

static const VkRect2D whole_area = {.extent = {SB_TRIAL_SIDE, SB_TRIAL_SIDE}};

static void create_graphics(struct worker *self)
{
    create_pass(self);
    VkPipelineShaderStageCreateInfo stages[] = {
        create_stage(self, VK_SHADER_STAGE_VERTEX_BIT, vertex_words, sizeof vertex_words),
        create_stage(self, VK_SHADER_STAGE_FRAGMENT_BIT, fragment_words, sizeof fragment_words)};
    VkPipelineVertexInputStateCreateInfo input = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkViewport viewport = {.width = SB_TRIAL_SIDE, .height = SB_TRIAL_SIDE, .maxDepth = 1};
    VkPipelineViewportStateCreateInfo viewports = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
        .viewportCount = 1,
        .pViewports = &viewport,
        .scissorCount = 1,
        .pScissors = &whole_area};
    VkPipelineRasterizationStateCreateInfo rasterization = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo multisample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkGraphicsPipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                         .stageCount = SB_COUNT(stages),
                                         .pStages = stages,
                                         .pVertexInputState = &input,
                                         .pInputAssemblyState = &assembly,
                                         .pViewportState = &viewports,
                                         .pRasterizationState = &rasterization,
                                         .pMultisampleState = &multisample,
                                         .layout = self->layout,
                                         .renderPass = self->pass};
    CALL(CreateGraphicsPipelines, self->device, VK_NULL_HANDLE, 1, &info, NULL, &self->graphics);
}

static void push(const struct worker *self, VkCommandBuffer buffer, uint32_t n)
{
    const uint32_t values[] = {SB_TRIAL_STRIDE(n), SB_TRIAL_SALT(n)};
    self->CmdPushConstants(buffer, self->layout, STAGES, 0, sizeof values, values);
}

static void record(struct worker *self, VkCommandBuffer buffer)
{
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CALL(BeginCommandBuffer, buffer, &begin);
    self->CmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_COMPUTE, self->compute);
    for (uint32_t n = 0; n < (self->controls ? 1 : SB_TRIAL_COMMANDS); n++) {
        push(self, buffer, n);
        self->CmdDispatch(buffer, self->controls ? 1 : SB_TRIAL_INVOCATIONS / 64, 1, 1);
    }
    if (self->graphics) {
        VkRenderPassBeginInfo pass = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                      .renderPass = self->pass,
                                      .framebuffer = self->framebuffer,
                                      .renderArea = whole_area};
        self->CmdBeginRenderPass(buffer, &pass, VK_SUBPASS_CONTENTS_INLINE);
        self->CmdBindPipeline(buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, self->graphics);
        for (uint32_t n = 0; n < SB_TRIAL_COMMANDS; n++) {
            push(self, buffer, n);
            self->CmdDraw(buffer, SB_TRIAL_VERTICES, 1, 0, 0);
        }
        self->CmdEndRenderPass(buffer);
    }
    CALL(EndCommandBuffer, buffer);
}

/* Asks the layer in this very process, as `shaderbreak ctl` would. True if a shader waits. */
static bool ask_layer(struct worker *self, const char *request)
{
    char reply[4096];
    char fault[512];
    if (!sb_ask_program(sb_os_pid(), request, reply, sizeof reply, fault)) {
        memcpy(self->answer.control_trouble, fault, sizeof fault);
        return false;
    }
    struct json_object *state = json_tokener_parse(reply);
    bool is_paused = sb_array_length(json_object_object_get(state, "paused"));
    json_object_put(state);
    return is_paused;
}

static void control(struct worker *self)
{
    for (VkResult result = VK_TIMEOUT; result == VK_TIMEOUT;) {
        if (ask_layer(self, "status\n")) {
            ask_layer(self, "enable\n");
            ask_layer(self, "continue\n");
        }
        result = self->WaitForFences(self->device, 1, &self->fence, VK_TRUE, POLL_NANOSECONDS);
        require(self, "vkWaitForFences", result);
    }
}

static void run_trial(struct worker *self, VkPhysicalDevice physical, bool draws)
{
    uint32_t family =
        find_family(self, physical, VK_QUEUE_COMPUTE_BIT | (draws ? VK_QUEUE_GRAPHICS_BIT : 0));
    if (family == UINT32_MAX)
        sb_arena_fail(&self->arena, "the device has no queue that runs shaders");
    create_device(self, physical, family);
    /* By now the layer has begun its log. Without it, some drivers crash on these shaders. */
    const char *log = getenv("VK_SHADERBREAK_LOG");
    if (!log || !sb_os_real_path(&self->arena, log))
        sb_arena_fail(&self->arena, "the layer did not load");
    create_compute(self);
    if (draws)
        create_graphics(self);
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = family};
    CALL(CreateCommandPool, self->device, &pool, NULL, &self->pool);
    VkCommandBufferAllocateInfo allocation = {.sType =
                                                  VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                              .commandPool = self->pool,
                                              .commandBufferCount = 1};
    VkCommandBuffer buffer = NULL;
    CALL(AllocateCommandBuffers, self->device, &allocation, &buffer);
    record(self, buffer);
    VkQueue queue = NULL;
    self->GetDeviceQueue(self->device, family, 0, &queue);
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = 1,
                           .pCommandBuffers = &buffer};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    CALL(CreateFence, self->device, &fence, NULL, &self->fence);
    CALL(QueueSubmit, queue, 1, &submit, self->fence);
    if (self->controls)
        control(self);
    CALL(QueueWaitIdle, queue);
}

static void work(void *context)
{
    struct worker *self = context;
    if (strncmp(self->job, SB_LIBRARY_JOB, strlen(SB_LIBRARY_JOB)) == 0) {
        const char *path = self->job + strlen(SB_LIBRARY_JOB);
        struct sb_library layer =
            sb_os_load(&self->arena, path, "vkNegotiateLoaderLayerInterfaceVersion");
        if (!layer.entry)
            sb_arena_fail(&self->arena, layer.error);
        return;
    }
    open_loader(self);
    if (strcmp(self->job, "loader") == 0)
        return;
    create_instance(self);
    VkPhysicalDevice physical[SB_MAX_DOCTOR_DEVICES];
    uint32_t count = SB_MAX_DOCTOR_DEVICES;
    CALL(EnumeratePhysicalDevices, self->instance, &count, physical);
    for (uint32_t i = 0; i < count; i++)
        describe(self, physical[i], &self->answer.devices[i]);
    self->answer.device_count = count;
    if (strcmp(self->job, "devices") == 0)
        return;
    self->controls = strncmp(self->job, SB_CONTROL_JOB, strlen(SB_CONTROL_JOB)) == 0;
    unsigned long index =
        strtoul(self->job + (self->controls ? strlen(SB_CONTROL_JOB) : 0), NULL, 10);
    if (index >= count)
        sb_arena_fail(&self->arena, "the device is no longer listed");
    run_trial(self, physical[index], self->answer.devices[index].draws && !self->controls);
}

static void destroy(struct worker *self)
{
    if (self->device) {
        self->DestroyFence(self->device, self->fence, NULL);
        self->DestroyCommandPool(self->device, self->pool, NULL);
        self->DestroyPipeline(self->device, self->graphics, NULL);
        self->DestroyPipeline(self->device, self->compute, NULL);
        self->DestroyFramebuffer(self->device, self->framebuffer, NULL);
        self->DestroyRenderPass(self->device, self->pass, NULL);
        self->DestroyPipelineLayout(self->device, self->layout, NULL);
        for (size_t i = 0; i < self->module_count; i++)
            self->DestroyShaderModule(self->device, self->modules[i], NULL);
        self->DestroyDevice(self->device, NULL);
    }
    if (self->instance)
        self->DestroyInstance(self->instance, NULL);
}

bool sb_doctor_work(const char *job, const char *answer_path)
{
    static struct worker self;
    self.job = job;
    /* After a failure, work may be pending and handles undefined, so they are left to the exit. */
    if (sb_arena_run(&self.arena, work, &self))
        destroy(&self);
    else
        (void)snprintf(self.answer.trouble, sizeof self.answer.trouble, "%s", self.arena.failure);
    sb_arena_free(&self.arena);
    FILE *file = fopen(answer_path, "wb");
    if (!file)
        return false;
    bool written = fwrite(&self.answer, sizeof self.answer, 1, file) == 1;
    return fclose(file) == 0 && written;
}
