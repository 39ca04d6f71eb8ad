/* The machine that emits an expression as a shader's code, and what its files share. A cell is an
 * id, and every integer has an unsigned type. */
#ifndef SB_SPIRV_EXPR_EMITTER_H
#define SB_SPIRV_EXPR_EMITTER_H

#include "spirv/expr/hints.h"
#include "spirv/expr/rules.h"
#include "spirv/ir/entry_inputs.h"
#include "spirv/variables/externals.h"

/* What may show that an invocation uses a buffer. Each takes in those before it. */
enum sb_proof {
    SB_BY_EARLIER_ACCESSES, /* that the code shows */
    SB_BY_ALL_ACCESSES,     /* later ones too, and those that the shader notes as it runs */
    SB_BY_LOCAL_VALUES,     /* their indexes too; the code must be at the point itself */
};

struct sb_emitter {
    struct sb_machine m;
    struct sb_builder *b;
    struct sb_entry_inputs *inputs;
    const struct sb_view *view;
    struct sb_externals *externals; /* NULL if the view has no viewpoint */
    enum sb_proof proof;
    struct sb_hints hints;
    struct sb_memo reads, built_ins, reaches;
    const char *unproved, *unsure; /* as in struct sb_emitted_condition */
};

static inline struct sb_emitter *sb_emitter_of(struct sb_machine *m)
{
    return (struct sb_emitter *)(void *)m;
}

/* condition.c */
struct sb_emitter sb_new_emitter(struct sb_entry_inputs *inputs, const struct sb_view *view,
                                 enum sb_proof proof);
uint32_t sb_cell_type(struct sb_builder *b, struct sb_number type);

/* The type of a cell for a scalar that is stored so, and means a value of that kind. */
struct sb_number sb_widened_type(const struct sb_value_type *stored, enum sb_scalar_kind kind);
uint32_t sb_widen(struct sb_builder *b, const struct sb_value_type *stored, struct sb_number to,
                  uint32_t value);

/* names.c */
bool sb_look_up_name(struct sb_machine *m, const char *name, struct sb_term *found);
const char *sb_why_no_name(struct sb_machine *m, const char *name);
const struct sb_place *sb_place_of_external(struct sb_emitter *e,
                                            const struct sb_external *external);

/* held_places.c */
const struct sb_place *sb_held_place(struct sb_emitter *e, const struct sb_view *view,
                                     const struct sb_variable *variable);

/* memory_places.c */
const struct sb_place *sb_memory_place(struct sb_emitter *e, const struct sb_external *external);

/* reach.c. An application need not bind a descriptor that an invocation does not use, nor more of a
 * buffer than it accesses. A *reach* says how far it goes: 0 if it may not use the descriptor, 1 if
 * it does, and else 2 more than the offset of the last vector or matrix. */
#define SB_REACH_OF_OFFSET(offset) ((offset) + 2)

struct sb_reach {
    uint32_t sure;     /* for every invocation at this point */
    uint32_t possible; /* for any invocation, anywhere */
};

/* `descriptor` is its index among an array of them; any literal if there is no array. */
struct sb_reach sb_reach_of(struct sb_emitter *e, const struct sb_external *buffer,
                            struct sb_operand descriptor);

/* The cell of this invocation's reach. Not with SB_BY_EARLIER_ACCESSES. */
uint32_t sb_emit_reach(struct sb_emitter *e, const struct sb_external *buffer,
                       struct sb_operand descriptor);

/* True if invocations may each choose their own from that array of descriptors. */
bool sb_may_diverge(const struct sb_emitter *e, const struct sb_external *buffer);
bool sb_is_storage_buffer(const struct sb_emitter *e, const struct sb_external *buffer);

#endif
