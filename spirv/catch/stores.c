/* The nodes of variables, parameters and results. Nothing is recursive, so each has one shadow, and
 * a call copies those of its arguments in and out. */
#include "spirv/catch/copies.h"
#include "spirv/catch/graph.h"

/* False if an index is not constant, or past its end. */
static bool follow(const struct sb_graph *graph, const struct sb_path *path, struct sb_spot *spot)
{
    bool is_constant = true;
    for (uint32_t i = 0; i < path->depth && spot->value_type->shown; i++) {
        uint32_t index = 0;
        if (!sb_constant_value(graph->finder->flow->constants, path->indexes[i], &index) ||
            index >= spot->value_type->shown) {
            is_constant = false;
            index = 0;
        }
        struct sb_part part = sb_part(spot->value_type, index);
        spot->offset += part.first_scalar;
        spot->value_type = part.value_type;
    }
    return is_constant;
}

struct sb_spot sb_spot_of(struct sb_graph *graph, uint32_t pointer)
{
    struct sb_path path = sb_path_of(graph->finder->module, pointer);
    struct sb_store *store = path.root ? graph->stores[path.root->id] : NULL;
    if (!store)
        return (struct sb_spot){0};
    struct sb_spot spot = {store, .value_type = store->value_type};
    spot.pointer = follow(graph, &path, &spot) ? 0 : pointer;
    return spot;
}

static void add_store(struct sb_graph *graph, uint32_t id, struct sb_store store)
{
    struct sb_arena *arena = graph->finder->scratch;
    if (!store.value_type)
        return;
    store.cell = (uint32_t)graph->nodes.count;
    store.set_by = sb_alloc(arena, store.value_type->scalars + 1, sizeof(struct sb_inst *));
    for (uint32_t i = 0; i < (store.is_indexed ? 1 : store.value_type->scalars); i++)
        sb_add_node(
            graph,
            (struct sb_node){.kind = SB_NODE_CELL,
                             .is_float = store.is_indexed || sb_is_float_at(store.value_type, i)},
            NULL, 0);
    graph->stores[id] = sb_copy(arena, &store, 1, sizeof store);
}

static const struct sb_inst *parameter_for(const struct sb_graph *graph, const struct sb_inst *call,
                                           uint32_t word)
{
    const struct sb_function *callee = sb_callee(graph->finder->flow, call);
    return callee && word - 4 < callee->parameters.count ? callee->parameters.items[word - 4]
                                                         : NULL;
}

/* NULL unless what the OpCopyMemory copies can be tested. */
static const struct sb_value_type *copied_type(struct sb_finder *finder, const struct sb_inst *copy)
{
    uint32_t source = copy->words[2];
    return sb_can_load_again(finder->module, finder->decorations, finder->entry->model, source)
               ? sb_shadowed_type(finder, sb_pointee_of(finder->module, source))
               : NULL;
}

/* It has none if something other than loads, stores, such copies and calls may change it. */
static void add_variable(struct sb_graph *graph, const struct sb_inst *root)
{
    struct sb_finder *finder = graph->finder;
    const struct sb_inst *type = sb_definition_as(finder->module, root->words[1], SpvOpTypePointer);
    SpvStorageClass storage = type ? type->words[2] : SpvStorageClassMax;
    bool is_output = storage == SpvStorageClassOutput && !sb_shares_outputs(finder->entry->model);
    if (storage != SpvStorageClassFunction && storage != SpvStorageClassPrivate && !is_output)
        return;
    struct sb_store store = {.value_type = sb_shadowed_type(finder, type->words[3])};
    struct sb_accesses accesses = sb_accesses_of(finder->flow, root->id);
    size_t writes = 0;
    for (size_t i = 0; store.value_type && i < accesses.count; i++) {
        const struct sb_access *access = &accesses.items[i];
        const struct sb_inst *inst = access->inst;
        struct sb_path path = sb_path_of(finder->module, access->pointer);
        store.is_indexed |=
            !follow(graph, &path, &(struct sb_spot){.value_type = store.value_type});
        if (inst->op == SpvOpStore && access->word == 1) {
            store.only_store = path.depth ? NULL : inst;
            writes++;
        } else if (inst->op == SpvOpFunctionCall && parameter_for(graph, inst, access->word)) {
            const struct sb_store *passed =
                graph->stores[parameter_for(graph, inst, access->word)->id];
            writes += !passed || passed->is_written ? 2 : 0;
        } else if (inst->op == SpvOpCopyMemory &&
                   (access->word == 2 || copied_type(finder, inst))) {
            writes += access->word == 1 ? 2 : 0;
        } else if (inst->op != SpvOpLoad) {
            return;
        }
    }
    store.is_written = writes;
    store.is_output = is_output && !store.is_indexed;
    if (writes != 1 || root->op != SpvOpVariable || storage != SpvStorageClassFunction)
        store.only_store = NULL;
    add_store(graph, root->id, store);
}

