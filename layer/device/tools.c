#include "layer/device/tools.h"

#include "os/os.h"

#include <stdio.h>
#include <string.h>

#define REORDER                                                                                    \
    "%s is below shaderbreak, and its capture would hold addresses that no replay can use; put "   \
    "it above: unset VK_SHADERBREAK_ENABLE, and name " SB_LAYER_NAME SB_SUFFIX                     \
    " after the tool's layer in "                                                                  \
    "VK_INSTANCE_LAYERS (old loaders go by the order of the folders in VK_LAYER_PATH)"

static void describe_layer(VkPhysicalDeviceToolProperties *tool)
{
    *tool = (VkPhysicalDeviceToolProperties){
        .sType = tool->sType,
        .pNext = tool->pNext,
        .name = "shaderbreak",
        .version = SB_VERSION,
        .purposes = VK_TOOL_PURPOSE_ADDITIONAL_FEATURES_BIT |
                    VK_TOOL_PURPOSE_DEBUG_REPORTING_BIT_EXT | VK_TOOL_PURPOSE_DEBUG_MARKERS_BIT_EXT,
        .description = SB_DESCRIPTION,
        .layer = SB_LAYER_NAME SB_SUFFIX,
    };
}

/* The layer's entry comes last. What is below gets room for just its own entries, and never an
 * empty array: SwiftShader leaves the count as it is, and some tools write without looking at it.
 */
static VkResult list_tools(PFN_vkGetPhysicalDeviceToolProperties below, VkPhysicalDevice physical,
                           uint32_t *count, VkPhysicalDeviceToolProperties *tools)
{
    uint32_t others = 0;
    VkResult result = below ? below(physical, &others, NULL) : VK_SUCCESS;
    if (result != VK_SUCCESS)
        return result;
    if (!tools) {
        *count = others + 1;
        return VK_SUCCESS;
    }
    bool has_room = *count > others;
    if (has_room)
        *count = others;
    if (below && *count)
        result = below(physical, count, tools);
    if (result < 0)
        return result;
    if (!has_room)
        return VK_INCOMPLETE;
    describe_layer(&tools[(*count)++]);
    return result;
}

VKAPI_ATTR VkResult VKAPI_CALL
sb_GetPhysicalDeviceToolProperties(VkPhysicalDevice physicalDevice, uint32_t *pToolCount,
                                   VkPhysicalDeviceToolProperties *pToolProperties)
{
    return list_tools(sb_instance_of(physicalDevice)->next.GetPhysicalDeviceToolProperties,
                      physicalDevice, pToolCount, pToolProperties);
}

VKAPI_ATTR VkResult VKAPI_CALL
sb_GetPhysicalDeviceToolPropertiesEXT(VkPhysicalDevice physicalDevice, uint32_t *pToolCount,
                                      VkPhysicalDeviceToolProperties *pToolProperties)
{
    return list_tools(sb_instance_of(physicalDevice)->next.GetPhysicalDeviceToolPropertiesEXT,
                      physicalDevice, pToolCount, pToolProperties);
}

const char *sb_capture_layer_in(const VkLayerInstanceLink *link)
{
    static const struct {
        const char *library, *name;
    } known[] = {
        {"*VkLayer_gfxreconstruct*", "GFXReconstruct"},
        {SB_RENDERDOC_LIBRARY, "RenderDoc"},
        {"*VkLayer_vktrace*", "vktrace"},
        {"*VkLayer_vulkan_GITS_recorder*", "GITS"},
        {"*VkLayer_GraphicsSpy*", "Android GPU Inspector"},
    };
    for (; link; link = link->pNext) {
        const char *library = sb_os_library_of((void (*)(void))link->pfnNextGetInstanceProcAddr);
        for (size_t i = 0; library && i < SB_COUNT(known); i++)
            if (sb_os_glob_matches(known[i].library, library))
                return known[i].name;
    }
    return NULL;
}

static bool captures(const struct sb_settings *settings, const VkPhysicalDeviceToolProperties *tool)
{
    /* These two say that they trace, but write nothing that can be replayed. */
    if (!(tool->purposes & VK_TOOL_PURPOSE_TRACING_BIT) ||
        strcmp(tool->layer, "VK_LAYER_LUNARG_api_dump") == 0 ||
        strcmp(tool->layer, "VK_LAYER_LUNARG_screenshot") == 0)
        return false;
    SB_EACH (pattern, settings->values[SB_SETTING_IGNORE_TOOLS].list)
        if (sb_os_glob_matches(*pattern, tool->name))
            return false;
    return true;
}

static const char *find_listed(struct sb_arena *arena, const struct sb_settings *settings,
                               PFN_vkGetPhysicalDeviceToolProperties list,
                               VkPhysicalDevice physical)
{
    uint32_t count = 0;
    VkResult result = list ? list(physical, &count, NULL) : VK_SUCCESS;
    VkPhysicalDeviceToolProperties *tools = NULL;
    if (result == VK_SUCCESS && count) {
        tools = sb_alloc(arena, count, sizeof *tools);
        for (uint32_t i = 0; i < count; i++)
            tools[i].sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TOOL_PROPERTIES;
        result = list(physical, &count, tools);
    }
    if (result < 0)
        sb_arena_fail(arena, "the tools below shaderbreak could not be listed, and one of them "
                             "may be taking a capture");
    for (uint32_t i = 0; tools && i < count; i++)
        if (captures(settings, &tools[i]))
            return tools[i].name;
    return NULL;
}

bool sb_is_captured(struct sb_arena *arena, const struct sb_instance *instance,
                    const struct sb_physical_device *physical, struct sb_tool_advice *advice)
{
    if (instance->capture_layer) {
        (void)snprintf(advice->text, sizeof advice->text, REORDER, instance->capture_layer);
        return true;
    }
    /* A tool may answer under only one of the two names. */
    const char *name =
        find_listed(arena, &instance->settings, instance->next.GetPhysicalDeviceToolPropertiesEXT,
                    physical->handle);
    if (!name && physical->usable_version >= VK_API_VERSION_1_3)
        name = find_listed(arena, &instance->settings,
                           instance->next.GetPhysicalDeviceToolProperties, physical->handle);
    if (name)
        (void)snprintf(advice->text, sizeof advice->text,
                       REORDER
                       ". If it writes nothing that is replayed, set ignore_tools to \"%s\"",
                       name, name);
    return name != NULL;
}
