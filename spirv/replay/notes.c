/* Adds values to the trace, each with what it was made from. */
#include "spirv/replay/replayer.h"

#include <stdlib.h>

#define MAX_PILED_CAUSES 16
#define MAX_SIZE (UINT32_MAX / 2)

struct sb_cause *sb_join(struct sb_replayer *r, struct sb_cause *left, struct sb_cause *right)
{
    if (!left || !right || left == right)
        return left ? left : right;
    if (left->right == right || left->left == right)
        return left;
    /* What was made among the steps that are cut out comes from there, whatever else. */
    if (r->is_muted)
        return r->cut;
    uint32_t size = left->size + right->size;
    return sb_copy(r->scratch,
                   &(struct sb_cause){left, right, .size = size < MAX_SIZE ? size : MAX_SIZE}, 1,
                   sizeof *left);
}

struct sb_cause *sb_cause_of_all(struct sb_replayer *r, const struct sb_cell *cells, uint32_t count)
{
    struct sb_cause *cause = NULL;
    for (uint32_t i = 0; i < count; i++)
        cause = sb_join(r, cause, cells[i].cause);
    return cause;
}

const char *sb_kept_name(struct sb_replayer *r, const char *name)
{
    if (!name)
        return NULL;
    void **kept = sb_table_slot(r->scratch, &r->names, name, strlen(name) + 1);
    if (!*kept)
        *kept = sb_copy(r->arena, name, strlen(name) + 1, 1);
    return *kept;
}

uint32_t sb_shape_of(struct sb_replayer *r, const struct sb_value_type *type)
{
    uint32_t *known = SB_MEMO(r->scratch, &r->shapes, uint32_t, SB_POINTER_KEY(type));
    if (*known)
        return *known - 1;
    struct sb_trace_shape shape = {sb_kept_name(r, type->name),
                                   type->form,
                                   type->kind,
                                   type->width,
                                   type->scalars,
                                   .length = type->shown,
                                   type->length - type->shown};
    if (shape.kind > SB_DOUBLE) {
        shape.kind = SB_FLOAT;
        shape.width = 32;
    }
    if (type->element)
        shape.element = sb_shape_of(r, type->element);
    for (uint32_t i = 0; type->members && i < type->shown; i++) {
        struct sb_trace_member member = {sb_kept_name(r, type->members[i].name),
                                         sb_shape_of(r, type->members[i].value_type)};
        SB_PUSH(r->arena, shape.members, member);
    }
    /* Each use of a type has a tree of its own. */
    const char *key =
        type->members ? NULL
                      : sb_format(r->scratch, "%c%u %u %u %u %u %u %s", 1, shape.form, shape.kind,
                                  shape.width, shape.element, shape.length, shape.cut, shape.type);
    void **alike = key ? sb_table_slot(r->scratch, &r->names, key, strlen(key)) : NULL;
    *known = alike && *alike ? *(const uint32_t *)*alike
                             : 1 + (uint32_t)SB_PUSH(r->arena, r->trace->shapes, shape);
    if (alike)
        *alike = known;
    return *known - 1;
}

