#include "os/process.h"

#include "os/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* For processes left behind, after an interruption. */
#define GRACE_NANOSECONDS UINT64_C(5000000000)
#define MAX_GENERATIONS 256
#define TICKS_IN_SECOND 10
#define MAX_TOLD 1024
#define POLLS_PER_SECOND 200

struct launch {
    const char *file;
    char *const *command;
    const sigset_t *mask; /* or NULL */
    int output, errors;   /* 0 for our own */
    bool is_detached;
    bool searches; /* for the file, as a shell would */
};

static bool prepare_child(const struct launch *launch, pid_t parent)
{
    if (launch->mask)
        sigprocmask(SIG_SETMASK, launch->mask, NULL);
    if (launch->output &&
        (dup2(launch->output, STDOUT_FILENO) < 0 || dup2(launch->errors, STDERR_FILENO) < 0))
        return false;
    if (launch->is_detached)
        return setsid() >= 0 && dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) >= 0;
    /* The one signal that cannot be caught is passed on by the kernel. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    return getppid() == parent;
}

/* Every program starts here. Returns an errno value, or 0 and sets `pid`. */
static int start(struct launch launch, pid_t *pid)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return errno;
    pid_t parent = getpid();
    pid_t child = fork();
    int error = child < 0 ? errno : 0;
    if (child == 0) {
        if (prepare_child(&launch, parent))
            (launch.searches ? execvp : execv)(launch.file, launch.command);
        error = errno;
        _exit(write(ends[1], &error, sizeof error) < 0 ? 126 : 127);
    }
    close(ends[1]);
    while (!error && read(ends[0], &error, sizeof error) < 0 && errno == EINTR)
        continue;
    close(ends[0]);
    if (!error)
        *pid = child;
    else if (child > 0)
        waitpid(child, NULL, 0);
    return error;
}

static void note_end(struct sb_ending *ending, const siginfo_t *info)
{
    *(info->si_code == CLD_EXITED ? &ending->status : &ending->signal) = info->si_status;
}

bool sb_os_is_running(uint32_t pid)
{
    return (pid_t)pid > 0 && kill((pid_t)pid, 0) == 0;
}

static bool has_ended(uint32_t pid, struct sb_ending *ending)
{
    siginfo_t info = {0};
    if (waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) || !info.si_pid)
        return false;
    note_end(ending, &info);
    return true;
}

bool sb_os_reap(uint32_t pid, struct sb_ending *ending)
{
    bool is_among = false;
    for (siginfo_t info = {0}; !waitid(P_ALL, 0, &info, WEXITED | WNOHANG) && info.si_pid;
         info.si_pid = 0)
        if (info.si_pid == (pid_t)pid) {
            note_end(ending, &info);
            is_among = true;
        }
    return is_among;
}

void sb_os_ask_to_end(uint32_t pid)
{
    kill((pid_t)pid, SIGTERM);
}

bool sb_os_set_variable(const char *name, const char *value)
{
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0;
}

const char *sb_os_this_program(struct sb_arena *arena)
{
    return sb_os_real_path(arena, SB_THIS_PROGRAM);
}

const char *sb_os_command_line(struct sb_arena *arena, const char *const *words)
{
    return sb_shell_line(arena, words);
}

int sb_os_random(uint64_t *number)
{
    return getentropy(number, sizeof *number) ? errno : 0;
}

const char *sb_os_signal_name(int signal)
{
    return strsignal(signal);
}

struct family {
    pid_t command; /* 0 once it has ended */
    sigset_t signals;
    struct sb_ticker ticker;
    struct sb_ending ending;
    bool all_heard;       /* the interruption came from the terminal, to the whole process group */
    pid_t told[MAX_TOLD]; /* the children that have had the interruption */
    size_t told_count;
};

static pid_t parent_of(long pid)
{
    char text[512];
    (void)snprintf(text, sizeof text, "/proc/%ld/stat", pid);
    FILE *file = fopen(text, "re");
    if (!file)
        return 0;
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    (void)fclose(file);
    /* "pid (any name) state parent ..." */
    const char *end = strrchr(text, ')');
    return end && strlen(end) > 4 ? (pid_t)strtol(end + 4, NULL, 10) : 0;
}

