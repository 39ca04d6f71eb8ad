#include "tests/support/layer/fixture.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct gpu gpu;
struct inbox inbox;

static struct {
    VkDebugUtilsMessengerEXT messenger;
    VkPipeline pipelines[SPY_MAX_MODULES];
    size_t pipeline_count;
    struct canvas canvas;
    json_object *logs;
    int real_stderr;
} current;

static void join_labels(char *to, size_t size, const VkDebugUtilsLabelEXT *labels, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        (void)snprintf(to + strlen(to), size - strlen(to), "/%s", labels[i].pLabelName);
}

static VKAPI_ATTR VkBool32 VKAPI_CALL receive(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                              VkDebugUtilsMessageTypeFlagsEXT type,
                                              const VkDebugUtilsMessengerCallbackDataEXT *data,
                                              void *user_data)
{
    struct inbox *to = user_data;
    if (!data->pMessageIdName || strncmp(data->pMessageIdName, "SHADERBREAK-", 12) != 0)
        return VK_FALSE;
    unsigned index = to->count++;
    if (index >= INBOX_SIZE)
        die("too many messages");
    struct message *message = &to->messages[index];
    *message = (struct message){.severity = severity, .type = type, .thread = pthread_self()};
    (void)snprintf(message->id, sizeof message->id, "%s", data->pMessageIdName);
    (void)snprintf(message->text, sizeof message->text, "%s", data->pMessage);
    for (uint32_t i = 0; i < data->objectCount && i < COUNT(message->objects); i++) {
        const VkDebugUtilsObjectNameInfoEXT *object = &data->pObjects[i];
        message->objects[i].type = object->objectType;
        message->objects[i].handle = object->objectHandle;
        (void)snprintf(message->objects[i].name, sizeof message->objects[i].name, "%s",
                       object->pObjectName ? object->pObjectName : "");
    }
    join_labels(message->labels, sizeof message->labels, data->pCmdBufLabels,
                data->cmdBufLabelCount);
    join_labels(message->queue_labels, sizeof message->queue_labels, data->pQueueLabels,
                data->queueLabelCount);
    return VK_FALSE;
}

VkDebugUtilsMessengerCreateInfoEXT messenger_info(struct inbox *to)
{
    to->count = 0;
    return gpu_messenger_info(receive, to);
}

static void unset_all(const char *prefix)
{
    for (char **entry = environ; *entry;) {
        if (strncmp(*entry, prefix, strlen(prefix)) == 0) {
            unsetenv(text("%.*s", (int)strcspn(*entry, "="), *entry));
            entry = environ;
        } else {
            entry++;
        }
    }
}

static int before_test(void **state)
{
    (void)state;
    unset_all("VK_SHADERBREAK_");
    unset_all("VK_NSDI_");
    unsetenv("VK_LAYER_SETTINGS_PATH");
    set("LOG", scratch_path("log.jsonl"));
    set("HANG_MS", "3600000"); /* a busy machine must not change what a test sees */
    memset(&spy, 0, sizeof spy);
    current.logs = json_object_new_array();
    return 0;
}

static int after_test(void **state)
{
    (void)state;
    if (current.real_stderr)
        captured_stderr();
    json_object_put(current.logs);
    stop();
    return 0;
}

static struct CMUnitTest tests[64];
static size_t test_count;

void register_test(const char *name, CMUnitTestFunction function)
{
    if (test_count == COUNT(tests))
        die("too many tests in one suite");
    tests[test_count++] = (struct CMUnitTest){name, function, before_test, after_test, NULL};
}

