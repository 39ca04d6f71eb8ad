/* Threads and locks. Each type here is ready when zeroed, and needs no destroying. For thread-local
 * data and atomics, C11 has all that is needed. */
#ifndef SB_OS_THREADS_H
#define SB_OS_THREADS_H

#include <stdbool.h>
#include <stdint.h>

#ifdef _WIN32
#define SB_NATIVE(posix_type) void *
#else
#include <pthread.h>
#define SB_NATIVE(posix_type) posix_type
#endif

/* A thread takes mutexes only in rising order of rank, which builds without NDEBUG assert. */
struct sb_mutex {
    unsigned rank; /* below 32 */
    SB_NATIVE(pthread_mutex_t) native;
};
void sb_lock(struct sb_mutex *mutex);
/* For when the holder may be this very thread, or one that never runs again. It is exempt from the
 * order. */
bool sb_try_lock(struct sb_mutex *mutex, unsigned milliseconds);
void sb_unlock(struct sb_mutex *mutex);
/* Asserts that this thread holds no mutex of that rank or higher, ahead of `action`. */
void sb_assert_unlocked(unsigned rank, const char *action);
/* For a thread that must go on whatever it holds, as at exit. */
void sb_forget_held_ranks(void);

/* It has no rank: wait for no other lock while writing under it. */
struct sb_rwlock {
    SB_NATIVE(pthread_rwlock_t) native;
};
void sb_lock_to_read(struct sb_rwlock *lock);
bool sb_try_lock_to_read(struct sb_rwlock *lock);
void sb_end_read(struct sb_rwlock *lock);
void sb_lock_to_write(struct sb_rwlock *lock);
void sb_end_write(struct sb_rwlock *lock);

struct sb_condition_variable {
    SB_NATIVE(pthread_cond_t) native;
};
/* False once sb_os_nanoseconds has reached the deadline. It may wake for no reason. */
bool sb_await(struct sb_condition_variable *condition, struct sb_mutex *mutex, uint64_t deadline);
void sb_wake_all(struct sb_condition_variable *condition);

struct sb_once {
    SB_NATIVE(pthread_once_t) native;
};
void sb_run_once(struct sb_once *once, void (*run)(void));

struct sb_thread {
    SB_NATIVE(pthread_t) native;
    void (*run)(void *context);
    void *context;
};
/* The thread takes none of the application's signals, and `thread` must outlast it. 0 or an errno
 * value. */
int sb_start_thread(struct sb_thread *thread, void (*run)(void *), void *context);
void sb_join_thread(struct sb_thread *thread);
/* Sleeps for about a millisecond. */
void sb_nap(void);

/* For threads.c. */
void sb_native_lock(struct sb_mutex *mutex);
bool sb_native_try_lock(struct sb_mutex *mutex);
void sb_native_unlock(struct sb_mutex *mutex);

#endif
