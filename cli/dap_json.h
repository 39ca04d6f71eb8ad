/* Reading JSON that may have any shape. A member that is null counts as missing. */
#ifndef SB_CLI_DAP_JSON_H
#define SB_CLI_DAP_JSON_H

#include "cli/json_read.h"

#include <json.h>

/* NULL unless `object` is an object with such a member. */
static inline struct json_object *sb_member(struct json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

static inline bool sb_member_is(struct json_object *object, const char *key, bool value)
{
    struct json_object *member = sb_member(object, key);
    return json_object_is_type(member, json_type_boolean) &&
           (json_object_get_boolean(member) != 0) == value;
}

static inline const char *sb_member_or(struct json_object *object, const char *key,
                                       const char *otherwise)
{
    const char *text = sb_member_string(object, key);
    return text ? text : otherwise;
}

#endif