static bool is_first_telling(struct family *family, pid_t child)
{
    for (size_t i = 0; i < family->told_count; i++)
        if (family->told[i] == child)
            return false;
    if (family->told_count < MAX_TOLD)
        family->told[family->told_count++] = child;
    return true;
}

/* Only children are signalled: until they are reaped, their ids can be nobody else's. */
static void tell_children(struct family *family, int signal)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid <= 0 || parent_of(pid) != getpid())
            continue;
        bool has_heard = family->all_heard && getpgid(pid) == getpgrp();
        if (signal != family->ending.interruption || (!has_heard && is_first_telling(family, pid)))
            kill(pid, signal);
    }
    closedir(processes);
}

static void pass_on(struct family *family, const siginfo_t *info)
{
    int signal = info->si_signo;
    bool from_keyboard = info->si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    if (signal != SIGUSR1 && signal != SIGUSR2) {
        family->ending.interruption = signal;
        family->all_heard = from_keyboard;
        family->told_count = 0;
    }
    if (!family->command)
        tell_children(family, signal);
    else if (!from_keyboard || getpgid(family->command) != getpgrp())
        kill(family->command, signal);
}

/* False if no child is left. */
static bool reap(struct family *family)
{
    for (siginfo_t info = {0}; waitid(P_ALL, 0, &info, WEXITED | WNOHANG) == 0; info.si_pid = 0) {
        if (!info.si_pid)
            return true;
        if (info.si_pid == family->command) {
            family->command = 0;
            note_end(&family->ending, &info);
        }
    }
    return false;
}

/* -1 if none has come in about a second. */
static int await_signal(const struct family *family, siginfo_t *info)
{
    for (int ticks = 0; ticks < TICKS_IN_SECOND; ticks++) {
        int signal = sigtimedwait(&family->signals, info,
                                  &(struct timespec){.tv_nsec = 1000000000 / TICKS_IN_SECOND});
        if (signal > 0)
            return signal;
        if (family->ticker.tick)
            family->ticker.tick(family->ticker.context);
    }
    return -1;
}

static void wait_for_the_rest(struct family *family, void (*say)(const char *))
{
    bool has_said_so = false;
    uint64_t deadline = 0;
    do {
        if (family->ending.interruption) {
            deadline = deadline ? deadline : sb_os_nanoseconds() + GRACE_NANOSECONDS;
            if (sb_os_nanoseconds() > deadline)
                return;
            /* Each one that ends may hand us children of its own. */
            tell_children(family, family->ending.interruption);
        }
        siginfo_t info;
        int signal = await_signal(family, &info);
        if (signal > 0 && signal != SIGCHLD) {
            pass_on(family, &info);
        } else if (signal < 0 && !has_said_so) {
            say(SB_WAITING_FOR_THE_REST);
            has_said_so = true;
        }
    } while (reap(family));

    /* Ctrl-C may have ended the last of them before we heard of it. */
    for (siginfo_t info; sigtimedwait(&family->signals, &info, &(struct timespec){0}) > 0;)
        if (info.si_signo != SIGCHLD)
            pass_on(family, &info);
}

