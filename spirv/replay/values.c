/* The results of instructions: copied, or taken from the record. */
#include "spirv/catch/operations.h"
#include "spirv/replay/replayer.h"

#define NOT_RECORDED "the trace did not record it"

void sb_forget(struct sb_cell *cells, uint32_t count, const char *why, struct sb_cause *cause)
{
    for (uint32_t i = 0; i < count; i++)
        cells[i] = (struct sb_cell){.unknown = why, cause};
}

struct sb_object_state *sb_value_of(struct sb_replayer *r, uint32_t id)
{
    id = id < r->module->id_count ? id : 0;
    struct sb_object_state *value = r->objects[id];
    if (value)
        return value;
    value = r->objects[id] = sb_alloc(r->scratch, 1, sizeof *value);
    const struct sb_inst *inst = sb_definition(r->module, id);
    const struct sb_inst *pointer = sb_is_variable(inst) ? sb_type_of(r->module, id) : NULL;
    bool is_kept = pointer && sb_is_own_memory(r->script->code, inst);
    value->type = is_kept ? sb_traced_type(r->script->code, pointer->words[3])
                          : sb_traced_type_of(r->script->code, id);
    value->cells = sb_alloc(r->scratch, value->type->scalars, sizeof *value->cells);
    sb_forget(value->cells, value->type->scalars, NOT_RECORDED, NULL);
    /* A constant that is made of others comes after them, so this ends. */
    if (inst && !sb_function_at(&r->script->flow, inst) &&
        sb_cue_of(r, inst)->making == SB_IS_MOVED)
        sb_make_value(r, inst);
    return value;
}

bool sb_index_of(struct sb_replayer *r, uint32_t id, uint32_t *index, struct sb_cause **cause)
{
    const struct sb_cell *cell = sb_value_of(r, id)->cells;
    uint64_t number = cell->unknown ? 0 : sb_as_unsigned(cell->number);
    *index = number < UINT32_MAX ? (uint32_t)number : UINT32_MAX;
    *cause = sb_join(r, *cause, cell->cause);
    return !cell->unknown;
}

void sb_take_recorded(struct sb_replayer *r, const struct sb_inst *inst, struct sb_cell *cells)
{
    const struct sb_cue *cue = sb_cue_of(r, inst);
    for (uint32_t n = 0; n < cue->entry_count; n++) {
        const struct sb_trace_entry *entry = &cue->entries[n];
        for (uint32_t i = entry->first, word = entry->word; i < entry->end; i++) {
            const struct sb_value_type *type = sb_find_scalar(entry->type, i).value_type;
            uint32_t words[2] = {0};
            for (uint32_t half = 0; half < type->words; half++, word++)
                words[half] = r->record[word / SB_VECTOR_PAYLOAD * SB_VECTOR_WORDS +
                                        word % SB_VECTOR_PAYLOAD];
            cells[i].number = sb_number_in(type, words);
            cells[i].unknown = type->words ? NULL : NOT_RECORDED;
        }
    }
}

/* Returns how many cells it has filled, of `room`. */
static uint32_t copy_cells(struct sb_replayer *r, struct sb_cell *to, uint32_t room, uint32_t from)
{
    const struct sb_object_state *value = sb_value_of(r, from);
    uint32_t count = value->type->scalars < room ? value->type->scalars : room;
    memmove(to, value->cells, count * sizeof *to);
    return count;
}

/* What is too large to keep has only a cause. */
static void merge_operands(struct sb_replayer *r, const struct sb_inst *inst,
                           struct sb_object_state *result)
{
    struct sb_cause *cause = NULL;
    struct sb_uses uses = sb_operands_of(inst);
    for (uint32_t id; sb_next_use(&uses, &id);) {
        const struct sb_object_state *operand = sb_value_of(r, id);
        cause = sb_join(r, cause, sb_cause_of_all(r, operand->cells, operand->type->scalars));
    }
    sb_forget(result->cells, result->type->scalars, NOT_RECORDED, cause);
}

