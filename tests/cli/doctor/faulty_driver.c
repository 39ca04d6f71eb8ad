/* A driver that passes everything to the library in $REAL_DRIVER, but for the fault in $FAULT. */
#include <dlfcn.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#define EXPORTED __attribute__((visibility("default")))
EXPORTED VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version);
EXPORTED PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name);

static PFN_vkGetInstanceProcAddr real_instance_command;
static PFN_vkVoidFunction real_device_command, real_dispatch, real_draw, real_push, real_features,
    real_families, real_properties, real_allocate, real_map, real_submit, real_wait, real_idle,
    real_properties2;

static bool fault_is(const char *name)
{
    const char *fault = getenv("FAULT");
    return fault && strcmp(fault, name) == 0;
}

static void dispatch(VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z)
{
    ((PFN_vkCmdDispatch)real_dispatch)(buffer, x - fault_is("fewer"), y + fault_is("more"), z);
    if (fault_is("stray"))
        ((PFN_vkCmdDispatch)real_dispatch)(buffer, x + 1, y, z);
}

static void draw(VkCommandBuffer buffer, uint32_t vertices, uint32_t instances, uint32_t first,
                 uint32_t first_instance)
{
    instances = instances + fault_is("more") - fault_is("fewer");
    ((PFN_vkCmdDraw)real_draw)(buffer, vertices, instances, first, first_instance);
}

static void push(VkCommandBuffer buffer, VkPipelineLayout layout, VkShaderStageFlags stages,
                 uint32_t offset, uint32_t size, const void *values)
{
    uint32_t words[2];
    if (offset == 0 && size == sizeof words) {
        memcpy(words, values, sizeof words);
        words[1]++;
        values = words;
    }
    ((PFN_vkCmdPushConstants)real_push)(buffer, layout, stages, offset, size, values);
}

static VkResult submit(VkQueue queue, uint32_t count, const VkSubmitInfo *submits, VkFence fence)
{
    (void)queue, (void)count, (void)submits, (void)fence;
    (void)fputs("last words \x1b[2J\n", stderr);
    if (fault_is("crash"))
        (void)raise(SIGKILL); /* which leaves no core file */
    if (fault_is("interrupt"))
        kill(getppid(), SIGTERM); /* the doctor that the test started */
    while (fault_is("hang") || fault_is("interrupt"))
        pause();
    return VK_ERROR_DEVICE_LOST;
}

static void get_features(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    ((PFN_vkGetPhysicalDeviceFeatures2)real_features)(physical, features);
    features->features.vertexPipelineStoresAndAtomics = VK_FALSE;
}

static void get_families(VkPhysicalDevice physical, uint32_t *count,
                         VkQueueFamilyProperties *families)
{
    ((PFN_vkGetPhysicalDeviceQueueFamilyProperties)real_families)(physical, count, families);
    for (uint32_t i = 0; families && i < *count; i++)
        families[i].queueFlags &= ~(VkQueueFlags)VK_QUEUE_GRAPHICS_BIT;
}

/* The faults "blind" and "deaf" give the host a copy of the layer's one block of memory. Blind, the
 * two meet only before and after the work. Deaf, they also meet in each wait, but for the first
 * word, which is the live switch. */
static struct {
    volatile uint32_t *device, *host;
    uint32_t *agreed;
    size_t words;
} cache;

static VkResult allocate(VkDevice device, const VkMemoryAllocateInfo *info,
                         const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    if (cache.words)
        abort();
    cache.words = info->allocationSize / sizeof(uint32_t);
    return ((PFN_vkAllocateMemory)real_allocate)(device, info, allocator, memory);
}

static VkResult refuse_import(VkDevice device, VkExternalMemoryHandleTypeFlagBits type,
                              const void *pointer, VkMemoryHostPointerPropertiesEXT *properties)
{
    (void)device, (void)type, (void)pointer, (void)properties;
    return VK_ERROR_INVALID_EXTERNAL_HANDLE;
}

static VkResult map(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize size,
                    VkMemoryMapFlags flags, void **data)
{
    VkResult result = ((PFN_vkMapMemory)real_map)(device, memory, offset, size, flags, data);
    cache.device = memset(*data, 0, cache.words * sizeof(uint32_t));
    cache.host = *data = calloc(cache.words, sizeof(uint32_t));
    cache.agreed = calloc(cache.words, sizeof(uint32_t));
    return result;
}

/* Backwards, so that a record comes before the word that tells of it. */
static void exchange(size_t first)
{
    for (size_t i = cache.words; i-- > first;) {
        if (cache.host[i] != cache.agreed[i])
            cache.device[i] = cache.agreed[i] = cache.host[i];
        else if (cache.device[i] != cache.agreed[i])
            cache.host[i] = cache.agreed[i] = cache.device[i];
    }
}

