#include "spirv/expr/evaluate.h"

#include "spirv/expr/host_operations.h"
#include "spirv/expr/rules.h"
#include "spirv/ir/built_ins.h"
#include "spirv/variables/view.h"

#include <string.h>

struct host {
    struct sb_machine m;
    struct sb_names names;
    SB_ARRAY(struct sb_number) cells; /* cell 1 is the first */
    const char *missing;              /* why the last value that was not there is not */
};

struct recorded {
    struct sb_place place;
    const struct sb_datum *datum;
    uint32_t trouble;
};

static struct host *host_of(struct sb_machine *m)
{
    return (struct host *)(void *)m;
}

static const struct recorded *recorded_of(const struct sb_place *place)
{
    return (const struct recorded *)(const void *)place;
}

static uint32_t constant(struct sb_machine *m, struct sb_number number)
{
    return 1 + (uint32_t)SB_PUSH(m->arena, host_of(m)->cells, number);
}

static struct sb_number value_of(const struct host *host, uint32_t cell)
{
    return cell ? host->cells.items[cell - 1] : SB_WORD;
}

static uint32_t operate(struct sb_machine *m, uint32_t op, struct sb_number result,
                        const uint32_t *cells, size_t count)
{
    struct sb_number operands[3] = {SB_WORD, SB_WORD, SB_WORD};
    for (size_t i = 0; i < count; i++)
        operands[i] = value_of(host_of(m), cells[i]);
    result.bits = sb_carry_out(op, result, operands);
    result.bits = sb_as_unsigned(result);
    return constant(m, result);
}

static const char *member_name(struct sb_machine *m, const struct sb_place *place, uint32_t index)
{
    (void)m;
    const char *name = recorded_of(place)->datum->parts.items[index].name;
    return name ? name : "";
}

static const struct sb_place_kind recorded_kind;

static const struct sb_place *place_of(struct sb_machine *m, const char *variable,
                                       const struct sb_datum *datum, struct recorded from)
{
    struct recorded recorded = {
        {&recorded_kind, variable, datum->form, datum->type ? datum->type : "value",
         (uint32_t)datum->parts.count + datum->cut, (uint32_t)datum->parts.count,
         .is_shared = datum->is_shared || from.place.is_shared},
        datum,
        from.trouble};
    if (datum->unavailable && datum->form != SB_FORM_SCALAR)
        recorded.place.unavailable = datum->unavailable;
    return sb_copy(m->arena, &recorded, 1, sizeof recorded);
}

static const struct sb_place *part(struct sb_machine *m, const struct sb_place *place,
                                   struct sb_operand index)
{
    struct recorded whole = *recorded_of(place);
    uint64_t number =
        index.is_literal ? index.type.bits : value_of(host_of(m), index.cells[0]).bits;
    whole.trouble = sb_join_troubles(m, whole.trouble, index.trouble);
    if (number >= place->length) {
        whole.trouble = sb_join_troubles(m, whole.trouble, sb_cell_of(m, SB_WORD, SB_BAD_INDEX));
        number = 0;
    }
    if (number < place->reachable)
        return place_of(m, place->variable, &whole.datum->parts.items[number], whole);
    sb_refuse(m, "only the first %u parts of %.80s were recorded", place->reachable,
              place->variable);
    return NULL;
}

/* As a shader's code does, to 32 bits. */
static struct sb_number widened(struct sb_number number)
{
    if (number.kind == SB_BOOL)
        return (struct sb_number){SB_BOOL, 32, sb_as_unsigned(number) != 0};
    if (number.width >= 32)
        return (struct sb_number){number.kind, number.width, sb_as_unsigned(number)};
    if (sb_is_float(number.kind))
        return sb_real_number(SB_FLOAT, sb_as_double(number));
    return (struct sb_number){number.kind, 32,
                              (uint32_t)(number.kind == SB_SIGNED ? (uint64_t)sb_as_signed(number)
                                                                  : sb_as_unsigned(number))};
}

