/* Shader objects are checked and patched, but not watched. */
#include "layer/stage.h"

struct creation {
    struct sb_arena arena;
    uint32_t count;
    const VkShaderCreateInfoEXT *originals;
    VkShaderCreateInfoEXT *copies;
};

static void copy_infos(void *context)
{
    struct creation *creation = context;
    creation->copies =
        sb_copy(&creation->arena, creation->originals, creation->count, sizeof *creation->copies);
}

/* True if the code was replaced. */
static bool patch(struct sb_arena *arena, struct sb_device *device, VkShaderCreateInfoEXT *info)
{
    static const char reason[] = "shader objects cannot be watched";
    if (info->codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT) {
        if (sb_can_report(device))
            sb_report_shader(device, &(struct sb_shader_event){.reason = reason});
        return false;
    }
    struct sb_code *code = sb_read_code(device, info->pCode, info->codeSize);
    if (!code)
        return false;
    sb_report_unwatched(device, code, info->stage, info->pName, reason);
    struct sb_words words = sb_plain_words(arena, device, code);
    sb_release_code(code);
    if (words.count) {
        info->pCode = words.items;
        info->codeSize = words.count * sizeof *words.items;
    }
    return words.count;
}

VKAPI_ATTR VkResult VKAPI_CALL sb_CreateShadersEXT(VkDevice device, uint32_t createInfoCount,
                                                   const VkShaderCreateInfoEXT *pCreateInfos,
                                                   const VkAllocationCallbacks *pAllocator,
                                                   VkShaderEXT *pShaders)
{
    struct sb_device *self = sb_device_of(device);
    struct creation creation = {.count = createInfoCount, .originals = pCreateInfos};
    bool edited = false;
    if (sb_arena_run(&creation.arena, copy_infos, &creation))
        for (uint32_t i = 0; i < createInfoCount; i++)
            edited |= patch(&creation.arena, self, &creation.copies[i]);
    else
        sb_report_lost_track(self);
    VkResult result = self->next.CreateShadersEXT(
        device, createInfoCount, edited ? creation.copies : pCreateInfos, pAllocator, pShaders);
    sb_arena_free(&creation.arena);
    return result;
}
