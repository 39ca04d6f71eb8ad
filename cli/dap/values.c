/* Scopes and variables. The layer has spelled every value. */
#include "report/values.h"
#include "cli/dap/stops.h"
#include "report/strings.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <utlist.h>

static const char *keep(struct sb_arena *arena, const char *text)
{
    return text ? sb_copy_string(arena, sb_printable(arena, text)) : NULL;
}

static bool is_identifier(const char *name)
{
    const char *at = name;
    while (isalpha((unsigned char)*at) || *at == '_' || (at > name && isdigit((unsigned char)*at)))
        at++;
    return at > name && !*at;
}

/* `whole->expression` is "" for a scope. */
static void name_part(struct sb_arena *arena, const struct sb_dap_value *whole,
                      struct sb_dap_value *part, size_t index)
{
    if (!part->name)
        part->name = whole->is_vector && whole->parts.count + whole->cut <= 4
                         ? sb_format(arena, "%c", "xyzw"[index])
                         : sb_format(arena, "[%zu]", index);
    bool is_element = whole->is_array || (whole->is_vector && *part->name == '[');
    if (whole->expression && (is_element || is_identifier(part->name)))
        part->expression = sb_format(arena, "%s%s%s", whole->expression,
                                     is_element || !*whole->expression ? "" : ".", part->name);
}

static void read_parts(struct sb_arena *arena, struct sb_dap_value *whole, struct json_object *list)
{
    whole->parts.count = whole->parts.capacity = sb_array_length(list);
    whole->parts.items = sb_alloc(arena, whole->parts.count, sizeof *whole->parts.items);
    for (size_t i = 0; i < whole->parts.count; i++) {
        struct json_object *from = json_object_array_get_idx(list, i);
        const char *form = sb_member_or(from, "form", "");
        struct sb_dap_value *part = &whole->parts.items[i];
        *part = (struct sb_dap_value){
            .name = keep(arena, sb_member_string(from, "name")),
            .text = keep(arena, sb_member_or(from, "text", "?")),
            .type = keep(arena, sb_member_string(from, "type")),
            .is_vector = strcmp(form, "vector") == 0,
            .is_array = strcmp(form, "array") == 0,
            .is_unavailable = strcmp(form, "unavailable") == 0,
            .is_shared = sb_member_bool(from, "shared"),
            .number = keep(arena, sb_member_string(from, "number")),
            .cut = sb_member_uint(from, "cut"),
        };
        name_part(arena, whole, part, i);
        read_parts(arena, part, sb_member(from, "parts"));
    }
}

struct sb_dap_value sb_dap_read_variables(struct sb_arena *arena, struct json_object *list,
                                          uint64_t omitted)
{
    struct sb_dap_value scope = {.expression = "", .cut = omitted};
    read_parts(arena, &scope, list);
    return scope;
}

/* By way of the layer's description, so that a value reads the same wherever it comes from. */
struct sb_dap_value sb_dap_read_data(struct sb_arena *arena, struct sb_data data, uint64_t omitted)
{
    struct sb_json tree = {arena, json_object_new_object()};
    if (!tree.node)
        sb_arena_fail(arena, "out of memory");
    sb_describe_data(tree, "list", data);
    struct sb_dap_value scope = sb_dap_read_variables(arena, sb_member(tree.node, "list"), omitted);
    json_object_put(tree.node);
    return scope;
}

static void add_fact(struct sb_arena *arena, struct sb_dap_value *scope, const char *name,
                     const char *text)
{
    if (text)
        SB_PUSH(arena, scope->parts,
                (struct sb_dap_value){.name = name, .text = keep(arena, text)});
}

static const char *name_or_handle(struct json_object *object, const char *name, const char *handle)
{
    return sb_member_or(object, name, sb_member_string(object, handle));
}

static const char *labels_of(struct sb_arena *arena, struct json_object *labels)
{
    struct sb_string text = {.arena = arena};
    for (size_t i = 0; i < sb_array_length(labels); i++) {
        const char *label = json_object_get_string(json_object_array_get_idx(labels, i));
        sb_append(&text, sb_format(arena, "%s%s", i ? " > " : "", label ? label : "?"));
    }
    return text.bytes.items;
}

