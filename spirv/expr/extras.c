#include "spirv/expr/extras.h"

#include "spirv/expr/emitter.h"

#define MAX_GLOBALS 64
#define MAX_PARTS 2048 /* of one list, with those that have no value */
#define ROOM_FOR_SHOWN 512

/* How many elements of an array are taken. */
#define SHOWN_ELEMENTS 32
#define GLOBAL_ELEMENTS 8
#define BULK_ELEMENTS 4 /* of a runtime array, or one that others write */

struct taking {
    struct sb_emitter e;
    struct sb_arena *lasting;
    struct sb_emitted_extras result;
    uint32_t room, parts;
    bool is_shown;
    struct sb_memo words; /* by cell */
};

static bool is_full(const struct taking *c)
{
    return c->result.words.count >= c->room || c->parts >= MAX_PARTS;
}

static uint32_t word_for(struct taking *c, uint32_t cell, struct sb_number type)
{
    struct sb_machine *m = &c->e.m;
    uint32_t *word = SB_MEMO(m->arena, &c->words, uint32_t, cell, type.width);
    if (!cell || *word)
        return *word;
    *word = 1 + (uint32_t)c->result.words.count;
    if (type.kind == SB_ADDRESS) {
        struct sb_builder *b = c->e.b;
        SB_PUSH(m->arena, c->result.words,
                SB_VALUE(b, SpvOpCompositeExtract, sb_uint_type(b), cell, 0));
        cell = SB_VALUE(b, SpvOpCompositeExtract, sb_uint_type(b), cell, 1);
    } else if (type.width == 64) {
        SB_PUSH(m->arena, c->result.words, SB_OPERATE(m, SB_LOW_WORD, SB_WORD, cell));
        cell = SB_OPERATE(m, SB_HIGH_WORD, SB_WORD, cell);
    } else if (type.kind == SB_BOOL) {
        cell = sb_choose(c->e.b, cell, sb_uint(c->e.b, 1), sb_uint(c->e.b, 0));
    } else if (type.kind == SB_FLOAT) {
        cell = SB_OPERATE(m, SpvOpBitcast, SB_WORD, cell);
    }
    SB_PUSH(m->arena, c->result.words, cell);
    return *word;
}

static struct sb_extra take_cells(struct taking *c, struct sb_named_type type,
                                  const uint32_t *cells)
{
    struct sb_extra node = {.datum = {.form = type.vectors          ? SB_FORM_ARRAY
                                              : type.components > 1 ? SB_FORM_VECTOR
                                                                    : SB_FORM_SCALAR,
                                      .type = sb_write_type_name(c->lasting, type),
                                      .may_be_stale = c->e.unproved}};
    if (node.datum.form == SB_FORM_SCALAR) {
        node.datum.number = type.scalar;
        if (!sb_constant_bits(&c->e.hints, *cells, &node.datum.number.bits))
            node.value_word = word_for(c, *cells, type.scalar);
        return node;
    }
    struct sb_named_type inner = {type.scalar, type.vectors ? type.components : 1, 0, type.dialect};
    for (size_t i = 0; i < (type.vectors ? type.vectors : type.components); i++)
        SB_PUSH(c->lasting, node.parts, take_cells(c, inner, cells + i * inner.components));
    return node;
}

/* Takes the machine's fault as the reason why there is no value, so that the rest can go on. */
static struct sb_extra take_fault(struct taking *c, const struct sb_place *place)
{
    struct sb_machine *m = &c->e.m;
    struct sb_extra node = {
        .datum = {.form = SB_FORM_SCALAR,
                  .type = place ? sb_copy_string(c->lasting, place->type) : "?",
                  .unavailable =
                      sb_copy_string(c->lasting, place && m->lacking ? m->lacking : m->fault)}};
    m->fault = m->lacking = NULL;
    return node;
}

static struct sb_extra take_value(struct taking *c, struct sb_term term, bool needs_trouble)
{
    struct sb_machine *m = &c->e.m;
    struct sb_operand value = sb_read_result(m, term);
    if (m->fault)
        return take_fault(c, term.place);
    struct sb_extra node = take_cells(c, sb_type_of_operand(m, value), value.cells);
    if (term.place)
        node.datum.type = sb_copy_string(c->lasting, term.place->type);
    node.trouble_word = needs_trouble ? word_for(c, value.trouble, SB_WORD) : 0;
    return node;
}

