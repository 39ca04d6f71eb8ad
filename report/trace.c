#include "report/trace.h"

#include "report/event.h"
#include "report/values.h"

#define STEPS_IN_BATCH 256

const char *const sb_role_names[] = {"set",     "input", "return", "branch",
                                     "discard", "held",  "output"};
const char *const sb_variable_kind_names[] = {"local", "global", "input", "output"};
const char *const sb_form_names[] = {"opaque", "scalar", "vector", "array", "struct"};
const char *const sb_scalar_kind_names[] = {"bool", "uint", "int", "address", "float", "double"};

static void put_shape(struct sb_json to, const struct sb_trace_shape *shape)
{
    sb_json_string(to, "type", shape->type);
    sb_json_string(to, "form", sb_form_names[shape->form]);
    if (shape->form == SB_FORM_SCALAR) {
        sb_json_string(to, "kind", sb_scalar_kind_names[shape->kind]);
        sb_json_uint(to, "bits", shape->width);
    } else if (shape->form == SB_FORM_STRUCT) {
        struct sb_json members = sb_json_array(to, "members");
        SB_EACH (member, shape->members) {
            struct sb_json entry = sb_json_object(members, NULL);
            sb_json_string(entry, "name", member->name);
            sb_json_uint(entry, "shape", member->shape);
        }
    } else if (shape->form != SB_FORM_OPAQUE) {
        sb_json_uint(to, "element", shape->element);
        sb_json_uint(to, "length", shape->length);
    }
    if (shape->cut)
        sb_json_uint(to, "cut", shape->cut);
}

static bool has_same_sources(const struct sb_traced_scalar *a, const struct sb_traced_scalar *b)
{
    return a->from_count == b->from_count &&
           (!a->from_count || memcmp(a->from, b->from, a->from_count * sizeof *a->from) == 0);
}

static void put_value(struct sb_json to, const struct sb_trace *trace,
                      const struct sb_traced_value *value)
{
    struct sb_datum datum =
        sb_shaped_datum(to.arena, &trace->shapes, value->shape, value->name, value->scalars);
    sb_put_variable(to, &datum);
    if (value->role != SB_AS_SET && value->role != SB_AS_OUTPUT)
        sb_json_string(to, "role", sb_role_names[value->role]);
    sb_json_uint(to, "shape", value->shape);
    sb_json_uint(to, "id", value->id);
    if (value->variable != SB_NO_NUMBER)
        sb_json_uint(to, "variable", value->variable);
    if (value->first)
        sb_json_uint(to, "first", value->first);
    if (value->is_passed)
        sb_json_bool(to, "passed", true);
    uint32_t count = trace->shapes.items[value->shape].scalars;
    while (count > 1 && has_same_sources(&value->scalars[count - 1], &value->scalars[count - 2]))
        count--;
    if (count > 1 || value->scalars->from_count) {
        struct sb_json from = sb_json_array(to, "from");
        for (uint32_t i = 0; i < count; i++)
            sb_json_numbers(from, NULL, value->scalars[i].from, value->scalars[i].from_count);
    }
    if (value->under != SB_NO_NUMBER)
        sb_json_uint(to, "under", value->under);
}

/* Some of the steps. */
struct batch {
    struct sb_arena arena;
    const struct sb_trace *trace;
    size_t first, end;
    const char *line;
};

static void put_step(struct sb_json to, const struct sb_trace *trace, size_t index)
{
    const struct sb_trace_step *step = &trace->steps.items[index];
    const struct sb_trace_place *place = &trace->places.items[step->place];
    sb_put_position(to, &place->position);
    sb_json_uint(to, "word", step->word);
    sb_json_uint(to, "depth", place->depth);
    sb_json_uint(to, "place", step->place);
    if (index == trace->gap)
        sb_json_bool(to, "after_cut", true);
    if (step->clears.count)
        sb_json_numbers(to, "clears", step->clears.items, step->clears.count);
    struct sb_json sets = sb_json_array(to, "sets");
    struct sb_json notes = {0};
    size_t end = index + 1 < trace->steps.count ? step[1].first_value : trace->first_output;
    for (size_t i = step->first_value; i < end; i++) {
        const struct sb_traced_value *value = &trace->values.items[i];
        if (value->role != SB_AS_SET && !notes.node)
            notes = sb_json_array(to, "notes");
        put_value(sb_json_object(value->role == SB_AS_SET ? sets : notes, NULL), trace, value);
    }
}