static VkResult submit_cached(VkQueue queue, uint32_t count, const VkSubmitInfo *submits,
                              VkFence fence)
{
    if (count)
        exchange(0);
    VkResult result = ((PFN_vkQueueSubmit)real_submit)(queue, count, submits, fence);
    const char *mode = getenv("VK_SHADERBREAK_ON_HIT");
    if (count && (fault_is("blind") || !mode || strcmp(mode, "pause") != 0)) {
        result = ((PFN_vkQueueWaitIdle)real_idle)(queue);
        exchange(0);
    }
    return result;
}

static VkResult wait_cached(VkDevice device, uint32_t count, const VkFence *fences, VkBool32 all,
                            uint64_t timeout)
{
    VkResult result = ((PFN_vkWaitForFences)real_wait)(device, count, fences, all, timeout);
    exchange(1);
    return result;
}

/* A GPU's shader gives up sooner when the host seems dead. */
static void get_properties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
    ((PFN_vkGetPhysicalDeviceProperties)real_properties)(physical, properties);
    properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
}

static void get_properties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *properties)
{
    ((PFN_vkGetPhysicalDeviceProperties2)real_properties2)(physical, properties);
    properties->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
}

static PFN_vkVoidFunction device_command(VkDevice device, const char *name);

static PFN_vkVoidFunction wrapped(const char *name, PFN_vkVoidFunction real)
{
    bool caches = fault_is("blind") || fault_is("deaf");
    const struct {
        const char *name;
        bool applies;
        PFN_vkVoidFunction ours, *theirs;
    } hooks[] = {
        {"vkGetDeviceProcAddr", true, (PFN_vkVoidFunction)device_command, &real_device_command},
        {"vkCmdDispatch", true, (PFN_vkVoidFunction)dispatch, &real_dispatch},
        {"vkCmdDraw", true, (PFN_vkVoidFunction)draw, &real_draw},
        {"vkCmdPushConstants", fault_is("value"), (PFN_vkVoidFunction)push, &real_push},
        {"vkQueueSubmit",
         fault_is("crash") || fault_is("hang") || fault_is("lost") || fault_is("interrupt"),
         (PFN_vkVoidFunction)submit, NULL},
        {"vkGetPhysicalDeviceFeatures2", fault_is("no-stores"), (PFN_vkVoidFunction)get_features,
         &real_features},
        {"vkGetPhysicalDeviceQueueFamilyProperties", fault_is("no-graphics"),
         (PFN_vkVoidFunction)get_families, &real_families},
        {"vkAllocateMemory", caches, (PFN_vkVoidFunction)allocate, &real_allocate},
        {"vkGetMemoryHostPointerPropertiesEXT", caches, (PFN_vkVoidFunction)refuse_import, NULL},
        {"vkMapMemory", caches, (PFN_vkVoidFunction)map, &real_map},
        {"vkQueueSubmit", caches, (PFN_vkVoidFunction)submit_cached, &real_submit},
        {"vkQueueWaitIdle", caches, real, &real_idle},
        {"vkWaitForFences", caches, (PFN_vkVoidFunction)wait_cached, &real_wait},
        {"vkGetPhysicalDeviceProperties", fault_is("blind"), (PFN_vkVoidFunction)get_properties,
         &real_properties},
        {"vkGetPhysicalDeviceProperties2", fault_is("blind"), (PFN_vkVoidFunction)get_properties2,
         &real_properties2},
    };
    for (size_t i = 0; real && i < sizeof hooks / sizeof *hooks; i++) {
        if (!hooks[i].applies || strcmp(name, hooks[i].name) != 0)
            continue;
        if (hooks[i].theirs)
            *hooks[i].theirs = real;
        return hooks[i].ours;
    }
    return real;
}

static PFN_vkVoidFunction device_command(VkDevice device, const char *name)
{
    return wrapped(name, ((PFN_vkGetDeviceProcAddr)real_device_command)(device, name));
}

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name)
{
    return real_instance_command ? wrapped(name, real_instance_command(instance, name)) : NULL;
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version)
{
    if (fault_is("start"))
        (void)raise(SIGKILL);
    void *library = dlopen(getenv("REAL_DRIVER"), RTLD_NOW);
    if (!library)
        return VK_ERROR_INCOMPATIBLE_DRIVER;
    VkResult (*negotiate)(uint32_t *) = NULL;
    *(void **)&negotiate = dlsym(library, "vk_icdNegotiateLoaderICDInterfaceVersion");
    *(void **)&real_instance_command = dlsym(library, "vk_icdGetInstanceProcAddr");
    return negotiate(version);
}
