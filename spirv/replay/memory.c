/* Loads and stores. The invocation's own memory is kept here. Of any other, the record has what was
 * loaded, and a load comes from an earlier store of the invocation only if it has that one's bits.
 */
#include "spirv/catch/copies.h"
#include "spirv/catch/operations.h"
#include "spirv/replay/replayer.h"

#define MAX_LINKS 256 /* of chains and calls behind one pointer */
#define OUT_OF_BOUNDS "an index was out of bounds, or is not known"

bool sb_is_logical_pointer(const struct sb_module *module, uint32_t id)
{
    const struct sb_inst *type = sb_type_of(module, id);
    return type && type->op == SpvOpTypePointer &&
           type->words[2] != SpvStorageClassPhysicalStorageBuffer;
}

static uint32_t argument_for(const struct sb_replayer *r, const struct sb_inst *parameter)
{
    const struct sb_function *function = sb_function_at(&r->script->flow, parameter);
    const struct sb_inst *call = r->functions[function->inst->id].call;
    for (size_t i = 0; call && i < function->parameters.count; i++)
        if (function->parameters.items[i] == parameter)
            return sb_word(call, 4 + i);
    return 0;
}

static void add_indexes(struct sb_replayer *r, struct sb_pointer *pointer,
                        const struct sb_inst *chain)
{
    bool steps = chain->op == SpvOpPtrAccessChain || chain->op == SpvOpInBoundsPtrAccessChain;
    for (uint32_t word = 4; word < chain->length; word++) {
        uint32_t index = 0;
        pointer->is_lost |= !sb_index_of(r, chain->words[word], &index, &pointer->cause);
        if (steps && word == 4)
            *(pointer->depth ? &pointer->indexes[pointer->depth - 1] : &pointer->element) += index;
        else if (pointer->depth < SB_MAX_PATH_DEPTH)
            pointer->indexes[pointer->depth++] = index;
        else
            pointer->is_lost = true;
    }
}

static void find_part(struct sb_replayer *r, struct sb_pointer *pointer)
{
    const struct sb_inst *type =
        sb_definition_as(r->module, pointer->root->words[1], SpvOpTypePointer);
    if (!type || pointer->root->op != SpvOpVariable || pointer->is_lost || pointer->element)
        return;
    struct sb_part part = {.value_type = sb_traced_type(r->script->code, type->words[3])};
    for (uint32_t i = 0; i < pointer->depth; i++) {
        if (pointer->indexes[i] >= part.value_type->shown)
            return;
        uint32_t first = part.first_scalar;
        part = sb_part(part.value_type, pointer->indexes[i]);
        part.first_scalar += first;
    }
    pointer->part = part;
}

/* An index cannot have changed since its chain ran, so a pointer is worked out when it is used. */
struct sb_pointer sb_resolve(struct sb_replayer *r, uint32_t id)
{
    const struct sb_inst *chains[MAX_LINKS];
    size_t count = 0;
    const struct sb_inst *inst = sb_definition(r->module, id);
    for (int links = 0; inst; links++) {
        bool is_passed =
            inst->op == SpvOpFunctionParameter && sb_is_logical_pointer(r->module, inst->id);
        if (!is_passed && !sb_chain_base(r->module, inst))
            break;
        if (!is_passed && links < MAX_LINKS)
            chains[count++] = inst;
        inst = links < MAX_LINKS
                   ? sb_definition(r->module, is_passed ? argument_for(r, inst) : inst->words[3])
                   : NULL;
    }
    struct sb_pointer pointer = {.root = inst};
    if (!inst)
        return pointer;
    if (!sb_is_variable(inst))
        pointer.cause = sb_value_of(r, inst->id)->cells->cause;
    while (count)
        add_indexes(r, &pointer, chains[--count]);
    find_part(r, &pointer);
    return pointer;
}

static void initialize(struct sb_replayer *r, const struct sb_inst *variable,
                       struct sb_object_state *object)
{
    if (variable->length > 4)
        sb_copy_value(r, object, variable->words[4]);
    else
        sb_forget(object->cells, object->type->scalars, SB_UNSET, NULL);
    object->omissions.count = object->ties.count = 0;
}

struct sb_object_state *sb_memory_of(struct sb_replayer *r, const struct sb_inst *root)
{
    if (!root || root->op != SpvOpVariable || !sb_is_own_memory(r->script->code, root))
        return NULL;
    struct sb_object_state *object = sb_value_of(r, root->id);
    if (object->is_memory)
        return object;
    object->is_memory = true;
    initialize(r, root, object);
    struct sb_followed *global =
        sb_function_at(&r->script->flow, root) ? NULL : sb_follow_named(r, root->id);
    if (global)
        SB_PUSH(r->scratch, object->ties,
                (struct sb_tie){global, object->type, .count = object->type->scalars});
    return object;
}

