/* A recipe is all that it takes to create a pipeline again, or a group of linked shader objects.
 * A variant is one other form of it. */
#ifndef SB_LAYER_VARIANTS_RECIPE_H
#define SB_LAYER_VARIANTS_RECIPE_H

#include "layer/contexts/watch.h"
#include "layer/variants/state.h"

/* What the sites of one form are like. */
struct sb_form_of_sites {
    bool lacks[SB_MAX_BREAKPOINTS]; /* breakpoints, by number */
    bool lacks_pausing;
    uint64_t traces; /* the requests that it was built for */
    size_t fired;    /* how many of its shaders had fired, and so record all their variables */
};

/* One of the application's handles. */
struct sb_member {
    struct sb_recipe *recipe;
    uint64_t handle;
    const struct sb_push_layout *push_layout; /* of a shader object, or NULL */
    char *name; /* of the heap, or NULL; the device's lock guards it */
};

struct sb_recipe {
    struct sb_named memory; /* command buffers keep this much of it */
    struct sb_arena arena;  /* owns the arrays */
    VkStructureType type;
    SB_ARRAY(struct sb_member) members;
    char *infos;                      /* one for each member; their stages name no code */
    SB_ARRAY(struct sb_code *) codes; /* of all its own stages, in order; retained */
    SB_ARRAY(struct sb_recipe *) libraries;
    SB_ARRAY(struct sb_held *) held;
    bool is_library;
    bool matters; /* it or a library has a shader that the layer may watch */

    /* The lock of struct sb_variants guards the rest. */
    struct sb_recipe *prev, *next;
    size_t users;                 /* members, recipes that link it, and a variant being built */
    size_t living;                /* members that the application has not destroyed */
    struct sb_form_of_sites form; /* the newest that was asked for */
    struct sb_variant *variants;  /* the ready ones, newest first */
    atomic_uint newest;           /* the generation of the first of those, or 0 */
    bool is_building;
};

struct sb_variant {
    struct sb_named memory; /* a command buffer that has bound it has a reference */
    struct sb_variant *next;
    struct sb_recipe *recipe;
    struct sb_form_of_sites form;
    unsigned generation;
    const uint64_t *handles; /* one for each member, once it is built */

    struct sb_arena arena;
    SB_ARRAY(struct sb_variant_step *) steps; /* its libraries first */
};

static inline bool sb_is_of_shader_objects(const struct sb_recipe *recipe)
{
    return recipe->type == VK_STRUCTURE_TYPE_SHADER_CREATE_INFO_EXT;
}

/* The map that has the records of its variants. */
static inline struct sb_map *sb_records_of(struct sb_device *device, const struct sb_recipe *recipe)
{
    return sb_is_of_shader_objects(recipe) ? &device->watches->shader_objects
                                           : &device->watches->pipelines;
}

#endif