struct sb_ending sb_os_run(char *const *command, bool follow, void (*say)(const char *text),
                           struct sb_ticker ticker)
{
    static const int passed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    struct family family = {.ticker = ticker};
    sigemptyset(&family.signals);
    sigaddset(&family.signals, SIGCHLD);
    (void)signal(SIGCHLD, SIG_DFL); /* if it were ignored, there would be no status to collect */
    for (size_t i = 0; i < SB_COUNT(passed); i++) {
        struct sigaction action;
        /* What nohup ignores stays ignored. */
        if (sigaction(passed[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&family.signals, passed[i]);
    }
    sigset_t before;
    sigprocmask(SIG_BLOCK, &family.signals, &before);
    if (follow && prctl(PR_SET_CHILD_SUBREAPER, 1)) {
        char text[256];
        (void)snprintf(text, sizeof text, "cannot wait for processes that outlive the command: %s",
                       strerror(errno));
        say(text);
    }

    family.ending.error =
        start((struct launch){*command, command, &before, .searches = true}, &family.command);
    /* A reader of stderr that has gone must not change the exit status. */
    (void)signal(SIGPIPE, SIG_IGN);
    if (family.ending.error)
        return family.ending;
    while (reap(&family) && family.command) {
        siginfo_t info;
        if (await_signal(&family, &info) > 0 && info.si_signo != SIGCHLD)
            pass_on(&family, &info);
    }
    if (follow && reap(&family)) {
        wait_for_the_rest(&family, say);
        family.ending.abandoned = family.ending.interruption != 0;
    }
    return family.ending;
}

void sb_os_share_interruption(struct sb_ending ending)
{
    if (ending.signal != SIGINT || ending.interruption != SIGINT)
        return;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGINT);
    (void)raise(SIGINT);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
}

/* What a signal handler has to clear away. */
static struct {
    const char *folder;
    volatile sig_atomic_t worker;
} scratch;

/* NOLINTBEGIN(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp): all are async-signal-safe */
void sb_os_close_scratch(void)
{
    if (!scratch.folder)
        return;
    /* Not readdir, which allocates. */
    struct dirent64 entries[16];
    int folder = open(scratch.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (ssize_t size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;)
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + at);
            unlinkat(folder, entry->d_name, 0);
            at += entry->d_reclen;
        }
    close(folder);
    rmdir(scratch.folder);
    scratch.folder = NULL;
}

static void end_by_signal(int number)
{
    if (scratch.worker)
        kill(scratch.worker, SIGKILL);
    sb_os_close_scratch();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}
/* NOLINTEND(bugprone-signal-handler,cert-sig30-c,cert-msc54-cpp) */

int sb_os_open_scratch(char *folder)
{
    if (!mkdtemp(folder))
        return errno;
    scratch.folder = folder;
    static const int endings[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    for (size_t i = 0; i < SB_COUNT(endings); i++)
        if (signal(endings[i], end_by_signal) == SIG_IGN)
            (void)signal(endings[i], SIG_IGN);
    /* If it were inherited as ignored, workers would leave no status. */
    (void)signal(SIGCHLD, SIG_DFL);
    return 0;
}

static bool ends_within(pid_t child, unsigned seconds, struct sb_ending *ending)
{
    for (uint64_t polls = 0; polls < (uint64_t)seconds * POLLS_PER_SECOND; polls++) {
        if (has_ended((uint32_t)child, ending))
            return true;
        poll(NULL, 0, 1000 / POLLS_PER_SECOND);
    }
    return false;
}

struct sb_ending sb_os_capture(char *const *command, struct sb_string *output)
{
    int ends[2];
    sb_append(output, "");
    if (pipe2(ends, O_CLOEXEC))
        return (struct sb_ending){.error = errno};
    pid_t child = 0;
    struct launch launch = {*command, command, .output = ends[1], ends[1], .searches = true};
    struct sb_ending ending = {.error = start(launch, &child)};
    close(ends[1]);
    char piece[BUFSIZ];
    for (ssize_t size; (size = TEMP_FAILURE_RETRY(read(ends[0], piece, sizeof piece - 1))) > 0;) {
        piece[size] = 0;
        sb_append(output, piece);
    }
    close(ends[0]);
    siginfo_t info = {0};
    if (!ending.error && TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child, &info, WEXITED)) == 0)
        note_end(&ending, &info);
    return ending;
}

struct sb_ending sb_os_run_worker(char *const *arguments, const char *output, unsigned seconds)
{
    int file = open(output, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0)
        return (struct sb_ending){.error = errno};
    pid_t child = 0;
    struct sb_ending ending = {
        .error = start((struct launch){SB_THIS_PROGRAM, arguments, .output = file, .errors = file},
                       &child)};
    close(file);
    if (ending.error)
        return ending;
    scratch.worker = child;
    if (!ends_within(child, seconds, &ending)) {
        kill(child, SIGKILL);
        /* A process that is stuck in a kernel driver does not die, and must not hold us. */
        ends_within(child, 5, &ending);
        ending.error = ETIMEDOUT;
    }
    scratch.worker = 0;
    waitpid(child, NULL, WNOHANG);
    return ending;
}

