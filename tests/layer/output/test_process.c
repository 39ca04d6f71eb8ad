/* What happens to the process: on_hit, and exits without cleaning up. Each case runs in a child. */
#include "tests/support/layer/fixture.h"

#include <signal.h>
#include <stdio.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

struct outcome {
    int status, traps;
    const char *printed;
};

static struct outcome run_child(uint32_t hits, bool traced)
{
    (void)fflush(stdout);
    capture_stderr();
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        if (traced && ptrace(PTRACE_TRACEME, 0, NULL, NULL))
            _exit(3);
        START(.no_messenger = true);
        run(compute("flood"), 1, hits, 0);
        if (getenv("VK_SHADERBREAK_BREAK_AT"))
            exit(0); /* which, unlike the other, runs destructors */
        _exit(0);
    }
    struct outcome outcome = {0};
    while (waitpid(child, &outcome.status, 0) == child && WIFSTOPPED(outcome.status)) {
        outcome.traps += WSTOPSIG(outcome.status) == SIGTRAP;
        ptrace(PTRACE_CONT, child, NULL, NULL);
    }
    outcome.printed = captured_stderr();
    return outcome;
}

LAYER_TEST(an_exit_straight_after_the_wait_loses_nothing)
{
    struct outcome outcome = run_child(2, true);
    assert_int_equal(outcome.status, 0);
    assert_int_equal(outcome.traps, 0);
    assert_contains(outcome.printed, "hit 2 times");
    assert_int_equal(logged_hits(), 2);
}

LAYER_TEST(abort_ends_the_process_after_the_report)
{
    set("ON_HIT", "abort");
    assert_int_equal(run_child(0, false).status, 0);
    struct outcome outcome = run_child(2, false);
    assert_true(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGABRT);
    assert_contains(outcome.printed, "hit 2 times");
    assert_int_equal(logged_hits(), 2);
}

LAYER_TEST(trap_stops_a_debugger_and_is_harmless_without_one)
{
    set("ON_HIT", "trap");
    assert_int_equal(run_child(0, true).traps, 0);
    struct outcome outcome = run_child(2, true);
    assert_int_equal(outcome.traps, 1);
    assert_int_equal(outcome.status, 0);
    outcome = run_child(2, false);
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.printed, "hit 2 times");
}

LAYER_TEST(an_exit_without_cleaning_up_names_a_breakpoint_that_matched_nothing)
{
    set("BREAK_AT", "flood.comp:1, other.comp:1");
    struct outcome outcome = run_child(0, false);
    assert_contains(outcome.printed, "\"other.comp:1\" has matched no shader");
    assert_int_equal(count_occurrences(outcome.printed, "has matched no shader"), 1);
}
