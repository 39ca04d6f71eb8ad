/* Turns a record into values. Nothing in the record is trusted. The results own all that they point
 * to, in the arena, so they outlive the plan and the shader. */
#ifndef SB_SPIRV_ABI_DECODE_H
#define SB_SPIRV_ABI_DECODE_H

#include "spirv/sites/plan.h"

struct sb_datum {
    const char *name; /* of a variable, a member or an invocation's id */
    enum sb_form form;
    const char *type;        /* NULL for an invocation's ids */
    const char *unavailable; /* why there is no value; the rest is then empty */
    bool may_be_stale;       /* all of it; the value is then only the last that is known */
    struct sb_number number;
    const char *enumerator;
    struct sb_data {
        struct sb_datum *items;
        size_t count;
    } parts;
    uint32_t cut; /* how many parts are left out after those */
};

struct sb_decoded_frame {
    struct sb_position position;
    struct sb_data locals;
    uint32_t omitted;
};

struct sb_sample {
    struct sb_data invocation;               /* in the order of the stage's ids */
    SB_ARRAY(struct sb_decoded_frame) stack; /* innermost first */
    bool stack_is_cut;                       /* the outer callers are not known */
    bool is_paused;    /* it waits on the GPU; sb_decode leaves this to its caller */
    uint32_t sequence; /* of a printed line, within its context */
};

/* `payload` has sb_payload_words(plan, site) words. A printf's arguments are its one frame's
 * locals. */
struct sb_sample sb_decode(struct sb_arena *arena, const struct sb_plan *plan,
                           const struct sb_planned_site *site, const uint32_t *payload);

#endif
