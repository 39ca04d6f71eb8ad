#include "cli/common/trace_reader.h"

#include "base/strings.h"
#include "cli/common/json_walk.h"
#include "report/json_scan.h"

#include <stdlib.h>

#define MAX_SHAPE_SCALARS 65536
#define MAX_SHAPE_DEPTH 32

struct reading {
    struct sb_arena *arena;
    struct sb_logged_trace *trace;
    const char *at;
    const char *fault;
};

static const char *take_string(struct reading *r)
{
    return sb_json_take_string(r->arena, &r->at);
}

static uint32_t take_below(struct reading *r, size_t count)
{
    uint32_t number = sb_json_take_number(&r->at, SB_NO_NUMBER);
    return number < count ? number : SB_NO_NUMBER;
}

static uint32_t take_choice(struct reading *r, const char *const *names, uint32_t count,
                            uint32_t otherwise)
{
    struct sb_json_text text = sb_json_skip(&r->at);
    for (uint32_t i = 0; *text.start == '"' && i < count; i++)
        if (sb_json_is((struct sb_json_text){text.start + 1, text.size - 2}, names[i]))
            return i;
    return otherwise;
}

static struct sb_numbers take_variables(struct reading *r)
{
    struct sb_numbers numbers = {0};
    SB_JSON_ITEMS (&r->at) {
        uint32_t number = take_below(r, r->trace->variables.count);
        if (number != SB_NO_NUMBER)
            SB_PUSH(r->arena, numbers, number);
    }
    return numbers;
}

static void read_source(struct reading *r)
{
    struct sb_trace_source source = {0};
    SB_JSON_MEMBERS (&r->at, key) {
        if (sb_json_is(key, "file"))
            source.file = take_string(r);
        else if (sb_json_is(key, "text"))
            source.text = take_string(r);
        else if (sb_json_is(key, "folder"))
            source.folder = take_string(r);
        else if (sb_json_is(key, "from_disk"))
            source.is_from_disk = sb_json_take_bool(&r->at);
        else
            sb_json_skip(&r->at);
    }
    if (source.file && source.text)
        SB_PUSH(r->arena, r->trace->sources, source);
}

static void read_member(struct reading *r, struct sb_trace_shape *shape)
{
    struct sb_trace_member member = {"?", SB_NO_NUMBER};
    SB_JSON_MEMBERS (&r->at, key) {
        if (sb_json_is(key, "name"))
            member.name = take_string(r);
        else if (sb_json_is(key, "shape"))
            member.shape = take_below(r, r->trace->shapes.count);
        else
            sb_json_skip(&r->at);
    }
    member.name = member.name ? member.name : "?";
    SB_PUSH(r->arena, shape->members, member);
}

/* False if it is made of what is not there, or is too large. */
static bool measure(const struct sb_logged_trace *trace, struct sb_trace_shape *shape)
{
    bool is_list = shape->form == SB_FORM_VECTOR || shape->form == SB_FORM_ARRAY;
    if (!is_list)
        shape->length = shape->form == SB_FORM_STRUCT ? (uint32_t)shape->members.count : 0;
    uint64_t scalars = shape->form <= SB_FORM_SCALAR;
    for (size_t i = 0; i < (is_list ? 1 : shape->length); i++) {
        uint32_t number = is_list ? shape->element : shape->members.items[i].shape;
        if (number == SB_NO_NUMBER)
            return false;
        const struct sb_trace_shape *part = &trace->shapes.items[number];
        scalars += (uint64_t)part->scalars * (is_list ? shape->length : 1);
        shape->depth = part->depth < shape->depth ? shape->depth : part->depth + 1;
    }
    shape->scalars = (uint32_t)scalars;
    return scalars && scalars <= MAX_SHAPE_SCALARS && shape->depth <= MAX_SHAPE_DEPTH;
}