int main(int argc, char **argv)
{
    const char *driver = getenv("SHADERBREAK_TEST_DRIVER");
    driver = driver && *driver ? driver : MAIN_DRIVER;
    bool old_loader = false;
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--driver") == 0 && i + 1 < argc)
            driver = argv[++i];
        else if (strcmp(argv[i], "--old-loader") == 0)
            old_loader = true;
        else
            cmocka_set_test_filter(argv[i]);
    }

    /* Nothing of the user's own Vulkan set-up gets in. */
    unset_all("VK_");
    (void)setvbuf(stdout, NULL, _IOLBF, 0); /* so that a crash loses no result */
    setenv("VK_DRIVER_FILES", driver, 1);
    setenv("XDG_DATA_DIRS",
           text("%s/%s/share:%s/below/share", LAYERS_FOLDER, old_loader ? "old" : "new",
                LAYERS_FOLDER),
           1);
    const char *const homes[] = {"XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CONFIG_DIRS",
                                 "XDG_CACHE_HOME"};
    for (size_t i = 0; i < COUNT(homes); i++)
        setenv(homes[i], scratch_path("home"), 1);
    setenv("VK_KHRONOS_VALIDATION_DEBUG_ACTION", "VK_DBG_LAYER_ACTION_LOG_MSG", 1);
    setenv("VK_KHRONOS_VALIDATION_REPORT_FLAGS", "error,warn", 1);
    setenv("VK_KHRONOS_VALIDATION_LOG_FILENAME", scratch_path("validation.txt"), 1);
    setenv("VK_KHRONOS_VALIDATION_CHECK_SHADERS_CACHING", "false", 1);
    if (mkdir(scratch_path("home"), 0700) || chdir(scratch_path("home")))
        die("cannot enter the scratch folder");
    gpu_load_vulkan(old_loader ? SYSTEM_VULKAN_LOADER : SDK_VULKAN_LOADER);
    return run_suite(argv[0], tests, test_count);
}

void count_host_allocations(void)
{
    setenv("XDG_DATA_DIRS", text("%s/counted/share:%s/below/share", LAYERS_FOLDER, LAYERS_FOLDER),
           1);
}

void set(const char *key, const char *value)
{
    setenv(text("VK_SHADERBREAK_%s", key), value, 1);
}

static void close_all(void)
{
    if (gpu.device) {
        spy.lose_device = false;
        VK_OK(vkDeviceWaitIdle(gpu.device));
        while (current.pipeline_count)
            vkDestroyPipeline(gpu.device, current.pipelines[--current.pipeline_count], NULL);
        if (current.canvas.image)
            canvas_close(&gpu, &current.canvas);
        gpu_close_device(&gpu);
    }
    if (current.messenger)
        vkDestroyDebugUtilsMessengerEXT(gpu.instance, current.messenger, NULL);
    current.messenger = VK_NULL_HANDLE;
    gpu_close_instance(&gpu);
}

void start(struct setup setup)
{
    stop();
    (void)remove(scratch_path("log.jsonl"));
    write_file(scratch_path("validation.txt"), "", 0);
    setenv("VK_INSTANCE_LAYERS", setup.activation == BY_INSTANCE_LAYERS ? LAYER_NAME : "", 1);
    set("ENABLE", setup.activation == BY_ENABLE_VARIABLE ? "1" : "");
    const char *layers[] = {LAYER_NAME, "VK_LAYER_NSDI_spy",
                            setup.no_validation ? NULL : "VK_LAYER_KHRONOS_validation", NULL};
    setup.gpu.layers = layers + (setup.activation != BY_APPLICATION);

    VkDebugUtilsMessengerCreateInfoEXT info = messenger_info(&inbox);
    VkDebugUtilsMessengerCreateInfoEXT chained = info;
    chained.pNext = setup.gpu.instance_next;
    if (!setup.no_messenger)
        setup.gpu.instance_next = &chained;
    REQUIRE(gpu_open_instance(&gpu, &setup.gpu));
    if (!setup.no_messenger)
        VK_OK(vkCreateDebugUtilsMessengerEXT(gpu.instance, &info, NULL, &current.messenger));

    const char *extensions[16] = {VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME};
    for (int i = 0; setup.gpu.device_extensions && setup.gpu.device_extensions[i]; i++)
        extensions[i + 1] = setup.gpu.device_extensions[i];
    setup.gpu.device_extensions =
        extensions + (setup.no_non_semantic_extension || !gpu_has_extension(&gpu, extensions[0]));
    /* An application may ask for 1.4 and get less, but tests use all of the versions before. */
    uint32_t version = setup.gpu.api_version;
    if (version < VK_API_VERSION_1_4 && gpu.properties.apiVersion < version)
        SKIP("the device lacks Vulkan 1.%u", VK_API_VERSION_MINOR(version));
    VkResult result = gpu_try_device(&gpu, &setup.gpu);
    if (result != VK_SUCCESS) {
        close_all();
        explain_refusal(setup.gpu, result);
    }
}

