/* Files and child programs for the tests, the demo and the benchmarks. What fails ends the process.
 */
#ifndef SB_TESTS_FILES_H
#define SB_TESTS_FILES_H

#include "tests/support/tree.h"

#include <stddef.h>
#include <stdint.h>

/* The caller frees `data`. A 0 follows the bytes, so text can be read as a string. */
struct blob {
    void *data;
    size_t size;
};

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* One of a ring of 16 static buffers per thread: use it soon, and do not free it. */
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));

struct blob read_file(const char *path);
void write_file(const char *path, const void *data, size_t size);
/* A module that the build compiled with add_shader. */
struct blob load_shader(const char *name);
/* A path in a folder that this process owns and that is removed when it exits. From text(). */
const char *scratch_path(const char *name);

/* Runs a program with no shell, and returns its exit status, or 128 plus its signal. The arguments
 * end with NULL. If `output` is not NULL, it gets stdout and stderr together. */
int run_program(const char *const *arguments, struct blob *output);

/* A generator whose state starts as the seed. */
uint32_t next_random(uint64_t *state);

#endif