/* Within an array that was measured, the length says which elements have values. */
static struct sb_extra take_place(struct taking *c, const struct sb_place *place,
                                  bool needs_trouble)
{
    struct sb_machine *m = &c->e.m;
    c->parts++;
    if (place && place->needs_index)
        sb_lack(m, place->variable,
                "it is an array of descriptors; a breakpoint's `show` takes one");
    else if (place && place->unavailable)
        sb_lack(m, place->variable, place->unavailable);
    if (m->fault || !place)
        return take_fault(c, place);
    if (place->form == SB_FORM_SCALAR ||
        (place->form != SB_FORM_OPAQUE && place->kind->reads_whole && sb_is_readable(place)))
        return take_value(c, (struct sb_term){.place = place}, needs_trouble);

    struct sb_extra node = {
        .datum = {.form = place->form, .type = sb_copy_string(c->lasting, place->type)}};
    if (place->form == SB_FORM_OPAQUE) {
        node.datum.unavailable = "its type is opaque";
        return node;
    }
    bool is_bulk =
        !c->is_shown && place->form == SB_FORM_ARRAY && (place->is_shared || !place->length);
    uint32_t most = place->form == SB_FORM_STRUCT ? UINT32_MAX
                    : c->is_shown                 ? SHOWN_ELEMENTS
                    : is_bulk                     ? BULK_ELEMENTS
                                                  : GLOBAL_ELEMENTS;
    if (place->length) {
        most = most < place->reachable ? most : place->reachable;
    } else {
        struct sb_operand length = place->kind->length(m, place);
        if (m->fault)
            return take_fault(c, place);
        node.length_word = word_for(c, length.cells[0], SB_WORD);
        node.trouble_word = word_for(c, length.trouble, SB_WORD);
        needs_trouble = false;
    }

    for (uint32_t i = 0; i < most && (!i || !is_full(c) || sb_is_readable(place)); i++) {
        const struct sb_place *inner = place->kind->part(m, place, sb_literal_word(i));
        /* The first of many records, such as particles, are seldom this invocation's. */
        if (is_bulk && inner && inner->form == SB_FORM_STRUCT &&
            (i || c->e.proof == SB_BY_EARLIER_ACCESSES))
            break;
        struct sb_extra part = take_place(c, inner, needs_trouble);
        if (place->form == SB_FORM_STRUCT)
            part.datum.name = sb_copy_string(c->lasting, place->kind->member_name(m, place, i));
        SB_PUSH(c->lasting, node.parts, part);
    }

    node.datum.cut = place->length ? place->length - (uint32_t)node.parts.count : 0;
    return node;
}

static void add_term(struct taking *c, const char *name, struct sb_term term)
{
    struct sb_machine *m = &c->e.m;
    struct sb_extra node = m->fault     ? take_fault(c, NULL)
                           : term.place ? take_place(c, term.place, true)
                                        : take_value(c, term, true);
    node.datum.name = sb_copy_string(c->lasting, name);
    node.datum.is_shared = m->has_read_shared;
    SB_PUSH(c->lasting, c->result.list, node);
    m->has_read_shared = false;
    c->e.unproved = NULL;
}

struct sb_emitted_extras sb_emit_shown(struct sb_entry_inputs *inputs, struct sb_arena *lasting,
                                       struct sb_shown_expressions shown,
                                       const struct sb_view *view)
{
    struct taking c = {sb_new_emitter(inputs, view, SB_BY_LOCAL_VALUES), lasting,
                       .room = ROOM_FOR_SHOWN, .is_shown = true};
    struct sb_machine *m = &c.e.m;
    const enum sb_dialect dialect = m->dialect;
    SB_EACH (expression, shown) {
        m->dialect = dialect;
        struct sb_term term = sb_run_expression(m, expression->tree);
        if (!term.place)
            term.operand = sb_read_result(m, term);
        const char *fault = m->fault                                ? m->fault
                            : term.place && term.place->unavailable ? term.place->unavailable
                                                                    : NULL;
        if (fault)
            SB_PUSH(m->arena, c.result.faults,
                    sb_format(m->arena, "cannot show %s: %s", expression->text, fault));
        add_term(&c, expression->text, term);
    }
    return c.result;
}

static bool is_named_on(const struct sb_flow *flow, const struct sb_external *external,
                        const struct sb_inst *before, uint32_t line)
{
    struct sb_accesses accesses = sb_accesses_of(flow, external->inst->id);
    SB_EACH (access, accesses) {
        if (sb_line_at(flow, access->inst) != line ||
            sb_function_at(flow, access->inst) != sb_function_at(flow, before))
            continue;
        uint32_t member = 0;
        if (external->member == SB_NO_MEMBER ||
            (sb_constant_value(flow->constants,
                               sb_path_of(flow->module, access->pointer).indexes[0], &member) &&
             member == external->member))
            return true;
    }
    return false;
}

/* What the line names, then specialization constants and inputs, and then the rest. */
static int rank_of(const struct sb_flow *flow, const struct sb_external *external,
                   struct sb_globals_request request)
{
    if (is_named_on(flow, external, request.point->before, request.line))
        return 0;
    bool is_plain =
        external->storage == SpvStorageClassMax && external->inst->op < SpvOpSpecConstantTrue;
    return is_plain ? 3
           : external->storage == SpvStorageClassMax || external->storage == SpvStorageClassInput
               ? 1
               : 2;
}

struct sb_emitted_extras sb_emit_globals(struct sb_entry_inputs *inputs, struct sb_arena *lasting,
                                         struct sb_globals_request request)
{
    const struct sb_view view = {.point = request.point};
    struct taking c = {
        sb_new_emitter(inputs, &view,
                       request.adds_no_cost ? SB_BY_EARLIER_ACCESSES : SB_BY_ALL_ACCESSES),
        lasting, .room = request.room};
    const struct sb_externals *externals = c.e.externals;
    int *ranks = sb_alloc(inputs->b->arena, externals->count, sizeof *ranks);
    for (size_t i = 0; request.room && i < externals->count; i++)
        ranks[i] = externals->items[i].is_listed
                       ? rank_of(externals->flow, &externals->items[i], request)
                       : 0;
    for (int rank = 0; rank <= 3; rank++) {
        SB_EACH (external, *externals) {
            if (!external->is_listed || ranks[external - externals->items] != rank)
                continue;
            if (rank == 3) /* these take no words */
                c.room = (uint32_t)c.result.words.count + 1;
            if (is_full(&c) || c.result.list.count == MAX_GLOBALS)
                c.result.omitted++;
            else
                add_term(&c, external->name,
                         (struct sb_term){.place = sb_place_of_external(&c.e, external)});
        }
    }
    return c.result;
}
