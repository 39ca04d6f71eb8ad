/* The emitter's reads of a view's variables, whose scalars may each be held by another id. */
#include "spirv/expr/emitter.h"
#include "spirv/variables/loads.h"

/* An index that is not constant picks among elements that lie `stride` scalars apart. */
struct choice {
    const struct choice *outer;
    uint32_t index, count, stride;
};

struct held {
    struct sb_place place;
    const struct sb_view *view;
    const struct sb_variable *variable;
    struct sb_part part;
    const struct choice *choice;
    uint32_t trouble; /* of its indexes */
};

static const struct held *held_of(const struct sb_place *place)
{
    return (const struct held *)(const void *)place;
}

static uint32_t trouble_if_unset(struct sb_emitter *e, const struct sb_view *view,
                                 const struct sb_scalar_source *scalar)
{
    struct sb_builder *b = e->b;
    if (!scalar->if_unset)
        return 0;
    uint32_t type = sb_uint_type(b);
    uint32_t flags = SB_VALUE(b, SpvOpLoad, type, view->holders.items[scalar->flag_holder].id);
    uint32_t flag = SB_VALUE(b, SpvOpBitwiseAnd, type, flags, sb_uint(b, 1U << scalar->flag_bit));
    return sb_trouble_unless(&e->m, sb_test(b, SpvOpINotEqual, flag, sb_uint(b, 0)), SB_NOT_SET);
}

/* A plain constant needs no code, and no room in a record. 0 for anything else. */
static uint32_t cell_of_constant(struct sb_emitter *e, uint32_t id,
                                 const struct sb_scalar_place *place, struct sb_number type)
{
    const struct sb_inst *inst = sb_definition(e->b->module, id);
    for (uint32_t i = 0; inst && inst->op == SpvOpConstantComposite && i < place->depth; i++)
        inst = sb_definition(e->b->module, sb_word(inst, 3 + (size_t)place->indexes[i]));
    if (inst && (inst->op == SpvOpConstantTrue || inst->op == SpvOpConstantFalse))
        return sb_cell_of(&e->m, type, inst->op == SpvOpConstantTrue);
    bool is_plain = inst && inst->op == SpvOpConstant && place->value_type->width >= 32 &&
                    type.kind != SB_BOOL && type.kind != SB_ADDRESS;
    return is_plain ? sb_cell_of(&e->m, type, (uint64_t)sb_word(inst, 4) << 32 | inst->words[3])
                    : 0;
}

static struct sb_operand read_scalar(struct sb_emitter *e, const struct held *held, uint32_t number)
{
    const struct sb_scalar_source *scalar = &held->variable->scalars[number];
    if (scalar->unavailable || scalar->currency == SB_MAY_BE_STALE)
        return sb_lack(&e->m, held->variable->name,
                       scalar->unavailable ? scalar->unavailable : SB_STALE);
    if (scalar->currency == SB_LIKELY_CURRENT)
        e->unproved = held->variable->name;
    const struct sb_holder *holder = &held->view->holders.items[scalar->holder];
    struct sb_scalar_place place = sb_find_scalar(holder->value_type, scalar->scalar);
    struct sb_number type = sb_widened_type(place.value_type, held->part.value_type->kind);
    if (type.kind == SB_ADDRESS && held->choice)
        return sb_refuse(&e->m, "%s holds pointers, so its index must be a plain number",
                         held->variable->name);

    /* One cell for each scalar lets the hints see two tests of it. */
    uint32_t *cell =
        SB_MEMO(e->m.arena, &e->reads, uint32_t, holder->id, scalar->scalar, type.kind);
    if (!*cell && held->view != e->view)
        *cell = cell_of_constant(e, holder->id, &place, type);
    if (!*cell)
        *cell = sb_widen(e->b, place.value_type, type,
                         sb_load_scalar(e->b, holder, holder->id, &place));
    return (struct sb_operand){type, .count = 1, .cells = {*cell},
                               .trouble = trouble_if_unset(e, held->view, scalar)};
}

static struct sb_operand read_chosen(struct sb_emitter *e, const struct held *held, uint32_t scalar,
                                     const struct choice *choice)
{
    if (!choice)
        return read_scalar(e, held, scalar);
    struct sb_machine *m = &e->m;
    struct sb_operand result = read_chosen(e, held, scalar, choice->outer);
    for (uint32_t i = 1; i < choice->count && !m->fault; i++) {
        struct sb_operand other = read_chosen(e, held, scalar + i * choice->stride, choice->outer);
        uint32_t picked = SB_OPERATE(m, SpvOpIEqual, SB_TRUTH, choice->index, sb_uint(e->b, i));
        result.cells[0] =
            SB_OPERATE(m, SpvOpSelect, result.type, picked, other.cells[0], result.cells[0]);
        result.trouble = sb_choose_trouble(m, picked, other.trouble, result.trouble);
    }
    return result;
}

static struct sb_operand read_place(struct sb_machine *m, const struct sb_place *place)
{
    const struct held *held = held_of(place);
    struct sb_operand result =
        read_chosen(sb_emitter_of(m), held, held->part.first_scalar, held->choice);
    result.trouble = sb_join_troubles(m, result.trouble, held->trouble);
    return result;
}

static const char *member_name(struct sb_machine *m, const struct sb_place *place, uint32_t index)
{
    (void)m;
    return held_of(place)->part.value_type->members[index].name;
}

static const struct sb_place *keep(struct sb_machine *m, struct held held)
{
    const struct sb_value_type *type = held.part.value_type;
    held.place = (struct sb_place){
        held.place.kind, held.variable->name,        type->form, type->name, type->length,
        type->shown,     .unavailable = type->reason};
    return sb_copy(m->arena, &held, 1, sizeof held);
}

static const struct sb_place *part(struct sb_machine *m, const struct sb_place *place,
                                   struct sb_operand index)
{
    struct held held = *held_of(place);
    const struct sb_value_type *whole = held.part.value_type;
    if (!index.is_literal && whole->shown < whole->length) {
        sb_refuse(m, "only the first %u parts of %.80s can be reached", whole->shown, whole->name);
        return NULL;
    }
    if (!index.is_literal) {
        struct choice choice = {held.choice, index.cells[0], whole->length,
                                whole->element->scalars};
        held.choice = sb_copy(m->arena, &choice, 1, sizeof choice);
        uint32_t fits = SB_OPERATE(m, SpvOpULessThan, SB_TRUTH, choice.index,
                                   sb_cell_of(m, SB_WORD, choice.count));
        held.trouble = sb_join_troubles(m, sb_join_troubles(m, held.trouble, index.trouble),
                                        sb_trouble_unless(m, fits, SB_BAD_INDEX));
    }
    uint32_t first = held.part.first_scalar;
    held.part = sb_part(whole, index.is_literal ? (uint32_t)index.type.bits : 0);
    held.part.first_scalar += first;
    return keep(m, held);
}

const struct sb_place *sb_held_place(struct sb_emitter *e, const struct sb_view *view,
                                     const struct sb_variable *variable)
{
    static const struct sb_place_kind kind = {member_name, part, read_place, NULL, false};
    return keep(
        &e->m,
        (struct held){{.kind = &kind}, view, variable, .part.value_type = variable->value_type});
}
