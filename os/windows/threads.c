#include "os/threads.h"
#include "os/os.h"

#include <errno.h>
#include <process.h>
#include <windows.h>

/* Each of the system's types is a struct of one pointer. */
#define NATIVE(object) ((void *)&(object)->native)

void sb_native_lock(struct sb_mutex *mutex)
{
    AcquireSRWLockExclusive(NATIVE(mutex));
}

bool sb_native_try_lock(struct sb_mutex *mutex)
{
    return TryAcquireSRWLockExclusive(NATIVE(mutex));
}

void sb_native_unlock(struct sb_mutex *mutex)
{
    ReleaseSRWLockExclusive(NATIVE(mutex));
}

void sb_lock_to_read(struct sb_rwlock *lock)
{
    AcquireSRWLockShared(NATIVE(lock));
}

bool sb_try_lock_to_read(struct sb_rwlock *lock)
{
    return TryAcquireSRWLockShared(NATIVE(lock));
}

void sb_end_read(struct sb_rwlock *lock)
{
    ReleaseSRWLockShared(NATIVE(lock));
}

void sb_lock_to_write(struct sb_rwlock *lock)
{
    AcquireSRWLockExclusive(NATIVE(lock));
}

void sb_end_write(struct sb_rwlock *lock)
{
    ReleaseSRWLockExclusive(NATIVE(lock));
}

bool sb_await(struct sb_condition_variable *condition, struct sb_mutex *mutex, uint64_t deadline)
{
    uint64_t now = sb_os_nanoseconds();
    return now < deadline && SleepConditionVariableSRW(NATIVE(condition), NATIVE(mutex),
                                                       (DWORD)((deadline - now) / 1000000 + 1), 0);
}

void sb_wake_all(struct sb_condition_variable *condition)
{
    WakeAllConditionVariable(NATIVE(condition));
}

void sb_run_once(struct sb_once *once, void (*run)(void))
{
    BOOL is_first = FALSE;
    if (InitOnceBeginInitialize(NATIVE(once), 0, &is_first, NULL) && is_first) {
        run();
        InitOnceComplete(NATIVE(once), 0, NULL);
    }
}

static unsigned __stdcall enter(void *self)
{
    struct sb_thread *thread = self;
    thread->run(thread->context);
    return 0;
}

int sb_start_thread(struct sb_thread *thread, void (*run)(void *), void *context)
{
    thread->run = run;
    thread->context = context;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is a handle */
    thread->native = (HANDLE)_beginthreadex(NULL, 0, enter, thread, 0, NULL);
    return thread->native ? 0 : errno;
}

void sb_join_thread(struct sb_thread *thread)
{
    WaitForSingleObject(thread->native, INFINITE);
    CloseHandle(thread->native);
}

void sb_nap(void)
{
    Sleep(1);
}
