/* vulkan-1.dll for the tests. Wine's own loads no Windows layers, so this one finds ours by the
 * Khronos loader's rules, and puts it over Wine's driver. Wine's objects all have one dispatch key,
 * which does for one instance and one device. */
#include <json.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define VK_NO_PROTOTYPES
#include <vulkan/vk_layer.h>
#include <windows.h>

#define PATH_BYTES 2048

static PFN_vkGetInstanceProcAddr below;
static VkNegotiateLayerInterface layer = {.sType = LAYER_NEGOTIATE_INTERFACE_STRUCT,
                                          .loaderLayerInterfaceVersion = 2};
static VkInstance the_instance;

static bool is_elevated(void)
{
    HANDLE token = NULL;
    TOKEN_ELEVATION_TYPE type = TokenElevationTypeFull;
    DWORD size = 0;
    OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token);
    GetTokenInformation(token, TokenElevationType, &type, sizeof type, &size);
    CloseHandle(token);
    return type == TokenElevationTypeFull;
}

/* UTF-8, though files are then opened in the program's code page. */
static bool read_variable(const wchar_t *name, char value[PATH_BYTES])
{
    wchar_t wide[PATH_BYTES];
    return GetEnvironmentVariableW(name, wide, PATH_BYTES) &&
           WideCharToMultiByte(CP_UTF8, 0, wide, -1, value, PATH_BYTES, NULL, NULL);
}

static const char *member(struct json_object *root, const char *pointer)
{
    struct json_object *found = NULL;
    return json_pointer_get(root, pointer, &found) ? "" : json_object_get_string(found);
}

static bool is_wanted(struct json_object *manifest)
{
    char names[PATH_BYTES] = "";
    read_variable(L"VK_INSTANCE_LAYERS", names);
    for (const char *name = strtok(names, ";"); name; name = strtok(NULL, ";"))
        if (strcmp(name, member(manifest, "/layer/name")) == 0)
            return true;
    return *member(manifest, "/layer/enable_environment/VK_SHADERBREAK_ENABLE") &&
           getenv("VK_SHADERBREAK_ENABLE") && !getenv("VK_SHADERBREAK_DISABLE");
}

static void try_manifest(const char *path)
{
    FILE *file = layer.pfnGetInstanceProcAddr || strchr(path, '/') ? NULL : fopen(path, "rb");
    if (!file)
        return;
    struct json_object *manifest = json_object_from_fd(_fileno(file));
    (void)fclose(file);
    char library[PATH_BYTES];
    (void)snprintf(library, sizeof library, "%.*s\\%s", (int)(strrchr(path, '\\') - path), path,
                   member(manifest, "/layer/library_path"));
    HMODULE module = is_wanted(manifest) ? LoadLibraryA(library) : NULL;
    json_object_put(manifest);
    PFN_vkVoidFunction negotiate =
        module
            ? (PFN_vkVoidFunction)GetProcAddress(module, "vkNegotiateLoaderLayerInterfaceVersion")
            : NULL;
    if (!negotiate)
        return;
    ((PFN_vkNegotiateLoaderLayerInterfaceVersion)negotiate)(&layer);
    /* A loader lets go of the library with each instance, and it must stay all the same. */
    FreeLibrary(module);
}

static void try_hive(HKEY hive)
{
    HKEY key = NULL;
    if (RegOpenKeyExA(hive, "SOFTWARE\\Khronos\\Vulkan\\ImplicitLayers", 0, KEY_READ, &key))
        return;
    char path[PATH_BYTES];
    for (DWORD i = 0, size = 0, off = 0, off_size = 0; size = sizeof path, off_size = sizeof off,
               !RegEnumValueA(key, i, path, &size, NULL, NULL, (BYTE *)&off, &off_size);
         i++)
        if (!off)
            try_manifest(path);
    RegCloseKey(key);
}

static void find_layer(void)
{
    try_hive(HKEY_LOCAL_MACHINE);
    if (is_elevated())
        return;
    try_hive(HKEY_CURRENT_USER);
    char folders[PATH_BYTES] = "";
    read_variable(L"VK_ADD_LAYER_PATH", folders);
    for (const char *at = folders; *at; at += strcspn(at, ";"), at += *at != 0) {
        char path[2 * PATH_BYTES];
        (void)snprintf(path, sizeof path, "%.*s\\VkLayer_shaderbreak.json", (int)strcspn(at, ";"),
                       at);
        try_manifest(path);
    }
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

__declspec(dllexport) VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL
    vkGetInstanceProcAddr(VkInstance instance, const char *name);

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL vkGetInstanceProcAddr(VkInstance instance,
                                                               const char *name)
{
    if (!below) {
        below = (PFN_vkGetInstanceProcAddr)(PFN_vkVoidFunction)GetProcAddress(
            LoadLibraryA("winevulkan.dll"), "vkGetInstanceProcAddr");
        find_layer();
    }
    if (!layer.pfnGetInstanceProcAddr)
        return below(instance, name);
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)create_device;
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)layer.pfnGetDeviceProcAddr;
    return instance ? layer.pfnGetInstanceProcAddr(instance, name) : below(NULL, name);
}
