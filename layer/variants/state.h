/* The device's part for variants: other forms of the application's pipelines and shader objects,
 * which are bound in their place. A device has it only if the settings may call for one. */
#ifndef SB_LAYER_VARIANTS_STATE_H
#define SB_LAYER_VARIANTS_STATE_H

#include "layer/device/device.h"

enum sb_held_kind {
    SB_HELD_CONVERSION,
    SB_HELD_SAMPLER,
    SB_HELD_SET_LAYOUT,
    SB_HELD_LAYOUT,
    SB_HELD_RENDER_PASS,
    SB_HELD_KINDS,
};

struct sb_variants {
    const char *obstacle; /* why nothing can be built again on this device, or NULL; static */
    /* The driver would call the application's allocator, so only its own threads may build. */
    bool builds_in_calls;
    void (*do_chores)(struct sb_device *device);
    struct sb_map held[SB_HELD_KINDS];       /* private to held_objects.c */
    struct sb_map pipelines, shader_objects; /* struct sb_member, by the application's handle */
    atomic_bool wants_pausing;
    atomic_bool has_chores; /* for sb_tend_variants */
    atomic_bool has_fired;  /* a lazy site, or a site under trace=hits, since the last look */
    atomic_uint generation; /* counts the variants that have been made ready */

    struct sb_mutex lock; /* guards the rest, and the lists and counts in recipes */
    struct sb_recipe *recipes;
    struct sb_variant *to_build, *built;
    bool needs_review;
    bool is_stopping, has_thread;
    struct sb_condition_variable wake;
    struct sb_thread thread;
};

static inline struct sb_map *sb_members_of(struct sb_variants *variants, VkObjectType type)
{
    return type == VK_OBJECT_TYPE_SHADER_EXT ? &variants->shader_objects : &variants->pipelines;
}

/* In a call of the application's, with no lock held: makes what has been built ready to bind, and
 * retires what it replaces. Takes any device. */
static inline void sb_tend_variants(struct sb_device *device)
{
    if (device->variants && device->variants->has_chores)
        device->variants->do_chores(device);
}

#endif