static struct sb_operand read_scalar(struct sb_machine *m, const struct sb_place *place)
{
    const struct recorded *recorded = recorded_of(place);
    struct sb_number number = recorded->datum->number;
    const char *missing = recorded->datum->unavailable    ? recorded->datum->unavailable
                          : recorded->datum->may_be_stale ? SB_STALE
                                                          : NULL;
    uint32_t trouble = recorded->trouble;
    struct sb_named_type type;
    if (missing && !number.width && sb_read_type_name(place->type, &type))
        number = type.scalar;
    if (!number.width)
        return missing ? sb_lack(m, place->variable, missing)
                       : sb_refuse(m, "the type of %.80s was not recorded", place->variable);
    if (missing) {
        host_of(m)->missing =
            sb_format(m->arena, "%.80s is unavailable: %s", place->variable, missing);
        trouble = sb_join_troubles(m, trouble, sb_cell_of(m, SB_WORD, SB_NOT_SET));
    }
    number = widened(number);
    return (struct sb_operand){{number.kind, number.width, 0},
                               .count = 1,
                               .cells = {constant(m, number)},
                               .trouble = trouble};
}

static const struct sb_place_kind recorded_kind = {member_name, part, read_scalar, NULL, false};

static bool look_up(struct sb_machine *m, const char *name, struct sb_term *found)
{
    struct sb_names names = host_of(m)->names;
    const struct sb_datum *datum = names.find(names.context, name);
    const struct sb_built_in *built_in = datum ? NULL : sb_built_in_named(name);
    for (size_t i = 0; built_in && !datum && i < SB_COUNT(built_in->names) && built_in->names[i];
         i++)
        datum = names.find(names.context, built_in->names[i]);
    if (datum)
        *found =
            (struct sb_term){.place = place_of(m, name, datum, (struct recorded){.datum = NULL})};
    return datum;
}

static const char *why_unknown(struct sb_machine *m, const char *name)
{
    return sb_format(m->arena, "%.80s was not recorded in this frame", name);
}

const struct sb_datum *sb_find_in_lists(void *context, const char *name)
{
    for (const struct sb_data *const *list = context; *list; list++)
        SB_EACH (datum, **list)
            if (datum->name && strcmp(datum->name, name) == 0)
                return datum;
    return NULL;
}

static struct sb_datum datum_of(struct host *host, struct sb_named_type type, const uint32_t *cells)
{
    struct sb_arena *arena = host->m.arena;
    struct sb_datum datum = {.form = type.vectors          ? SB_FORM_ARRAY
                                     : type.components > 1 ? SB_FORM_VECTOR
                                                           : SB_FORM_SCALAR,
                             .type = sb_write_type_name(arena, type)};
    if (datum.form == SB_FORM_SCALAR) {
        datum.number = type.scalar;
        datum.number.bits = value_of(host, *cells).bits;
        return datum;
    }
    datum.parts.count = type.vectors ? type.vectors : type.components;
    datum.parts.items = sb_alloc(arena, datum.parts.count, sizeof datum);
    struct sb_named_type inner = {type.scalar, type.vectors ? type.components : 1, 0, type.dialect};
    for (size_t i = 0; i < datum.parts.count; i++)
        datum.parts.items[i] = datum_of(host, inner, cells + i * inner.components);
    return datum;
}

static struct sb_evaluation evaluate(struct sb_arena *arena, const struct sb_expression *expression,
                                     struct sb_names names, bool is_condition)
{
    struct host host = {.m = {arena, constant, operate, look_up, .why_unknown = why_unknown},
                        .names = names};
    struct sb_machine *m = &host.m;
    struct sb_term term = sb_run_expression(m, expression);
    if (is_condition)
        term = (struct sb_term){.operand = sb_as_truth(m, sb_read_term(m, term), "a condition")};
    struct sb_operand result =
        term.place ? (struct sb_operand){.trouble = recorded_of(term.place)->trouble}
                   : sb_read_result(m, term);
    if (m->fault)
        return (struct sb_evaluation){m->fault, m->lacking, NULL};
    uint32_t trouble = (uint32_t)value_of(&host, result.trouble).bits;
    if (trouble)
        return (struct sb_evaluation){
            trouble & SB_NOT_SET ? host.missing : sb_trouble_text(trouble), true, NULL};
    if (term.place)
        return (struct sb_evaluation){.value = recorded_of(term.place)->datum};
    struct sb_datum datum = datum_of(&host, sb_type_of_operand(m, result), result.cells);
    datum.is_shared = m->has_read_shared;
    return (struct sb_evaluation){.value = sb_copy(arena, &datum, 1, sizeof datum)};
}

struct sb_evaluation sb_evaluate(struct sb_arena *arena, const struct sb_expression *expression,
                                 struct sb_names names)
{
    return evaluate(arena, expression, names, false);
}

struct sb_evaluation sb_evaluate_condition(struct sb_arena *arena,
                                           const struct sb_expression *condition,
                                           struct sb_names names)
{
    return evaluate(arena, condition, names, true);
}
