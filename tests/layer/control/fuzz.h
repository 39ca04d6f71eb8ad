/* A fuzz target that takes any bytes, and aborts if a promise is broken. */
#ifndef SB_TESTS_CONTROL_FUZZ_H
#define SB_TESTS_CONTROL_FUZZ_H

#include <stddef.h>
#include <stdint.h>

/* As what a client sends. The first byte says in what pieces the rest arrives. */
void fuzz_control(const uint8_t *data, size_t size);

#endif
