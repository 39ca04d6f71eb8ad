/* How the frames of callers reach a site.
 *
 * A function on the way to a site gains parameters, its slots: the number of the call that ran it,
 * and its callers' variables, by pointer, and values. A call passes what it has and dummies for the
 * rest, so nothing is loaded or stored until a site fires. A site is one more such call, to code
 * that writes every slot to the record; the host then works out from the numbers what each slot
 * meant. */
#ifndef SB_SPIRV_ABI_STACK_H
#define SB_SPIRV_ABI_STACK_H

#include "spirv/variables/view.h"

#define SB_NO_SLOT UINT32_MAX
#define SB_MAX_RECORDED_WORDS 4096

struct sb_slot {
    struct sb_holder holder; /* a global is read where it is, and takes no parameter */
    uint32_t word;           /* among the callee's words */
    bool numbers_call;       /* its holder is empty; it is a 32-bit unsigned integer */
};

struct sb_call {
    const struct sb_inst *inst;
    struct sb_view view;
    const struct sb_callee *within; /* the slots of the function that it stands in, or NULL */
    /* The callee's slots that take the view's holders and those of `within`, or SB_NO_SLOT. */
    uint32_t *holder_slots, *inherited_slots;
};

struct sb_callee {
    SB_ARRAY(struct sb_slot) slots; /* with several calls, the first numbers them */
    SB_ARRAY(struct sb_call) calls;
    uint32_t parameters, words;
    bool has_unknown_callers;
};

/* The first two fields are set, and the rest zeroed. Callees live in `lasting`. */
struct sb_stacks {
    struct sb_flow *flow;
    struct sb_arena *lasting;
    struct sb_callee **by_function; /* by id; NULL unless it leads to a site */
};

/* Marks a function as holding a site. Then sb_plan_calls plans it and all that can call it. */
void sb_need_callers(struct sb_stacks *stacks, const struct sb_function *function);
void sb_plan_calls(struct sb_stacks *stacks, struct sb_viewer *viewer);
/* After sb_plan_calls: the callee of a site that stands before `inst`. */
struct sb_callee sb_plan_site(struct sb_stacks *stacks, const struct sb_inst *inst,
                              struct sb_view view, bool with_callers);

#endif