void sb_start_variable(struct sb_replayer *r, const struct sb_inst *variable)
{
    struct sb_object_state *object = sb_memory_of(r, variable);
    if (object)
        initialize(r, variable, object);
}

void sb_start_globals(struct sb_replayer *r)
{
    SB_EACH (id, r->script->flow.globals) {
        const struct sb_inst *variable = sb_definition(r->module, *id);
        struct sb_object_state *object = variable->length > 4 ? sb_memory_of(r, variable) : NULL;
        struct sb_followed *global =
            object && object->ties.count ? object->ties.items->variable : NULL;
        if (global)
            sb_note(r,
                    (struct sb_noting){SB_AS_HELD, global->name, global->type, global,
                                       .is_early = true},
                    object->cells);
    }
}

static void load_own(struct sb_replayer *r, const struct sb_pointer *pointer,
                     struct sb_object_state *result)
{
    const struct sb_object_state *object = sb_memory_of(r, pointer->root);
    uint32_t count = result->type->scalars;
    if (!object || !pointer->part.value_type || pointer->part.value_type->scalars != count) {
        sb_forget(result->cells, count,
                  object ? OUT_OF_BOUNDS : "the trace does not follow that memory", pointer->cause);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        struct sb_cell cell = object->cells[pointer->part.first_scalar + i];
        cell.cause = sb_join(r, cell.cause, pointer->cause);
        SB_EACH (omission, object->omissions)
            if (omission->time > cell.time)
                cell.cause = sb_join(r, cell.cause, omission->cause);
        result->cells[i] = cell;
    }
}

void sb_load(struct sb_replayer *r, const struct sb_inst *inst)
{
    struct sb_pointer pointer = sb_resolve(r, inst->words[3]);
    load_own(r, &pointer, sb_value_of(r, inst->id));
}

struct address {
    uint64_t base;
    uint32_t element, depth, indexes[SB_MAX_PATH_DEPTH + SB_MAX_VALUE_TYPE_DEPTH];
};

/* The size of the key of one scalar behind the pointer; 0 if it has none. */
static size_t find_address(struct sb_replayer *r, const struct sb_pointer *pointer,
                           const struct sb_value_type *type, uint32_t scalar,
                           struct address *address)
{
    if (!pointer->root || pointer->is_lost)
        return 0;
    const struct sb_cell *base =
        sb_is_variable(pointer->root) ? NULL : sb_value_of(r, pointer->root->id)->cells;
    if (base && base->unknown)
        return 0;
    struct sb_scalar_place place = sb_find_scalar(type, scalar);
    *address = (struct address){base ? base->number.bits : pointer->root->id, pointer->element,
                                .depth = pointer->depth + place.depth};
    memcpy(address->indexes, pointer->indexes, pointer->depth * sizeof *pointer->indexes);
    memcpy(address->indexes + pointer->depth, place.indexes, place.depth * sizeof *place.indexes);
    return offsetof(struct address, indexes) + address->depth * sizeof *address->indexes;
}

/* Returns how many of the cells are what the invocation itself stored there. */
static uint32_t recall_stores(struct sb_replayer *r, const struct sb_pointer *pointer,
                              struct sb_object_state *result)
{
    uint32_t recalled = 0;
    for (uint32_t i = 0; r->shared && i < result->type->scalars; i++) {
        struct address address;
        size_t size = find_address(r, pointer, result->type, i, &address);
        const struct sb_cell *stored = size ? sb_table_find(r->shared, &address, size) : NULL;
        struct sb_cell *cell = &result->cells[i];
        if (!stored || stored->unknown || cell->unknown ||
            sb_as_unsigned(stored->number) != sb_as_unsigned(cell->number))
            continue;
        cell->cause = sb_join(r, cell->cause, stored->cause);
        cell->is_named = true;
        recalled++;
    }
    return recalled;
}

static uint32_t first_pointer(const struct sb_module *module, const struct sb_inst *inst)
{
    struct sb_uses uses = sb_operands_of(inst);
    for (uint32_t id; sb_next_use(&uses, &id);) {
        const struct sb_inst *type = sb_type_of(module, id);
        if (type && (type->op == SpvOpTypePointer || type->op == SpvOpTypeUntypedPointerKHR))
            return id;
    }
    return 0;
}

