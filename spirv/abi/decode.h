/* Turns a record into values. Nothing in the record is trusted. The results own all that they point
 * to, in the arena, so they outlive the plan and the shader. */
#ifndef SB_SPIRV_ABI_DECODE_H
#define SB_SPIRV_ABI_DECODE_H

#include "spirv/abi/stack.h"
#include "spirv/expr/extras.h"
#include "spirv/ir/stages.h"

struct sb_decoded_frame {
    struct sb_position position;
    struct sb_data locals;
    uint32_t omitted;
};

struct sb_sample {
    struct sb_data invocation;               /* in the order of the stage's ids */
    SB_ARRAY(struct sb_decoded_frame) stack; /* innermost first */
    bool stack_is_cut;                       /* the outer callers are not known */
    bool is_paused;          /* it waits on the GPU; sb_decode leaves this to its caller */
    uint32_t sequence;       /* of a printed line, within its context */
    struct sb_data operands; /* of a fault */
    bool lacks_operands;     /* it has some, but they were not kept */
    struct sb_data shown, globals;
    uint32_t omitted_globals;
};

/* A payload is the invocation's ids, perhaps a sequence number, and the callee's words. */
struct sb_sample sb_decode_payload(struct sb_arena *arena, const struct sb_stage *stage,
                                   bool has_sequence, const struct sb_callee *callee,
                                   const uint32_t *payload);

/* Parts of that, for records that have no callee. */
struct sb_data sb_decode_invocation(struct sb_arena *arena, const struct sb_stage *stage,
                                    const uint32_t *words);
struct sb_datum sb_decode_value(struct sb_arena *arena, const struct sb_value_type *stored,
                                const uint32_t *words);
struct sb_data sb_decode_extras(struct sb_arena *arena, struct sb_extra_list list,
                                const uint32_t *words);
/* HLSL compilers put a function of their own around the entry point. */
void sb_drop_wrapper(struct sb_sample *sample);

#endif
