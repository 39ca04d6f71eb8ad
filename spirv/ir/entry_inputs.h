/* Gives injected code the built-in inputs of one entry point. */
#ifndef SB_SPIRV_IR_ENTRY_INPUTS_H
#define SB_SPIRV_IR_ENTRY_INPUTS_H

#include "base/memo.h"
#include "spirv/ir/builder.h"
#include "spirv/ir/stages.h"

struct sb_entry_inputs {
    struct sb_builder *b;
    const struct sb_entry_point *entry;
    struct sb_memo found;
    struct sb_memo declared; /* what expressions have added to the module: see spirv/expr */
    struct sb_words added;   /* variables that the entry point's interface gains */
    uint32_t wrapper; /* a function that calls the entry point's, and takes its place; or 0 */
};

static inline uint32_t sb_entry_function(const struct sb_entry_inputs *inputs)
{
    return inputs->wrapper ? inputs->wrapper : inputs->entry->function;
}

/* These emit at the builder's cursor. */
uint32_t sb_load_is_helper(struct sb_entry_inputs *inputs);
/* `*type` is the one to declare it with, and becomes the one that it has. */
uint32_t sb_load_built_in(struct sb_entry_inputs *inputs, SpvBuiltIn builtin, uint32_t *type);
/* Fills `words` with the bits of each component, as 32-bit unsigned values. */
void sb_load_id(struct sb_entry_inputs *inputs, const struct sb_invocation_id *id, uint32_t *words);

/* Extends the interface and removes the module's other entry points: they may share functions with
 * this one, and cannot have its inputs. */
void sb_finish_entry_point(struct sb_entry_inputs *inputs);

#endif
