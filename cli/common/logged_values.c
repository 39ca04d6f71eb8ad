#include "cli/common/logged_values.h"

#include "report/values.h"

#include <ctype.h>
#include <json_object_iterator.h>
#include <stdlib.h>
#include <string.h>

struct reading {
    struct sb_arena *arena;
    struct json_object *members;
    const char *unavailable;
    bool has_cut;
};

struct part {
    const char *name, *type;
    const char *path;    /* its key in `members` */
    const char *numbers; /* the type that says what its numbers are, or NULL */
    struct json_object *value, *last_known;
};

struct sb_number sb_logged_number(const char *text, enum sb_scalar_kind kind)
{
    struct sb_number number = {kind, 64, 0};
    if (kind == SB_FLOAT) {
        float value = strtof(text, NULL);
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        return (struct sb_number){kind, 32, bits};
    }
    if (kind == SB_DOUBLE) {
        double value = strtod(text, NULL);
        memcpy(&number.bits, &value, sizeof value);
    } else if (kind == SB_SIGNED) {
        number.bits = (uint64_t)strtoll(text, NULL, 10);
    } else {
        number.bits =
            kind == SB_BOOL ? *text == 't' : strtoull(text, NULL, kind == SB_ADDRESS ? 16 : 10);
    }
    return number;
}

/* False for a name that is none of GLSL's, HLSL's or WGSL's for numbers, vectors and matrices. */
static bool read_kind(const char *type, struct sb_number *number)
{
    static const struct {
        const char *start;
        enum sb_scalar_kind kind;
    } names[] = {
        {"double", SB_DOUBLE}, {"dvec", SB_DOUBLE}, {"dmat", SB_DOUBLE},   {"float", SB_FLOAT},
        {"half", SB_FLOAT},    {"vec", SB_FLOAT},   {"mat", SB_FLOAT},     {"bfloat", SB_FLOAT},
        {"bf", SB_FLOAT},      {"f", SB_FLOAT},     {"uint", SB_UNSIGNED}, {"uvec", SB_UNSIGNED},
        {"u", SB_UNSIGNED},    {"int", SB_SIGNED},  {"ivec", SB_SIGNED},   {"i", SB_SIGNED},
    };
    if (type && strchr(type, '<'))
        type = strchr(type, '<') + 1;
    for (size_t i = 0; type && i < SB_COUNT(names); i++) {
        size_t length = strlen(names[i].start);
        if (strncmp(type, names[i].start, length) != 0 || isalpha((unsigned char)type[length]) ||
            type[length] == '_')
            continue;
        unsigned long bits = strtoul(type + length, NULL, 10);
        *number = (struct sb_number){
            names[i].kind, bits == 8 || bits == 16 || bits == 64 ? (uint32_t)bits : 32, 0};
        if (number->kind == SB_FLOAT && bits == 64)
            number->kind = SB_DOUBLE;
        return true;
    }
    return false;
}

static void read_scalar(struct sb_datum *datum, struct part part)
{
    const char *text = json_object_get_string(part.value);
    datum->form = SB_FORM_SCALAR;
    if (json_object_is_type(part.value, json_type_boolean)) {
        datum->number =
            (struct sb_number){SB_BOOL, 32, (uint64_t)json_object_get_boolean(part.value)};
    } else if (read_kind(part.numbers, &datum->number)) {
        uint32_t width = datum->number.width;
        datum->number = sb_logged_number(text, datum->number.kind);
        if (!sb_is_float(datum->number.kind))
            datum->number.width = width;
    } else {
        datum->form = SB_FORM_OPAQUE;
        datum->text = text;
    }
}

static struct sb_datum read_part(struct reading *r, struct part part);

static void read_members(struct reading *r, struct sb_datum *datum, struct part whole)
{
    datum->form = SB_FORM_STRUCT;
    datum->parts.items =
        sb_alloc(r->arena, (size_t)json_object_object_length(whole.value), sizeof *datum);
    struct json_object_iterator end = json_object_iter_end(whole.value);
    for (struct json_object_iterator at = json_object_iter_begin(whole.value);
         !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
        const char *name = json_object_iter_peek_name(&at);
        const char *path = whole.path ? sb_format(r->arena, "%s.%s", whole.path, name) : name;
        const char *type = sb_member_string(r->members, path);
        datum->parts.items[datum->parts.count++] =
            read_part(r, (struct part){name, type, path, type, json_object_iter_peek_value(&at),
                                       json_object_object_get(whole.last_known, name)});
    }
}

