#ifndef SB_TESTS_CHECK_MUTATE_H
#define SB_TESTS_CHECK_MUTATE_H

#include <stddef.h>
#include <stdint.h>

/* Makes one change that keeps the instructions' boundaries, so that the module often still parses.
 * Returns the new number of words, which is at most `capacity`. */
size_t mutate_instruction(uint32_t *words, size_t count, size_t capacity, uint64_t *random);

#endif
