/* Lengauer and Tarjan's algorithm with path compression, which stays near linear on any graph. It
 * runs once, on a graph whose block 0 leads to the first block of every function. */
#include "spirv/ir/dominators.h"

struct sb_dominators {
    struct sb_arena *arena;
    const struct sb_module *module;
    struct sb_insts code;
    uint32_t *block_of; /* by place in `code` */
    struct sb_block *blocks;
    SB_ARRAY(struct sb_block *) visited, stack;
};

static void add_edge(struct sb_dominators *d, struct sb_block *from, uint32_t label)
{
    const struct sb_inst *target = sb_definition_as(d->module, label, SpvOpLabel);
    if (!target || target < d->code.items)
        return;
    struct sb_block *to = &d->blocks[d->block_of[target - d->code.items]];
    struct sb_edge *edge = sb_alloc(d->arena, 1, sizeof *edge);
    *edge = (struct sb_edge){from, to, from->successors, to->predecessors};
    from->successors = from->unvisited = edge;
    to->predecessors = edge;
}

static void add_switch_edges(struct sb_dominators *d, struct sb_block *from,
                             const struct sb_inst *inst)
{
    size_t case_words = sb_case_words(d->module, inst);
    for (size_t word = 2; word < inst->length; word += case_words)
        add_edge(d, from, inst->words[word]);
}

static void build_graph(struct sb_dominators *d)
{
    uint32_t last = 0;
    d->block_of = sb_alloc(d->arena, d->code.count, sizeof *d->block_of);
    for (size_t i = 0; i < d->code.count; i++) {
        last += d->code.items[i].op == SpvOpLabel;
        d->block_of[i] = last;
    }
    d->blocks = sb_alloc(d->arena, (size_t)last + 1, sizeof *d->blocks);

    bool awaits_entry = false;
    SB_EACH (inst, d->code) {
        struct sb_block *block = &d->blocks[d->block_of[inst - d->code.items]];
        if (inst->op == SpvOpLabel)
            block->label = inst;
        if (!block->terminator && block->label)
            block->terminator = sb_ends_block(inst) ? inst : NULL;
        if (inst->op == SpvOpFunction) {
            awaits_entry = true;
        } else if (inst->op == SpvOpLabel && awaits_entry) {
            awaits_entry = false;
            add_edge(d, d->blocks, inst->id);
        } else if (inst->op == SpvOpBranch) {
            add_edge(d, block, inst->words[1]);
        } else if (inst->op == SpvOpBranchConditional) {
            add_edge(d, block, inst->words[2]);
            add_edge(d, block, inst->words[3]);
        } else if (inst->op == SpvOpSwitch) {
            add_switch_edges(d, block, inst);
        }
    }
}

static void visit(struct sb_dominators *d, struct sb_block *block, struct sb_block *parent)
{
    SB_PUSH(d->arena, d->visited, block);
    block->order = (uint32_t)d->visited.count;
    block->parent = parent;
    block->semi = block;
    block->best = block;
    block->size = 1;
}

static void search_depth_first(struct sb_dominators *d)
{
    visit(d, d->blocks, NULL);
    for (struct sb_block *block = d->blocks; block;) {
        const struct sb_edge *edge = block->unvisited;
        if (!edge) {
            block = block->parent;
            continue;
        }
        block->unvisited = edge->next_successor;
        if (!edge->to->order) {
            visit(d, edge->to, block);
            block = edge->to;
        }
    }
}

/* The block with the earliest semidominator on the forest's path above this one. */
static struct sb_block *evaluate(struct sb_dominators *d, struct sb_block *block)
{
    for (struct sb_block *at = block; at->ancestor && at->ancestor->ancestor; at = at->ancestor)
        SB_PUSH(d->arena, d->stack, at);
    while (d->stack.count) {
        struct sb_block *at = d->stack.items[--d->stack.count];
        if (at->ancestor->best->semi->order < at->best->semi->order)
            at->best = at->ancestor->best;
        at->ancestor = at->ancestor->ancestor;
    }
    return block->best;
}

static void find_immediate_dominators(struct sb_dominators *d)
{
    for (size_t i = d->visited.count - 1; i > 0; i--) {
        struct sb_block *block = d->visited.items[i];
        for (const struct sb_edge *edge = block->predecessors; edge;
             edge = edge->next_predecessor) {
            struct sb_block *semi = edge->from->order ? evaluate(d, edge->from)->semi : block;
            if (semi->order < block->semi->order)
                block->semi = semi;
        }
        block->next_in_bucket = block->semi->bucket;
        block->semi->bucket = block;
        block->ancestor = block->parent;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): only block 0 has no parent. */
        for (struct sb_block *at = block->parent->bucket; at; at = at->next_in_bucket) {
            struct sb_block *best = evaluate(d, at);
            at->immediate = best->semi->order < at->semi->order ? best : block->parent;
        }
        block->parent->bucket = NULL;
    }
    for (size_t i = 1; i < d->visited.count; i++) {
        struct sb_block *block = d->visited.items[i];
        if (block->immediate != block->semi)
            block->immediate = block->immediate->immediate;
    }
}

/* A block is visited after its dominator, so two sweeps lay the tree out. */
static void place_blocks(struct sb_dominators *d)
{
    for (size_t i = d->visited.count - 1; i > 0; i--)
        d->visited.items[i]->immediate->size += d->visited.items[i]->size;
    for (size_t i = 1; i < d->visited.count; i++) {
        struct sb_block *block = d->visited.items[i];
        block->first = block->immediate->first + 1 + block->immediate->placed;
        block->immediate->placed += block->size;
    }
}

struct sb_dominators *sb_find_dominators(struct sb_arena *arena, const struct sb_module *module)
{
    struct sb_dominators *d = sb_alloc(arena, 1, sizeof *d);
    *d = (struct sb_dominators){
        .arena = arena, .module = module, .code = sb_section(module, SB_SECTION_FUNCTIONS)};
    build_graph(d);
    search_depth_first(d);
    find_immediate_dominators(d);
    place_blocks(d);
    return d;
}

struct sb_block *sb_block_of(const struct sb_dominators *dominators, const struct sb_inst *inst)
{
    const struct sb_dominators *d = dominators;
    return &d->blocks[inst < d->code.items ? 0 : d->block_of[inst - d->code.items]];
}

bool sb_dominates(const struct sb_dominators *dominators, const struct sb_inst *earlier,
                  const struct sb_inst *later)
{
    const struct sb_block *above = sb_block_of(dominators, earlier);
    const struct sb_block *below = sb_block_of(dominators, later);
    return !below->order || below->first - above->first < above->size;
}

bool sb_precedes(const struct sb_dominators *dominators, const struct sb_inst *earlier,
                 const struct sb_inst *later)
{
    return earlier < later && sb_dominates(dominators, earlier, later);
}