void sb_find_stores(struct sb_graph *graph)
{
    struct sb_finder *finder = graph->finder;
    const struct sb_flow *flow = finder->flow;
    graph->stores = sb_alloc(finder->scratch, finder->module->id_count, sizeof(struct sb_store *));
    /* Callees first, to know which arguments they write. */
    for (size_t i = flow->sorted.count; i--;) {
        const struct sb_function *function = flow->sorted.items[i];
        for (const struct sb_inst *inst = function->inst; inst <= function->end; inst++) {
            bool is_passed = inst->op == SpvOpFunction || inst->op == SpvOpFunctionParameter;
            if (is_passed && function->has_unknown_callers)
                continue;
            if (is_passed && sb_shadowed_type(finder, inst->words[1]))
                add_store(
                    graph, inst->id,
                    (struct sb_store){.value_type = sb_shadowed_type(finder, inst->words[1])});
            else if (inst->op == SpvOpFunctionParameter || inst->op == SpvOpVariable)
                add_variable(graph, inst);
        }
    }
    SB_EACH (id, flow->globals)
        add_variable(graph, sb_definition(finder->module, *id));
    const struct sb_function *entry = flow->function_by_id[finder->entry->function];
    graph->first_call = entry->calls.count ? entry->calls.items[0] : entry->end;
}

static struct sb_spot whole(struct sb_store *store)
{
    return (struct sb_spot){store, .value_type = store ? store->value_type : NULL};
}

/* `nodes` has one for each scalar, or is NULL for all to get `otherwise`. */
static void write(struct sb_graph *graph, struct sb_spot spot, const uint32_t *nodes,
                  uint32_t otherwise, bool is_before)
{
    const struct sb_spot *kept = sb_copy(graph->finder->scratch, &spot, 1, sizeof spot);
    for (uint32_t i = 0; spot.store && i < spot.value_type->scalars; i++) {
        uint32_t input = sb_used_node(graph, nodes ? nodes[i] : otherwise);
        sb_add_node(graph,
                    (struct sb_node){.scalar = i,
                                     .kind = SB_NODE_WRITE,
                                     .spot = kept,
                                     .is_float = sb_is_float_at(spot.value_type, i),
                                     .is_before = is_before},
                    &input, 1);
    }
}

/* NULL unless the value fills the spot. */
static const uint32_t *nodes_for(struct sb_graph *graph, struct sb_spot spot, uint32_t id)
{
    const struct sb_value_type *value_type = sb_shadowed_type_of(graph->finder, id);
    bool fits = spot.store && value_type && value_type->scalars == spot.value_type->scalars;
    return fits ? sb_nodes_of(graph, id) : NULL;
}

static bool has_run(const struct sb_graph *graph, const struct sb_inst *store)
{
    const struct sb_flow *flow = graph->finder->flow;
    return store && sb_precedes(flow->dominators, store, graph->inst);
}

/* Of a global: the entry point stores to it before it calls anything. */
static bool is_set_at_start(const struct sb_graph *graph, const struct sb_inst *store)
{
    const struct sb_flow *flow = graph->finder->flow;
    const struct sb_function *entry = flow->function_by_id[graph->finder->entry->function];
    const struct sb_block *block = store ? sb_block_of(flow->dominators, store) : NULL;
    return block && store > entry->inst && store < graph->first_call && block->immediate &&
           !block->immediate->label && sb_function_at(flow, graph->inst) != entry;
}

