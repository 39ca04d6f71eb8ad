/* Follows a value back by the ids that each scalar was made from. A name only chooses where to
 * start. */
#include "base/table.h"
#include "cli/trace/trace_text.h"
#include "report/event.h"
#include "report/strings.h"
#include "report/values.h"

#include <ctype.h>

#define MAX_NAMED_SOURCES 8

/* Some scalars of a shape. */
struct part {
    uint32_t shape, first;
};

static size_t step_into(const struct sb_trace_shapes *shapes, struct part *part, const char *path)
{
    static const char *const swizzles[] = {"xyzw", "rgba"};
    const struct sb_trace_shape *shape = &shapes->items[part->shape];
    size_t length = 1 + strcspn(path + 1, ".[");
    size_t index = SIZE_MAX;
    if (*path == '[' && shape->form != SB_FORM_STRUCT && isdigit((unsigned char)path[1]) &&
        2 + strspn(path + 1, "0123456789") == length && path[length - 1] == ']')
        index = strtoul(path + 1, NULL, 10);
    for (size_t i = 0;
         *path == '.' && length == 2 && shape->form == SB_FORM_VECTOR && i < SB_COUNT(swizzles);
         i++)
        index = strchr(swizzles[i], path[1]) ? (size_t)(strchr(swizzles[i], path[1]) - swizzles[i])
                                             : index;
    for (size_t i = 0; *path == '.' && shape->form == SB_FORM_STRUCT && i < shape->length; i++)
        if (strlen(shape->members.items[i].name) == length - 1 &&
            strncmp(shape->members.items[i].name, path + 1, length - 1) == 0)
            index = i;
    if (index >= shape->length)
        return 0;
    for (size_t i = 0; i < index; i++)
        part->first += shapes->items[sb_shape_of_part(shape, i)].scalars;
    part->shape = sb_shape_of_part(shape, index);
    return length;
}

/* False unless `wanted` is that name, or a part of what has it. */
static bool find_part(const struct sb_trace_shapes *shapes, const char *name, const char *wanted,
                      struct part *part)
{
    size_t length = strlen(name);
    if (strncmp(wanted, name, length) != 0)
        return false;
    for (wanted += length; *wanted; wanted += length)
        if (!(length = step_into(shapes, part, wanted)))
            return false;
    return true;
}

static void reach(const struct sb_shown_trace *shown, struct sb_reasons *reasons, uint32_t id,
                  enum sb_reach how)
{
    const struct sb_logged_trace *trace = &shown->trace;
    const struct sb_logged_value *value = sb_value_with_id(trace, id);
    if (!value)
        return;
    uint8_t **scalars = &reasons->reach[value - trace->values.items];
    if (!*scalars)
        *scalars = sb_alloc(shown->arena, trace->shapes.items[value->shape].scalars, 1);
    how = value->role == SB_AS_BRANCH ? SB_BY_BRANCH : how;
    if ((*scalars)[id - value->id] < how)
        (*scalars)[id - value->id] = (uint8_t)how;
}

/* The datum of a part, from that of its whole. */
static struct sb_datum narrow(const struct sb_trace_shapes *shapes, struct sb_datum datum,
                              uint32_t shape, struct part part)
{
    while (shape != part.shape && datum.parts.count) {
        const struct sb_trace_shape *whole = &shapes->items[shape];
        size_t i = 0;
        for (; i + 1 < whole->length &&
               part.first >= shapes->items[sb_shape_of_part(whole, i)].scalars;
             i++)
            part.first -= shapes->items[sb_shape_of_part(whole, i)].scalars;
        shape = sb_shape_of_part(whole, i);
        datum = datum.parts.items[i];
    }
    return datum;
}

static bool start_at_variable(const struct sb_shown_trace *shown,
                              const struct sb_logged_value *value, struct sb_reasons *reasons)
{
    const struct sb_logged_trace *trace = &shown->trace;
    const struct sb_logged_variable *variable = &trace->variables.items[value->variable];
    struct part part = {variable->shape, 0};
    if (!find_part(&trace->shapes, variable->name, reasons->name, &part))
        return false;
    uint32_t count = trace->shapes.items[part.shape].scalars;
    if (value->first >= part.first + count ||
        value->first + trace->shapes.items[value->shape].scalars <= part.first)
        return false;
    for (uint32_t scalar = part.first; scalar < part.first + count; scalar++) {
        const struct sb_logged_value *last =
            sb_last_value_of(trace, value->variable, scalar, value->step + 1);
        if (last)
            reach(shown, reasons, last->id + scalar - last->first, SB_BY_DATA);
    }
    reasons->datum = narrow(
        &trace->shapes, sb_variable_at_step(shown->arena, trace, value->variable, value->step + 1),
        variable->shape, part);
    return true;
}

