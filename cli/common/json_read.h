/* Reads a json-c tree that may have any shape. What is missing, null or of another type gives NULL,
 * 0 or false, so calls can be nested, as can json_object_object_get. */
#ifndef SB_CLI_COMMON_JSON_READ_H
#define SB_CLI_COMMON_JSON_READ_H

#include <json_object.h>
#include <math.h>
#include <stdbool.h>

static inline struct json_object *sb_typed_member(struct json_object *object, const char *key,
                                                  enum json_type type)
{
    struct json_object *value = json_object_object_get(object, key);
    return json_object_is_type(value, type) ? value : NULL;
}

static inline const char *sb_member_string(struct json_object *object, const char *key)
{
    return json_object_get_string(sb_typed_member(object, key, json_type_string));
}

static inline bool sb_member_bool(struct json_object *object, const char *key)
{
    return json_object_get_boolean(sb_typed_member(object, key, json_type_boolean));
}

/* This one converts, since tools that rewrite JSON may spell 3 as 3.0. */
static inline uint64_t sb_member_uint(struct json_object *object, const char *key)
{
    return json_object_get_uint64(json_object_object_get(object, key));
}

static inline size_t sb_array_length(struct json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static inline struct json_object *sb_array_item(struct json_object *array, size_t index)
{
    return index < sb_array_length(array) ? json_object_array_get_idx(array, index) : NULL;
}

/* NaN, which fails every comparison, for what is no number. */
static inline double sb_number_or_nan(struct json_object *value)
{
    bool is_number =
        json_object_is_type(value, json_type_int) || json_object_is_type(value, json_type_double);
    return is_number ? json_object_get_double(value) : (double)NAN;
}

#endif
