/* Every command of vk.xml has an address under the layer exactly if it has one without. */
#include "generated/vulkan_tables.h"
#include "tests/support/layer/fixture.h"
#include "tests/support/mocks/inside.h"

#include <dlfcn.h>

#define MAX_EXTENSIONS 1024

#define ROW(name, is_of_device) {name, is_of_device},
static const struct {
    const char *name;
    bool is_of_device;
} commands[] = {SB_EVERY_COMMAND(ROW)};

static const uint32_t versions[] = {VK_API_VERSION_1_0, VK_API_VERSION_1_1, VK_API_VERSION_1_2,
                                    VK_API_VERSION_1_3, VK_API_VERSION_1_4};

struct names {
    uint32_t count;
    const char *const *items;
};

/* The fixture's instances always have VK_EXT_debug_utils, so this suite makes its own. */
struct side {
    VkInstance instance;
    VkPhysicalDevice physical;
};

struct pair {
    struct side plain, layered;
    const char *description;
};

#define OF(side, name) ((PFN_vk##name)vkGetInstanceProcAddr((side)->instance, "vk" #name))

static struct side open_side(bool has_layer, uint32_t version, struct names extensions)
{
    count_host_allocations();
    set("ENABLE", has_layer ? "1" : "");
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = version};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application,
                                 .enabledExtensionCount = extensions.count,
                                 .ppEnabledExtensionNames = extensions.items};
    struct side side = {0};
    VK_OK(vkCreateInstance(&info, NULL, &side.instance));
    uint32_t count = 1;
    REQUIRE(OF(&side, EnumeratePhysicalDevices)(side.instance, &count, &side.physical) >= 0);
    REQUIRE(count == 1);
    return side;
}

static const char *describe(struct names names)
{
    return names.count == 1 ? names.items[0] : text("%u extensions", names.count);
}

static const char *difference(const char *name, PFN_vkVoidFunction plain,
                              PFN_vkVoidFunction layered)
{
    return !plain == !layered ? NULL : text("%s is %s", name, plain ? "lost" : "gained");
}

/* Under Vulkan 1.0 the layer enables these commands' two extensions. They work, and the loader
 * hands them out without asking any layer. */
static bool comes_with_the_layer(uint32_t version, const char *name)
{
    static const char *const names[] = {"vkEnumeratePhysicalDeviceGroupsKHR",
                                        "vkGetPhysicalDeviceFeatures2KHR",
                                        "vkGetPhysicalDeviceFormatProperties2KHR",
                                        "vkGetPhysicalDeviceImageFormatProperties2KHR",
                                        "vkGetPhysicalDeviceMemoryProperties2KHR",
                                        "vkGetPhysicalDeviceProperties2KHR",
                                        "vkGetPhysicalDeviceQueueFamilyProperties2KHR",
                                        "vkGetPhysicalDeviceSparseImageFormatProperties2KHR"};
    for (size_t i = 0; i < COUNT(names); i++)
        if (strcmp(names[i], name) == 0)
            return version == VK_API_VERSION_1_0;
    return false;
}

static struct pair open_pair(uint32_t version, struct names extensions)
{
    struct pair pair = {
        open_side(false, version, extensions), open_side(true, version, extensions),
        text("Vulkan 1.%u with %s", VK_API_VERSION_MINOR(version), describe(extensions))};
    for (size_t i = 0; i < COUNT(commands); i++) {
        const char *name = commands[i].name;
        PFN_vkVoidFunction plain = vkGetInstanceProcAddr(pair.plain.instance, name);
        PFN_vkVoidFunction layered = vkGetInstanceProcAddr(pair.layered.instance, name);
        if (layered && comes_with_the_layer(version, name))
            continue;
        const char *fault = difference(name, plain, layered);
        if (fault)
            FAIL("%s: %s in vkGetInstanceProcAddr", pair.description, fault);
    }
    return pair;
}

static void close_pair(const struct pair *pair)
{
    OF(&pair->plain, DestroyInstance)(pair->plain.instance, NULL);
    OF(&pair->layered, DestroyInstance)(pair->layered.instance, NULL);
}

static VkResult open_device(const struct side *side, struct names extensions, VkDevice *device)
{
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = extensions.count,
                               .ppEnabledExtensionNames = extensions.items};
    return OF(side, CreateDevice)(side->physical, &info, NULL, device);
}