static void read_elements(struct reading *r, struct sb_datum *datum, struct part whole)
{
    size_t count = sb_array_length(whole.value);
    struct part element = {.path = whole.path, .numbers = whole.numbers};
    const char *opening = whole.type ? strchr(whole.type, '[') : NULL;
    const char *closing = opening ? strchr(opening, ']') : NULL;
    if (closing) {
        element.type =
            sb_format(r->arena, "%.*s%s", (int)(opening - whole.type), whole.type, closing + 1);
        unsigned long length = strtoul(opening + 1, NULL, 10);
        datum->cut = length > count ? (uint32_t)(length - count) : 0;
        r->has_cut |= datum->cut > 0;
    }
    datum->parts = (struct sb_data){sb_alloc(r->arena, count, sizeof *datum), count};
    bool is_vector = !closing && whole.numbers;
    for (size_t i = 0; i < count; i++) {
        element.value = sb_array_item(whole.value, i);
        element.last_known = sb_array_item(whole.last_known, i);
        datum->parts.items[i] = read_part(r, element);
        is_vector &= !datum->parts.items[i].parts.count;
    }
    datum->form = is_vector ? SB_FORM_VECTOR : SB_FORM_ARRAY;
}

static struct sb_datum read_part(struct reading *r, struct part part)
{
    struct sb_datum datum = {part.name, .type = part.type,
                             .may_be_stale = !part.value && part.last_known};
    if (datum.may_be_stale)
        part.value = part.last_known;
    if (!part.value) {
        datum.form = SB_FORM_SCALAR;
        datum.unavailable = r->unavailable ? r->unavailable : "the log does not say why";
        /* The log has only the first part's reason. */
        r->unavailable = NULL;
    } else if (json_object_is_type(part.value, json_type_object)) {
        read_members(r, &datum, part);
    } else if (json_object_is_type(part.value, json_type_array)) {
        read_elements(r, &datum, part);
    } else {
        read_scalar(&datum, part);
    }
    if (datum.may_be_stale && datum.text)
        datum.text = sb_format(r->arena, "<unavailable: " SB_STALE "; last known %s>", datum.text);
    return datum;
}

static struct sb_datum read_variable(struct sb_arena *arena, struct json_object *from)
{
    struct reading r = {arena, json_object_object_get(from, "members"),
                        .unavailable = sb_member_string(from, "unavailable")};
    const char *type = sb_member_string(from, "type");
    struct sb_datum datum =
        read_part(&r, (struct part){sb_member_string(from, "name"), type, NULL, type,
                                    json_object_object_get(from, "value"),
                                    json_object_object_get(from, "last_known")});
    datum.is_shared = sb_member_bool(from, "shared");
    if (sb_member_string(from, "text"))
        datum.text = sb_member_string(from, "text");
    else if (sb_member_bool(from, "cut") && !r.has_cut)
        datum.text = sb_format(arena, "%s (not shown to its end)", sb_datum_text(arena, &datum));
    return datum;
}

struct sb_data sb_logged_data(struct sb_arena *arena, struct json_object *logged)
{
    SB_ARRAY(struct sb_datum) data = {0};
    for (size_t i = 0; i < sb_array_length(logged); i++)
        SB_PUSH(arena, data, read_variable(arena, sb_array_item(logged, i)));
    if (json_object_is_type(logged, json_type_object)) {
        struct json_object_iterator end = json_object_iter_end(logged);
        for (struct json_object_iterator at = json_object_iter_begin(logged);
             !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) {
            const char *name = json_object_iter_peek_name(&at);
            struct part id = {name, .numbers = strstr(name, "coord") ? "float" : "uint",
                              .value = json_object_iter_peek_value(&at)};
            SB_PUSH(arena, data, read_part(&(struct reading){.arena = arena}, id));
        }
    }
    return (struct sb_data){data.items, data.count};
}

struct sb_data sb_logged_operands(struct sb_arena *arena, struct json_object *list)
{
    struct sb_data data = {sb_alloc(arena, sb_array_length(list), sizeof *data.items),
                           sb_array_length(list)};
    for (size_t i = 0; i < data.count; i++)
        data.items[i] = read_part(&(struct reading){.arena = arena},
                                  (struct part){.numbers = "", .value = sb_array_item(list, i)});
    return data;
}