static int by_number(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left;
    uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void list_causes(struct sb_replayer *r, struct sb_cause *cause,
                        struct sb_traced_scalar *scalar, uint32_t but)
{
    r->mark++;
    r->ids.count = 0;
    if (cause)
        SB_PUSH(r->scratch, r->causes, cause);
    while (r->causes.count) {
        cause = r->causes.items[--r->causes.count];
        if (cause->mark == r->mark)
            continue;
        cause->mark = r->mark;
        if (cause->left) {
            SB_PUSH(r->scratch, r->causes, cause->left);
            SB_PUSH(r->scratch, r->causes, cause->right);
        } else if (cause->id != but) {
            SB_PUSH(r->scratch, r->ids, cause->id);
        }
    }
    if (!r->ids.count)
        return;
    qsort(r->ids.items, r->ids.count, sizeof *r->ids.items, by_number);
    scalar->from = sb_copy(r->arena, r->ids.items, r->ids.count, sizeof *r->ids.items);
    scalar->from_count = (uint32_t)r->ids.count;
}

/* As the variable's own type reads it. */
static struct sb_traced_scalar read_as(struct sb_replayer *r, const struct sb_value_type *type,
                                       const struct sb_cell *cell)
{
    struct sb_traced_scalar scalar = {cell->number, .unavailable = cell->unknown};
    if (cell->unknown || type->form != SB_FORM_SCALAR)
        return scalar;
    if (sb_is_float(type->kind) != sb_is_float(cell->number.kind))
        scalar.unavailable = SB_MISMATCH;
    else if (!sb_is_float(type->kind))
        scalar.number.kind = type->kind;
    scalar.enumerator = sb_kept_name(r, sb_enumerator_of(type, scalar.number));
    return scalar;
}

static void add_value(struct sb_replayer *r, struct sb_noting noting, struct sb_cell *cells)
{
    struct sb_trace *trace = r->trace;
    uint32_t count = noting.type->scalars;
    const struct sb_cause *under =
        noting.role == SB_AS_HELD || noting.role == SB_AS_INPUT ? NULL : sb_deciding_cause(r);
    struct sb_traced_value value = {noting.role,
                                    sb_kept_name(r, noting.name),
                                    sb_shape_of(r, noting.type),
                                    r->next_id,
                                    noting.variable ? noting.variable->number : SB_NO_NUMBER,
                                    noting.first,
                                    under ? under->id : SB_NO_NUMBER,
                                    noting.is_early && noting.variable,
                                    sb_alloc(r->arena, count, sizeof *value.scalars)};
    if (r->next_id > MAX_SIZE)
        sb_arena_fail(r->arena, "it has too many values");
    for (uint32_t i = 0; i < count; i++) {
        struct sb_traced_scalar *scalar = &value.scalars[i];
        *scalar = read_as(r, sb_find_scalar(noting.type, i).value_type, &cells[i]);
        if (i && cells[i].cause == cells[i - 1].cause) {
            scalar->from = scalar[-1].from;
            scalar->from_count = scalar[-1].from_count;
        } else {
            list_causes(r, cells[i].cause, scalar, value.under);
        }
    }
    struct sb_cause *causes = sb_alloc(r->scratch, count, sizeof *causes);
    for (uint32_t i = 0; i < count; i++) {
        causes[i] = (struct sb_cause){.name = value.name, r->next_id++, .size = 1};
        cells[i].cause = &causes[i];
    }
    if (noting.is_early && r->first_early == SIZE_MAX)
        r->first_early = trace->values.count;
    SB_PUSH(r->arena, trace->values, value);
}

void sb_note(struct sb_replayer *r, struct sb_noting noting, struct sb_cell *cells)
{
    uint32_t count = noting.type->scalars;
    if (noting.is_early)
        r->must_step = true;
    else if (noting.role != SB_AS_OUTPUT)
        sb_have_step(r);
    if (!r->is_muted)
        add_value(r, noting, cells);
    for (uint32_t i = 0; i < count; i++) {
        cells[i].cause = r->is_muted ? r->cut : cells[i].cause;
        cells[i].is_named = true;
    }
    if (!noting.variable)
        return;
    memmove(noting.variable->cells + noting.first, cells, count * sizeof *cells);
    noting.variable->has_value = true;
    noting.variable->is_unsaid |= r->is_muted;
}

void sb_settle(struct sb_replayer *r, uint32_t id, const struct sb_value_type *type,
               struct sb_cell *cells)
{
    for (uint32_t i = 0; i < type->scalars; i++) {
        if (!cells[i].cause || cells[i].cause->size <= MAX_PILED_CAUSES)
            continue;
        sb_note(
            r,
            (struct sb_noting){SB_AS_HELD, sb_name_of_value(r, id), type,
                               .is_early = r->must_step || r->step_frame != sb_running(r)->serial},
            cells);
        return;
    }
}
