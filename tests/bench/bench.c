/* Times the same work with no layer, with shaderbreak and with the validation layer's printf,
 * interleaved in one process, and prints ratios. */
#include "tests/support/gpu.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define ROUNDS 15
#define NEVER 0x80000000U

enum {
    NO_LAYER,
    OURS,
    PEER,
    CONTENDERS
};

struct row {
    const char *name;
    uint32_t groups, rounds, limit; /* for hot.comp */
};

struct contender {
    const char *layer, *shader;
    struct gpu gpu;
    VkDebugUtilsMessengerEXT messenger;
    VkPipeline pipeline;
    unsigned reports;
};

static VKAPI_ATTR VkBool32 VKAPI_CALL count(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                            VkDebugUtilsMessageTypeFlagsEXT type,
                                            const VkDebugUtilsMessengerCallbackDataEXT *data,
                                            void *reports)
{
    (void)severity, (void)type;
    const char *id = data->pMessageIdName ? data->pMessageIdName : "";
    *(unsigned *)reports += strcmp(id, "SHADERBREAK-hit") == 0 || strstr(id, "DEBUG-PRINTF");
    return VK_FALSE;
}

static void open_contender(struct contender *contender)
{
    VkDebugUtilsMessengerCreateInfoEXT info = gpu_messenger_info(count, &contender->reports);
    info.messageSeverity |= VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT;
    struct gpu_options options = {VK_API_VERSION_1_3,
                                  .layers = (const char *[]){contender->layer, NULL},
                                  .instance_next = &info};
    if (!gpu_open_instance(&contender->gpu, &options))
        die("There is no Vulkan device.");
    VK_OK(vkCreateDebugUtilsMessengerEXT(contender->gpu.instance, &info, NULL,
                                         &contender->messenger));
    gpu_open_device(&contender->gpu, &options);
    contender->pipeline = gpu_compute(&contender->gpu, contender->shader, NULL);
}

static void close_contender(struct contender *contender)
{
    gpu_select(&contender->gpu);
    vkDestroyPipeline(contender->gpu.device, contender->pipeline, NULL);
    gpu_close_device(&contender->gpu);
    vkDestroyDebugUtilsMessengerEXT(contender->gpu.instance, contender->messenger, NULL);
    gpu_close_instance(&contender->gpu);
}

static double seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double time_row(const struct contender *contender, const struct row *row)
{
    gpu_select(&contender->gpu);
    VkCommandBuffer commands = gpu_begin(&contender->gpu);
    gpu_push(&contender->gpu, commands, row->rounds, row->limit);
    gpu_dispatch(commands, contender->pipeline, row->groups);
    gpu_end(commands);
    double start = seconds();
    gpu_run(&contender->gpu, commands);
    double elapsed = seconds() - start;
    vkFreeCommandBuffers(contender->gpu.device, contender->gpu.pool, 1, &commands);
    return elapsed;
}

static int ascending(const void *left, const void *right)
{
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static void measure(const struct contender *contenders, const struct row *row)
{
    double figures[CONTENDERS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int turn = 0; turn < CONTENDERS; turn++) {
            int which = (round + turn) % CONTENDERS;
            figures[which][round] = time_row(&contenders[which], row);
        }
        figures[OURS][round] /= figures[NO_LAYER][round];
        figures[PEER][round] /= figures[NO_LAYER][round];
    }
    for (int i = 0; i < CONTENDERS; i++)
        qsort(figures[i], ROUNDS, sizeof(double), ascending);
    (void)printf("%-26s %8.1f ms", row->name, figures[NO_LAYER][ROUNDS / 2] * 1000);
    for (int i = OURS; i < CONTENDERS; i++)
        (void)printf("   %-24s", text("%.2fx (%.2f to %.2f)", figures[i][ROUNDS / 2],
                                      figures[i][ROUNDS / 4], figures[i][ROUNDS * 3 / 4]));
    (void)puts("");
}

int main(void)
{
    const char *driver = getenv("SHADERBREAK_TEST_DRIVER");
    setenv("VK_DRIVER_FILES", driver && *driver ? driver : MAIN_DRIVER, 1);
    setenv("XDG_DATA_DIRS", text("%s/new/share:%s/below/share", LAYERS_FOLDER, LAYERS_FOLDER), 1);
    setenv("VK_LAYER_PRINTF_ONLY_PRESET", "1", 1);
    gpu_load_vulkan(SDK_VULKAN_LOADER);

    static struct contender contenders[] = {
        [NO_LAYER] = {.shader = "hot"},
        [OURS] = {.layer = "VK_LAYER_NSDI_shaderbreak", .shader = "hot"},
        [PEER] = {.layer = "VK_LAYER_KHRONOS_validation", .shader = "hot-printf"},
    };
    for (int i = 0; i < CONTENDERS; i++) {
        open_contender(&contenders[i]);
        /* This compiles the shader, and proves that a site which fires is reported. */
        time_row(&contenders[i], &(struct row){"", 1, 1, 0});
        if ((contenders[i].reports > 0) != (i != NO_LAYER))
            die("contender %d made %u reports", i, contenders[i].reports);
    }

    (void)printf("%s\nMedian of %d interleaved rounds, with quartiles, as a ratio to no layer\n\n",
                 contenders->gpu.properties.deviceName, ROUNDS);
    (void)printf("%-26s %11s   %-24s   %s\n", "", "no layer", "shaderbreak", "validation printf");
    measure(contenders, &(struct row){"Hot loop, site never hit", 4096, 256, NEVER});
    for (int i = 0; i < CONTENDERS; i++)
        close_contender(&contenders[i]);
    return 0;
}
