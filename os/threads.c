/* The order of mutexes. The rest of threads.h is in a file for each platform. */
#include "os/threads.h"

#include "os/os.h"

#include <stdio.h>
#include <stdlib.h>

#ifdef NDEBUG
#define CHECKS_ORDER false
#else
#define CHECKS_ORDER true
#endif

static _Thread_local uint32_t held_ranks;

void sb_assert_unlocked(unsigned rank, const char *action)
{
    if (!CHECKS_ORDER || !(held_ranks >> rank))
        return;
    (void)fprintf(stderr, "shaderbreak: %s needs no rank from %u up to be held, but 0x%x are\n",
                  action, rank, (unsigned)held_ranks);
    abort();
}

void sb_forget_held_ranks(void)
{
    held_ranks = 0;
}

void sb_lock(struct sb_mutex *mutex)
{
    sb_assert_unlocked(mutex->rank, "taking a lock");
    if (CHECKS_ORDER)
        held_ranks |= 1U << mutex->rank;
    sb_native_lock(mutex);
}

bool sb_try_lock(struct sb_mutex *mutex, unsigned milliseconds)
{
    uint64_t deadline = sb_os_nanoseconds() + milliseconds * UINT64_C(1000000);
    for (; !sb_native_try_lock(mutex); sb_nap())
        if (sb_os_nanoseconds() >= deadline)
            return false;
    return true;
}

void sb_unlock(struct sb_mutex *mutex)
{
    if (CHECKS_ORDER)
        held_ranks &= ~(1U << mutex->rank);
    sb_native_unlock(mutex);
}
