#include "spirv/analysis/value_type_building.h"

#include <string.h>

#define MAX_MATRIX_COLUMNS 4

struct sb_part sb_part(const struct sb_shape *shape, uint32_t index)
{
    if (!shape->element)
        return shape->members[index];
    return (struct sb_part){NULL, shape->element, index * shape->element->leaves,
                            index * shape->element->words};
}

struct sb_leaf_place sb_find_leaf(const struct sb_shape *shape, uint32_t leaf)
{
    struct sb_leaf_place place = {.shape = shape};
    while (place.shape->shown) {
        uint32_t index = place.shape->element ? leaf / place.shape->element->leaves : 0;
        while (index + 1 < place.shape->shown && sb_part(place.shape, index + 1).first_leaf <= leaf)
            index++;
        struct sb_part part = sb_part(place.shape, index);
        place.indexes[place.depth++] = index;
        place.word += part.first_word;
        place.shape = part.shape;
        leaf -= part.first_leaf;
    }
    return place;
}

static struct sb_shape *keep(struct sb_shapes *shapes, struct sb_shape shape)
{
    return sb_copy(shapes->lasting, &shape, 1, sizeof shape);
}

struct sb_shape *sb_new_opaque(struct sb_shapes *shapes, const char *name, const char *reason)
{
    return keep(shapes, (struct sb_shape){SB_FORM_OPAQUE, name, .leaves = 1, .reason = reason});
}

static const struct {
    const char *name, *vector_prefix;
} spellings[] = {
    [SB_BOOL] = {"bool", "b"},
    [SB_UNSIGNED] = {"uint", "u"},
    [SB_SIGNED] = {"int", "i"},
    [SB_ADDRESS] = {"pointer", "p"},
    [SB_FLOAT] = {"float", ""},
    [SB_DOUBLE] = {"double", "d"},
    [SB_HALF] = {"float16_t", "f16"},
    [SB_BFLOAT] = {"bfloat16_t", "bf16"},
    [SB_FLOAT_E4M3] = {"floate4m3_t", "fe4m3"},
    [SB_FLOAT_E5M2] = {"floate5m2_t", "fe5m2"},
};

static bool is_sized_integer(enum sb_scalar scalar, uint32_t width)
{
    return (scalar == SB_SIGNED || scalar == SB_UNSIGNED) && width != 32;
}

struct sb_shape *sb_new_scalar(struct sb_shapes *shapes, enum sb_scalar scalar, uint32_t width)
{
    const char *name = spellings[scalar].name;
    if (is_sized_integer(scalar, width))
        name = sb_format(shapes->lasting, "%s%u_t", name, width);
    if (width != 8 && width != 16 && width != 32 && width != 64)
        return sb_new_opaque(shapes, name, "numbers of its width cannot be shown");
    return keep(shapes,
                (struct sb_shape){SB_FORM_SCALAR, name, .leaves = 1, .words = width > 32 ? 2 : 1,
                                  .scalar = scalar, .width = width});
}

static struct sb_shape *new_sequence(struct sb_shapes *shapes, enum sb_form form, const char *name,
                                     const struct sb_shape *element, uint32_t length, uint32_t most)
{
    if (!length)
        return sb_new_opaque(shapes, name, "its length is not known");
    uint32_t shown = length < most ? length : most;
    return keep(shapes, (struct sb_shape){form, name, .leaves = shown * element->leaves,
                                          .words = shown * element->words, .length = length,
                                          .shown = shown, .element = element});
}

static const char *glsl_prefix(struct sb_shapes *shapes, const struct sb_shape *element)
{
    const char *prefix = spellings[element->scalar].vector_prefix;
    return is_sized_integer(element->scalar, element->width)
               ? sb_format(shapes->scratch, "%s%u", prefix, element->width)
               : prefix;
}

struct sb_shape *sb_new_vector(struct sb_shapes *shapes, const struct sb_shape *element,
                               uint32_t length)
{
    if (element->form != SB_FORM_SCALAR)
        return sb_new_opaque(shapes, "vector", "its components cannot be shown");
    const char *name =
        length > 4 ? sb_format(shapes->lasting, "vector<%.200s, %u>", element->name, length)
        : shapes->spells_like_hlsl
            ? sb_format(shapes->lasting, "%.200s%u", element->name, length)
            : sb_format(shapes->lasting, "%svec%u", glsl_prefix(shapes, element), length);
    return new_sequence(shapes, SB_FORM_VECTOR, name, element, length, shapes->limits.elements);
}

struct sb_shape *sb_new_matrix(struct sb_shapes *shapes, const struct sb_shape *column,
                               uint32_t length)
{
    if (column->form != SB_FORM_VECTOR)
        return sb_new_opaque(shapes, "matrix", "its columns cannot be shown");
    const char *prefix = glsl_prefix(shapes, column->element);
    const char *name =
        shapes->spells_like_hlsl ? sb_format(shapes->lasting, "%.200s%ux%u", column->element->name,
                                             length, column->length)
        : length == column->length
            ? sb_format(shapes->lasting, "%smat%u", prefix, length)
            : sb_format(shapes->lasting, "%smat%ux%u", prefix, length, column->length);
    return new_sequence(shapes, SB_FORM_ARRAY, name, column, length, MAX_MATRIX_COLUMNS);
}

struct sb_shape *sb_new_array(struct sb_shapes *shapes, const struct sb_shape *element,
                              uint32_t length, struct sb_room room)
{
    /* The outer dimension comes first: float[2][3]. */
    int base = (int)strcspn(element->name, "[");
    const char *name = sb_format(shapes->lasting, "%.*s[%.0u]%s", base, element->name, length,
                                 element->name + base);
    if (element->form == SB_FORM_OPAQUE)
        return sb_new_opaque(shapes, name, element->reason);
    uint32_t most = room.leaves / element->leaves;
    most = most > shapes->limits.elements ? shapes->limits.elements : most;
    return new_sequence(shapes, SB_FORM_ARRAY, name, element, length, most ? most : 1);
}

struct sb_shape *sb_new_struct(struct sb_shapes *shapes, const char *name, uint32_t length,
                               struct sb_room room, sb_member_maker *member, const void *context)
{
    if (!length)
        return sb_new_opaque(shapes, name, NULL);
    struct sb_shape *shape =
        keep(shapes, (struct sb_shape){SB_FORM_STRUCT, name, .length = length});
    struct sb_part *members =
        sb_alloc(shapes->lasting, length < room.leaves ? length : room.leaves, sizeof *members);
    for (; shape->shown < length && shape->leaves < room.leaves; shape->shown++) {
        /* A long array must leave room for the members after it. */
        uint32_t left = room.leaves - shape->leaves;
        uint32_t share = shape->shown + 1 < length ? (left + 1) / 2 : left;
        struct sb_part *part = &members[shape->shown];
        *part = member(shapes, context, shape->shown, (struct sb_room){share, room.depth + 1});
        part->first_leaf = shape->leaves;
        part->first_word = shape->words;
        shape->leaves += part->shape->leaves;
        shape->words += part->shape->words;
    }
    shape->members = members;
    return shape;
}
