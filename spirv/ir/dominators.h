/* Which blocks lie on every path to which, for all functions of a module. */
#ifndef SB_SPIRV_IR_DOMINATORS_H
#define SB_SPIRV_IR_DOMINATORS_H

#include "spirv/ir/module.h"

struct sb_block {
    const struct sb_inst *label;      /* NULL for the block that leads to every function */
    const struct sb_inst *terminator; /* NULL if it has none */
    struct sb_edge *predecessors, *successors;
    uint32_t order;             /* of the depth-first visit, from 1; 0 if nothing reaches it */
    struct sb_block *immediate; /* its nearest dominator */
    uint64_t mark;              /* free for a caller's search */

    /* The rest is for dominators.c. */
    struct sb_edge *unvisited;        /* of its successors */
    struct sb_block *parent;          /* in the depth-first tree */
    struct sb_block *ancestor, *best; /* the forest that evaluate() compresses */
    struct sb_block *semi;
    struct sb_block *bucket, *next_in_bucket;
    /* The blocks that it dominates have places from `first` to `first + size - 1`. */
    uint32_t first, size, placed;
};

struct sb_edge {
    struct sb_block *from, *to;
    struct sb_edge *next_successor, *next_predecessor;
};

/* Lives in the arena and points into the module. Any control flow is safe, valid or not. */
struct sb_dominators *sb_find_dominators(struct sb_arena *arena, const struct sb_module *module);

/* True if no path reaches the block of `later` without passing that of `earlier`. Both must belong
 * to the module's functions. */
bool sb_dominates(const struct sb_dominators *dominators, const struct sb_inst *earlier,
                  const struct sb_inst *later);

/* True if `earlier` has run whenever `later` is reached. */
bool sb_precedes(const struct sb_dominators *dominators, const struct sb_inst *earlier,
                 const struct sb_inst *later);
struct sb_block *sb_block_of(const struct sb_dominators *dominators, const struct sb_inst *inst);

#endif