const char *take_validation_messages(void)
{
    struct blob said = read_file(scratch_path("validation.txt"));
    const char *messages = text("%s", (const char *)said.data);
    free(said.data);
    write_file(scratch_path("validation.txt"), "", 0);
    return messages;
}

void stop(void)
{
    if (!gpu.instance)
        return;
    close_all();
    assert_string_equal(take_validation_messages(), "");
    while (spy.module_count) {
        struct spy_module module = spy.modules[--spy.module_count];
        const struct spy_module *before = spy.module_count ? &spy.modules[spy.module_count - 1] : 0;
        bool repeats = before && before->size == module.size &&
                       memcmp(before->words, module.words, module.size) == 0;
        if (!spy.swallow_modules && !repeats)
            assert_valid_spirv(module.words, module.size);
        free(module.words);
    }
}

VkPipeline keep(VkPipeline pipeline)
{
    REQUIRE(current.pipeline_count < COUNT(current.pipelines));
    return current.pipelines[current.pipeline_count++] = pipeline;
}

VkPipeline compute(const char *shader)
{
    return keep(gpu_compute(&gpu, shader, NULL));
}

VkPipeline compute_from(struct blob code)
{
    return keep(gpu_compute_with(&gpu, gpu_module_from(&gpu, code), NULL));
}

const struct canvas *canvas(void)
{
    if (!current.canvas.image)
        canvas_open(&gpu, &current.canvas);
    return &current.canvas;
}

VkCommandBuffer record(VkPipeline pipeline, uint32_t groups, uint32_t first, uint32_t second)
{
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_push(&gpu, commands, first, second);
    gpu_dispatch(commands, pipeline, groups);
    gpu_end(commands);
    return commands;
}

void run(VkPipeline pipeline, uint32_t groups, uint32_t first, uint32_t second)
{
    gpu_run(&gpu, record(pipeline, groups, first, second));
}

void run_together(const VkCommandBuffer *buffers, uint32_t count)
{
    VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                           .commandBufferCount = count,
                           .pCommandBuffers = buffers};
    VK_OK(vkQueueSubmit(gpu.queue, 1, &submit, VK_NULL_HANDLE));
    VK_OK(vkQueueWaitIdle(gpu.queue));
}

void draw_triangle(const char *vertex, const char *fragment, uint32_t first, uint32_t second)
{
    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_push(&gpu, commands, first, second);
    canvas_draw(&gpu, canvas(), commands, keep(canvas_pipeline(&gpu, canvas(), vertex, fragment)));
    gpu_end(commands);
    gpu_run(&gpu, commands);
}

unsigned covered_pixels(void)
{
    unsigned count = 0;
    for (int i = 0; i < CANVAS_SIZE * CANVAS_SIZE; i++)
        count += gpu.data[i] != 0;
    return count;
}

void run_assert(const char *shader)
{
    for (uint32_t i = 0; i < 1024; i++)
        gpu.data[i] = i == 777 ? BAD : i;
    run(compute(shader), 1024 / 64, 0, 0);
}

