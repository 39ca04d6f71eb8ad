#include "tests/support/checks.h"

#include <stdio.h>

_Noreturn void fail_at(const char *file, int line, const char *message)
{
    (void)printf("%s:%d: %s\n", file, line, message);
    (void)fflush(stdout);
    _fail(file, line);
    abort();
}

static bool has_skipped;

_Noreturn void skip_because(const char *reason)
{
    has_skipped = true;
    (void)printf("# skipping: %s\n", reason);
    (void)fflush(stdout);
    _skip(__FILE__, __LINE__);
    abort();
}

int run_suite(const char *name, const struct CMUnitTest *tests, size_t count)
{
    if (_cmocka_run_group_tests(name, tests, count, NULL, NULL))
        return 1;
    return has_skipped ? 77 : 0;
}

void check_text(const char *file, int line, const char *haystack, const char *needle, bool wanted)
{
    if (!haystack || (strstr(haystack, needle) != NULL) != wanted)
        fail_at(file, line,
                text("expected %s\"%s\" in:\n%s", wanted ? "" : "no ", needle,
                     haystack ? haystack : "(null)"));
}

size_t count_occurrences(const char *haystack, const char *needle)
{
    size_t count = 0;
    for (; (haystack = strstr(haystack, needle)); haystack++)
        count++;
    return count;
}

void assert_valid_spirv(const void *words, size_t bytes)
{
    static const char *const targets[] = {"1.0", "1.1", "1.1", "1.1", "1.1spv1.4", "1.2", "1.3"};
    uint32_t minor = ((const uint32_t *)words)[1] >> 8 & 0xff;
    REQUIRE(minor < COUNT(targets));
    const char *path = scratch_path("validated.spv");
    write_file(path, words, bytes);
    struct blob output;
    int status = run_program(
        (const char *[]){SPIRV_VAL, "--target-env", text("vulkan%s", targets[minor]), path, NULL},
        &output);
    const char *verdict = text("%s", (const char *)output.data);
    free(output.data);
    if (status)
        FAIL("spirv-val rejects a module: %s", verdict);
}