static void read_shape(struct reading *r)
{
    struct sb_trace_shape shape = {.element = SB_NO_NUMBER};
    SB_JSON_MEMBERS (&r->at, key) {
        if (sb_json_is(key, "type"))
            shape.type = take_string(r);
        else if (sb_json_is(key, "form"))
            shape.form = take_choice(r, sb_form_names, SB_COUNT(sb_form_names), SB_FORM_OPAQUE);
        else if (sb_json_is(key, "kind"))
            shape.kind =
                take_choice(r, sb_scalar_kind_names, SB_COUNT(sb_scalar_kind_names), SB_DOUBLE);
        else if (sb_json_is(key, "element"))
            shape.element = take_below(r, r->trace->shapes.count);
        else if (sb_json_is(key, "length"))
            shape.length = sb_json_take_number(&r->at, 0);
        else if (sb_json_is(key, "bits"))
            shape.width = sb_json_take_number(&r->at, 0);
        else if (sb_json_is(key, "cut"))
            shape.cut = sb_json_take_number(&r->at, 0);
        else if (!sb_json_is(key, "members"))
            sb_json_skip(&r->at);
        else
            SB_JSON_ITEMS (&r->at)
                read_member(r, &shape);
    }
    if (shape.kind == SB_DOUBLE || shape.kind == SB_ADDRESS)
        shape.width = 64;
    else if (shape.kind == SB_FLOAT || (shape.width != 8 && shape.width != 16 && shape.width != 64))
        shape.width = 32;
    shape.type = shape.type ? shape.type : "?";
    if (!measure(r->trace, &shape))
        r->fault = "one of its shapes is empty, too large, or made of a later one";
    SB_PUSH(r->arena, r->trace->shapes, shape);
}

static void read_variable(struct reading *r)
{
    struct sb_logged_variable variable = {.shape = SB_NO_NUMBER};
    SB_JSON_MEMBERS (&r->at, key) {
        if (sb_json_is(key, "name"))
            variable.name = take_string(r);
        else if (sb_json_is(key, "shape"))
            variable.shape = take_below(r, r->trace->shapes.count);
        else if (sb_json_is(key, "kind"))
            variable.kind =
                take_choice(r, sb_variable_kind_names, SB_VARIABLE_KINDS, SB_VARIABLE_LOCAL);
        else
            sb_json_skip(&r->at);
    }
    if (!variable.name || variable.shape == SB_NO_NUMBER)
        r->fault = "one of its variables has no name or no shape";
    SB_PUSH(r->arena, r->trace->variables, variable);
}

static void read_place(struct reading *r)
{
    struct sb_trace_place place = {.caller = SB_NO_NUMBER};
    SB_JSON_MEMBERS (&r->at, key) {
        if (sb_json_is(key, "function"))
            place.position.function = take_string(r);
        else if (sb_json_is(key, "file"))
            place.position.file = take_string(r);
        else if (sb_json_is(key, "line"))
            place.position.line = sb_json_take_number(&r->at, 0);
        else if (sb_json_is(key, "instruction"))
            place.instruction = take_string(r);
        else if (sb_json_is(key, "caller"))
            place.caller = take_below(r, r->trace->places.count);
        else if (sb_json_is(key, "stack_cut"))
            place.is_cut = sb_json_take_bool(&r->at);
        else if (sb_json_is(key, "variables"))
            place.variables = take_variables(r);
        else if (sb_json_is(key, "stale"))
            place.stale = take_variables(r);
        else
            sb_json_skip(&r->at);
    }
    if (!place.position.function)
        place.position.function = "?";
    if (place.caller != SB_NO_NUMBER)
        place.depth = r->trace->places.items[place.caller].depth + 1;
    if (place.depth > SB_MAX_NESTING)
        r->fault = "one of its stacks is too deep";
    SB_PUSH(r->arena, r->trace->places, place);
}

