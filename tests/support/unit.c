#include "tests/support/unit.h"

#define MAX_TESTS 64

struct sb_arena arena;

static struct CMUnitTest tests[MAX_TESTS];
static void (*bodies[MAX_TESTS])(void *);
static size_t test_count;

static void run_body(void **state)
{
    void (**body)(void *) = *state;
    bool finished = sb_arena_run(&arena, *body, NULL);
    const char *failure = text("%s", finished ? "" : arena.failure);
    sb_arena_free(&arena);
    assert_string_equal(failure, "");
}

void register_unit_test(const char *name, void (*body)(void *))
{
    if (test_count == MAX_TESTS)
        die("too many tests in one suite");
    bodies[test_count] = body;
    tests[test_count] = (struct CMUnitTest){name, run_body, NULL, NULL, &bodies[test_count]};
    test_count++;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return run_suite(argv[0], tests, test_count);
}
