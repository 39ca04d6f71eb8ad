/* Wine's Vulkan loads no Windows layers, so this puts ours between the demo and it. Wine's objects
 * all have one dispatch key, which does for one instance and one device. */
#include "tests/support/gpu.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>
#include <windows.h>

static PFN_vkGetInstanceProcAddr below;
static VkNegotiateLayerInterface layer = {.sType = LAYER_NEGOTIATE_INTERFACE_STRUCT,
                                          .loaderLayerInterfaceVersion = 2};
static VkInstance the_instance;

_Noreturn void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vprintf(format, arguments);
    va_end(arguments);
    exit(1);
}

struct blob load_shader(const char *name)
{
    enum {
        CAPACITY = 1 << 20
    };
    char path[MAX_PATH];
    (void)snprintf(path, sizeof path, "%s.spv", name);
    FILE *file = fopen(path, "rb");
    struct blob blob = {malloc(CAPACITY), 0};
    if (!file || !blob.data)
        die("cannot read %s", path);
    blob.size = fread(blob.data, 1, CAPACITY, file);
    (void)fclose(file);
    return blob;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkInstance *instance)
{
    VkLayerInstanceLink link = {.pfnNextGetInstanceProcAddr = below};
    VkLayerInstanceCreateInfo chain = {
        VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, info->pNext, VK_LAYER_LINK_INFO, {&link}};
    VkInstanceCreateInfo linked = *info;
    linked.pNext = &chain;
    VkResult result = ((PFN_vkCreateInstance)layer.pfnGetInstanceProcAddr(
        NULL, "vkCreateInstance"))(&linked, allocator, instance);
    the_instance = *instance;
    return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical,
                                                    const VkDeviceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkDevice *device)
{
    VkLayerDeviceLink link = {NULL, below,
                              (PFN_vkGetDeviceProcAddr)below(the_instance, "vkGetDeviceProcAddr")};
    VkLayerDeviceCreateInfo chain = {
        VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, info->pNext, VK_LAYER_LINK_INFO, {&link}};
    VkDeviceCreateInfo linked = *info;
    linked.pNext = &chain;
    return ((PFN_vkCreateDevice)layer.pfnGetInstanceProcAddr(the_instance, "vkCreateDevice"))(
        physical, &linked, allocator, device);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_address(VkInstance instance, const char *name)
{
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_device;
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)layer.pfnGetDeviceProcAddr;
    return instance ? layer.pfnGetInstanceProcAddr(instance, name) : below(NULL, name);
}

static PFN_vkVoidFunction import(const char *library, const char *name)
{
    FARPROC function = GetProcAddress(LoadLibraryA(library), name);
    if (!function)
        die("cannot load %s from %s", name, library);
    return (PFN_vkVoidFunction)function;
}

/* Wine starts programs elevated, so this one starts itself again with its user's plain rights. */
static void drop_rights(void)
{
    HANDLE token = NULL;
    TOKEN_LINKED_TOKEN plain = {0};
    DWORD size = 0;
    DWORD status = 1;
    PROCESS_INFORMATION child = {0};
    STARTUPINFOA start = {.cb = sizeof start};
    if (!SetEnvironmentVariableA("KEEP_RIGHTS", "1") ||
        !OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) ||
        !GetTokenInformation(token, TokenLinkedToken, &plain, sizeof plain, &size) ||
        !CreateProcessAsUserA(plain.LinkedToken, NULL, GetCommandLineA(), NULL, NULL, TRUE, 0, NULL,
                              NULL, &start, &child))
        die("cannot drop rights: error %lu", GetLastError());
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    exit((int)status);
}

void gpu_load_vulkan(const char *loader)
{
    if (!getenv("KEEP_RIGHTS"))
        drop_rights();
    below = (PFN_vkGetInstanceProcAddr)import(loader ? loader : "vulkan-1.dll",
                                              "vkGetInstanceProcAddr");
    VK_OK(((PFN_vkNegotiateLoaderLayerInterfaceVersion)import(
        "VkLayer_shaderbreak.dll", "vkNegotiateLoaderLayerInterfaceVersion"))(&layer));
    /* A loader lets go of the library with each instance, and it must stay all the same. */
    FreeLibrary(GetModuleHandleA("VkLayer_shaderbreak.dll"));
    volkInitializeCustom(get_address);
}
