/* The names of scalars, vectors and matrices in GLSL, HLSL and WGSL. */
#ifndef SB_SPIRV_EXPR_TYPE_NAMES_H
#define SB_SPIRV_EXPR_TYPE_NAMES_H

#include "base/arena.h"
#include "spirv/ir/number.h"

enum sb_dialect {
    SB_LIKE_GLSL,
    SB_LIKE_HLSL,
    SB_LIKE_WGSL
};

struct sb_named_type {
    struct sb_number scalar; /* its bits are 0 */
    uint32_t components;     /* 1 for a scalar; of each vector, for a matrix */
    uint32_t vectors;        /* 0 unless it is a matrix: what its first index counts */
    enum sb_dialect dialect; /* says nothing of a scalar */
};

/* False for NULL and for any other name. */
bool sb_read_type_name(const char *name, struct sb_named_type *type);

/* In the arena, or static. sb_read_type_name reads it back. */
const char *sb_write_type_name(struct sb_arena *arena, struct sb_named_type type);

#endif
