/* What the two sources of value types share, so that both cut a type at the same places. */
#ifndef SB_SPIRV_ANALYSIS_VALUE_TYPE_BUILDING_H
#define SB_SPIRV_ANALYSIS_VALUE_TYPE_BUILDING_H

#include "spirv/analysis/value_types.h"

/* What is left for a part of a value type. */
struct sb_room {
    uint32_t scalars, depth;
};

struct sb_value_type *sb_build_stored(struct sb_value_types *value_types, uint32_t type,
                                      struct sb_room room);

/* From OpMemberName, or NULL. */
const char *sb_member_name(struct sb_value_types *value_types, uint32_t type, uint32_t index);

struct sb_value_type *sb_new_opaque(struct sb_value_types *value_types, const char *name,
                                    const char *reason);
struct sb_value_type *sb_new_scalar(struct sb_value_types *value_types, enum sb_scalar_kind kind,
                                    uint32_t width);
struct sb_value_type *sb_new_vector(struct sb_value_types *value_types,
                                    const struct sb_value_type *element, uint32_t length);
struct sb_value_type *sb_new_matrix(struct sb_value_types *value_types,
                                    const struct sb_value_type *column, uint32_t length);
/* A length of 0 is one that is not known. */
struct sb_value_type *sb_new_array(struct sb_value_types *value_types,
                                   const struct sb_value_type *element, uint32_t length,
                                   struct sb_room room);

/* Calls `member` for as many members as there is room for. */
typedef struct sb_part sb_member_maker(struct sb_value_types *value_types, const void *context,
                                       uint32_t index, struct sb_room room);
struct sb_value_type *sb_new_struct(struct sb_value_types *value_types, const char *name,
                                    uint32_t length, struct sb_room room, sb_member_maker *member,
                                    const void *context);

static inline struct sb_room sb_deeper(struct sb_room room)
{
    return (struct sb_room){room.scalars, room.depth + 1};
}

#define SB_TOO_DEEP "its type is nested too deeply"

#endif
