/* The values of a trace that was read from a log, and its variables at any step. */
#include "cli/common/json_walk.h"
#include "cli/common/logged_values.h"
#include "cli/common/trace_reader.h"

#include <stdlib.h>

struct scalar {
    const char *json; /* NULL if it is not known */
    const char *unavailable, *text;
};

struct filling {
    struct sb_arena *arena;
    const struct sb_logged_trace *trace;
    struct scalar *next;
    bool may_be_stale;
};

static const char *find_key(const struct sb_logged_value *value, const char *wanted)
{
    const char *at = value->json;
    SB_JSON_MEMBERS (&at, key) {
        if (sb_json_is(key, wanted))
            return at;
        sb_json_skip(&at);
    }
    return NULL;
}

static const char *string_at(struct sb_arena *arena, const char *at)
{
    return at ? sb_json_take_string(arena, &at) : NULL;
}

static uint32_t shape_of_part(const struct sb_logged_shape *shape, size_t index)
{
    return shape->form == SB_FORM_STRUCT ? shape->members.items[index].shape : shape->element;
}

/* Members go by their order, since two may have one name. */
static void find_scalars(const struct sb_logged_trace *trace, uint32_t number, const char **at,
                         struct scalar *scalars)
{
    const struct sb_logged_shape *shape = &trace->shapes.items[number];
    bool is_object = **at == '{';
    if (!shape->length || (!is_object && **at != '[')) {
        scalars->json = shape->length || strchr("n[{", **at) ? NULL : *at;
        sb_json_skip(at);
        return;
    }
    struct sb_json_text key;
    ++*at;
    for (size_t i = 0; sb_json_next(at, is_object ? &key : NULL); i++) {
        if (i >= shape->length) {
            sb_json_skip(at);
            continue;
        }
        find_scalars(trace, shape_of_part(shape, i), at, scalars);
        scalars += trace->shapes.items[shape_of_part(shape, i)].scalars;
    }
}

static struct scalar *scalars_of(struct sb_arena *arena, const struct sb_logged_trace *trace,
                                 const struct sb_logged_value *value)
{
    uint32_t count = trace->shapes.items[value->shape].scalars;
    struct scalar *scalars = sb_alloc(arena, count, sizeof *scalars);
    const char *at = find_key(value, "value");
    if (at)
        find_scalars(trace, value->shape, &at, scalars);
    const char *reason = string_at(arena, find_key(value, "unavailable"));
    for (uint32_t i = 0; i < count; i++)
        scalars[i].unavailable = reason ? reason : "the log does not have it";
    if (!trace->shapes.items[value->shape].length)
        scalars->text = string_at(arena, find_key(value, "text"));
    return scalars;
}

static struct sb_datum fill(struct filling *f, uint32_t number, const char *name)
{
    const struct sb_logged_shape *shape = &f->trace->shapes.items[number];
    struct sb_datum datum = {name, shape->form, .type = shape->type};
    if (!shape->length) {
        const struct scalar *scalar = f->next++;
        if (shape->form == SB_FORM_OPAQUE || !scalar->json) {
            datum.unavailable =
                shape->form == SB_FORM_OPAQUE ? "its type is opaque" : scalar->unavailable;
            return datum;
        }
        datum.number = sb_logged_number(scalar->json + (*scalar->json == '"'), shape->kind);
        datum.number.width = shape->width;
        datum.may_be_stale = f->may_be_stale;
        datum.text = f->may_be_stale ? NULL : scalar->text;
        return datum;
    }
    datum.parts = (struct sb_data){sb_alloc(f->arena, shape->length, sizeof datum), shape->length};
    datum.cut = shape->cut;
    datum.may_be_stale = true;
    bool is_lost = true;
    for (uint32_t i = 0; i < shape->length; i++) {
        struct sb_datum *part = &datum.parts.items[i];
        const char *member = shape->form == SB_FORM_STRUCT ? shape->members.items[i].name : NULL;
        *part = fill(f, shape_of_part(shape, i),
                     member || shape->form != SB_FORM_STRUCT ? member : "?");
        datum.may_be_stale &= part->may_be_stale;
        is_lost = is_lost && part->unavailable && part->form != SB_FORM_OPAQUE &&
                  strcmp(part->unavailable, datum.parts.items->unavailable) == 0;
    }
    if (is_lost)
        return (struct sb_datum){name, shape->form, shape->type,
                                 .unavailable = datum.parts.items->unavailable};
    return datum;
}

struct sb_datum sb_logged_datum(struct sb_arena *arena, const struct sb_logged_trace *trace,
                                const struct sb_logged_value *value)
{
    const char *name = string_at(arena, find_key(value, "name"));
    return fill(&(struct filling){arena, trace, .next = scalars_of(arena, trace, value)},
                value->shape, name ? name : "?");
}

struct sb_data sb_values_of_step(struct sb_arena *arena, const struct sb_logged_trace *trace,
                                 size_t step, enum sb_value_role role)
{
    size_t first = step < trace->steps.count ? trace->steps.items[step].first_value : 0;
    SB_ARRAY(struct sb_datum) data = {0};
    for (size_t i = first; i < trace->values.count && trace->values.items[i].step <= step; i++)
        if (trace->values.items[i].step == step && trace->values.items[i].role == role)
            SB_PUSH(arena, data, sb_logged_datum(arena, trace, &trace->values.items[i]));
    return (struct sb_data){data.items, data.count};
}

/* The values of a variable that may still hold before a step: a range of its list. */
struct span {
    size_t first, end;
    const char *otherwise; /* why a scalar that none of them has is not known */
};