static void read_value(struct reading *r, enum sb_value_role role)
{
    const struct sb_logged_trace *trace = r->trace;
    struct sb_logged_value value = {
        role,         (uint32_t)trace->steps.count, SB_NO_NUMBER, SB_NO_NUMBER,
        SB_NO_NUMBER, .under = SB_NO_NUMBER,        .json = r->at};
    SB_JSON_MEMBERS (&r->at, key) {
        if (sb_json_is(key, "id"))
            value.id = sb_json_take_number(&r->at, SB_NO_NUMBER);
        else if (sb_json_is(key, "shape"))
            value.shape = take_below(r, trace->shapes.count);
        else if (sb_json_is(key, "variable"))
            value.variable = take_below(r, trace->variables.count);
        else if (sb_json_is(key, "first"))
            value.first = sb_json_take_number(&r->at, SB_NO_NUMBER);
        else if (sb_json_is(key, "under"))
            value.under = sb_json_take_number(&r->at, SB_NO_NUMBER);
        else if (sb_json_is(key, "passed"))
            value.is_passed = sb_json_take_bool(&r->at);
        else if (sb_json_is(key, "role") && role == SB_AS_HELD)
            value.role = take_choice(r, sb_role_names, SB_AS_OUTPUT, SB_AS_HELD);
        else
            sb_json_skip(&r->at);
    }
    if (value.id == SB_NO_NUMBER || value.shape == SB_NO_NUMBER)
        r->fault = "one of its values has no id or no shape";
    SB_PUSH(r->arena, r->trace->values, value);
}

static void read_output(struct reading *r)
{
    read_value(r, SB_AS_OUTPUT);
}

