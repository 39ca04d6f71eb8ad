/* Tells a reader where an instruction is, with whatever names and lines the module has. The results
 * own all that they point to, in the arena. */
#ifndef SB_SPIRV_CATCH_LOCATIONS_H
#define SB_SPIRV_CATCH_LOCATIONS_H

#include "spirv/abi/decode.h"
#include "spirv/debuginfo/excerpt.h"

struct sb_location {
    struct sb_position position;
    uint32_t word;
    const char *operation;
    const char *source;    /* the line's embedded text, or NULL */
    bool source_from_disk; /* for a caller that has found it there */
    struct sb_excerpt excerpt;
    struct sb_listing {
        const char **items; /* with no lines: the instruction among its neighbours */
        size_t count, capacity;
    } listing;
    struct sb_sample callers; /* its stack, as far as each function has only one */
};

struct sb_location sb_locate(struct sb_arena *arena, const struct sb_shader *shader,
                             const struct sb_inst *inst);

/* Its operation and the ids that it takes. `shaderbreak show` has the whole. */
const char *sb_sketch(struct sb_arena *arena, const struct sb_module *module,
                      const struct sb_inst *inst);

/* What a pointer or an image stands for. */
struct sb_resource {
    const char *kind; /* "buffer", "input" and so on; NULL if it is not known */
    const char *name; /* or NULL */
    bool has_binding, has_location;
    uint32_t set, binding, location;
};

struct sb_resource sb_resource_of(struct sb_arena *arena, const struct sb_module *module,
                                  uint32_t id);

#endif