static void put_batch(struct sb_json to, const void *context)
{
    const struct batch *batch = context;
    struct sb_json list = sb_json_array(to, "");
    for (size_t i = batch->first; i < batch->end; i++)
        put_step(sb_json_object(list, NULL), batch->trace, i);
}

static void spell_batch(void *context)
{
    struct batch *batch = context;
    batch->line = sb_json_line(&batch->arena, put_batch, batch);
}

/* A tree of all the steps would take twenty times the memory of their text. */
static void put_steps(struct sb_json to, const struct sb_trace *trace)
{
    struct sb_json list = sb_json_array(to, "steps");
    for (size_t first = 0; first < trace->steps.count; first += STEPS_IN_BATCH) {
        size_t left = trace->steps.count - first;
        struct batch batch = {
            .trace = trace, first, first + (left < STEPS_IN_BATCH ? left : STEPS_IN_BATCH)};
        bool is_added = sb_arena_run(&batch.arena, spell_batch, &batch) &&
                        sb_json_add_items(list, batch.line + strlen("{\"\":["),
                                          strlen(batch.line) - strlen("{\"\":[]}\n"));
        sb_arena_free(&batch.arena);
        if (!is_added)
            sb_arena_fail(to.arena, "there was no memory for JSON");
    }
}

static void put_place(struct sb_json to, const struct sb_trace_place *place)
{
    sb_put_position(to, &place->position);
    if (place->instruction)
        sb_json_string(to, "instruction", place->instruction);
    if (place->caller != SB_NO_NUMBER)
        sb_json_uint(to, "caller", place->caller);
    if (place->is_cut)
        sb_json_bool(to, "stack_cut", true);
    sb_json_numbers(to, "variables", place->variables.items, place->variables.count);
    if (place->stale.count)
        sb_json_numbers(to, "stale", place->stale.items, place->stale.count);
}

void sb_put_trace(struct sb_json to, const struct sb_trace *trace)
{
    sb_json_bool(to, "cut", sb_is_cut(trace));
    sb_json_bool(to, "finished", trace->is_finished);
    sb_json_bool(to, "discarded", trace->is_discarded);
    sb_json_bool(to, "by_instruction", trace->is_by_instruction);
    struct sb_json list = sb_json_array(to, "outputs");
    for (size_t i = trace->first_output; i < trace->values.count; i++)
        put_value(sb_json_object(list, NULL), trace, &trace->values.items[i]);
    list = sb_json_array(to, "sources");
    SB_EACH (source, trace->sources) {
        struct sb_json entry = sb_json_object(list, NULL);
        sb_json_string(entry, "file", source->file);
        sb_json_string(entry, "text", source->text);
        sb_json_bool(entry, "from_disk", source->is_from_disk);
        if (source->folder)
            sb_json_string(entry, "folder", source->folder);
    }
    list = sb_json_array(to, "shapes");
    SB_EACH (shape, trace->shapes)
        put_shape(sb_json_object(list, NULL), shape);
    list = sb_json_array(to, "variables");
    SB_EACH (variable, trace->variables) {
        struct sb_json entry = sb_json_object(list, NULL);
        sb_json_string(entry, "name", variable->name);
        sb_json_uint(entry, "shape", variable->shape);
        sb_json_string(entry, "kind", sb_variable_kind_names[variable->kind]);
    }
    list = sb_json_array(to, "places");
    SB_EACH (place, trace->places)
        put_place(sb_json_object(list, NULL), place);
    put_steps(to, trace);
}