void sb_copy_value(struct sb_replayer *r, struct sb_object_state *to, uint32_t from)
{
    const struct sb_object_state *value = sb_value_of(r, from);
    if (value->type->scalars == to->type->scalars)
        memmove(to->cells, value->cells, to->type->scalars * sizeof *to->cells);
    else
        sb_forget(to->cells, to->type->scalars, NOT_RECORDED,
                  sb_cause_of_all(r, value->cells, value->type->scalars));
}

static void make_constant(const struct sb_inst *inst, struct sb_object_state *result)
{
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        const struct sb_value_type *type = sb_find_scalar(result->type, i).value_type;
        uint64_t bits = inst->op == SpvOpConstant
                            ? (uint64_t)sb_word(inst, 4) << 32 | sb_word(inst, 3)
                            : inst->op == SpvOpConstantTrue;
        result->cells[i] = (struct sb_cell){{type->kind, type->width, bits},
                                            .unknown = type->words ? NULL : NOT_RECORDED};
    }
}

/* No value type if an index is past its end. */
static struct sb_part part_at(const struct sb_value_type *type, const struct sb_inst *inst,
                              uint32_t word)
{
    struct sb_part part = {.value_type = type};
    for (; word < inst->length; word++) {
        if (inst->words[word] >= part.value_type->shown)
            return (struct sb_part){0};
        uint32_t first = part.first_scalar;
        part = sb_part(part.value_type, inst->words[word]);
        part.first_scalar += first;
    }
    return part;
}

static void shuffle(struct sb_replayer *r, const struct sb_inst *inst,
                    struct sb_object_state *result)
{
    const struct sb_object_state *first = sb_value_of(r, inst->words[3]);
    const struct sb_object_state *second = sb_value_of(r, inst->words[4]);
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        uint32_t index = sb_word(inst, 5 + (size_t)i);
        if (index < first->type->scalars)
            result->cells[i] = first->cells[index];
        else if (index - first->type->scalars < second->type->scalars)
            result->cells[i] = second->cells[index - first->type->scalars];
        else
            sb_forget(&result->cells[i], 1, SB_UNSET, NULL);
    }
}

static void move(struct sb_replayer *r, const struct sb_inst *inst, struct sb_object_state *result)
{
    uint32_t count = result->type->scalars;
    struct sb_part part;
    switch (inst->op) {
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstant:
    case SpvOpConstantNull:
        make_constant(inst, result);
        break;
    case SpvOpUndef:
        sb_forget(result->cells, count, SB_UNSET_OR_GONE, NULL);
        break;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
        sb_copy_value(r, result, inst->words[3]);
        break;
    case SpvOpVectorShuffle:
        shuffle(r, inst, result);
        break;
    case SpvOpCompositeExtract:
        part = part_at(sb_value_of(r, inst->words[3])->type, inst, 4);
        if (part.value_type && part.value_type->scalars == count)
            memmove(result->cells, sb_value_of(r, inst->words[3])->cells + part.first_scalar,
                    count * sizeof *result->cells);
        break;
    case SpvOpCompositeInsert:
        sb_copy_value(r, result, inst->words[4]);
        part = part_at(result->type, inst, 5);
        if (part.value_type)
            copy_cells(r, result->cells + part.first_scalar, part.value_type->scalars,
                       inst->words[3]);
        break;
    default:
        for (uint32_t word = 3, filled = 0; word < inst->length && filled < count;
             word += inst->op != SpvOpConstantCompositeReplicateEXT)
            filled += copy_cells(r, result->cells + filled, count - filled, inst->words[word]);
    }
}

/* Only the side that was chosen is a cause. */
static void choose(struct sb_replayer *r, const struct sb_inst *inst,
                   struct sb_object_state *result)
{
    const struct sb_object_state *condition = sb_value_of(r, inst->words[3]);
    for (uint32_t i = 0; i < result->type->scalars; i++) {
        const struct sb_cell *chooses = &condition->cells[i < condition->type->scalars ? i : 0];
        struct sb_cause *cause = chooses->cause;
        for (uint32_t word = 4; word < 6; word++) {
            const struct sb_object_state *side = sb_value_of(r, inst->words[word]);
            if (i < side->type->scalars &&
                (chooses->unknown || (word == 4) == !!sb_as_unsigned(chooses->number)))
                cause = sb_join(r, cause, side->cells[i].cause);
        }
        sb_forget(&result->cells[i], 1, NOT_RECORDED, cause);
    }
}

