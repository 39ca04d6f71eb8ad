#include "layer/shaders/identifiers.h"

#include "layer/common/chain.h"
#include "layer/settings/policy.h"
#include "layer/shaders/code.h"

#include <xxhash.h>

/* The device's map is a set of identifiers, each hashed with one of these. A driver may give the
 * same identifier to modules that differ only in their breaks, so it can be there with both. */
enum fact {
    WITHOUT_SITES,
    WITH_SITES,
    USED, /* only of the empty identifier, which stands for any */
};

static uint64_t key_of(const uint8_t *bytes, uint32_t size, enum fact fact)
{
    return XXH3_64bits_withSeed(bytes, size, fact);
}

static void note(struct sb_device *device, const VkShaderModuleIdentifierEXT *identifier,
                 bool has_sites)
{
    sb_map_first_time(&device->shaders->identifiers,
                      key_of(identifier->identifier, identifier->identifierSize,
                             has_sites ? WITH_SITES : WITHOUT_SITES));
}

VKAPI_ATTR void VKAPI_CALL sb_GetShaderModuleIdentifierEXT(VkDevice device,
                                                           VkShaderModule shaderModule,
                                                           VkShaderModuleIdentifierEXT *pIdentifier)
{
    struct sb_device *self = sb_device_of(device);
    self->next.GetShaderModuleIdentifierEXT(device, shaderModule, pIdentifier);
    note(self, pIdentifier, sb_map_get(&self->shaders->modules, SB_KEY(shaderModule)));
}

VKAPI_ATTR void VKAPI_CALL sb_GetShaderModuleCreateInfoIdentifierEXT(
    VkDevice device, const VkShaderModuleCreateInfo *pCreateInfo,
    VkShaderModuleIdentifierEXT *pIdentifier)
{
    struct sb_device *self = sb_device_of(device);
    struct sb_code *code = sb_read_code(self, pCreateInfo->pCode, pCreateInfo->codeSize);
    /* It must equal the identifier of a module made from this info, which holds the plain words. */
    struct sb_arena arena = {0};
    struct sb_words words = code ? sb_plain_words(&arena, self, code) : (struct sb_words){0};
    VkShaderModuleCreateInfo info = *pCreateInfo;
    info.pCode = words.items;
    info.codeSize = words.count * sizeof *words.items;
    self->next.GetShaderModuleCreateInfoIdentifierEXT(device, words.count ? &info : pCreateInfo,
                                                      pIdentifier);
    note(self, pIdentifier, code && sb_concerns_pipelines(&self->instance->settings, code->shader));
    sb_arena_free(&arena);
    sb_release_code(code);
}

const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *
sb_identifier_of(const VkPipelineShaderStageCreateInfo *stage)
{
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *given = sb_find_struct(
        stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    return !stage->module && given && given->identifierSize ? given : NULL;
}

bool sb_is_known_without_sites(struct sb_device *device,
                               const VkPipelineShaderStageCreateInfo *stage)
{
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *given = sb_identifier_of(stage);
    struct sb_map *known = &device->shaders->identifiers;
    return sb_map_get(known, key_of(given->pIdentifier, given->identifierSize, WITHOUT_SITES)) &&
           !sb_map_get(known, key_of(given->pIdentifier, given->identifierSize, WITH_SITES));
}

bool sb_admit_identifier(struct sb_arena *arena, struct sb_device *device,
                         VkPipelineShaderStageCreateInfo *stage)
{
    /* Even one that is turned away gets through if the driver refuses the edited call. */
    sb_map_first_time(&device->shaders->identifiers, key_of(NULL, 0, USED));
    if (sb_is_known_without_sites(device, stage))
        return true;
    /* The driver fails the pipeline itself, so the rules for the rest of the call stay its own. */
    VkPipelineShaderStageModuleIdentifierCreateInfoEXT *unknown =
        sb_copy(arena, sb_identifier_of(stage), 1, sizeof *unknown);
    uint8_t *bytes = sb_copy(arena, unknown->pIdentifier, unknown->identifierSize, 1);
    for (uint32_t i = 0; i < unknown->identifierSize; i++)
        bytes[i] = (uint8_t)~bytes[i];
    unknown->pIdentifier = bytes;
    unknown->pNext = NULL;
    stage->pNext = unknown;
    sb_report_shader(device, &(struct sb_shader_event){
                                 .reason = "a module identifier was answered with "
                                           "VK_PIPELINE_COMPILE_REQUIRED, to get its SPIR-V",
                                 .by_choice = true});
    return false;
}

bool sb_has_seen_identifiers(struct sb_device *device)
{
    return sb_map_get(&device->shaders->identifiers, key_of(NULL, 0, USED));
}

void sb_free_identifiers(struct sb_device *device)
{
    while (sb_map_take_any(&device->shaders->identifiers))
        ;
}
