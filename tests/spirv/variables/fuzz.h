/* Fuzz targets that take any bytes, and abort if a promise is broken. */
#ifndef SB_TESTS_VARIABLES_FUZZ_H
#define SB_TESTS_VARIABLES_FUZZ_H

#include "spirv/ir/builder.h"

/* As the condition of a breakpoint on the last line of stops.comp. */
void fuzz_condition(const uint8_t *data, size_t size);
/* The module with that breakpoint, in the arena; empty if the condition is refused. */
struct sb_words module_with_condition(struct sb_arena *arena, const char *condition);

/* As a context's words, as a record, and as a printf's format. */
void fuzz_record(const uint8_t *data, size_t size);

#endif
