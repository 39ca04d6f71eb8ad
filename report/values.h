/* Decoded values as text and as JSON. */
#ifndef SB_REPORT_VALUES_H
#define SB_REPORT_VALUES_H

#include "report/json_tree.h"
#include "spirv/abi/decode.h"

/* What follows the text of a datum that is shared. */
#define SB_SHARED_NOTE "(others may have changed it)"

/* In the arena. The names in it are as the shader has them, so it is not yet safe to print. */
const char *sb_datum_text(struct sb_arena *arena, const struct sb_datum *datum);

void sb_put_datum(struct sb_json parent, const char *key, const struct sb_datum *datum);
/* Fills an object with a variable's name, type and value, and what is missing from the value. */
void sb_put_variable(struct sb_json to, const struct sb_datum *variable);

/* For a debugger: a list of trees, whose keys are in docs/control.md. */
void sb_describe_data(struct sb_json parent, const char *key, struct sb_data data);

#endif
