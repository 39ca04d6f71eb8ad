/* The accesses whose indexes, texels or addresses are checked. They live in the scratch arena. */
#ifndef SB_SPIRV_CATCH_ACCESSES_H
#define SB_SPIRV_CATCH_ACCESSES_H

#include "spirv/catch/finder.h"

/* Accesses through pointers from different places are likely in different buffers, so an invocation
 * remembers this many. */
#define SB_REMEMBERED_RANGES 3

enum sb_limit_kind {
    SB_LIMIT_KNOWN,   /* `length` is a number */
    SB_LIMIT_ID,      /* `length` is a specialization constant */
    SB_LIMIT_RUNTIME, /* `length` is a member of the block that `base` and `descriptor` name */
    SB_LIMIT_TEXEL,   /* `base` is an image or a pointer to one, and the index a coordinate */
    SB_LIMIT_ADDRESS, /* `length` is the bytes at the pointer `index`, which derives from `base` */
};

struct sb_limit {
    enum sb_limit_kind kind;
    const struct sb_inst *link; /* the instruction that has the index, at `word` */
    uint32_t word, index, length;
    uint32_t base, descriptor;
    uint32_t range; /* of those that are remembered */
    bool is_of_descriptor;
    struct sb_suspect *suspect; /* NULL if an earlier load has reported the same */
};

struct sb_checked_access {
    const struct sb_inst *inst;
    SB_ARRAY(struct sb_limit) limits; /* each may be tested only if those before it hold */
};

struct sb_checked_accesses {
    struct sb_checked_access *items;
    size_t count, capacity;
};

struct sb_checked_accesses *sb_find_accesses(struct sb_finder *finder);

/* True of an instruction that only derives a pointer or a handle from another. */
bool sb_derives_reference(const struct sb_module *module, const struct sb_inst *inst);

#endif
