/* A program to run and to kill: usage: run-subject LOADER FILE.spv ROUNDS BAD [WAY]
 * In each round, the first BAD of 64 values are the one that assert.comp objects to. The ways:
 *   lose      It ends with a lost device, for which the spy must be found.
 *   kill      It ends by SIGKILL.
 *   abandon   Likewise, but as soon as the shader has set word 64, with no wait for its end.
 *   addresses Its device has buffer addresses.
 *   wait      It reads a byte, or the end of its input, before each round but the first.
 *   redirect  Once it has a device, a file of that name becomes its stderr.
 *   private   Likewise, but close-on-exec, as a library's own file is. */
#include "tests/support/gpu.h"
#include "tests/support/mocks/spy.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 5)
        die("usage: run-subject LOADER FILE.spv ROUNDS BAD [WAY]");
    unsigned long rounds = strtoul(argv[3], NULL, 10);
    unsigned long bad = strtoul(argv[4], NULL, 10);
    const char *ending = argc > 5 ? argv[5] : "";
    bool loses = strcmp(ending, "lose") == 0;

    struct gpu gpu;
    const char *const layers[] = {loses ? "VK_LAYER_NSDI_spy" : NULL, NULL};
    const char *const extensions[] = {VK_KHR_SHADER_NON_SEMANTIC_INFO_EXTENSION_NAME, NULL};
    struct gpu_options options = {.layers = layers};
    bool abandons = strcmp(ending, "abandon") == 0;
    VkPhysicalDeviceVulkan12Features addresses = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .bufferDeviceAddress = VK_TRUE};
    if (abandons || strcmp(ending, "addresses") == 0) {
        options.api_version = VK_API_VERSION_1_2;
        options.device_next = &addresses;
    }
    gpu_load_vulkan(argv[1]);
    if (!gpu_open_instance(&gpu, &options))
        die("There is no Vulkan device.");
    options.device_extensions = gpu_has_extension(&gpu, *extensions) ? extensions : NULL;
    gpu_open_device(&gpu, &options);
    bool is_private = strcmp(ending, "private") == 0;
    if (is_private || strcmp(ending, "redirect") == 0) {
        dup2(open(ending, O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
        fcntl(STDERR_FILENO, F_SETFD, is_private ? FD_CLOEXEC : 0);
    }
    struct blob code = read_file(argv[2]);
    VkPipeline pipeline = gpu_compute_with(&gpu, gpu_module_from(&gpu, code), NULL);
    free(code.data);

    VkCommandBuffer commands = gpu_begin(&gpu);
    gpu_push(&gpu, commands, 2, 1);
    gpu_dispatch(commands, pipeline, 1);
    gpu_end(commands);
    for (unsigned long round = 0; round < rounds; round++) {
        if (round && strcmp(ending, "wait") == 0)
            (void)getchar();
        for (uint32_t i = 0; i < 64; i++)
            gpu.data[i] = i < bad ? 0xbad : i;
        if (abandons) {
            gpu_submit(&gpu, commands, gpu.fence);
            while (!((volatile uint32_t *)gpu.data)[64])
                usleep(100);
            (void)raise(SIGKILL);
        }
        gpu_run(&gpu, commands);
    }
    if (strcmp(ending, "kill") == 0)
        (void)raise(SIGKILL);
    if (loses) {
        spy.lose_device = true;
        if (vkQueueWaitIdle(gpu.queue) != VK_ERROR_DEVICE_LOST)
            die("the device was not lost");
        spy.lose_device = false;
    }
    vkDestroyPipeline(gpu.device, pipeline, NULL);
    gpu_close_device(&gpu);
    gpu_close_instance(&gpu);
    return 0;
}
