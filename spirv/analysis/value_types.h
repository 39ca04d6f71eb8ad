/* A value type is a type as far as it is shown: a tree whose scalars are numbered from 0. It comes
 * from a SPIR-V type, which says how a value is stored, or from a debug type, which says what it
 * means. */
#ifndef SB_SPIRV_ANALYSIS_VALUE_TYPES_H
#define SB_SPIRV_ANALYSIS_VALUE_TYPES_H

#include "base/memo.h"
#include "spirv/analysis/constants.h"
#include "spirv/ir/number.h"

#define SB_MAX_VALUE_TYPE_DEPTH 16

enum sb_form {
    SB_FORM_OPAQUE, /* a scalar with no value to show */
    SB_FORM_SCALAR,
    SB_FORM_VECTOR,
    SB_FORM_ARRAY, /* or a matrix */
    SB_FORM_STRUCT,
};

struct sb_part {
    const char *name; /* of a member */
    const struct sb_value_type *value_type;
    uint32_t first_scalar, first_word;
};

struct sb_enumerator {
    uint64_t value;
    const char *name;
};

struct sb_value_type {
    enum sb_form form;
    const char *name;
    uint32_t type;           /* the SPIR-V type; 0 if it is from a debug type */
    uint32_t scalars, words; /* words: in a record */
    uint32_t length, shown;  /* its parts, and how many of them are in the tree */
    const struct sb_value_type *element;
    const struct sb_part *members;

    enum sb_scalar_kind kind;
    uint32_t width;
    bool only_stored; /* the module may load and convert this scalar, but not compute with it */
    SB_ARRAY(struct sb_enumerator) enumerators;
    const char *reason; /* of an opaque scalar: why it has no value; NULL if it is a handle */
};

struct sb_value_type_limits {
    uint32_t elements; /* of one array */
    uint32_t scalars;  /* of one variable; a vector or a matrix may reach past it */
};

struct sb_value_types {
    struct sb_arena *scratch,
        *lasting; /* the value types are in `lasting`, and point into the module */
    const struct sb_module *module;
    const struct sb_constants *constants;
    struct sb_value_type_limits limits;
    SpvSourceLanguage language;
    struct sb_memo made, member_names;
};

struct sb_flow;
struct sb_value_types sb_new_value_types(const struct sb_flow *flow, struct sb_arena *lasting,
                                         struct sb_value_type_limits limits);
const struct sb_value_type *sb_stored_value_type(struct sb_value_types *value_types, uint32_t type);
/* `stored_type` fills in what the debug type leaves open, and may be 0. */
const struct sb_value_type *sb_described_value_type(struct sb_value_types *value_types,
                                                    uint32_t debug_type, uint32_t stored_type);

/* `index` is below value type->shown. */
struct sb_part sb_part(const struct sb_value_type *value_type, uint32_t index);

struct sb_scalar_place {
    const struct sb_value_type *value_type;
    uint32_t word;
    uint32_t depth, indexes[SB_MAX_VALUE_TYPE_DEPTH];
};
struct sb_scalar_place sb_find_scalar(const struct sb_value_type *value_type, uint32_t scalar);

#endif