struct sb_dap_value sb_dap_read_invocation(struct sb_arena *arena, const struct sb_dap_value *ids,
                                           struct json_object *event)
{
    struct sb_dap_value scope = {0};
    SB_EACH (id, ids->parts)
        SB_PUSH(arena, scope.parts, *id);
    add_fact(arena, &scope, "stage", sb_member_string(event, "stage"));
    add_fact(arena, &scope, "shader", sb_member_string(event, "shader"));
    add_fact(arena, &scope, sb_member_bool(event, "shader_object") ? "shader object" : "pipeline",
             name_or_handle(event, "pipeline", "pipeline_handle"));
    struct json_object *command = sb_member(event, "command");
    uint64_t candidates = sb_member_uint(command, "candidates");
    if (candidates)
        add_fact(arena, &scope, "command",
                 candidates == 1 ? sb_format(arena, "%" PRIu64, sb_member_uint(command, "index"))
                                 : sb_format(arena, "one of %" PRIu64, candidates));
    add_fact(arena, &scope, "command buffer", name_or_handle(command, "buffer", "buffer_handle"));
    add_fact(arena, &scope, "labels", labels_of(arena, sb_member(command, "labels")));
    add_fact(arena, &scope, "queue", sb_member_string(command, "queue"));
    add_fact(arena, &scope, "queue labels", labels_of(arena, sb_member(command, "queue_labels")));
    if (sb_member_bool(event, "may_be_hidden"))
        add_fact(arena, &scope, "depth test", "comes later, so the fragment may be hidden");
    return scope;
}

static unsigned handle_of(struct sb_dap *dap, struct sb_dap_stop *stop, struct sb_dap_value *value)
{
    if (!value->handle) {
        value->handle = ++dap->last_handle;
        SB_PUSH(&stop->arena, stop->shown, value);
    }
    return value->handle;
}

void sb_dap_put_value(struct sb_dap *dap, struct sb_dap_stop *stop, struct sb_json to,
                      struct sb_dap_value *value)
{
    if (value->type && dap->shows_types)
        sb_json_string(to, "type", value->type);
    sb_json_uint(to, "variablesReference", value->parts.count ? handle_of(dap, stop, value) : 0);
    sb_json_string(sb_json_array(sb_json_object(to, "presentationHint"), "attributes"), NULL,
                   "readOnly");
}

static struct sb_json put_scope(struct sb_json list, const char *name, unsigned handle)
{
    struct sb_json scope = sb_json_object(list, NULL);
    sb_json_string(scope, "name", name);
    sb_json_uint(scope, "variablesReference", handle);
    sb_json_bool(scope, "expensive", false);
    return scope;
}

const char *sb_dap_scopes(struct sb_dap *dap, struct json_object *arguments, struct sb_json body)
{
    struct sb_dap_place at = sb_dap_find_frame(dap, sb_member_uint(arguments, "frameId"));
    if (!at.frame)
        return "There is no such frame. Frames last only until you continue.";
    struct sb_json list = sb_json_array(body, "scopes");
    sb_json_string(
        put_scope(list,
                  at.stop->fault && at.frame == at.thread->frames.items ? "Operands" : "Locals",
                  handle_of(dap, at.stop, &at.frame->locals)),
        "presentationHint", "locals");
    if (at.thread->effects.parts.count && at.frame == at.thread->frames.items)
        put_scope(list, "This step", handle_of(dap, at.stop, &at.thread->effects));
    if (at.thread->shown.parts.count)
        put_scope(list, "Shown", handle_of(dap, at.stop, &at.thread->shown));
    if (at.thread->globals.parts.count)
        put_scope(list, "Globals", handle_of(dap, at.stop, &at.thread->globals));
    put_scope(list, "Invocation", handle_of(dap, at.stop, &at.thread->invocation));
    return NULL;
}

static void put_parts(struct sb_dap *dap, struct sb_dap_stop *stop, struct sb_json list,
                      const struct sb_dap_value *whole, struct json_object *arguments)
{
    struct sb_dap_value rest = {
        .name = "...", .text = sb_format(list.arena, "%" PRIu64 " more not shown", whole->cut)};
    size_t total = whole->parts.count + (whole->cut > 0);
    uint64_t first = sb_member_uint(arguments, "start");
    uint64_t count = sb_member_uint(arguments, "count");
    for (uint64_t i = first; i < total && (!count || i - first < count); i++) {
        struct sb_dap_value *part = i < whole->parts.count ? &whole->parts.items[i] : &rest;
        const char *unwanted = whole->is_array && part != &rest ? "named" : "indexed";
        if (strcmp(sb_member_or(arguments, "filter", ""), unwanted) == 0)
            continue;
        struct sb_json entry = sb_json_object(list, NULL);
        sb_json_string(entry, "name", part->name);
        sb_json_string(entry, "value",
                       part->is_shared ? sb_format(list.arena, "%s " SB_SHARED_NOTE, part->text)
                                       : part->text);
        if (part->expression)
            sb_json_string(entry, "evaluateName", part->expression);
        sb_dap_put_value(dap, stop, entry, part);
    }
}

const char *sb_dap_variables(struct sb_dap *dap, struct json_object *arguments, struct sb_json body)
{
    struct sb_dap_stop *stop;
    LL_FOREACH (dap->stops, stop) {
        SB_EACH (value, stop->shown) {
            if ((*value)->handle == sb_member_uint(arguments, "variablesReference")) {
                put_parts(dap, stop, sb_json_array(body, "variables"), *value, arguments);
                return NULL;
            }
        }
    }
    return "There is no such variable. Variables last only until you continue.";
}
