#include "layer/common/labels.h"

#include <stdlib.h>
#include <string.h>

static void release(struct sb_label_node *node)
{
    while (node && --node->references == 0) {
        struct sb_label_node *outer = node->outer;
        free(node);
        node = outer;
    }
}

static uint32_t depth_of(const struct sb_label_node *node)
{
    return node ? node->depth : 0;
}

void sb_push_label(struct sb_label_stack *stack, const char *name, const float color[4])
{
    size_t size = strlen(name) + 1;
    bool has_room = !stack->unkept && depth_of(stack->top) < SB_MAX_LABEL_DEPTH;
    struct sb_label_node *node = has_room ? malloc(sizeof *node + size) : NULL;
    if (!node) {
        stack->unkept++;
        return;
    }
    *node = (struct sb_label_node){1, stack->top, depth_of(stack->top) + 1,
                                   .label.name = memcpy(node + 1, name, size)};
    memcpy(node->label.color, color, sizeof node->label.color);
    stack->top = node;
}

void sb_pop_label(struct sb_label_stack *stack)
{
    struct sb_label_node *top = stack->top;
    if (stack->unkept) {
        stack->unkept--;
    } else if (top) {
        stack->top = top->outer;
        if (stack->top)
            stack->top->references++;
        release(top);
    } else {
        stack->closed_outer++;
    }
}

static size_t list_nodes(const struct sb_label_node *top, struct sb_label *list)
{
    for (const struct sb_label_node *node = top; node; node = node->outer)
        list[node->depth - 1] = node->label;
    return depth_of(top);
}

void sb_continue_labels(struct sb_label_stack *stack, const struct sb_label_stack *inner)
{
    for (uint32_t i = 0; i < inner->closed_outer; i++)
        sb_pop_label(stack);
    struct sb_label opened[SB_MAX_LABEL_DEPTH];
    size_t count = list_nodes(inner->top, opened);
    for (size_t i = 0; i < count; i++)
        sb_push_label(stack, opened[i].name, opened[i].color);
    stack->unkept += inner->unkept;
}

struct sb_label_stack sb_share_labels(const struct sb_label_stack *stack)
{
    if (stack->top)
        stack->top->references++;
    return *stack;
}

void sb_release_labels(struct sb_label_stack *stack)
{
    release(stack->top);
    *stack = (struct sb_label_stack){0};
}

size_t sb_list_labels(const struct sb_label_stack *outer, const struct sb_label_stack *inner,
                      struct sb_label list[2 * SB_MAX_LABEL_DEPTH])
{
    size_t count = list_nodes(outer->top, list);
    if (!inner)
        return count;
    size_t closed = inner->closed_outer > outer->unkept ? inner->closed_outer - outer->unkept : 0;
    count -= closed < count ? closed : count;
    return count + list_nodes(inner->top, list + count);
}
