/* Reading JSON that may have any shape. A member that is null counts as missing. */
#ifndef SB_CLI_DAP_STREAMS_JSON_MEMBERS_H
#define SB_CLI_DAP_STREAMS_JSON_MEMBERS_H

#include "cli/common/json_read.h"

#include <json.h>

/* NULL unless `object` is an object with such a member. */
static inline struct json_object *sb_member(struct json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

/* For a flag that is true unless it is given. */
static inline bool sb_member_is_false(struct json_object *object, const char *key)
{
    return sb_typed_member(object, key, json_type_boolean) && !sb_member_bool(object, key);
}

static inline const char *sb_member_or(struct json_object *object, const char *key,
                                       const char *otherwise)
{
    const char *text = sb_member_string(object, key);
    return text ? text : otherwise;
}

#endif