static void note_load(struct sb_replayer *r, const struct sb_pointer *pointer,
                      struct sb_object_state *result)
{
    if (recall_stores(r, pointer, result) == result->type->scalars)
        return;
    struct sb_noting noting = {SB_AS_INPUT, sb_name_of_pointee(r, pointer), .type = result->type};
    const struct sb_value_type *type = pointer->part.value_type;
    if (type && type->scalars == result->type->scalars && !type->reason)
        noting.variable = sb_follow_named(r, pointer->root->id);
    noting.first = noting.variable ? pointer->part.first_scalar : 0;
    sb_note(r, noting, result->cells);
}

void sb_read_outside(struct sb_replayer *r, const struct sb_inst *inst)
{
    struct sb_object_state *result = sb_value_of(r, inst->id);
    struct sb_noting noting = {SB_AS_INPUT, .type = result->type};
    uint32_t through = first_pointer(r->module, inst);
    struct sb_pointer pointer = through ? sb_resolve(r, through) : (struct sb_pointer){0};
    for (uint32_t i = 0; i < result->type->scalars; i++)
        result->cells[i].cause =
            sb_join(r, inst->op == SpvOpLoad ? NULL : result->cells[i].cause, pointer.cause);
    if ((!sb_cue_of(r, inst)->entry_count && !result->type->reason) ||
        sb_cue_of(r, inst)->is_hidden)
        return;
    if (inst->op == SpvOpLoad) {
        note_load(r, &pointer, result);
        return;
    }
    if (inst->op == SpvOpArrayLength && pointer.depth < SB_MAX_PATH_DEPTH) {
        pointer.indexes[pointer.depth++] = inst->words[4];
        noting.name = sb_format(r->scratch, "%s.length()", sb_name_of_pointee(r, &pointer));
    } else if (!sb_function_at(&r->script->flow, inst)) {
        noting.name = sb_name_of_global(r, inst);
        noting.variable = sb_follow_named(r, inst->id);
        noting.is_early = true;
    } else {
        const char *operation = sb_operation_name(r->module, inst);
        noting.name = sb_format(r->scratch, "%s(%s)",
                                strstr(operation, "Sample") && sb_uses_image(inst) &&
                                        !strstr(operation, "Query")
                                    ? "texture"
                                    : operation,
                                sb_uses_image(inst) ? sb_name_of_image(r, inst->words[3])
                                : through           ? sb_name_of_pointee(r, &pointer)
                                                    : "");
    }
    sb_note(r, noting, result->cells);
}

static void store_shared(struct sb_replayer *r, const struct sb_pointer *pointer,
                         const struct sb_object_state *value)
{
    struct sb_cell *cells = sb_copy(r->scratch, value->cells, value->type->scalars, sizeof *cells);
    for (uint32_t i = 0; i < value->type->scalars; i++)
        cells[i].cause = sb_join(r, cells[i].cause, pointer->cause);
    sb_note(r, (struct sb_noting){SB_AS_SET, sb_name_of_pointee(r, pointer), .type = value->type},
            cells);
    for (uint32_t i = 0; i < value->type->scalars; i++) {
        struct address address;
        size_t size = find_address(r, pointer, value->type, i, &address);
        if (size)
            *sb_table_slot(r->scratch, &r->shared, &address, size) = &cells[i];
    }
}

static void spoil(struct sb_replayer *r, struct sb_object_state *object, struct sb_part part,
                  const char *why, struct sb_cause *cause)
{
    part = part.value_type ? part : (struct sb_part){.value_type = object->type};
    sb_forget(object->cells + part.first_scalar, part.value_type->scalars, why, cause);
    sb_assign_tied(r, object, part, 0);
}

static void store(struct sb_replayer *r, uint32_t target, const struct sb_object_state *value,
                  uint32_t source)
{
    struct sb_pointer pointer = sb_resolve(r, target);
    struct sb_object_state *object = sb_memory_of(r, pointer.root);
    const struct sb_value_type *type = pointer.part.value_type;
    if (!object) {
        store_shared(r, &pointer, value);
        return;
    }
    if (!type || type->scalars != value->type->scalars) {
        spoil(r, object, (struct sb_part){0}, OUT_OF_BOUNDS, pointer.cause);
        return;
    }
    struct sb_cell *cells = object->cells + pointer.part.first_scalar;
    for (uint32_t i = 0; i < type->scalars; i++) {
        cells[i] = value->cells[i];
        cells[i].cause = sb_join(r, cells[i].cause, pointer.cause);
    }
    if (!sb_assign_tied(r, object, pointer.part, source)) {
        for (uint32_t i = 0; i < type->scalars; i++)
            cells[i].cause = sb_join(r, cells[i].cause, sb_deciding_cause(r));
        if (r->script->code->has_lines)
            sb_settle(r, pointer.root->id, type, cells);
        else
            sb_note(r, (struct sb_noting){SB_AS_SET, sb_name_of_pointee(r, &pointer), .type = type},
                    cells);
    }
    for (uint32_t i = 0; i < type->scalars; i++)
        cells[i].time = r->time;
}

