/* Hovers, watches and the console: an expression over what the editor is shown. */
#include "spirv/expr/evaluate.h"

#include "base/table.h"
#include "cli/dap/stops.h"
#include "report/values.h"
#include "spirv/expr/type_names.h"

#include <stdlib.h>
#include <string.h>

struct evaluation {
    struct sb_arena *arena; /* the turn's */
    struct sb_dap_place at;
    struct sb_table *values; /* by the address of the datum that was made of each */
};

/* Its width is 0 if its type is not known. */
static struct sb_number number_of(const struct sb_dap_value *value)
{
    struct sb_named_type type;
    if (!sb_read_type_name(value->number ? value->number : value->type, &type) ||
        type.components > 1)
        return (struct sb_number){0};
    /* An enumerator has its number after it. */
    const char *text = strrchr(value->text, '(') ? strrchr(value->text, '(') + 1 : value->text;
    if (sb_is_float(type.scalar.kind))
        return type.scalar.kind == SB_DOUBLE ? sb_real_number(SB_DOUBLE, strtod(text, NULL))
                                             : sb_real_number(SB_FLOAT, strtof(text, NULL));
    type.scalar.bits = type.scalar.kind == SB_BOOL ? *text == 't' : strtoull(text, NULL, 10);
    return type.scalar;
}

static const char *reason_of(struct sb_arena *arena, const char *text)
{
    static const char start[] = "<unavailable: ";
    bool has_reason = strncmp(text, start, strlen(start)) == 0 && text[strlen(start)];
    return has_reason
               ? sb_format(arena, "%.*s", (int)(strlen(text) - sizeof start), text + strlen(start))
               : "it has no value";
}

static void fill(struct evaluation *e, struct sb_datum *datum, struct sb_dap_value *value)
{
    *sb_table_slot(e->arena, &e->values, (const void *)&datum, sizeof(void *)) = value;
    struct sb_named_type type;
    bool is_scalar = value->is_unavailable
                         ? sb_read_type_name(value->type, &type) && type.components == 1
                         : !value->parts.count;
    *datum = (struct sb_datum){
        value->name,
        value->is_vector  ? SB_FORM_VECTOR
        : value->is_array ? SB_FORM_ARRAY
        : is_scalar       ? SB_FORM_SCALAR
                          : SB_FORM_STRUCT,
        value->type,
        .unavailable = value->is_unavailable ? reason_of(e->arena, value->text) : NULL,
        .parts = {sb_alloc(e->arena, value->parts.count, sizeof *datum), value->parts.count},
        .cut = value->cut < INT32_MAX ? (uint32_t)value->cut : INT32_MAX,
    };
    if (datum->form == SB_FORM_SCALAR && !value->is_unavailable)
        datum->number = number_of(value);
    for (size_t i = 0; i < value->parts.count; i++)
        fill(e, &datum->parts.items[i], &value->parts.items[i]);
}

/* The layer has left out each variable that another hides. */
static const struct sb_datum *find(void *context, const char *name)
{
    struct evaluation *e = context;
    const struct sb_dap_value *scopes[] = {&e->at.frame->locals, &e->at.thread->globals,
                                           &e->at.thread->ids};
    for (size_t i = 0; i < SB_COUNT(scopes); i++) {
        SB_EACH (value, scopes[i]->parts) {
            if (strcmp(value->name, name) != 0)
                continue;
            struct sb_datum *datum = sb_alloc(e->arena, 1, sizeof *datum);
            fill(e, datum, value);
            return datum;
        }
    }
    return NULL;
}

/* What was computed lasts as long as the stop, since the editor may ask for its parts. */
static struct sb_dap_value *value_of(struct evaluation *e, const struct sb_datum *datum,
                                     const char *text)
{
    struct sb_dap_value *known = sb_table_find(e->values, (const void *)&datum, sizeof(void *));
    if (known)
        return known;
    struct sb_datum named = *datum;
    named.name = text;
    return sb_dap_read_data(&e->at.stop->arena, (struct sb_data){&named, 1}, 0).parts.items;
}

const char *sb_dap_evaluate(struct sb_dap *dap, struct json_object *arguments, struct sb_json body)
{
    const char *text = sb_member_string(arguments, "expression");
    if (!text)
        return "`expression` must be a string.";
    if (!dap->stops)
        return "Nothing has stopped, so there are no variables.";
    uint64_t frame = sb_member(arguments, "frameId") ? sb_member_uint(arguments, "frameId")
                                                     : dap->stops->threads.items->frames.items->id;
    struct evaluation e = {body.arena, sb_dap_find_frame(dap, frame), NULL};
    if (!e.at.frame)
        return "There is no such frame. Frames last only until you continue.";
    const struct sb_expression *tree = NULL;
    const char *fault = sb_parse_condition(body.arena, text, &tree);
    if (fault)
        return sb_format(body.arena, "That is not an expression: %s.", fault);
    struct sb_evaluation result = sb_evaluate(body.arena, tree, (struct sb_names){find, &e});
    if (result.fault)
        return sb_format(body.arena, "%s.", result.fault);
    struct sb_dap_value *value = value_of(&e, result.value, text);
    sb_json_string(body, "result", value->text);
    sb_dap_put_value(dap, e.at.stop, body, value);
    return NULL;
}

const char *sb_dap_test(struct sb_dap *dap, struct sb_dap_place at, const char *condition,
                        bool *holds)
{
    struct evaluation e = {&dap->wire.turn, at, NULL};
    const struct sb_expression *tree = NULL;
    const char *fault = sb_parse_condition(e.arena, condition, &tree);
    struct sb_evaluation result =
        fault ? (struct sb_evaluation){.fault = fault}
              : sb_evaluate_condition(e.arena, tree, (struct sb_names){find, &e});
    *holds = !result.fault && result.value->number.bits;
    return result.fault ? sb_format(e.arena, "%s.", result.fault) : NULL;
}
