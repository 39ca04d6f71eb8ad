/* A log's variables and ids, as the values that they were written from. A number whose type the log
 * does not tell is opaque, and has only its text. Results point into the arena and the tree. */
#ifndef SB_CLI_COMMON_LOGGED_VALUES_H
#define SB_CLI_COMMON_LOGGED_VALUES_H

#include "cli/common/json_read.h"
#include "spirv/abi/decode.h"

/* A float has 32 bits, and every other kind 64. */
struct sb_number sb_logged_number(const char *text, enum sb_scalar_kind kind);
/* From a list like `locals`, or an object like `invocation`. */
struct sb_data sb_logged_data(struct sb_arena *arena, struct json_object *logged);
/* From a list of bare values, which have neither names nor types. */
struct sb_data sb_logged_operands(struct sb_arena *arena, struct json_object *list);

#endif
