/* What the rules of expressions run on. They break everything down into SPIR-V's instructions on
 * scalars; one machine emits those, and another carries them out on the host. A *cell* is a
 * machine's number for a scalar, and is never 0. */
#ifndef SB_SPIRV_EXPR_MACHINE_H
#define SB_SPIRV_EXPR_MACHINE_H

#include "spirv/analysis/value_types.h"
#include "spirv/expr/type_names.h"

#define SB_MAX_VECTOR 4
#define SB_MAX_COMPONENTS 16
#define SB_STANDARD 0x10000U /* added to the number of an instruction of GLSL.std.450 */

/* Two instructions of our own: the halves of a number of 64 bits. */
#define SB_LOW_WORD 0xfffeU
#define SB_HIGH_WORD 0xffffU

#define SB_TRUTH ((struct sb_number){SB_BOOL, 32, 0})
#define SB_WORD ((struct sb_number){SB_UNSIGNED, 32, 0})

/* Why an expression has no value in one invocation. Each is a bit of a word. */
enum sb_trouble {
    SB_UNUSED_DESCRIPTOR = 1,
    SB_NOT_SET = 2,
    SB_BAD_DIVISOR = 4,
    SB_BAD_SHIFT = 8,
    SB_BAD_CONVERSION = 16,
    SB_BAD_INDEX = 32,
    SB_PAST_ACCESSES = 64,
};

/* Static. The word is not 0. */
const char *sb_trouble_text(uint32_t trouble);

/* A bool, or a number of 32 or 64 bits; or a vector or a matrix of them. */
struct sb_operand {
    struct sb_number type; /* its bits are the value of a literal */
    bool is_literal;       /* it has no cells yet, and takes on the type of what it meets */
    uint32_t count;
    uint32_t vectors;  /* 0 unless it is a matrix, whose vectors follow each other */
    bool is_algebraic; /* `*` is that matrix's product, as in GLSL */
    /* How a vector of bools stands for one bool where one is needed, if it can. */
    enum sb_fold {
        SB_NO_FOLD,
        SB_FOLD_EQUAL,
        SB_FOLD_UNEQUAL,
        SB_FOLD_ALL,
        SB_FOLD_ANY
    } fold;
    uint32_t cells[SB_MAX_COMPONENTS];
    uint32_t trouble; /* the cell of a word of enum sb_trouble; 0 if there can be none */
};

struct sb_machine;

/* A variable or a part of one that has not been read yet. Each kind has it as its first member. */
struct sb_place {
    const struct sb_place_kind *kind;
    const char *variable; /* the name of the whole */
    enum sb_form form;
    const char *type;
    uint32_t length;         /* its parts; 0 for an array whose length only `kind->length` gives */
    uint32_t reachable;      /* how many of those `kind->part` can give */
    bool is_shared;          /* others may write it */
    bool needs_index;        /* it is an array of descriptors, which cannot be read as a whole */
    const char *unavailable; /* why nothing of it can be read, or NULL */
};

struct sb_place_kind {
    const char *(*member_name)(struct sb_machine *m, const struct sb_place *place, uint32_t index);
    /* The index is a word, and in range if it is a literal. NULL after a refusal. */
    const struct sb_place *(*part)(struct sb_machine *m, const struct sb_place *place,
                                   struct sb_operand index);
    struct sb_operand (*read)(struct sb_machine *m, const struct sb_place *place);
    struct sb_operand (*length)(struct sb_machine *m, const struct sb_place *place);
    bool reads_whole; /* `read` takes vectors and matrices, and not only scalars */
};

/* A place, or else an operand. */
struct sb_term {
    const struct sb_place *place;
    struct sb_operand operand;
};

struct sb_machine {
    struct sb_arena *arena;
    /* 0 after a refusal, as for a type that the machine lacks. */
    uint32_t (*constant)(struct sb_machine *m, struct sb_number number);
    uint32_t (*operate)(struct sb_machine *m, uint32_t op, struct sb_number result,
                        const uint32_t *cells, size_t count);
    /* False if there is no such name. It may refuse one that there is. */
    bool (*look_up)(struct sb_machine *m, const char *name, struct sb_term *found);
    const char *(*why_unknown)(struct sb_machine *m, const char *name);
    const char *fault;       /* the first; cells mean nothing after it */
    enum sb_dialect dialect; /* of the last vector that was named */
    const char *lacking;     /* if the fault is that something is unavailable, the reason alone */
    bool has_read_shared;
};

struct sb_operand sb_refuse(struct sb_machine *m, const char *format, ...) SB_PRINTF(2, 3);
struct sb_operand sb_lack(struct sb_machine *m, const char *variable, const char *reason);

/* After a fault these do nothing. */
uint32_t sb_operate(struct sb_machine *m, uint32_t op, struct sb_number result,
                    const uint32_t *cells, size_t count);
#define SB_OPERATE(m, op, result, ...)                                                             \
    sb_operate(m, op, result, (const uint32_t[]){__VA_ARGS__},                                     \
               SB_COUNT(((const uint32_t[]){__VA_ARGS__})))
uint32_t sb_cell_of(struct sb_machine *m, struct sb_number type, uint64_t bits);

/* The cell of a word: 0 if the bool is true, and else the trouble. */
uint32_t sb_trouble_unless(struct sb_machine *m, uint32_t is_fine, enum sb_trouble trouble);

/* These two take and give 0 for no trouble. */
uint32_t sb_join_troubles(struct sb_machine *m, uint32_t left, uint32_t right);
uint32_t sb_choose_trouble(struct sb_machine *m, uint32_t truth, uint32_t if_true,
                           uint32_t if_false);

static inline struct sb_operand sb_literal_word(uint32_t value)
{
    return (struct sb_operand){{SB_UNSIGNED, 64, value}, .is_literal = true, .count = 1};
}

#endif
