/* In glibc, musl and Bionic, the static initializers of these types are all zeros. */
#include "os/os.h"
#include "os/threads.h"

#include <signal.h>
#include <time.h>

void sb_native_lock(struct sb_mutex *mutex)
{
    pthread_mutex_lock(&mutex->native);
}

bool sb_native_try_lock(struct sb_mutex *mutex)
{
    return pthread_mutex_trylock(&mutex->native) == 0;
}

void sb_native_unlock(struct sb_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->native);
}

void sb_lock_to_read(struct sb_rwlock *lock)
{
    pthread_rwlock_rdlock(&lock->native);
}

bool sb_try_lock_to_read(struct sb_rwlock *lock)
{
    return pthread_rwlock_tryrdlock(&lock->native) == 0;
}

void sb_end_read(struct sb_rwlock *lock)
{
    pthread_rwlock_unlock(&lock->native);
}

void sb_lock_to_write(struct sb_rwlock *lock)
{
    pthread_rwlock_wrlock(&lock->native);
}

void sb_end_write(struct sb_rwlock *lock)
{
    pthread_rwlock_unlock(&lock->native);
}

bool sb_await(struct sb_condition_variable *condition, struct sb_mutex *mutex, uint64_t deadline)
{
    uint64_t now = sb_os_nanoseconds();
    if (now >= deadline)
        return false;
    struct timespec end = {0};
    (void)clock_gettime(CLOCK_REALTIME, &end);
    uint64_t left = deadline - now + (uint64_t)end.tv_nsec;
    end.tv_sec += (time_t)(left / 1000000000);
    end.tv_nsec = (long)(left % 1000000000);
    return pthread_cond_timedwait(&condition->native, &mutex->native, &end) == 0;
}

void sb_wake_all(struct sb_condition_variable *condition)
{
    pthread_cond_broadcast(&condition->native);
}

void sb_run_once(struct sb_once *once, void (*run)(void))
{
    pthread_once(&once->native, run);
}

static void *enter(void *self)
{
    struct sb_thread *thread = self;
    thread->run(thread->context);
    return NULL;
}

int sb_start_thread(struct sb_thread *thread, void (*run)(void *), void *context)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    thread->run = run;
    thread->context = context;
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread->native, NULL, enter, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error)
        pthread_setname_np(thread->native, "shaderbreak");
    return error;
}

void sb_join_thread(struct sb_thread *thread)
{
    pthread_join(thread->native, NULL);
}

void sb_nap(void)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
}