static void compute_by_component(struct sb_replayer *r, const struct sb_inst *inst,
                                 struct sb_object_state *result)
{
    uint32_t count = result->type->scalars;
    sb_forget(result->cells, count, NOT_RECORDED, NULL);
    struct sb_uses uses = sb_operands_of(inst);
    for (uint32_t id; sb_next_use(&uses, &id);) {
        const struct sb_object_state *operand = sb_value_of(r, id);
        bool is_alike = operand->type->scalars == count;
        struct sb_cause *all =
            is_alike ? NULL : sb_cause_of_all(r, operand->cells, operand->type->scalars);
        for (uint32_t i = 0; i < count; i++)
            result->cells[i].cause =
                sb_join(r, result->cells[i].cause, is_alike ? operand->cells[i].cause : all);
    }
}

static void show(struct sb_replayer *r, const struct sb_inst *inst, struct sb_object_state *result)
{
    if (r->script->is_shown[inst->id] && !sb_cue_of(r, inst)->is_hidden)
        sb_note(r,
                (struct sb_noting){inst->op == SpvOpPhi ? SB_AS_HELD : SB_AS_SET,
                                   sb_name_of_value(r, inst->id), .type = result->type},
                result->cells);
}

void sb_make_value(struct sb_replayer *r, const struct sb_inst *inst)
{
    enum sb_making making = sb_cue_of(r, inst)->making;
    struct sb_object_state *result = sb_value_of(r, inst->id);
    if (inst->op == SpvOpLoad && making == SB_IS_MOVED)
        sb_load(r, inst);
    else if (making == SB_IS_MOVED && result->type->form != SB_FORM_OPAQUE)
        move(r, inst, result);
    else if (inst->op == SpvOpSelect)
        choose(r, inst, result);
    else if (making == SB_IS_COMPUTED &&
             sb_operation_of(r->module, inst).mixing == SB_MIXES_BY_COMPONENT)
        compute_by_component(r, inst, result);
    else
        merge_operands(r, inst, result);
    sb_take_recorded(r, inst, result->cells);
    if (making == SB_IS_READ)
        sb_read_outside(r, inst);
    show(r, inst, result);
}

void sb_run_phis(struct sb_replayer *r, const struct sb_inst *label, uint32_t from,
                 struct sb_cause *choice)
{
    const struct sb_inst *end = label + 1;
    while (end->op == SpvOpPhi || end->op == SpvOpLine || end->op == SpvOpNoLine ||
           sb_debug_op(r->module, end) != SB_NOT_DEBUG)
        end++;
    /* All take their values before any has a new one. */
    r->incoming.count = 0;
    for (const struct sb_inst *phi = label + 1; phi < end; phi++) {
        if (phi->op != SpvOpPhi)
            continue;
        struct sb_object_state next = {.type = sb_value_of(r, phi->id)->type};
        SB_RESERVE(r->scratch, r->incoming, next.type->scalars);
        next.cells = r->incoming.items + r->incoming.count;
        r->incoming.count += next.type->scalars;
        sb_forget(next.cells, next.type->scalars, SB_LOST_IN_GAP, r->cut);
        for (uint32_t word = 3; word + 1 < phi->length; word += 2)
            if (phi->words[word + 1] == from)
                sb_copy_value(r, &next, phi->words[word]);
    }
    const struct sb_cell *next = r->incoming.items;
    for (const struct sb_inst *phi = label + 1; phi < end; phi++) {
        if (phi->op != SpvOpPhi)
            continue;
        struct sb_object_state *result = sb_value_of(r, phi->id);
        for (uint32_t i = 0; i < result->type->scalars; i++) {
            result->cells[i] = *next++;
            result->cells[i].cause = sb_join(r, result->cells[i].cause, choice);
        }
        sb_settle(r, phi->id, result->type, result->cells);
        show(r, phi, result);
    }
}