static void copy_memory(struct sb_replayer *r, const struct sb_inst *inst)
{
    struct sb_traced_code *code = r->script->code;
    struct sb_object_state value = {
        .type = sb_traced_type(code, sb_pointee_of(r->module, inst->words[2]))};
    value.cells = sb_alloc(r->scratch, value.type->scalars, sizeof *value.cells);
    struct sb_pointer pointer = sb_resolve(r, inst->words[2]);
    load_own(r, &pointer, &value);
    if (!sb_is_own_memory(code, sb_path_of(r->module, inst->words[2]).root)) {
        sb_take_recorded(r, inst, value.cells);
        note_load(r, &pointer, &value);
    }
    store(r, inst->words[1], &value, 0);
}

static void write_image(struct sb_replayer *r, const struct sb_inst *inst)
{
    const struct sb_object_state *place = sb_value_of(r, inst->words[2]);
    const struct sb_object_state *texel = sb_value_of(r, inst->words[3]);
    const char *name = sb_name_of_image(r, inst->words[1]);
    for (uint32_t i = 0; i < place->type->scalars; i++)
        name = sb_format(
            r->scratch, "%s%s%s", name, i ? ", " : "[",
            place->cells[i].unknown
                ? "?"
                : sb_format(r->scratch, "%lld", (long long)sb_as_signed(place->cells[i].number)));
    sb_note(r,
            (struct sb_noting){SB_AS_SET, sb_format(r->scratch, "%s]", name), .type = texel->type},
            sb_copy(r->scratch, texel->cells, texel->type->scalars, sizeof *texel->cells));
}

void sb_write(struct sb_replayer *r, const struct sb_inst *inst)
{
    if (inst->op == SpvOpStore) {
        store(r, inst->words[1], sb_value_of(r, inst->words[2]), inst->words[2]);
    } else if (inst->op == SpvOpCopyMemory) {
        copy_memory(r, inst);
    } else if (inst->op == SpvOpImageWrite) {
        write_image(r, inst);
    } else if (inst->op != SpvOpLoad && !sb_chain_base(r->module, inst)) {
        /* Any word of an instruction that is newer than we are may be a pointer. */
        struct sb_uses uses =
            sb_opcode(inst->op) ? sb_operands_of(inst) : (struct sb_uses){inst, "I", 1};
        for (uint32_t id; sb_next_use(&uses, &id);) {
            struct sb_pointer pointer =
                sb_is_logical_pointer(r->module, id) ? sb_resolve(r, id) : (struct sb_pointer){0};
            struct sb_object_state *object = sb_memory_of(r, pointer.root);
            if (object && object->type->words)
                spoil(r, object, pointer.part, "traces do not follow the instruction that set it",
                      inst->id ? sb_value_of(r, inst->id)->cells->cause : NULL);
        }
    }
}

static void note_output(struct sb_replayer *r, struct sb_pointer pointer)
{
    find_part(r, &pointer);
    struct sb_object_state value = {.type = pointer.part.value_type};
    if (!value.type)
        return;
    value.cells = sb_alloc(r->scratch, value.type->scalars, sizeof *value.cells);
    load_own(r, &pointer, &value);
    bool is_written = !pointer.depth;
    for (uint32_t i = 0; i < value.type->scalars; i++)
        is_written = is_written || !value.cells[i].unknown || value.cells[i].cause;
    if (is_written)
        sb_note(
            r,
            (struct sb_noting){SB_AS_OUTPUT, sb_name_of_pointee(r, &pointer), .type = value.type},
            value.cells);
}

void sb_note_outputs(struct sb_replayer *r)
{
    SB_EACH (id, r->script->flow.globals) {
        const struct sb_inst *root = sb_definition(r->module, *id);
        const struct sb_object_state *object =
            sb_word(root, 3) == SpvStorageClassOutput ? sb_memory_of(r, root) : NULL;
        const struct sb_followed *variable = object ? sb_follow_named(r, *id) : NULL;
        if (variable && !variable->is_anonymous)
            note_output(r, (struct sb_pointer){.root = root});
        for (uint32_t i = 0; variable && variable->is_anonymous && i < object->type->shown; i++)
            note_output(r, (struct sb_pointer){root, .depth = 1, .indexes = {i}});
    }
}
