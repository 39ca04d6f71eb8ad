/* cmocka, and the assertions that tests share. */
#ifndef SB_TESTS_CHECKS_H
#define SB_TESTS_CHECKS_H

#include "tests/support/files.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Fails the test. Unlike cmocka's own, analyzers know that it does not return. */
_Noreturn void fail_at(const char *file, int line, const char *message);
#define FAIL(...) fail_at(__FILE__, __LINE__, text(__VA_ARGS__))
#define REQUIRE(condition) ((condition) ? (void)0 : FAIL("%s", #condition))

/* Ends a test that this machine cannot run, and prints why. ./dev test accepts only the reasons in
 * tests/skips.txt. */
#undef skip
#define SKIP(...) skip_because(text(__VA_ARGS__))
_Noreturn void skip_because(const char *reason);
/* Gives main's result: 1 if a test failed, else 77, which CTest knows, if one was skipped. */
int run_suite(const char *name, const struct CMUnitTest *tests, size_t count);

#define assert_contains(haystack, needle) check_text(__FILE__, __LINE__, haystack, needle, true)
#define assert_lacks(haystack, needle) check_text(__FILE__, __LINE__, haystack, needle, false)
void check_text(const char *file, int line, const char *haystack, const char *needle, bool wanted);
size_t count_occurrences(const char *haystack, const char *needle);

/* Asks spirv-val, for the Vulkan version that the module's SPIR-V version needs. */
void assert_valid_spirv(const void *words, size_t bytes);

#endif
