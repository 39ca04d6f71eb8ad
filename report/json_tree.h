/* Builds a json-c tree inside an arena job. A failed allocation ends the job, where json-c alone
 * would leave a null in the value's place. A key of NULL appends to an array; any other must last
 * until the line is made. */
#ifndef SB_REPORT_JSON_TREE_H
#define SB_REPORT_JSON_TREE_H

#include "base/arena.h"

#include <stdint.h>

struct sb_json {
    struct sb_arena *arena;
    struct json_object *node;
};

/* One line, with its newline: the object that `fill` builds. */
const char *sb_json_line(struct sb_arena *arena, void (*fill)(struct sb_json, const void *),
                         const void *context);

struct sb_json sb_json_object(struct sb_json parent, const char *key);
struct sb_json sb_json_array(struct sb_json parent, const char *key);
void sb_json_null(struct sb_json parent, const char *key);
void sb_json_bool(struct sb_json parent, const char *key, bool value);
void sb_json_uint(struct sb_json parent, const char *key, uint64_t value);
/* 0 gives null. */
void sb_json_nonzero(struct sb_json parent, const char *key, uint64_t value);
/* Any bytes; NULL gives null. */
void sb_json_string(struct sb_json parent, const char *key, const char *value);
/* Written as it is spelled. What is not a JSON number, such as NaN, becomes a string. */
void sb_json_number(struct sb_json parent, const char *key, const char *spelling);
void sb_json_numbers(struct sb_json parent, const char *key, const uint32_t *numbers, size_t count);
/* Adds to an array some items that are JSON already, with commas between them. False when out of
 * memory. */
bool sb_json_add_items(struct sb_json array, const char *items, size_t size);

#endif