static const uint32_t *read(struct sb_graph *graph, struct sb_spot spot, struct sb_node like)
{
    const struct sb_store *store = spot.store;
    if (store->stored && !spot.pointer && has_run(graph, store->only_store))
        return store->stored + spot.offset;
    uint32_t *nodes = sb_alloc(graph->finder->scratch, spot.value_type->scalars, sizeof *nodes);
    like.kind = SB_NODE_READ;
    like.spot = sb_copy(graph->finder->scratch, &spot, 1, sizeof spot);
    for (uint32_t i = 0; i < spot.value_type->scalars; i++) {
        const struct sb_inst *set_by =
            store->set_by[spot.pointer ? store->value_type->scalars : spot.offset + i];
        like.scalar = i;
        like.is_float = sb_is_float_at(spot.value_type, i);
        like.is_set = has_run(graph, set_by) || is_set_at_start(graph, set_by);
        nodes[i] = sb_add_node(graph, like, (uint32_t[]){sb_cell_at(&spot, i)}, 1);
    }
    return nodes;
}

static void start_variable(struct sb_graph *graph, const struct sb_inst *variable)
{
    struct sb_spot spot = whole(graph->stores[variable->id]);
    bool may_be_unset = variable->length < 5 && variable->words[3] != SpvStorageClassOutput;
    write(graph, spot, nodes_for(graph, spot, sb_word(variable, 4)),
          may_be_unset ? SB_UNSET_MEMORY : SB_CLEAN, true);
}

void sb_add_prologue(struct sb_graph *graph, const struct sb_function *function)
{
    const struct sb_finder *finder = graph->finder;
    if (function->inst->id == finder->entry->function)
        SB_EACH (id, finder->flow->globals)
            start_variable(graph, sb_definition(finder->module, *id));
    for (const struct sb_inst *inst = function->inst; inst < graph->inst; inst++) {
        if (inst->op == SpvOpVariable)
            start_variable(graph, inst);
        else if (inst->op == SpvOpFunctionParameter && graph->stores[inst->id] &&
                 sb_shadowed_type_of(graph->finder, inst->id))
            graph->by_id[inst->id] = read(graph, whole(graph->stores[inst->id]),
                                          (struct sb_node){.value = inst->id, .is_before = true});
    }
}

static bool is_always_finite(const struct sb_finder *finder, uint32_t pointer)
{
    const struct sb_inst *root = sb_path_of(finder->module, pointer).root;
    uint32_t builtin = SpvBuiltInMax;
    if (root)
        sb_find_decoration(finder->decorations, root->id, SB_NO_MEMBER, SpvDecorationBuiltIn,
                           &builtin);
    return builtin == SpvBuiltInFragCoord || builtin == SpvBuiltInPointCoord ||
           builtin == SpvBuiltInTessCoord || builtin == SpvBuiltInSamplePosition;
}

/* A result whose memory has no shadow is tested as it comes in. */
static void add_read(struct sb_graph *graph, struct sb_spot spot, struct sb_node like)
{
    const struct sb_inst *inst = graph->inst;
    like.value = inst->id;
    if (spot.store &&
        spot.value_type->scalars == sb_shadowed_type_of(graph->finder, inst->id)->scalars)
        graph->by_id[inst->id] = read(graph, spot, like);
    else
        sb_add_results(graph, (struct sb_node){.kind = SB_NODE_RESULT, .role = SB_ENTERS},
                       SB_CLEAN);
}

void sb_add_load(struct sb_graph *graph)
{
    uint32_t pointer = graph->inst->words[3];
    if (!is_always_finite(graph->finder, pointer))
        add_read(graph, sb_spot_of(graph, pointer), (struct sb_node){.is_load = true});
}

static void note_set(struct sb_graph *graph, const struct sb_inst **set_by)
{
    if (!has_run(graph, *set_by) && !is_set_at_start(graph, *set_by))
        *set_by = graph->inst;
}

static void assign(struct sb_graph *graph, struct sb_spot spot, const uint32_t *nodes)
{
    struct sb_store *store = spot.store;
    write(graph, spot, nodes, SB_CLEAN, false);
    if (store->only_store == graph->inst)
        store->stored = nodes;
    for (uint32_t i = 0; !spot.pointer && i < spot.value_type->scalars; i++)
        note_set(graph, &store->set_by[spot.offset + i]);
    if (!spot.pointer && spot.value_type->scalars == store->value_type->scalars)
        note_set(graph, &store->set_by[store->value_type->scalars]);
}