/* As libplacebo does, this uses whichever of them has an address. */
static void use_debug_utils(const struct side *side, VkDevice device)
{
    PFN_vkGetDeviceProcAddr get = OF(side, GetDeviceProcAddr);
#define CALL_IF_OFFERED(name, ...)                                                                 \
    if (get(device, "vk" #name))                                                                   \
    ((PFN_vk##name)get(device, "vk" #name))(__VA_ARGS__)
    VkQueue queue;
    OF(side, GetDeviceQueue)(device, 0, 0, &queue);
    VkCommandPool pool;
    VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VK_OK(OF(side, CreateCommandPool)(device, &pool_info, NULL, &pool));
    VkCommandBuffer buffer;
    VkCommandBufferAllocateInfo allocation = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                              pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VK_OK(OF(side, AllocateCommandBuffers)(device, &allocation, &buffer));
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VK_OK(OF(side, BeginCommandBuffer)(buffer, &begin));

    VkDebugUtilsLabelEXT label = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                  .pLabelName = "label"};
    VkDebugUtilsObjectNameInfoEXT name = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL,
                                          VK_OBJECT_TYPE_COMMAND_BUFFER, (uintptr_t)buffer, "name"};
    CALL_IF_OFFERED(SetDebugUtilsObjectNameEXT, device, &name);
    CALL_IF_OFFERED(CmdBeginDebugUtilsLabelEXT, buffer, &label);
    CALL_IF_OFFERED(CmdEndDebugUtilsLabelEXT, buffer);
    CALL_IF_OFFERED(QueueBeginDebugUtilsLabelEXT, queue, &label);
    CALL_IF_OFFERED(QueueEndDebugUtilsLabelEXT, queue);
    OF(side, DestroyCommandPool)(device, pool, NULL);
}

/* It also proves that the layer is there, as it crashes on a device that the layer never saw. */
static const char *find_dead_end(const struct side *side, VkDevice device)
{
    void *library = dlopen(text("%s/counted/lib/libVkLayer_shaderbreak.so", LAYERS_FOLDER),
                           RTLD_NOW | RTLD_NOLOAD);
    REQUIRE(library);
    __typeof__(lacks_next_command) *lacks_next;
    *(void **)&lacks_next = dlsym(library, "lacks_next_command");
    dlclose(library);
    PFN_vkGetDeviceProcAddr get = OF(side, GetDeviceProcAddr);
    for (size_t i = 0; i < COUNT(commands); i++)
        if (commands[i].is_of_device && get(device, commands[i].name) &&
            lacks_next(device, commands[i].name))
            return text("the hook of %s would call NULL", commands[i].name);
    return NULL;
}

static void compare_devices(const struct pair *pair, struct names extensions)
{
    VkDevice plain;
    VkDevice layered;
    VkResult result = open_device(&pair->plain, extensions, &plain);
    assert_int_equal(open_device(&pair->layered, extensions, &layered), result);
    if (result != VK_SUCCESS && extensions.count) {
        close_pair(pair);
        SKIP("the driver refuses a device with %s", describe(extensions));
    }
    VK_OK(result);
    PFN_vkGetDeviceProcAddr get_plain = OF(&pair->plain, GetDeviceProcAddr);
    PFN_vkGetDeviceProcAddr get_layered = OF(&pair->layered, GetDeviceProcAddr);
    const char *fault = find_dead_end(&pair->layered, layered);
    for (size_t i = 0; !fault && i < COUNT(commands); i++)
        fault = difference(commands[i].name, get_plain(plain, commands[i].name),
                           get_layered(layered, commands[i].name));
    if (fault)
        FAIL("%s, a device with %s: %s", pair->description, describe(extensions), fault);
    use_debug_utils(&pair->layered, layered);
    OF(&pair->plain, DestroyDevice)(plain, NULL);
    OF(&pair->layered, DestroyDevice)(layered, NULL);
}

/* Of the instance if `side` is NULL. It lasts until the next call of its kind. */
static struct names offered_extensions(const struct side *side)
{
    static VkExtensionProperties properties[2][MAX_EXTENSIONS];
    static const char *names[2][MAX_EXTENSIONS];
    size_t kind = side != NULL;
    uint32_t count = MAX_EXTENSIONS;
    set("ENABLE", "");
    VK_OK(side ? OF(side, EnumerateDeviceExtensionProperties)(side->physical, NULL, &count,
                                                              properties[kind])
               : vkEnumerateInstanceExtensionProperties(NULL, &count, properties[kind]));
    REQUIRE(count);
    for (uint32_t i = 0; i < count; i++)
        names[kind][i] = properties[kind][i].extensionName;
    return (struct names){count, names[kind]};
}

static void compare_with_none_and_all(uint32_t version, struct names instance_extensions)
{
    struct pair pair = open_pair(version, instance_extensions);
    compare_devices(&pair, (struct names){0});
    compare_devices(&pair, offered_extensions(&pair.plain));
    close_pair(&pair);
}

static void compare_every_version(void)
{
    for (size_t i = 0; i < COUNT(versions); i++) {
        compare_with_none_and_all(versions[i], (struct names){0});
        compare_with_none_and_all(versions[i], offered_extensions(NULL));
    }
}

LAYER_TEST(every_version_with_no_extension_and_with_all)
{
    compare_every_version();
}

LAYER_TEST(the_hooks_of_attribution_by_command)
{
    set("ATTRIBUTION", "command");
    compare_every_version();
}

LAYER_TEST(live_debugging)
{
    set("DEBUGGING", "live");
    compare_every_version();
}

/* These open hundreds of devices, in which the sanitizers would see no more of our code. */
#ifndef SB_SANITIZE
static struct names only(struct names names, uint32_t index)
{
    return (struct names){1, names.items + index};
}

LAYER_TEST(each_instance_extension_alone)
{
    struct names extensions = offered_extensions(NULL);
    for (uint32_t i = 0; i < extensions.count; i++)
        compare_with_none_and_all(VK_API_VERSION_1_0, only(extensions, i));
}

/* Under 1.0 and 1.1 the layer adds the most, and the fewest commands are core. */
LAYER_TEST(each_device_extension_alone)
{
    for (size_t v = 0; v < 2; v++) {
        struct pair pair = open_pair(versions[v], (struct names){0});
        struct names extensions = offered_extensions(&pair.plain);
        for (uint32_t i = 0; i < extensions.count; i++)
            compare_devices(&pair, only(extensions, i));
        close_pair(&pair);
    }
}
#endif
