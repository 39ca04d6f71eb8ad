/* A sample's *extras* are its `globals` and its `shown`. This emits the code that gives them as
 * words, and says what each word means. Emit each list once into a spare builder while the plan is
 * made, which gives the same. */
#ifndef SB_SPIRV_EXPR_EXTRAS_H
#define SB_SPIRV_EXPR_EXTRAS_H

#include "spirv/expr/datum.h"
#include "spirv/expr/expression.h"
#include "spirv/ir/entry_inputs.h"
#include "spirv/variables/view.h"

/* A datum with blanks. Words are counted from 1, and 0 is none. */
struct sb_extra {
    struct sb_datum datum; /* it has no parts */
    uint32_t value_word;   /* of a scalar that is no constant */
    uint32_t trouble_word; /* an enum sb_trouble, if it has no value */
    uint32_t length_word;  /* of an array that may have more or fewer elements than `parts` */
    struct sb_extra_list {
        struct sb_extra *items;
        size_t count, capacity;
    } parts;
};

struct sb_emitted_extras {
    struct sb_extra_list list;     /* in `lasting` */
    uint32_t omitted;              /* globals for which there was no room */
    struct sb_words words;         /* their ids, in the builder's arena */
    SB_ARRAY(const char *) faults; /* of expressions that are wrong here, in the builder's arena */
};

/* At the builder's cursor, which must be at the view's point; no branches. */
struct sb_emitted_extras sb_emit_shown(struct sb_entry_inputs *inputs, struct sb_arena *lasting,
                                       struct sb_shown_expressions shown,
                                       const struct sb_view *view);

struct sb_globals_request {
    struct sb_viewpoint *point;
    uint32_t line;     /* what it names comes first */
    uint32_t room;     /* in words */
    bool adds_no_cost; /* to an invocation that does not hit, and trusts no later access */
};

/* The cursor may be in a function that the point calls. */
struct sb_emitted_extras sb_emit_globals(struct sb_entry_inputs *inputs, struct sb_arena *lasting,
                                         struct sb_globals_request request);

#endif