const struct message *only_message(const char *kind)
{
    if (inbox.count != 1)
        FAIL("%u messages, not one; the first two:\n%s\n%s", inbox.count,
             inbox.count ? inbox.messages[0].text : "", inbox.count ? inbox.messages[1].text : "");
    if (strcmp(inbox.messages->id, text("SHADERBREAK-%s", kind)) != 0)
        FAIL("expected %s, got %s: %s", kind, inbox.messages->id, inbox.messages->text);
    return inbox.messages;
}

uint64_t announced_hits(void)
{
    uint64_t sum = 0;
    for (unsigned i = 0; i < inbox.count; i++) {
        const char *count = strstr(inbox.messages[i].text, "(), hit ");
        sum += count ? strtoull(count + strlen("(), hit "), NULL, 10) : 0;
    }
    return sum;
}

/* The control thread may be writing, and a reader can see one write in parts. */
static struct blob read_log(void)
{
    for (int waited_ms = 0;; waited_ms++) {
        struct blob log = read_file(scratch_path("log.jsonl"));
        if (!log.size || ((char *)log.data)[log.size - 1] == '\n' || waited_ms == 5000)
            return log;
        free(log.data);
        usleep(1000);
    }
}

json_object *logged(const char *event)
{
    json_object *events = json_object_new_array();
    json_object_array_add(current.logs, events);
    struct blob log = read_log();
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT | JSON_TOKENER_VALIDATE_UTF8);
    for (char *line = log.data, *end; *line; line = end + 1) {
        REQUIRE(end = strchr(line, '\n'));
        json_object *parsed = json_tokener_parse_ex(tokener, line, (int)(end - line));
        REQUIRE(parsed);
        assert_json(parsed, "/format", "1");
        if (strcmp(at(parsed, "/event"), event) == 0)
            json_object_array_add(events, parsed);
        else
            json_object_put(parsed);
    }
    json_tokener_free(tokener);
    free(log.data);
    return events;
}

const char *at(json_object *root, const char *pointer)
{
    json_object *value = NULL;
    if (json_pointer_get(root, pointer, &value))
        FAIL("no %s in %s", pointer, json_object_to_json_string(root));
    return json_object_is_type(value, json_type_string)
               ? json_object_get_string(value)
               : json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);
}

uint64_t number_at(json_object *root, const char *pointer)
{
    return strtoull(at(root, pointer), NULL, 10);
}

unsigned covered_stages(void)
{
    json_object *events = logged("coverage");
    json_object *stages = json_object_new_object();
    for (size_t i = 0; i < json_object_array_length(events); i++)
        if (strcmp(at(events, text("/%zu/reached", i)), "[]") != 0)
            json_object_object_add(stages, at(events, text("/%zu/stage", i)), NULL);
    int count = json_object_object_length(stages);
    json_object_put(stages);
    return (unsigned)count;
}

uint64_t logged_hits(void)
{
    json_object *hits = logged("hit");
    uint64_t sum = 0;
    for (size_t i = 0; i < json_object_array_length(hits); i++)
        sum += number_at(hits, text("/%zu/count", i));
    return sum;
}

const char *place_of(const char *file, const char *marker)
{
    struct blob source = read_file(text("%s/tests/shaders/%s", SOURCE_FOLDER, file));
    char *found = strstr(source.data, marker);
    REQUIRE(found);
    *found = 0;
    size_t line = count_occurrences(source.data, "\n") + 1;
    free(source.data);
    return text("%s:%zu", file, line);
}

void capture_stderr(void)
{
    int file = open(scratch_path("stderr.txt"), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    current.real_stderr = dup(STDERR_FILENO);
    dup2(file, STDERR_FILENO);
    close(file);
}

const char *captured_stderr(void)
{
    dup2(current.real_stderr, STDERR_FILENO);
    close(current.real_stderr);
    current.real_stderr = 0;
    struct blob printed = read_file(scratch_path("stderr.txt"));
    const char *copy = text("%s", (const char *)printed.data);
    free(printed.data);
    return copy;
}
