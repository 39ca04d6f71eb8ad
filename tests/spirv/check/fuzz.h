#ifndef SB_TESTS_CHECK_FUZZ_H
#define SB_TESTS_CHECK_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* Puts any bytes through everything that reads or rewrites a module. Aborts on a broken promise. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
