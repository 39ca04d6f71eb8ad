/* Tests that need no driver. Each runs as a job of `arena`, which is freed after it. */
#ifndef SB_TESTS_UNIT_H
#define SB_TESTS_UNIT_H

#include "base/arena.h"
#include "tests/support/checks.h"

extern struct sb_arena arena;

#define UNIT_TEST(name)                                                                            \
    static void name(void *unused);                                                                \
    __attribute__((constructor)) static void register_##name(void)                                 \
    {                                                                                              \
        register_unit_test(#name, name);                                                           \
    }                                                                                              \
    static void name(__attribute__((unused)) void *unused)
void register_unit_test(const char *name, void (*body)(void *));

#endif
