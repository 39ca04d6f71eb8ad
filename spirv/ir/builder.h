/* Edits over a module that stays as it is. Passes remove and replace instructions and add to
 * sections in any order; writing the result is concatenation. All memory is the arena's. */
#ifndef SB_SPIRV_IR_BUILDER_H
#define SB_SPIRV_IR_BUILDER_H

#include "spirv/ir/module.h"

struct sb_words {
    uint32_t *items;
    size_t count, capacity;
};

struct sb_builder {
    struct sb_arena *arena;
    const struct sb_module *module;
    uint32_t bound;
    uint32_t block; /* the last label that sb_label emitted */
    bool changed;
    struct sb_words *cursor;        /* where sb_emit writes */
    struct sb_words **replacements; /* by instruction; NULL keeps the original */
    struct sb_words **insertions;   /* two for each instruction: before it, and after */
    struct sb_words added[SB_SECTION_COUNT];
    struct sb_interned *interned;
    struct sb_words key; /* room for the lookup at hand */
};

/* An operand list as two arguments: the words and their number. */
#define SB_OPERANDS(...)                                                                           \
    (const uint32_t[]){__VA_ARGS__}, sizeof((const uint32_t[]){__VA_ARGS__}) / sizeof(uint32_t)

void sb_builder_init(struct sb_builder *b, struct sb_arena *arena, const struct sb_module *module);
/* Names and decorations of results that were removed are left out. */
struct sb_words sb_builder_write(struct sb_builder *b);
/* Parses what a builder wrote, and points into it. */
struct sb_module sb_reparse(struct sb_arena *arena, struct sb_words words);
uint32_t sb_new_id(struct sb_builder *b);

void sb_remove(struct sb_builder *b, const struct sb_inst *inst);
bool sb_is_removed(const struct sb_builder *b, const struct sb_inst *inst);
/* These move the cursor: into an instruction's place, next to it, or to the end of a section. */
void sb_replace(struct sb_builder *b, const struct sb_inst *inst);
void sb_insert_before(struct sb_builder *b, const struct sb_inst *inst);
void sb_insert_after(struct sb_builder *b, const struct sb_inst *inst);
void sb_append_to(struct sb_builder *b, enum sb_section section);

void sb_emit(struct sb_builder *b, SpvOp op, const uint32_t *operands, size_t count);
/* Emits an instruction with a result type and a new result, which it returns. */
uint32_t sb_value(struct sb_builder *b, SpvOp op, uint32_t type, const uint32_t *operands,
                  size_t count);
#define SB_EMIT(b, op, ...) sb_emit(b, op, SB_OPERANDS(__VA_ARGS__))
#define SB_VALUE(b, op, type, ...) sb_value(b, op, type, SB_OPERANDS(__VA_ARGS__))

/* A comparison, or logic on two bools. */
uint32_t sb_test(struct sb_builder *b, SpvOp op, uint32_t left, uint32_t right);
/* These three give 32-bit unsigned integers. */
uint32_t sb_compute(struct sb_builder *b, SpvOp op, uint32_t left, uint32_t right);
uint32_t sb_with_literal(struct sb_builder *b, SpvOp op, uint32_t left, uint32_t literal);
uint32_t sb_choose(struct sb_builder *b, uint32_t condition, uint32_t yes, uint32_t no);

/* The rest leave the cursor where it is. */
void sb_declare(struct sb_builder *b, enum sb_section section, SpvOp op, const uint32_t *operands,
                size_t count);
#define SB_DECLARE(b, section, op, ...) sb_declare(b, section, op, SB_OPERANDS(__VA_ARGS__))
#define SB_DECORATE(b, ...) SB_DECLARE(b, SB_SECTION_ANNOTATIONS, SpvOpDecorate, __VA_ARGS__)
void sb_require_capability(struct sb_builder *b, SpvCapability capability);
void sb_require_extension(struct sb_builder *b, const char *name);

/* Declared once each. Not for structs and arrays, whose decorations tell them apart. */
uint32_t sb_type(struct sb_builder *b, SpvOp op, const uint32_t *operands, size_t count);
#define SB_TYPE(b, op, ...) sb_type(b, op, SB_OPERANDS(__VA_ARGS__))
uint32_t sb_void_type(struct sb_builder *b);
uint32_t sb_bool_type(struct sb_builder *b);
uint32_t sb_uint_type(struct sb_builder *b);
uint32_t sb_uint(struct sb_builder *b, uint32_t value);
uint32_t sb_true(struct sb_builder *b);
/* Of a numeric type of 32 or 64 bits. */
uint32_t sb_constant(struct sb_builder *b, uint32_t type, uint32_t width, uint64_t bits);
uint32_t sb_null(struct sb_builder *b, uint32_t type);
uint32_t sb_undefined(struct sb_builder *b, uint32_t type);

/* Moves the cursor into the first block of a new function at the end of the module. `parameters`
 * holds their types, which are replaced by their ids. */
uint32_t sb_begin_function(struct sb_builder *b, uint32_t result_type, uint32_t *parameters,
                           size_t count);
/* Returns the value, or nothing for 0. */
void sb_end_function(struct sb_builder *b, uint32_t value);
void sb_label(struct sb_builder *b, uint32_t label);

/* Structured control flow for code of our own: sb_if returns what sb_end_if needs. */
uint32_t sb_if(struct sb_builder *b, uint32_t condition);
/* The same, with branch weights. */
#define SB_RARE_WEIGHT 1
#define SB_USUAL_WEIGHT 2000
uint32_t sb_if_rarely(struct sb_builder *b, uint32_t condition);
void sb_end_if(struct sb_builder *b, uint32_t merge);

/* A loop of one block, never unrolled. Its phis name `entry` and `body` as their parents. */
struct sb_loop {
    uint32_t entry, body, merge;
};
struct sb_loop sb_do(struct sb_builder *b);
void sb_while(struct sb_builder *b, struct sb_loop loop, uint32_t condition);

#endif
