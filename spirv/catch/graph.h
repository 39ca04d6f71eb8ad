/* How scalars flow through an entry point. A node is one scalar of a value or of a variable, so a
 * component that nobody uses leads nowhere. Moves make no nodes. It all lives in the scratch arena.
 */
#ifndef SB_SPIRV_CATCH_GRAPH_H
#define SB_SPIRV_CATCH_GRAPH_H

#include "spirv/catch/finder.h"
#include "spirv/catch/operations.h"

/* The first nodes. A use of the last two gets a node of its own, which is the suspect. */
enum {
    SB_CLEAN,
    SB_CONSTANT_INFINITY,
    SB_UNSET_MEMORY,
    SB_CONSTANT_NAN,
    SB_UNDEF,
    SB_FIXED_NODES,
};

enum sb_node_kind {
    SB_NODE_FIXED,  /* its shadow is a constant */
    SB_NODE_RESULT, /* of all its inputs */
    SB_NODE_CHOICE, /* the first input chooses among the others */
    SB_NODE_PHI,
    SB_NODE_CELL, /* its inputs are the writes */
    SB_NODE_READ,
    SB_NODE_WRITE,
    SB_NODE_ESCAPE,
};

/* What may be true of a node. The first two are 1 << enum sb_family. */
enum sb_node_flag {
    SB_HAS_NONFINITE_SHADOW = 1,
    SB_HAS_UNDEFINED_SHADOW = 2,
    SB_MAY_BE_NONFINITE = 4,
    SB_MAY_BE_UNSET = 8,
    SB_MAY_BE_BITS = 16, /* of an integer, and only moved since */
    SB_IS_USED = 32,     /* among `wanted`: by something other than a move */
};

/* A variable, a parameter or a function's result. */
struct sb_store {
    const struct sb_value_type *value_type;
    uint32_t cell;                 /* the first of a node for each scalar */
    bool is_indexed;               /* by values, so one node stands for all its scalars */
    bool is_written;               /* of a pointer parameter */
    bool is_output;                /* what it holds in the end leaves the shader */
    const struct sb_inst **set_by; /* by scalar, and then for the whole: a store to it, or NULL */
    const struct sb_inst *only_store;        /* if it has just one, of the whole */
    const uint32_t *stored;                  /* the nodes of that */
    uint32_t *shadows[SB_SHADOWED_FAMILIES]; /* for the emitter */
};

/* Some scalars of a store. */
struct sb_spot {
    struct sb_store *store; /* NULL if the memory has no shadow */
    const struct sb_value_type *value_type;
    uint32_t offset;  /* as far as it is constant */
    uint32_t pointer; /* 0 unless it has an index that is not */
};

struct sb_node {
    const struct sb_inst *inst; /* its code goes after that, unless `is_before` */
    uint32_t value, scalar;     /* which it is: the id of a value, of a copy's source, or 0 */
    uint32_t first_input, inputs;
    uint8_t kind, role, domain;
    uint8_t has, wanted; /* enum sb_node_flag */
    bool is_float, is_before, is_in_loop;
    bool is_set;  /* of a read: something was surely stored there */
    bool is_load; /* of a read: the application's, and no passing of arguments */
    bool is_watched;
    const struct sb_spot *spot; /* of a read, a write, or an escape to an output */
    struct sb_suspect *suspects[SB_SHADOWED_FAMILIES];
    /* Of an escape. */
    uint8_t family;
    bool is_index, is_as_bits;
    uint32_t subject;
};

/* What one escape adds to one group of notes. */
struct sb_leak {
    const struct sb_inst *inst;
    uint32_t escape; /* its number */
    bool is_of_output;
    SB_ARRAY(uint32_t) nodes; /* the live ones */
    uint32_t *notes;          /* the group's: by check, a note's place plus one, or 0 */
};

struct sb_graph {
    struct sb_finder *finder;
    SB_ARRAY(struct sb_node) nodes; /* in an order in which their code can be emitted */
    SB_ARRAY(uint32_t) inputs;
    const uint32_t **by_id;           /* a value's nodes */
    struct sb_store **stores;         /* by id; for a function, that of its result */
    struct sb_bystanders *bystanders; /* by node */
    SB_ARRAY(struct sb_leak) leaks;
    uint32_t rest[SB_NOTED_CHECKS]; /* as a leak's notes */

    /* While it is built. */
    const struct sb_inst *first_call; /* of the entry point */
    const struct sb_inst *inst;
    uint32_t own_fixed[SB_FIXED_NODES]; /* of that instruction */
    bool is_in_loop;
};

/* The steps, in their order. The graph has no nodes but the first if no check needs it. */
struct sb_graph *sb_build_graph(struct sb_finder *finder);
/* Sets the nodes' flags, and finds the suspects. */
void sb_spread(struct sb_graph *graph);
void sb_plan_escapes(struct sb_graph *graph);

static inline const uint32_t *sb_inputs_of(const struct sb_graph *graph, const struct sb_node *node)
{
    return graph->inputs.items + node->first_input;
}

/* True if its shadow is needed, and may be other than 0. */
static inline bool sb_is_shadowed(const struct sb_node *node, enum sb_family family)
{
    unsigned flags = family == SB_UNDEFINED ? SB_HAS_UNDEFINED_SHADOW | SB_MAY_BE_UNSET
                                            : SB_HAS_NONFINITE_SHADOW;
    return node->wanted >> family & 1 && node->has & flags;
}

static inline uint32_t sb_cell_at(const struct sb_spot *spot, uint32_t scalar)
{
    return spot->store->cell + (spot->store->is_indexed ? 0 : spot->offset + scalar);
}

/* The rest is for building. */

/* It gets the graph's present instruction, if it has none. */
uint32_t sb_add_node(struct sb_graph *graph, struct sb_node node, const uint32_t *inputs,
                     size_t count);
/* Of a value that has a shadowed type; else NULL. */
const uint32_t *sb_nodes_of(struct sb_graph *graph, uint32_t id);
/* The node to use as an input in that one's place. */
uint32_t sb_used_node(struct sb_graph *graph, uint32_t node);
bool sb_is_float_at(const struct sb_value_type *value_type, uint32_t scalar);
/* Gives the present instruction's value nodes that are like that one, with one input or none. */
void sb_add_results(struct sb_graph *graph, struct sb_node like, uint32_t input);

void sb_find_stores(struct sb_graph *graph);
/* Each is about the present instruction. The first wants a function's first after its variables. */
void sb_add_prologue(struct sb_graph *graph, const struct sb_function *function);
void sb_add_load(struct sb_graph *graph);
void sb_add_store(struct sb_graph *graph);
void sb_add_copy(struct sb_graph *graph);
void sb_add_call(struct sb_graph *graph);
void sb_add_return(struct sb_graph *graph);
void sb_add_escapes(struct sb_graph *graph);
/* The type and the nodes are NULL if what it copies cannot be tested. */
void sb_add_copy_escapes(struct sb_graph *graph, const struct sb_value_type *value_type,
                         const uint32_t *nodes);

/* True if `into` has changed. */
bool sb_merge_bystanders(struct sb_bystanders *into, const struct sb_bystanders *more);

struct sb_spot sb_spot_of(struct sb_graph *graph, uint32_t pointer);

#endif
