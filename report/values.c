#include "report/values.h"

#include "report/strings.h"
#include "spirv/expr/type_names.h"

#include <inttypes.h>

static void append_datum(struct sb_string *text, const struct sb_datum *datum, bool with_stale)
{
    static const char *const brackets[][2] = {
        [SB_FORM_VECTOR] = {"(", ")"}, [SB_FORM_ARRAY] = {"[", "]"}, [SB_FORM_STRUCT] = {"{", "}"}};
    struct sb_arena *arena = text->arena;
    if (datum->text) {
        sb_append(text, datum->text);
    } else if (datum->form == SB_FORM_OPAQUE) {
        sb_append(text, sb_format(arena, "<%s>", datum->type));
    } else if (datum->unavailable) {
        sb_append(text, sb_format(arena, "<unavailable: %s>", datum->unavailable));
    } else if (datum->may_be_stale && !with_stale) {
        sb_append(text, "<unavailable: " SB_STALE "; last known ");
        append_datum(text, datum, true);
        sb_append(text, ">");
    } else if (datum->form == SB_FORM_SCALAR) {
        const char *number = sb_number_text(arena, datum->number);
        if (datum->enumerator)
            number = sb_format(arena, "%s (%s)", datum->enumerator, number);
        else if (datum->number.kind == SB_ADDRESS)
            number = sb_format(arena, "(%s) %s", datum->type, number);
        sb_append(text, number);
    } else {
        sb_append(text, brackets[datum->form][0]);
        SB_EACH (part, datum->parts) {
            sb_append(text, part == datum->parts.items ? "" : ", ");
            if (part->name)
                sb_append(text, sb_format(arena, "%s = ", part->name));
            append_datum(text, part, with_stale);
        }
        if (datum->cut && !datum->parts.count && datum->form == SB_FORM_ARRAY)
            sb_append(text,
                      sb_format(arena, "%" PRIu32 " element%s; a breakpoint's `show` prints any",
                                datum->cut, datum->cut == 1 ? "" : "s"));
        else if (datum->cut)
            sb_append(text, sb_format(arena, "%s%" PRIu32 "%s not shown",
                                      datum->parts.count ? ", ... " : "", datum->cut,
                                      datum->parts.count ? " more" : ""));
        sb_append(text, brackets[datum->form][1]);
    }
}

const char *sb_datum_text(struct sb_arena *arena, const struct sb_datum *datum)
{
    struct sb_string text = {.arena = arena};
    append_datum(&text, datum, false);
    return text.bytes.items;
}

static void put_datum(struct sb_json parent, const char *key, const struct sb_datum *datum,
                      bool with_stale)
{
    if (datum->unavailable || (datum->may_be_stale && !with_stale)) {
        sb_json_null(parent, key);
    } else if (datum->form != SB_FORM_SCALAR) {
        bool has_names = datum->form == SB_FORM_STRUCT;
        struct sb_json whole = has_names ? sb_json_object(parent, key) : sb_json_array(parent, key);
        SB_EACH (part, datum->parts)
            put_datum(whole, sb_valid_utf8(parent.arena, part->name), part, with_stale);
    } else if (datum->number.kind == SB_BOOL) {
        sb_json_bool(parent, key, sb_as_unsigned(datum->number));
    } else if (datum->number.kind == SB_ADDRESS) {
        sb_json_string(parent, key, sb_number_text(parent.arena, datum->number));
    } else {
        sb_json_number(parent, key, sb_number_text(parent.arena, datum->number));
    }
}

void sb_put_datum(struct sb_json parent, const char *key, const struct sb_datum *datum)
{
    put_datum(parent, key, datum, false);
}

/* What the JSON value alone does not say. */
struct remarks {
    const char *unavailable;
    bool is_cut, has_enumerator, has_stale;
};

static void gather(const struct sb_datum *datum, struct remarks *remarks)
{
    if (!remarks->unavailable)
        remarks->unavailable = datum->may_be_stale ? SB_STALE : datum->unavailable;
    remarks->has_stale |= datum->may_be_stale;
    remarks->is_cut |= datum->cut > 0;
    remarks->has_enumerator |= datum->enumerator != NULL;
    SB_EACH (part, datum->parts)
        gather(part, remarks);
}

/* A number's spelling does not say whether it is a float. */
static void put_member_types(struct sb_json to, struct sb_json *types, const char *path,
                             const struct sb_datum *datum)
{
    SB_EACH (part, datum->parts) {
        if (!part->name && !part->parts.count)
            continue;
        const char *name = sb_valid_utf8(to.arena, part->name);
        const char *key = !name ? path : path ? sb_format(to.arena, "%s.%s", path, name) : name;
        if (name && !types->node)
            *types = sb_json_object(to, "members");
        if (name)
            sb_json_string(*types, key, part->type);
        put_member_types(to, types, key, part);
        /* The other elements are like this one. */
        if (!name)
            break;
    }
}

void sb_put_variable(struct sb_json to, const struct sb_datum *variable)
{
    struct remarks remarks = {0};
    gather(variable, &remarks);
    sb_json_string(to, "name", variable->name);
    sb_json_string(to, "type", variable->type);
    sb_put_datum(to, "value", variable);
    put_member_types(to, &(struct sb_json){0}, NULL, variable);
    if (remarks.unavailable)
        sb_json_string(to, "unavailable", remarks.unavailable);
    if (remarks.has_stale)
        put_datum(to, "last_known", variable, true);
    if (remarks.is_cut)
        sb_json_bool(to, "cut", true);
    if (variable->is_shared)
        sb_json_bool(to, "shared", true);
    if (remarks.has_enumerator)
        sb_json_string(to, "text", sb_datum_text(to.arena, variable));
}

static const char *form_of(const struct sb_datum *datum)
{
    if (datum->unavailable || datum->may_be_stale)
        return "unavailable";
    return datum->form == SB_FORM_VECTOR   ? "vector"
           : datum->form == SB_FORM_ARRAY  ? "array"
           : datum->form == SB_FORM_STRUCT ? "struct"
                                           : "scalar";
}

void sb_describe_data(struct sb_json parent, const char *key, struct sb_data data)
{
    struct sb_json list = sb_json_array(parent, key);
    SB_EACH (datum, data) {
        struct sb_json node = sb_json_object(list, NULL);
        if (datum->name)
            sb_json_string(node, "name", datum->name);
        sb_json_string(node, "type", datum->type);
        sb_json_string(node, "form", form_of(datum));
        sb_json_string(node, "text", sb_datum_text(parent.arena, datum));
        bool is_integer = datum->form == SB_FORM_SCALAR && !datum->unavailable &&
                          !datum->may_be_stale &&
                          (datum->number.kind == SB_SIGNED || datum->number.kind == SB_UNSIGNED);
        if (datum->is_shared)
            sb_json_bool(node, "shared", true);
        if (datum->form == SB_FORM_SCALAR && !datum->unavailable && !datum->may_be_stale &&
            datum->number.width)
            sb_json_string(node, "number",
                           sb_write_type_name(parent.arena, (struct sb_named_type){
                                                                datum->number, .components = 1}));
        if (is_integer)
            sb_put_datum(node, "integer", datum);
        else
            sb_json_null(node, "integer");
        if ((!datum->parts.count && !datum->cut) || datum->may_be_stale)
            continue;
        sb_describe_data(node, "parts", datum->parts);
        if (datum->cut)
            sb_json_uint(node, "cut", datum->cut);
    }
}
