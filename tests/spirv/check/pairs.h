/* Reads the files of pairs/, which its README describes. Everything lives in the test's arena. */
#ifndef SB_TESTS_CHECK_PAIRS_H
#define SB_TESTS_CHECK_PAIRS_H

#include "tests/spirv/check/modules.h"

struct pair {
    const char *verdict; /* a rule's name, "kept" or "shielded" */
    const char *message;
    const char *fires, *quiet; /* assembly */
};

struct pairs {
    struct pair *items;
    size_t count, capacity;
};

/* `file` is a name such as "shader". */
struct pairs read_pairs(const char *file);
/* The file's base module with these lines in its slots. */
struct blob variant_of(const char *file, const char *lines);

#endif