static bool start_at(const struct sb_shown_trace *shown, const struct sb_logged_value *value,
                     struct sb_reasons *reasons)
{
    const struct sb_logged_trace *trace = &shown->trace;
    if (value->variable != SB_NO_NUMBER && start_at_variable(shown, value, reasons))
        return true;
    struct part part = {value->shape, 0};
    if (value->role == SB_AS_BRANCH ||
        !find_part(&trace->shapes, sb_logged_name(shown->arena, value), reasons->name, &part))
        return false;
    for (uint32_t i = 0; i < trace->shapes.items[part.shape].scalars; i++)
        reach(shown, reasons, value->id + part.first + i, SB_BY_DATA);
    reasons->datum =
        narrow(&trace->shapes, sb_logged_datum(shown->arena, trace, value), value->shape, part);
    return true;
}

bool sb_find_reasons(const struct sb_shown_trace *shown, const char *name, size_t step,
                     struct sb_reasons *reasons)
{
    const struct sb_logged_trace *trace = &shown->trace;
    *reasons = (struct sb_reasons){
        name, .reach = sb_alloc(shown->arena, trace->values.count, sizeof(uint8_t *))};
    size_t number = trace->values.count;
    while (number && (trace->values.items[number - 1].step >= step ||
                      !start_at(shown, &trace->values.items[number - 1], reasons)))
        number--;
    if (!number)
        return false;
    /* A value is made only from earlier ones. */
    for (size_t i = trace->values.count; i--;) {
        const struct sb_logged_value *value = &trace->values.items[i];
        for (uint32_t scalar = 0;
             reasons->reach[i] && scalar < trace->shapes.items[value->shape].scalars; scalar++) {
            enum sb_reach how = reasons->reach[i][scalar];
            struct sb_numbers sources =
                how ? sb_sources_of(shown->arena, value, scalar) : (struct sb_numbers){0};
            SB_EACH (id, sources)
                reach(shown, reasons, *id, how);
        }
        if (reasons->reach[i])
            reach(shown, reasons, value->under, SB_BY_BRANCH);
    }
    return true;
}

static enum sb_reach best_reach(const struct sb_logged_trace *trace,
                                const struct sb_reasons *reasons, size_t number)
{
    enum sb_reach best = SB_UNREACHED;
    for (uint32_t i = 0; reasons->reach[number] &&
                         i < trace->shapes.items[trace->values.items[number].shape].scalars;
         i++)
        best = reasons->reach[number][i] > best ? reasons->reach[number][i] : best;
    return best;
}

/* Cut down to the one part that matters, where only one does. */
static struct sb_datum reached_datum(const struct sb_shown_trace *shown,
                                     const struct sb_reasons *reasons, size_t number)
{
    const struct sb_logged_trace *trace = &shown->trace;
    struct sb_datum datum = sb_logged_datum(shown->arena, trace, &trace->values.items[number]);
    const uint8_t *scalars = reasons->reach[number];
    for (const struct sb_trace_shape *shape =
             &trace->shapes.items[trace->values.items[number].shape];
         datum.parts.count;) {
        const uint8_t *only = NULL;
        size_t index = 0;
        for (size_t i = 0; i < shape->length; i++) {
            uint32_t count = trace->shapes.items[sb_shape_of_part(shape, i)].scalars;
            bool matters =
                memchr(scalars, SB_BY_DATA, count) || memchr(scalars, SB_BY_BRANCH, count);
            if (matters && only)
                return datum;
            only = matters ? scalars : only;
            index = matters ? i : index;
            scalars += count;
        }
        if (!only)
            break;
        datum = sb_named_part(shown->arena, &datum, index);
        shape = &trace->shapes.items[sb_shape_of_part(shape, index)];
        scalars = only;
    }
    return datum;
}

/* The values of one name at one line, of which a loop may make thousands. */
struct group {
    size_t last, count;
    enum sb_reach how;
    SB_ARRAY(struct group *) sources;
};

