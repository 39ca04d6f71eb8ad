#include "spirv/expr/type_names.h"

#include <string.h>

/* The first row of a type is the one that is written. */
static const struct scalar {
    const char *name, *glsl_prefix, *wgsl;
    enum sb_scalar_kind kind;
    uint32_t width;
} scalars[] = {
    {"float", "", "f32", SB_FLOAT, 32},
    {"int", "i", "i32", SB_SIGNED, 32},
    {"uint", "u", "u32", SB_UNSIGNED, 32},
    {"bool", "b", "bool", SB_BOOL, 32},
    {"double", "d", "f64", SB_DOUBLE, 64},
    {"int64_t", "i64", "i64", SB_SIGNED, 64},
    {"uint64_t", "u64", "u64", SB_UNSIGNED, 64},
    {"float16_t", "f16", "f16", SB_HALF, 16},
    {"int16_t", "i16", "i16", SB_SIGNED, 16},
    {"uint16_t", "u16", "u16", SB_UNSIGNED, 16},
    {"int8_t", "i8", "i8", SB_SIGNED, 8},
    {"uint8_t", "u8", "u8", SB_UNSIGNED, 8},
    {"bfloat16_t", "bf16", "bf16", SB_BFLOAT, 16},
    {"floate4m3_t", "fe4m3", "fe4m3", SB_FLOAT_E4M3, 8},
    {"floate5m2_t", "fe5m2", "fe5m2", SB_FLOAT_E5M2, 8},
    {"half", "f16", "f16", SB_HALF, 16},
};

static bool take(const char **at, const char *piece)
{
    bool found = strncmp(*at, piece, strlen(piece)) == 0;
    *at += found ? strlen(piece) : 0;
    return found;
}

/* 0 if there is none. */
static uint32_t take_size(const char **at)
{
    return **at >= '2' && **at <= '4' ? (uint32_t)(*(*at)++ - '0') : 0;
}

/* `3`, or `4x3`. */
static bool take_sizes(const char **at, struct sb_named_type *type)
{
    type->components = take_size(at);
    if (type->components && take(at, "x")) {
        type->vectors = type->components;
        type->components = take_size(at);
    }
    return type->components;
}

/* `vec3`, `mat4` or `mat4x3`. */
static bool take_shape(const char **at, struct sb_named_type *type)
{
    bool is_matrix = take(at, "mat");
    if ((!is_matrix && !take(at, "vec")) || !take_sizes(at, type))
        return false;
    if (is_matrix && !type->vectors)
        type->vectors = type->components;
    return is_matrix || !type->vectors;
}

static bool is_spelled(const char *at, const struct scalar *scalar, struct sb_named_type *type)
{
    if (type->dialect == SB_LIKE_HLSL)
        return take(&at, scalar->name) && take_sizes(&at, type) && !*at;
    if (type->dialect == SB_LIKE_GLSL)
        return strcmp(at, scalar->name) == 0 ||
               (take(&at, scalar->glsl_prefix) && take_shape(&at, type) && !*at);
    if (strcmp(at, scalar->wgsl) == 0)
        return true;
    if (!take_shape(&at, type))
        return false;
    return take(&at, "<") ? take(&at, scalar->wgsl) && strcmp(at, ">") == 0
                          : scalar->width == 32 && *at == *scalar->wgsl && !at[1];
}

bool sb_read_type_name(const char *name, struct sb_named_type *type)
{
    for (size_t i = 0; name && i < SB_COUNT(scalars); i++) {
        for (int dialect = SB_LIKE_GLSL; dialect <= SB_LIKE_WGSL; dialect++) {
            *type = (struct sb_named_type){{scalars[i].kind, scalars[i].width, 0}, 1, 0, dialect};
            if (is_spelled(name, &scalars[i], type))
                return true;
        }
    }
    return false;
}

const char *sb_write_type_name(struct sb_arena *arena, struct sb_named_type type)
{
    const struct scalar *scalar = scalars;
    while (scalar->kind != type.scalar.kind ||
           (scalar->width != type.scalar.width && scalar->kind != SB_BOOL))
        if (++scalar == scalars + SB_COUNT(scalars))
            return "pointer";
    if (type.components == 1)
        return type.dialect == SB_LIKE_WGSL ? scalar->wgsl : scalar->name;
    bool is_square = type.vectors == type.components && type.dialect == SB_LIKE_GLSL;
    const char *sizes = type.vectors && !is_square
                            ? sb_format(arena, "%ux%u", type.vectors, type.components)
                            : sb_format(arena, "%u", type.components);
    const char *shape = type.vectors ? "mat" : "vec";
    return type.dialect == SB_LIKE_HLSL ? sb_format(arena, "%s%s", scalar->name, sizes)
           : type.dialect == SB_LIKE_WGSL
               ? sb_format(arena, "%s%s<%s>", shape, sizes, scalar->wgsl)
               : sb_format(arena, "%s%s%s", scalar->glsl_prefix, shape, sizes);
}