static int by_id(const void *left, const void *right)
{
    const struct sb_logged_value *a = left;
    const struct sb_logged_value *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static void read_step(struct reading *r)
{
    struct sb_logged_trace *trace = r->trace;
    uint32_t number = (uint32_t)trace->steps.count;
    struct sb_logged_step step = {SB_NO_NUMBER, .first_value = (uint32_t)trace->values.count};
    SB_JSON_MEMBERS (&r->at, key) {
        if (sb_json_is(key, "place")) {
            step.place = take_below(r, trace->places.count);
        } else if (sb_json_is(key, "word")) {
            step.word = sb_json_take_number(&r->at, 0);
        } else if (sb_json_is(key, "sets") || sb_json_is(key, "notes")) {
            SB_JSON_ITEMS (&r->at)
                read_value(r, *key.start == 's' ? SB_AS_SET : SB_AS_HELD);
        } else if (sb_json_is(key, "clears")) {
            struct sb_numbers cleared = take_variables(r);
            SB_EACH (variable, cleared)
                SB_PUSH(r->arena, trace->variables.items[*variable].clears, number);
        } else if (sb_json_is(key, "after_cut")) {
            trace->gap = sb_json_take_bool(&r->at) ? number : trace->gap;
        } else {
            sb_json_skip(&r->at);
        }
    }
    step.values = (uint32_t)trace->values.count - step.first_value;
    if (step.values > 1)
        qsort(trace->values.items + step.first_value, step.values, sizeof *trace->values.items,
              by_id);
    if (step.place == SB_NO_NUMBER)
        r->fault = "one of its steps has no place";
    SB_PUSH(r->arena, trace->steps, step);
}

static void link_values(struct reading *r)
{
    struct sb_logged_trace *trace = r->trace;
    uint64_t next_id = 0;
    SB_EACH (value, trace->values) {
        uint64_t scalars = trace->shapes.items[value->shape].scalars;
        if (value->id < next_id || value->id + scalars >= SB_NO_NUMBER)
            r->fault = "the ids of its values do not rise";
        next_id = value->id + scalars;
        if (value->under >= value->id)
            value->under = SB_NO_NUMBER;
        if (value->variable == SB_NO_NUMBER)
            continue;
        struct sb_logged_variable *variable = &trace->variables.items[value->variable];
        if (value->first + scalars > trace->shapes.items[variable->shape].scalars)
            r->fault = "one of its values does not fit its variable";
        if (value->role != SB_AS_OUTPUT)
            SB_PUSH(r->arena, variable->values, (uint32_t)(value - trace->values.items));
    }
}

static struct sb_datum take_id(struct reading *r, bool is_float)
{
    struct sb_json_text text = sb_json_skip(&r->at);
    struct sb_datum id = {.form = SB_FORM_SCALAR, .number = {SB_UNSIGNED, 32, 0}};
    if (is_float) {
        float value = strtof(text.start + (*text.start == '"'), NULL);
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        id.number = (struct sb_number){SB_FLOAT, 32, bits};
    } else {
        id.number.bits = (uint32_t)strtoll(text.start, NULL, 10);
    }
    return id;
}

static void read_invocation(struct reading *r)
{
    SB_ARRAY(struct sb_datum) ids = {0};
    SB_JSON_MEMBERS (&r->at, key) {
        const char *name = sb_format(r->arena, "%.*s", (int)key.size, key.start);
        bool is_float = strstr(name, "coord");
        struct sb_datum id = {.form = SB_FORM_VECTOR};
        SB_ARRAY(struct sb_datum) parts = {0};
        if (*r->at != '[')
            id = take_id(r, is_float);
        else
            SB_JSON_ITEMS (&r->at)
                SB_PUSH(r->arena, parts, take_id(r, is_float));
        id.name = name;
        id.parts = (struct sb_data){parts.items, parts.count};
        SB_PUSH(r->arena, ids, id);
    }
    r->trace->invocation = (struct sb_data){ids.items, ids.count};
}

/* Each names only those before it. */
static const struct {
    const char *key;
    void (*read)(struct reading *r);
} lists[] = {
    {"sources", read_source}, {"shapes", read_shape}, {"variables", read_variable},
    {"places", read_place},   {"steps", read_step},   {"outputs", read_output},
};

static void read_heading(struct reading *r, struct sb_json_text key)
{
    struct sb_logged_trace *trace = r->trace;
    if (sb_json_is(key, "trace"))
        trace->request = take_string(r);
    else if (sb_json_is(key, "shader"))
        trace->shader = take_string(r);
    else if (sb_json_is(key, "stage"))
        trace->stage = take_string(r);
    else if (sb_json_is(key, "entry"))
        trace->entry = take_string(r);
    else if (sb_json_is(key, "invocation"))
        read_invocation(r);
    else if (sb_json_is(key, "finished"))
        trace->is_finished = sb_json_take_bool(&r->at);
    else if (sb_json_is(key, "discarded"))
        trace->is_discarded = sb_json_take_bool(&r->at);
    else if (sb_json_is(key, "by_instruction"))
        trace->is_by_instruction = sb_json_take_bool(&r->at);
}

const char *sb_read_trace(struct sb_arena *arena, const char *line, size_t size,
                          struct sb_logged_trace *trace)
{
    *trace = (struct sb_logged_trace){.gap = SB_NO_NUMBER};
    while (size && line[size - 1] == '\n')
        size--;
    char *text = memcpy(sb_alloc(arena, size + 1, 1), line, size);
    sb_json_members members = {0};
    if (sb_scan_json(arena, text, text + size, &members) != SB_JSON_WHOLE)
        return "it is not valid JSON";

    struct reading r = {arena, .trace = trace};
    const char *starts[SB_COUNT(lists)] = {0};
    struct sb_string heading = {.arena = arena};
    SB_EACH (member, members) {
        struct sb_json_text key = {member->key, member->key_size};
        size_t list = 0;
        while (list < SB_COUNT(lists) && !sb_json_is(key, lists[list].key))
            list++;
        if (list < SB_COUNT(lists)) {
            starts[list] = member->value;
            continue;
        }
        r.at = member->value;
        read_heading(&r, key);
        sb_append(&heading,
                  sb_format(arena, "%s\"%.*s\":%.*s", heading.bytes.items ? "," : "", (int)key.size,
                            key.start, (int)member->value_size, member->value));
    }
    if (!trace->shader || !trace->stage || !trace->entry)
        return "it does not name its shader, stage and entry point";
    trace->heading = sb_format(arena, "{%s}", heading.bytes.items);
    for (size_t list = 0; list < SB_COUNT(lists) && !r.fault; list++)
        if ((r.at = starts[list]))
            SB_JSON_ITEMS (&r.at)
                lists[list].read(&r);
    if (!r.fault)
        link_values(&r);
    return r.fault;
}