struct telling {
    const struct sb_shown_trace *shown;
    const struct sb_reasons *reasons;
    struct sb_string text;
    struct group **group_of;         /* by value */
    SB_ARRAY(struct group *) groups; /* the latest first */
};

static void add_source(struct telling *t, struct group *group, uint32_t id)
{
    const struct sb_logged_value *value = sb_value_with_id(&t->shown->trace, id);
    struct group *source = value ? t->group_of[value - t->shown->trace.values.items] : NULL;
    SB_EACH (known, group->sources)
        if (*known == source)
            return;
    if (source && group->sources.count <= MAX_NAMED_SOURCES)
        SB_PUSH(t->shown->arena, group->sources, source);
}

static void find_groups(struct telling *t)
{
    struct sb_arena *arena = t->shown->arena;
    const struct sb_logged_trace *trace = &t->shown->trace;
    struct sb_table *by_key = NULL;
    t->group_of = sb_alloc(arena, trace->values.count, sizeof(struct group *));
    for (size_t i = trace->values.count; i--;) {
        const struct sb_logged_value *value = &trace->values.items[i];
        if (!t->reasons->reach[i] || value->role == SB_AS_OUTPUT)
            continue;
        /* The elements that a loop goes through are one group too. */
        char *key = sb_format(arena, "%d %s %s", value->role, sb_place_text(t->shown, value->step),
                              sb_logged_name(arena, value));
        size_t length = 0;
        for (const char *at = key; *at; at++) {
            key[length++] = *at;
            at += *at == '[' ? strspn(at + 1, "0123456789") : 0;
        }
        void **known = sb_table_slot(arena, &by_key, key, length);
        if (!*known) {
            *known = sb_copy(arena, &(struct group){.last = i}, 1, sizeof(struct group));
            SB_PUSH(arena, t->groups, *known);
        }
        struct group *group = t->group_of[i] = *known;
        enum sb_reach how = best_reach(trace, t->reasons, i);
        group->how = how > group->how ? how : group->how;
        group->count++;
    }
    for (size_t i = trace->values.count; i--;) {
        const struct sb_logged_value *value = &trace->values.items[i];
        for (uint32_t scalar = 0;
             t->group_of[i] && scalar < trace->shapes.items[value->shape].scalars; scalar++) {
            struct sb_numbers ids = t->reasons->reach[i][scalar]
                                        ? sb_sources_of(arena, value, scalar)
                                        : (struct sb_numbers){0};
            SB_EACH (id, ids)
                add_source(t, t->group_of[i], *id);
        }
        if (t->group_of[i])
            add_source(t, t->group_of[i], value->under);
    }
}

static const struct sb_logged_value *value_of(const struct telling *t, const struct group *group)
{
    return &t->shown->trace.values.items[group->last];
}

static const char *name_of(const struct telling *t, const struct group *group)
{
    const struct sb_logged_value *value = value_of(t, group);
    if (value->role != SB_AS_BRANCH)
        return reached_datum(t->shown, t->reasons, group->last).name;
    return sb_format(t->shown->arena, "the branch at %s", sb_place_text(t->shown, value->step));
}

static const char *statement_of(const struct telling *t, const struct group *group)
{
    struct sb_arena *arena = t->shown->arena;
    struct sb_datum datum = reached_datum(t->shown, t->reasons, group->last);
    const char *text = value_of(t, group)->role == SB_AS_INPUT
                           ? sb_input_text(arena, &datum)
                           : sb_format(arena, "%s = %s", datum.name, sb_datum_text(arena, &datum));
    if (value_of(t, group)->role == SB_AS_DISCARD || datum.form == SB_FORM_OPAQUE)
        text = datum.name;
    if (value_of(t, group)->is_passed && value_of(t, group)->role == SB_AS_SET)
        text = sb_format(
            arena, "%s, passed to %s()", text,
            sb_place_of_step(&t->shown->trace, value_of(t, group)->step)->position.function);
    bool is_fixed = value_of(t, group)->role == SB_AS_INPUT && !group->sources.count;
    return group->count > 1 && !is_fixed
               ? sb_format(arena, "%s, the last of %zu", text, group->count)
               : text;
}