static size_t values_before(const struct sb_logged_trace *trace, const struct sb_numbers *values,
                            size_t step)
{
    size_t low = 0;
    for (size_t high = values->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (trace->values.items[values->items[middle]].step < step)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct span span_at(const struct sb_logged_trace *trace,
                           const struct sb_logged_variable *variable, size_t step)
{
    const struct sb_numbers *values = &variable->values;
    if (variable->kind == SB_VARIABLE_INPUT)
        return (struct span){0, values->count, "the invocation did not read it"};
    size_t cleared = 0;
    for (size_t low = 0, high = variable->clears.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (variable->clears.items[middle] <= step) {
            cleared = variable->clears.items[middle];
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    struct span span = {values_before(trace, values, cleared), values_before(trace, values, step),
                        cleared && cleared == trace->gap ? SB_LOST_IN_GAP : SB_UNSET};
    while (span.end < values->count && trace->values.items[values->items[span.end]].step == step &&
           trace->values.items[values->items[span.end]].is_passed)
        span.end++;
    return span;
}

const struct sb_logged_value *sb_last_value_of(const struct sb_logged_trace *trace,
                                               uint32_t variable, uint32_t scalar, size_t step)
{
    const struct sb_logged_variable *own = &trace->variables.items[variable];
    struct span span = span_at(trace, own, step);
    while (span.end > span.first) {
        const struct sb_logged_value *value = &trace->values.items[own->values.items[--span.end]];
        if (scalar - value->first < trace->shapes.items[value->shape].scalars)
            return value;
    }
    return NULL;
}

static struct sb_datum variable_at(struct sb_arena *arena, const struct sb_logged_trace *trace,
                                   uint32_t number, size_t step, bool may_be_stale)
{
    const struct sb_logged_variable *variable = &trace->variables.items[number];
    uint32_t count = trace->shapes.items[variable->shape].scalars;
    struct scalar *scalars = sb_alloc(arena, count, sizeof *scalars);
    struct span span = span_at(trace, variable, step);
    for (uint32_t missing = count; missing && span.end > span.first;) {
        const struct sb_logged_value *value =
            &trace->values.items[variable->values.items[--span.end]];
        const struct scalar *given = NULL;
        for (uint32_t i = 0; i < trace->shapes.items[value->shape].scalars; i++) {
            if (scalars[value->first + i].unavailable)
                continue;
            given = given ? given : scalars_of(arena, trace, value);
            /* One read of an input may have more of it than another. */
            if (!given[i].json && variable->kind == SB_VARIABLE_INPUT)
                continue;
            scalars[value->first + i] = given[i];
            missing--;
        }
    }
    for (uint32_t i = 0; i < count; i++)
        scalars[i].unavailable = scalars[i].unavailable ? scalars[i].unavailable : span.otherwise;
    return fill(&(struct filling){arena, trace, scalars, may_be_stale}, variable->shape,
                variable->name);
}

static bool is_among(struct sb_numbers numbers, uint32_t wanted)
{
    SB_EACH (number, numbers)
        if (*number == wanted)
            return true;
    return false;
}

struct sb_sample sb_sample_at_step(struct sb_arena *arena, const struct sb_logged_trace *trace,
                                   size_t step)
{
    struct sb_sample sample = {.invocation = trace->invocation};
    uint32_t number = trace->steps.items[step < trace->steps.count ? step : step - 1].place;
    for (; number != SB_NO_NUMBER; number = trace->places.items[number].caller) {
        const struct sb_trace_place *place = &trace->places.items[number];
        struct sb_data locals = {sb_alloc(arena, place->variables.count, sizeof *locals.items), 0};
        SB_EACH (variable, place->variables)
            locals.items[locals.count++] =
                variable_at(arena, trace, *variable, step, is_among(place->stale, *variable));
        SB_PUSH(arena, sample.stack, (struct sb_decoded_frame){place->position, .locals = locals});
        sample.stack_is_cut = place->is_cut;
    }
    return sample;
}

struct sb_data sb_globals_at_step(struct sb_arena *arena, const struct sb_logged_trace *trace,
                                  size_t step)
{
    SB_ARRAY(struct sb_datum) globals = {0};
    for (uint32_t i = 0; i < trace->variables.count; i++)
        if (trace->variables.items[i].kind != SB_VARIABLE_LOCAL)
            SB_PUSH(arena, globals, variable_at(arena, trace, i, step, false));
    return (struct sb_data){globals.items, globals.count};
}

const struct sb_logged_value *sb_value_with_id(const struct sb_logged_trace *trace, uint32_t id)
{
    for (size_t low = 0, high = trace->values.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct sb_logged_value *value = &trace->values.items[middle];
        if (id < value->id)
            high = middle;
        else if (id - value->id < trace->shapes.items[value->shape].scalars)
            return value;
        else
            low = middle + 1;
    }
    return NULL;
}

struct sb_numbers sb_sources_of(struct sb_arena *arena, const struct sb_logged_value *value,
                                uint32_t scalar)
{
    struct sb_numbers ids = {0};
    const char *at = find_key(value, "from");
    const char *list = NULL;
    /* The last list stands for the scalars after it too. */
    if (at && sb_json_enter(&at, '['))
        for (uint32_t i = 0; i <= scalar && sb_json_next(&at, NULL); i++)
            list = sb_json_skip(&at).start;
    if (!list)
        return ids;
    SB_JSON_ITEMS (&list) {
        uint32_t id = sb_json_take_number(&list, SB_NO_NUMBER);
        if (id < value->id)
            SB_PUSH(arena, ids, id);
    }
    return ids;
}

const struct sb_trace_source *sb_trace_source(const struct sb_logged_trace *trace, const char *file)
{
    SB_EACH (source, trace->sources)
        if (file && strcmp(source->file, file) == 0)
            return source;
    return NULL;
}
