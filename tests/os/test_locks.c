/* The assertions on the order of mutexes, which this program has in every build. */
#include "os/threads.h"
#include "tests/support/unit.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each step is a mutex to take, the same in upper case to release, or a rank to assert unlocked. */
static void follow(const char *steps)
{
    struct sb_mutex mutexes[] = {{.rank = 1}, {.rank = 2}, {.rank = 2}};
    for (; *steps; steps++)
        if (*steps >= 'a' && *steps <= 'c')
            sb_lock(&mutexes[*steps - 'a']);
        else if (*steps >= 'A' && *steps <= 'C')
            sb_unlock(&mutexes[*steps - 'A']);
        else
            sb_assert_unlocked(*steps - '0', "testing");
}

static bool aborts(const char *steps)
{
    pid_t child = fork();
    if (!child) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        close(STDERR_FILENO);
        follow(steps);
        _exit(0);
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    REQUIRE(!status || (WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT));
    return status;
}

UNIT_TEST(a_mutex_that_is_taken_out_of_order_aborts)
{
    assert_true(aborts("ba"));
    assert_true(aborts("bc"));
    assert_true(aborts("aa"));
    assert_true(aborts("abAa"));
}

UNIT_TEST(mutexes_that_are_taken_in_order_do_not)
{
    assert_false(aborts("abBA"));
    assert_false(aborts("bBacAC"));
}

UNIT_TEST(slow_work_aborts_only_under_the_ranks_that_it_names)
{
    assert_true(aborts("a0"));
    assert_true(aborts("ab2"));
    assert_false(aborts("a2A0"));
}

UNIT_TEST(a_try_gives_up_on_a_mutex_that_stays_taken)
{
    struct sb_mutex mutex = {.rank = 1};
    assert_true(sb_try_lock(&mutex, 0));
    assert_false(sb_try_lock(&mutex, 2));
    sb_unlock(&mutex);
}