static volatile sig_atomic_t is_interrupted;
static int signal_pipe[2];

static void note_signal(int number)
{
    int saved = errno;
    if (number != SIGCHLD && number != SIGPIPE)
        is_interrupted = 1;
    ssize_t written = write(signal_pipe[1], "", 1);
    (void)written; /* a full pipe wakes the loop as well */
    errno = saved;
}

/* A handler, unlike an ignored or a blocked signal, is not passed on to the program. */
int sb_os_catch_signals(void)
{
    static const int caught[] = {SIGCHLD, SIGPIPE, SIGHUP, SIGINT, SIGTERM};
    if (pipe2(signal_pipe, O_CLOEXEC | O_NONBLOCK))
        return -1;
    for (size_t i = 0; i < SB_COUNT(caught); i++)
        sigaction(caught[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
    return signal_pipe[0];
}

bool sb_os_is_interrupted(void)
{
    return is_interrupted;
}

/* Waits for its parent to end, however it does. Without a reader, the program's next line of
 * output would kill it. */
_Noreturn static void keep_pipes(int parent, struct pollfd pipes[2],
                                 const struct sb_program_listener *listener)
{
    char bytes[4096];
    while (read(parent, bytes, 1) < 0 && errno == EINTR)
        continue;
    if (listener->socket >= 0)
        sb_socket_remove(listener->address);
    while (pipes[0].fd >= 0 || pipes[1].fd >= 0) {
        if (poll(pipes, 2, -1) < 0)
            break;
        for (int i = 0; i < 2; i++)
            if (pipes[i].revents && read(pipes[i].fd, bytes, sizeof bytes) <= 0)
                pipes[i].fd = -1;
    }
    _exit(0);
}

static pid_t keeper;

static int start_keeper(const int out[2], const int err[2],
                        const struct sb_program_listener *listener)
{
    int life[2];
    if (pipe2(life, O_CLOEXEC))
        return errno;
    keeper = fork();
    int error = keeper < 0 ? errno : 0;
    if (keeper == 0) {
        setsid();
        const int unused[] = {0, 1, 2, out[1], err[1], life[1], listener->socket};
        for (size_t i = 0; i < SB_COUNT(unused); i++)
            close(unused[i]);
        keep_pipes(life[0], (struct pollfd[]){{out[0], POLLIN, 0}, {err[0], POLLIN, 0}}, listener);
    }
    close(life[0]); /* the other end stays open for as long as we live */
    return error;
}

int sb_os_start_detached(char *const *command, const struct sb_program_listener *listener,
                         uint32_t *pid, int *output, int *errors)
{
    int out[2] = {-1, -1};
    int err[2] = {-1, -1};
    pid_t child = 0;
    /* Where this fails, only orphans are out of reach. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int error =
        pipe2(out, O_CLOEXEC) || pipe2(err, O_CLOEXEC) ? errno : start_keeper(out, err, listener);
    if (!error)
        error = start((struct launch){*command, command, NULL, out[1], err[1], .is_detached = true},
                      &child);
    close(out[1]);
    close(err[1]);
    *pid = (uint32_t)child;
    *output = out[0];
    *errors = err[0];
    return error;
}

static bool descends_from_us(pid_t pid)
{
    for (int i = 0; i < MAX_GENERATIONS && pid > 1; i++) {
        pid = parent_of(pid);
        if (pid == getpid())
            return true;
    }
    return false;
}

bool sb_os_end_detached(enum sb_end how)
{
    DIR *processes = opendir("/proc");
    if (!processes)
        return false;
    bool any = false;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid == keeper || !descends_from_us(pid))
            continue;
        any = true;
        if (how != SB_ONLY_LOOK)
            kill(pid, how == SB_KILL ? SIGKILL : SIGTERM);
    }
    closedir(processes);
    return any;
}
