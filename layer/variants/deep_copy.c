/* Which pointers a driver ignores depends on the render pass, on dynamic state and on the parts of
 * a library, and such a pointer may hold anything. So memory is read in a way that cannot fault,
 * and what is not there, or not the right struct, becomes NULL: the driver will ignore that too. */
#include "layer/variants/deep_copy.h"

#include "os/os.h"
#include "spirv/ir/module.h"

#include <errno.h>
#include <vulkan/vulkan_core.h>

#define NO_TYPE VK_STRUCTURE_TYPE_MAX_ENUM
#define MAX_STRUCTS 1024

struct copier {
    struct sb_arena *arena;
    unsigned structs;
};

static void *take(struct copier *c, const void *from, size_t count, size_t size,
                  VkStructureType type)
{
    if (!from || !count || count > SB_MAX_MODULE_BYTES / size)
        return NULL;
    char *copy = sb_alloc(c->arena, count, size);
    int error = sb_os_copy_safely(copy, from, count * size);
    if (error && error != EFAULT)
        sb_arena_fail(c->arena, "the system does not let the layer copy its create info");
    for (size_t i = 0; !error && type != NO_TYPE && i < count; i++)
        if (memcmp(copy + i * size, &type, sizeof type) != 0)
            return NULL;
    return error ? NULL : copy;
}

static void *take_chain(struct copier *c, const void *chain);

#include "generated/deep_copies.h"

/* `struct_` is a shallow copy if `is_own`. */
static void *copy_struct(struct copier *c, VkStructureType type, void *struct_, bool is_own)
{
#define CASE(structure_type, name)                                                                 \
    case structure_type:                                                                           \
        struct_ = is_own ? struct_ : take(c, struct_, 1, sizeof(name), structure_type);            \
        if (struct_)                                                                               \
            copy_##name(c, struct_);                                                               \
        return struct_;
    switch (type) {
        SB_COPIED_STRUCTS(CASE)
    default:
        sb_arena_fail(c->arena, "its create info has a struct that the layer cannot keep");
    }
}

static void *take_chain(struct copier *c, const void *chain)
{
    const VkBaseInStructure *head = take(c, chain, 1, sizeof *head, NO_TYPE);
    if (!head)
        return NULL;
    if (++c->structs > MAX_STRUCTS)
        sb_arena_fail(c->arena, "a chain of its create info has no end");
    if (head->sType == VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO ||
        head->sType == VK_STRUCTURE_TYPE_SHADER_MODULE_VALIDATION_CACHE_CREATE_INFO_EXT ||
        head->sType == VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO ||
        head->sType == VK_STRUCTURE_TYPE_PIPELINE_BINARY_INFO_KHR)
        return take_chain(c, head->pNext);
    return copy_struct(c, head->sType, (void *)chain, false);
}

void sb_copy_deeply(struct sb_arena *arena, void *info)
{
    copy_struct(&(struct copier){.arena = arena}, *(VkStructureType *)info, info, true);
}
