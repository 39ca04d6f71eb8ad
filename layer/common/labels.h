/* Stacks of debug labels. Nodes are immutable and counted, so keeping a stack costs one count. */
#ifndef SB_LAYER_COMMON_LABELS_H
#define SB_LAYER_COMMON_LABELS_H

#include "report/event.h"

#include <stdatomic.h>

#define SB_MAX_LABEL_DEPTH 64

struct sb_label_node {
    atomic_uint references;
    struct sb_label_node *outer;
    uint32_t depth;
    struct sb_label label;
};

/* Zeroed to start. A command buffer may close labels that an earlier one opened. */
struct sb_label_stack {
    struct sb_label_node *top;
    uint32_t unkept;       /* open labels above `top` that were too deep, or found no memory */
    uint32_t closed_outer; /* pops that found the stack empty */
};

void sb_push_label(struct sb_label_stack *stack, const char *name, const float color[4]);
void sb_pop_label(struct sb_label_stack *stack);
/* Does to `stack` what the command buffer that ended with `inner` did. */
void sb_continue_labels(struct sb_label_stack *stack, const struct sb_label_stack *inner);

struct sb_label_stack sb_share_labels(const struct sb_label_stack *stack);
/* Leaves the stack empty. */
void sb_release_labels(struct sb_label_stack *stack);

/* Lists the labels that are open when `inner` (which may be NULL) continues `outer`, oldest first,
 * and returns their number. The names are the nodes'. */
size_t sb_list_labels(const struct sb_label_stack *outer, const struct sb_label_stack *inner,
                      struct sb_label list[2 * SB_MAX_LABEL_DEPTH]);

#endif
