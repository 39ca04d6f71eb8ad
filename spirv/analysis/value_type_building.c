#include "spirv/analysis/value_type_building.h"

#include <string.h>

#define MAX_MATRIX_COLUMNS 4

static struct sb_value_type *keep(struct sb_value_types *value_types,
                                  struct sb_value_type value_type)
{
    return sb_copy(value_types->lasting, &value_type, 1, sizeof value_type);
}

struct sb_value_type *sb_new_opaque(struct sb_value_types *value_types, const char *name,
                                    const char *reason)
{
    return keep(value_types,
                (struct sb_value_type){SB_FORM_OPAQUE, name, .scalars = 1, .reason = reason});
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

static bool is_sized_integer(enum sb_scalar_kind kind, uint32_t width)
{
    return (kind == SB_SIGNED || kind == SB_UNSIGNED) && width != 32;
}

static bool is_wgsl(const struct sb_value_types *value_types)
{
    return value_types->language == SpvSourceLanguageWGSL;
}

struct sb_value_type *sb_new_scalar(struct sb_value_types *value_types, enum sb_scalar_kind kind,
                                    uint32_t width)
{
    const char *name = spellings[kind].name;
    if (is_wgsl(value_types) && kind != SB_BOOL)
        name = sb_format(value_types->lasting, "%c%u", sb_is_float(kind) ? 'f' : *name, width);
    else if (is_sized_integer(kind, width))
        name = sb_format(value_types->lasting, "%s%u_t", name, width);
    if (width != 8 && width != 16 && width != 32 && width != 64)
        return sb_new_opaque(value_types, name, "numbers of its width cannot be shown");
    return keep(value_types,
                (struct sb_value_type){SB_FORM_SCALAR, name, .scalars = 1,
                                       .words = width > 32 ? 2 : 1, .kind = kind, .width = width});
}

static struct sb_value_type *new_sequence(struct sb_value_types *value_types, enum sb_form form,
                                          const char *name, const struct sb_value_type *element,
                                          uint32_t length, uint32_t most)
{
    if (!length)
        return sb_new_opaque(value_types, name, "its length is not known");
    uint32_t shown = length < most ? length : most;
    return keep(value_types,
                (struct sb_value_type){form, name, .scalars = shown * element->scalars,
                                       .words = shown * element->words, .length = length,
                                       .shown = shown, .element = element});
}

static const char *glsl_prefix(struct sb_value_types *value_types,
                               const struct sb_value_type *element)
{
    const char *prefix = spellings[element->kind].vector_prefix;
    return is_sized_integer(element->kind, element->width)
               ? sb_format(value_types->scratch, "%s%u", prefix, element->width)
               : prefix;
}

static bool spells_like_hlsl(const struct sb_value_types *value_types)
{
    return value_types->language == SpvSourceLanguageHLSL ||
           value_types->language == SpvSourceLanguageSlang;
}

struct sb_value_type *sb_new_vector(struct sb_value_types *value_types,
                                    const struct sb_value_type *element, uint32_t length)
{
    if (element->form != SB_FORM_SCALAR)
        return sb_new_opaque(value_types, "vector", "its components cannot be shown");
    const char *name =
        length > 4 ? sb_format(value_types->lasting, "vector<%.200s, %u>", element->name, length)
        : is_wgsl(value_types)
            ? sb_format(value_types->lasting, "vec%u<%.200s>", length, element->name)
        : spells_like_hlsl(value_types)
            ? sb_format(value_types->lasting, "%.200s%u", element->name, length)
            : sb_format(value_types->lasting, "%svec%u", glsl_prefix(value_types, element), length);
    return new_sequence(value_types, SB_FORM_VECTOR, name, element, length,
                        value_types->limits.elements);
}

struct sb_value_type *sb_new_matrix(struct sb_value_types *value_types,
                                    const struct sb_value_type *column, uint32_t length)
{
    if (column->form != SB_FORM_VECTOR)
        return sb_new_opaque(value_types, "matrix", "its columns cannot be shown");
    const char *prefix = glsl_prefix(value_types, column->element);
    const char *name =
        spells_like_hlsl(value_types) ? sb_format(value_types->lasting, "%.200s%ux%u",
                                                  column->element->name, length, column->length)
        : is_wgsl(value_types)        ? sb_format(value_types->lasting, "mat%ux%u<%.200s>", length,
                                                  column->length, column->element->name)
        : length == column->length
            ? sb_format(value_types->lasting, "%smat%u", prefix, length)
            : sb_format(value_types->lasting, "%smat%ux%u", prefix, length, column->length);
    return new_sequence(value_types, SB_FORM_ARRAY, name, column, length, MAX_MATRIX_COLUMNS);
}

struct sb_value_type *sb_new_array(struct sb_value_types *value_types,
                                   const struct sb_value_type *element, uint32_t length,
                                   struct sb_room room)
{
    /* The outer dimension comes first: float[2][3]. */
    int base = (int)strcspn(element->name, "[");
    const char *name = is_wgsl(value_types)
                           ? sb_format(value_types->lasting, "array<%s, %u>", element->name, length)
                           : sb_format(value_types->lasting, "%.*s[%.0u]%s", base, element->name,
                                       length, element->name + base);
    if (element->form == SB_FORM_OPAQUE)
        return sb_new_opaque(value_types, name, element->reason);
    uint32_t most = room.scalars / element->scalars;
    most = most > value_types->limits.elements ? value_types->limits.elements : most;
    return new_sequence(value_types, SB_FORM_ARRAY, name, element, length, most ? most : 1);
}

struct sb_value_type *sb_new_struct(struct sb_value_types *value_types, const char *name,
                                    uint32_t length, struct sb_room room, sb_member_maker *member,
                                    const void *context)
{
    if (!length)
        return sb_new_opaque(value_types, name, NULL);
    struct sb_value_type *value_type =
        keep(value_types, (struct sb_value_type){SB_FORM_STRUCT, name, .length = length});
    struct sb_part *members = sb_alloc(
        value_types->lasting, length < room.scalars ? length : room.scalars, sizeof *members);
    for (; value_type->shown < length && value_type->scalars < room.scalars; value_type->shown++) {
        /* A long array must leave room for the members after it. */
        uint32_t left = room.scalars - value_type->scalars;
        uint32_t share = value_type->shown + 1 < length ? (left + 1) / 2 : left;
        struct sb_part *part = &members[value_type->shown];
        *part = member(value_types, context, value_type->shown,
                       (struct sb_room){share, room.depth + 1});
        part->first_scalar = value_type->scalars;
        part->first_word = value_type->words;
        value_type->scalars += part->value_type->scalars;
        value_type->words += part->value_type->words;
    }
    value_type->members = members;
    return value_type;
}