static void tell_step(struct telling *t, const struct group *group, const char **last_place)
{
    const struct sb_logged_value *value = value_of(t, group);
    const char *place = sb_place_text(t->shown, value->step);
    const char *line = sb_code_of_step(t->shown, value->step);
    if (strcmp(place, *last_place) != 0)
        sb_add_line(&t->text, "  %s%s%s", place, line ? " | " : "",
                    line ? line + strspn(line, " \t") : "");
    *last_place = place;
    const char *sources = ",";
    for (size_t i = 0; i < group->sources.count; i++) {
        const char *name =
            sb_format(t->shown->arena, ", %s,",
                      i < MAX_NAMED_SOURCES ? name_of(t, group->sources.items[i]) : "...");
        sources =
            strstr(sources, name) ? sources : sb_format(t->shown->arena, "%s%s", sources, name + 1);
    }
    int length = (int)strlen(sources) - 2;
    sb_add_line(&t->text, "      %s%s%.*s", statement_of(t, group), length > 0 ? "  <-" : "",
                length > 0 ? length : 0, sources + 1);
}

static void tell_inputs(struct telling *t, enum sb_reach how, const char *title)
{
    struct sb_table *said = NULL;
    SB_EACH (each, t->groups) {
        const struct sb_logged_value *value = value_of(t, *each);
        if (value->role != SB_AS_INPUT || (*each)->how != how)
            continue;
        const char *text = statement_of(t, *each);
        if (!said)
            sb_add_line(&t->text, "%s", title);
        void **known = sb_table_slot(t->shown->arena, &said, text, strlen(text));
        if (!*known)
            sb_add_line(&t->text, "  %s, read at %s", text, sb_place_text(t->shown, value->step));
        *known = *each;
    }
}

const char *sb_reasons_text(const struct sb_shown_trace *shown, const struct sb_reasons *reasons)
{
    struct telling t = {shown, reasons, .text.arena = shown->arena};
    find_groups(&t);
    sb_add_line(&t.text, "why %s = %s", reasons->name,
                sb_datum_text(shown->arena, &reasons->datum));
    const char *last_place = "";
    bool has_inputs = false;
    bool is_cut = false;
    SB_EACH (group, t.groups) {
        const struct sb_logged_value *value = value_of(&t, *group);
        bool is_gap = value->step == shown->trace.gap && value->role == SB_AS_HELD &&
                      value->variable == SB_NO_NUMBER &&
                      shown->trace.shapes.items[value->shape].form == SB_FORM_OPAQUE;
        has_inputs |= value->role == SB_AS_INPUT;
        is_cut |= is_gap;
        if (!is_gap && (value->role != SB_AS_INPUT || (*group)->sources.count))
            tell_step(&t, *group, &last_place);
    }
    tell_inputs(&t, SB_BY_DATA, "made from these inputs:");
    tell_inputs(&t, SB_BY_BRANCH, "decided by these inputs, through branches:");
    if (is_cut)
        sb_add_line(&t.text, "it also depends on steps that were cut out; raise the setting "
                             "trace_steps to follow it there");
    else if (!has_inputs)
        sb_add_line(&t.text, "it depends on no input");
    return t.text.bytes.items;
}

static void put_reasons(struct sb_json to, const void *context)
{
    const struct telling *t = context;
    const struct sb_logged_trace *trace = &t->shown->trace;
    sb_json_string(to, "why", t->reasons->name);
    sb_put_datum(to, "value", &t->reasons->datum);
    sb_json_string(to, "shader", trace->shader);
    struct sb_json list = sb_json_array(to, "chain");
    for (size_t i = trace->values.count; i--;) {
        const struct sb_logged_value *value = &trace->values.items[i];
        if (!t->reasons->reach[i] || value->role == SB_AS_OUTPUT)
            continue;
        struct sb_json entry = sb_json_object(list, NULL);
        struct sb_datum datum = reached_datum(t->shown, t->reasons, i);
        sb_put_variable(entry, &datum);
        sb_json_string(entry, "role", sb_role_names[value->role]);
        sb_json_uint(entry, "id", value->id);
        sb_json_uint(entry, "step", value->step);
        sb_put_position(entry, &sb_place_of_step(trace, value->step)->position);
        sb_json_string(entry, "through",
                       best_reach(trace, t->reasons, i) == SB_BY_DATA ? "data" : "branch");
    }
}

const char *sb_reasons_json(const struct sb_shown_trace *shown, const struct sb_reasons *reasons)
{
    return sb_json_line(shown->arena, put_reasons, &(struct telling){shown, .reasons = reasons});
}
