#include "spirv/analysis/history.h"

#include <stdlib.h>

/* A search stops where the last one began. */
struct sb_last_search {
    const struct sb_block *block;
    struct sb_reaching at_entry;
};

static int in_module_order(const void *left, const void *right)
{
    const struct sb_inst *a = ((const struct sb_write *)left)->inst;
    const struct sb_inst *b = ((const struct sb_write *)right)->inst;
    return (a > b) - (a < b);
}

static void merge(struct sb_reaching *into, struct sb_reaching more)
{
    const struct sb_write *a = into->write;
    const struct sb_write *b = more.write;
    into->several |=
        more.several || (a && b &&
                         (a->meaning != b->meaning || a->scalars.end != b->scalars.end ||
                          a->scalars.first != b->scalars.first));
    into->write = a ? a : b;
    into->missing |= more.missing;
    into->gave_up |= more.gave_up;
    into->end = more.end < into->end ? more.end : into->end;
}

/* Looks back from `before` to the block's start. */
static bool search_block(struct sb_flow *flow, const struct sb_history *history, uint32_t scalar,
                         const struct sb_block *block, const struct sb_inst *before,
                         struct sb_reaching *found)
{
    size_t low = 0;
    for (size_t high = history->writes.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (history->writes.items[middle].inst < before)
            low = middle + 1;
        else
            high = middle;
    }
    for (; low && history->writes.items[low - 1].inst >= block->label; low--, flow->steps++) {
        const struct sb_write *write = &history->writes.items[low - 1];
        if (write->scalars.first > scalar) {
            merge(found, (struct sb_reaching){.end = write->scalars.first});
        } else if (write->scalars.end > scalar) {
            merge(found, (struct sb_reaching){write, .end = write->scalars.end});
            return true;
        }
    }
    return false;
}

static void queue_predecessors(struct sb_flow *flow, const struct sb_block *block)
{
    for (const struct sb_edge *edge = block->predecessors; edge; edge = edge->next_predecessor) {
        flow->steps++;
        if (edge->from->order && edge->from->mark != flow->mark) {
            edge->from->mark = flow->mark;
            SB_PUSH(flow->arena, flow->pending, edge->from);
        }
    }
}

static struct sb_reaching search_paths(struct sb_flow *flow, const struct sb_history *history,
                                       uint32_t scalar, const struct sb_block *start)
{
    const struct sb_last_search *last = &history->last[scalar];
    struct sb_reaching found = {.end = history->scalars};
    flow->mark++;
    queue_predecessors(flow, start);
    while (flow->pending.count) {
        const struct sb_block *block = flow->pending.items[--flow->pending.count];
        if (!block->terminator)
            found.missing = true;
        else if (search_block(flow, history, scalar, block, block->terminator, &found))
            continue;
        else if (block == last->block)
            merge(&found, last->at_entry);
        else
            queue_predecessors(flow, block);
    }
    found.missing |= !found.write;
    return found;
}

static const struct sb_block *only_predecessor(const struct sb_block *block)
{
    const struct sb_edge *edge = block->predecessors;
    return block->order && edge && !edge->next_predecessor && edge->from->terminator ? edge->from
                                                                                     : NULL;
}

struct sb_reaching sb_reaching(struct sb_flow *flow, struct sb_history *history, uint32_t scalar,
                               const struct sb_inst *before)
{
    struct sb_reaching found = {.end = history->scalars};
    const struct sb_block *block = sb_block_of(flow->dominators, before);
    if (!history->writes.count || !block->label || flow->steps > SB_MAX_STEPS)
        return (struct sb_reaching){
            .missing = true, .gave_up = flow->steps > SB_MAX_STEPS, .end = history->scalars};
    if (!history->last) {
        qsort(history->writes.items, history->writes.count, sizeof(struct sb_write),
              in_module_order);
        history->last = sb_alloc(flow->arena, history->scalars, sizeof *history->last);
    }
    if (search_block(flow, history, scalar, block, before, &found))
        return found;
    /* Up to where paths join: the next search is likely to come by there, and not by a side branch.
     */
    for (const struct sb_block *only; (only = only_predecessor(block)); block = only, flow->steps++)
        if (search_block(flow, history, scalar, only, only->terminator, &found))
            return found;
    struct sb_last_search *last = &history->last[scalar];
    if (last->block != block)
        *last = (struct sb_last_search){block, search_paths(flow, history, scalar, block)};
    merge(&found, last->at_entry);
    return found;
}
