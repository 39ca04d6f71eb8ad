/* The one path from create infos to the driver, for pipelines of every kind and shader objects. */
#ifndef SB_LAYER_PIPELINES_CREATE_H
#define SB_LAYER_PIPELINES_CREATE_H

#include "layer/device/device.h"

/* One call of the application. The hook gives its arguments, and leaves the rest zeroed. */
struct sb_creation {
    VkStructureType type; /* of the create infos */
    struct sb_device *device;
    VkPipelineCache cache;
    uint32_t count;
    const void *originals;
    const VkAllocationCallbacks *allocator;
    VkPipeline *pipelines;
    VkShaderEXT *shaders; /* in place of `pipelines` */
    /* For shader objects on a device that pushes: one for each, or NULL where there is none. */
    const struct sb_push_layout *const *push_layouts;
    /* For a variant: whose infos these are, and what it is to be like. */
    const struct sb_recipe *recipe;
    const struct sb_form_of_sites *form;

    struct sb_arena arena;
    char *copies;
    struct sb_build *builds; /* one for each create info */
    bool is_edited;          /* the driver was offered the copies */
    size_t codes_taken;      /* of the recipe's */

    /* Once it has ended. */
    struct sb_recipe *kept; /* a list, for sb_add_recipes */
    bool lacks_pausing;     /* some stage's sites cannot pause */
};

/* The first half of the path, up to the driver's call. Only a ray tracing pipeline's can be
 * deferred. The creation must not move from here on. */
VkResult sb_begin_creation(struct sb_creation *creation, VkDeferredOperationKHR deferred);
/* The second half. Takes the driver's result and gives the application's. VK_NOT_READY means that a
 * deferred operation never completed, and that the call's arguments may be gone. */
VkResult sb_end_creation(struct sb_creation *creation, VkResult result);

/* Destroys one of the objects that it has made, below the layer. */
void sb_destroy_made(const struct sb_creation *creation, uint32_t index);

static inline VkResult sb_create(struct sb_creation *creation)
{
    return sb_end_creation(creation, sb_begin_creation(creation, VK_NULL_HANDLE));
}

#endif
