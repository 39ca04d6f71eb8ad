#include "report/json_tree.h"

#include "report/strings.h"

#include <ctype.h>
#include <errno.h>
#include <json.h>
#include <stdlib.h>
#include <string.h>

static const char out_of_memory[] = "there was no memory for JSON";

static void link_node(struct sb_json parent, const char *key, struct json_object *node)
{
    /* json-c would leak its own copy of the key if it then ran out of memory. */
    if (key ? json_object_object_add_ex(parent.node, key, node, JSON_C_OBJECT_KEY_IS_CONSTANT)
            : json_object_array_add(parent.node, node)) {
        json_object_put(node);
        sb_arena_fail(parent.arena, out_of_memory);
    }
}

static struct sb_json add(struct sb_json parent, const char *key, struct json_object *node)
{
    if (!node)
        sb_arena_fail(parent.arena, out_of_memory);
    link_node(parent, key, node);
    return (struct sb_json){parent.arena, node};
}

struct sb_json sb_json_object(struct sb_json parent, const char *key)
{
    return add(parent, key, json_object_new_object());
}

struct sb_json sb_json_array(struct sb_json parent, const char *key)
{
    return add(parent, key, json_object_new_array());
}

void sb_json_null(struct sb_json parent, const char *key)
{
    link_node(parent, key, NULL);
}

void sb_json_bool(struct sb_json parent, const char *key, bool value)
{
    add(parent, key, json_object_new_boolean(value));
}

void sb_json_uint(struct sb_json parent, const char *key, uint64_t value)
{
    add(parent, key, json_object_new_uint64(value));
}

void sb_json_nonzero(struct sb_json parent, const char *key, uint64_t value)
{
    if (value)
        sb_json_uint(parent, key, value);
    else
        sb_json_null(parent, key);
}

void sb_json_string(struct sb_json parent, const char *key, const char *value)
{
    if (value)
        add(parent, key, json_object_new_string(sb_valid_utf8(parent.arena, value)));
    else
        sb_json_null(parent, key);
}

void sb_json_number(struct sb_json parent, const char *key, const char *spelling)
{
    /* Many readers would take "-0" for the integer, and lose its sign. */
    if (strcmp(spelling, "-0") == 0)
        spelling = "-0.0";
    if (isdigit((unsigned char)spelling[*spelling == '-']))
        add(parent, key, json_object_new_double_s(0, spelling));
    else
        sb_json_string(parent, key, spelling);
}

/* Written as they are spelled, which takes one node for all. */
void sb_json_numbers(struct sb_json parent, const char *key, const uint32_t *numbers, size_t count)
{
    size_t room = count * sizeof "4294967295" + sizeof "[]";
    char *end = (char *)sb_alloc(parent.arena, room, 1) + room - 1;
    *--end = ']';
    while (count--) {
        uint32_t number = numbers[count];
        do
            *--end = (char)('0' + number % 10);
        while (number /= 10);
        if (count)
            *--end = ',';
    }
    *--end = '[';
    add(parent, key, json_object_new_double_s(0, end));
}

bool sb_json_add_items(struct sb_json array, const char *items, size_t size)
{
    char *text = calloc(size + 1, 1);
    struct json_object *node = text ? json_object_new_double_s(0, memcpy(text, items, size)) : NULL;
    free(text);
    if (node && json_object_array_add(array.node, node) == 0)
        return true;
    json_object_put(node);
    return false;
}

struct building {
    struct sb_json root;
    void (*fill)(struct sb_json, const void *);
    const void *context;
    const char *line;
};

/* When its buffer cannot grow, json-c may leave a piece out and carry on; only errno tells. An
 * allocator can set that on its way to success too, hence the second try. */
static const char *serialize(struct json_object *node)
{
    for (int attempt = 0; attempt < 2; attempt++) {
        errno = 0;
        const char *text = json_object_to_json_string_ext(node, JSON_C_TO_STRING_PLAIN |
                                                                    JSON_C_TO_STRING_NOSLASHESCAPE);
        if (errno != ENOMEM)
            return text;
    }
    return NULL;
}

static void build(void *context)
{
    struct building *building = context;
    building->fill(building->root, building->context);
    const char *text = serialize(building->root.node);
    /* json-c escapes what is below a space. The other control characters become \u escapes here. */
    struct sb_arena *arena = building->root.arena;
    if (text)
        building->line = sb_format(arena, "%s\n", sb_printable(arena, text));
}

const char *sb_json_line(struct sb_arena *arena, void (*fill)(struct sb_json, const void *),
                         const void *context)
{
    struct building building = {{arena, json_object_new_object()}, fill, context, NULL};
    if (building.root.node)
        sb_arena_run(arena, build, &building);
    json_object_put(building.root.node);
    if (!building.line)
        sb_arena_fail(arena, out_of_memory);
    return building.line;
}
