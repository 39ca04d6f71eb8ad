/* Starts, watches and ends other processes, for the CLI. They get this process's folder and
 * environment. An int result is 0 or an errno value. Not on Android.
 *
 * Windows has no signals. There Ctrl+C and its kin interrupt, the exception that ends a process is
 * its signal, and a program is asked to end by closing its windows. */
#ifndef SB_OS_PROCESS_H
#define SB_OS_PROCESS_H

#include "base/strings.h"
#include "os/client.h"

#ifdef _WIN32
#define SB_SIGNAL_FORMAT "exception 0x%X (%s)"
#define SB_STATUS_OF_SIGNAL(signal) (signal)
#else
#define SB_THIS_PROGRAM "/proc/self/exe"
/* With the signal and its name. */
#define SB_SIGNAL_FORMAT "signal %d (%s)"
#define SB_STATUS_OF_SIGNAL(signal) (128 + (signal))
#endif
#define SB_WAITING_FOR_THE_REST                                                                    \
    "waiting for processes that the command left running (see --no-wait)"
/* With a process id, a path that leads to its working folder. Not on Windows. */
#define SB_FOLDER_OF_PROCESS "/proc/%u/cwd"

/* NULL unsets. False if there is no memory. */
bool sb_os_set_variable(const char *name, const char *value);
/* Its real path, or NULL and errno. */
const char *sb_os_this_program(struct sb_arena *arena);
/* The words, up to a NULL, as a user of this system would type them. */
const char *sb_os_command_line(struct sb_arena *arena, const char *const *words);
int sb_os_random(uint64_t *number);
const char *sb_os_signal_name(int signal);

struct sb_ending {
    int error;        /* an errno value if the command could not be started */
    int status;       /* the command's exit status, unless it has a signal */
    int signal;       /* that ended the command, or 0 */
    int interruption; /* the last signal that asked this process to end, or 0 */
    bool abandoned;   /* an interruption ended the wait for the processes that the command left */
};

/* Called ten times a second while sb_os_run waits, unless it is zeroed. Not on Windows. */
struct sb_ticker {
    void (*tick)(void *context);
    void *context;
};

/* Finds the command on the PATH, runs it, and passes signals on to it. With `follow`, it also waits
 * for every process that the command leaves behind, and has something to `say` if that is long.
 * Signals stay blocked afterwards, so that a second one costs no summary. */
struct sb_ending sb_os_run(char *const *command, bool follow, void (*say)(const char *text),
                           struct sb_ticker ticker);
/* Ends this process by SIGINT if that ended the command, since only then does a shell stop its
 * script. */
void sb_os_share_interruption(struct sb_ending ending);

/* Finds the command on the PATH, and adds all that it prints to the string, with plain newlines.
 * A job of its arena. */
struct sb_ending sb_os_capture(char *const *command, struct sb_string *output);

/* Makes a private folder, replacing the XXXXXX that ends its path. One at a time. It goes when it
 * is closed or a signal ends this process, with the files in it. The caller keeps the path. */
int sb_os_open_scratch(char *folder);
void sb_os_close_scratch(void);
/* Runs this program again, with all that it prints going to the file. ETIMEDOUT in `error` if it
 * had to be killed. It needs an open scratch folder, and ends as that does. */
struct sb_ending sb_os_run_worker(char *const *arguments, const char *output, unsigned seconds);

/* Returns a stream that gets a byte when a child ends or sb_os_is_interrupted turns true; or -1 and
 * errno. A write to a closed pipe then only fails. */
int sb_os_catch_signals(void);
bool sb_os_is_interrupted(void);
/* Starts the file `command[0]` in a session of its own, with no input, and its stdout and stderr in
 * pipes. If it outlives us, its output is discarded and the listener is cleared away. Processes
 * that it leaves behind become our children. One at a time. */
int sb_os_start_detached(char *const *command, const struct sb_program_listener *listener,
                         uint32_t *pid, int *output, int *errors);
/* Collects every child that has ended, without waiting. True if `pid` was one of them. */
bool sb_os_reap(uint32_t pid, struct sb_ending *ending);
/* Of any process. */
bool sb_os_is_running(uint32_t pid);
void sb_os_ask_to_end(uint32_t pid);

enum sb_end {
    SB_ONLY_LOOK,
    SB_ASK_TO_END,
    SB_KILL
};
/* Reaches the detached program and all that it started, in whatever group or session. False if
 * none of them is left. */
bool sb_os_end_detached(enum sb_end how);

#endif
