#include "spirv/analysis/value_types.h"

struct sb_part sb_part(const struct sb_value_type *value_type, uint32_t index)
{
    if (!value_type->element)
        return value_type->members[index];
    return (struct sb_part){NULL, value_type->element, index * value_type->element->scalars,
                            index * value_type->element->words};
}

struct sb_scalar_place sb_find_scalar(const struct sb_value_type *value_type, uint32_t scalar)
{
    struct sb_scalar_place place = {.value_type = value_type};
    while (place.value_type->shown) {
        uint32_t index =
            place.value_type->element ? scalar / place.value_type->element->scalars : 0;
        while (index + 1 < place.value_type->shown &&
               sb_part(place.value_type, index + 1).first_scalar <= scalar)
            index++;
        struct sb_part part = sb_part(place.value_type, index);
        place.indexes[place.depth++] = index;
        place.word += part.first_word;
        place.value_type = part.value_type;
        scalar -= part.first_scalar;
    }
    return place;
}