void sb_add_store(struct sb_graph *graph)
{
    const struct sb_inst *inst = graph->inst;
    struct sb_spot spot = sb_spot_of(graph, inst->words[1]);
    if (spot.store)
        assign(graph, spot, nodes_for(graph, spot, inst->words[2]));
}

/* They stand before the copy, and have its source for their value. */
static const uint32_t *copied_nodes(struct sb_graph *graph, const struct sb_value_type *value_type)
{
    uint32_t source = graph->inst->words[2];
    struct sb_spot spot = sb_spot_of(graph, source);
    struct sb_node like = {.value = source, .is_before = true};
    like.is_load = spot.store && spot.value_type->scalars == value_type->scalars;
    if (like.is_load)
        return read(graph, spot, like);
    like.kind = SB_NODE_RESULT;
    like.role = SB_ENTERS;
    uint32_t *nodes = sb_alloc(graph->finder->scratch, value_type->scalars, sizeof *nodes);
    for (uint32_t i = 0; i < value_type->scalars && !is_always_finite(graph->finder, source); i++) {
        like.scalar = i;
        like.is_float = sb_is_float_at(value_type, i);
        nodes[i] = sb_add_node(graph, like, NULL, 0);
    }
    return nodes;
}

void sb_add_copy(struct sb_graph *graph)
{
    const struct sb_value_type *value_type = copied_type(graph->finder, graph->inst);
    const uint32_t *nodes = value_type ? copied_nodes(graph, value_type) : NULL;
    sb_add_copy_escapes(graph, value_type, nodes);
    struct sb_spot spot = sb_spot_of(graph, graph->inst->words[1]);
    if (spot.store)
        assign(graph, spot,
               value_type && value_type->scalars == spot.value_type->scalars ? nodes : NULL);
}

static bool are_alike(struct sb_spot one, struct sb_spot other)
{
    return one.store && other.store && one.value_type->scalars == other.value_type->scalars;
}

static void pass_in(struct sb_graph *graph, uint32_t argument, struct sb_spot parameter)
{
    struct sb_spot given = sb_spot_of(graph, argument);
    const uint32_t *nodes = are_alike(given, parameter)
                                ? read(graph, given, (struct sb_node){.is_before = true})
                                : nodes_for(graph, parameter, argument);
    /* Memory with no shadow may hold anything. */
    struct sb_node unknown = {.has = SB_MAY_BE_NONFINITE, .is_float = true};
    write(graph, parameter, nodes, nodes ? SB_CLEAN : sb_add_node(graph, unknown, NULL, 0), true);
}

static void pass_out(struct sb_graph *graph, uint32_t argument, struct sb_spot parameter)
{
    struct sb_spot given = sb_spot_of(graph, argument);
    struct sb_node unknown = {.has = SB_MAY_BE_NONFINITE, .is_float = true};
    if (!are_alike(given, parameter))
        write(graph, given, NULL, sb_add_node(graph, unknown, NULL, 0), false);
    else if (parameter.store->is_written)
        write(graph, given, read(graph, parameter, (struct sb_node){0}), SB_CLEAN, false);
}

void sb_add_call(struct sb_graph *graph)
{
    const struct sb_inst *inst = graph->inst;
    for (int is_over = 0; is_over < 2; is_over++)
        for (uint32_t word = 4; word < inst->length && parameter_for(graph, inst, word); word++)
            (is_over ? pass_out
                     : pass_in)(graph, inst->words[word],
                                whole(graph->stores[parameter_for(graph, inst, word)->id]));
    if (sb_shadowed_type_of(graph->finder, inst->id))
        add_read(graph, whole(graph->stores[inst->words[3]]), (struct sb_node){0});
}

void sb_add_return(struct sb_graph *graph)
{
    const struct sb_function *function = sb_function_at(graph->finder->flow, graph->inst);
    struct sb_spot spot = whole(graph->stores[function->inst->id]);
    write(graph, spot, nodes_for(graph, spot, graph->inst->words[1]), SB_CLEAN, true);
}
