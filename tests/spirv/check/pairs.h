/* Reads the files of twins/, which its README describes. Everything lives in the test's arena. */
#ifndef SB_TESTS_CHECK_DEBUG_MODULES_H
#define SB_TESTS_CHECK_DEBUG_MODULES_H

#include "tests/check/modules.h"

struct twin {
    const char *verdict; /* a rule's name, "kept" or "shielded" */
    const char *message;
    const char *fires, *quiet; /* assembly */
};

struct twins {
    struct twin *items;
    size_t count, capacity;
};

/* `file` is a name such as "shader". */
struct twins read_twins(const char *file);
/* The file's base module with these lines in its slots. */
struct blob variant_of(const char *file, const char *lines);

#endif
