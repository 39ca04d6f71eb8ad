/* Emits the code that reads a holder's scalars, with no capability that the module lacks. */
#ifndef SB_SPIRV_VARIABLES_LOADS_H
#define SB_SPIRV_VARIABLES_LOADS_H

#include "spirv/ir/builder.h"
#include "spirv/variables/view.h"

/* `id` is the holder's name where the builder's cursor is. */
uint32_t sb_load_scalar(struct sb_builder *b, const struct sb_holder *holder, uint32_t id,
                        const struct sb_scalar_place *place);
/* Gives the ids of stored->words unsigned words, the low one first. A half that the module can only
 * store becomes a float. */
void sb_emit_words(struct sb_builder *b, const struct sb_value_type *stored, uint32_t value,
                   uint32_t words[2]);

#endif
