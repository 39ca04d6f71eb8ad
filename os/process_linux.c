#include "cli/run/process.h"

#include "cli/common/cli.h"
#include "os/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define GRACE_NANOSECONDS                                                                          \
    UINT64_C(5000000000) /* for processes left behind, after an interruption */
#define MAX_TOLD 1024

struct family {
    pid_t command; /* 0 once it has ended */
    sigset_t signals;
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
    int status = 0;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
        if (pid != family->command)
            continue;
        family->command = 0;
        family->ending.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
        family->ending.status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    }
    return pid == 0;
}

static void wait_for_the_rest(struct family *family)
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
        int signal = sigtimedwait(&family->signals, &info, &(struct timespec){.tv_sec = 1});
        if (signal > 0 && signal != SIGCHLD) {
            pass_on(family, &info);
        } else if (signal < 0 && !has_said_so) {
            sb_complain("waiting for processes that the command left running (see --no-wait)");
            has_said_so = true;
        }
    } while (reap(family));

    /* Ctrl-C may have ended the last of them before we heard of it. */
    for (siginfo_t info; sigtimedwait(&family->signals, &info, &(struct timespec){0}) > 0;)
        if (info.si_signo != SIGCHLD)
            pass_on(family, &info);
}

/* Returns an errno value, or 0. */
static int start(struct family *family, char *const *command, const sigset_t *mask)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return errno;
    pid_t parent = getpid();
    family->command = fork();
    int error = family->command < 0 ? errno : 0;
    if (family->command == 0) {
        /* The one signal that cannot be caught is passed on by the kernel. */
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        sigprocmask(SIG_SETMASK, mask, NULL);
        if (getppid() == parent)
            execvp(command[0], command);
        error = errno;
        _exit(write(ends[1], &error, sizeof error) < 0 ? 126 : 127);
    }
    close(ends[1]);
    if (!error && read(ends[0], &error, sizeof error) > 0)
        waitpid(family->command, NULL, 0);
    close(ends[0]);
    return error;
}

struct sb_ending sb_run_process(char *const *command, bool follow)
{
    static const int passed[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
    struct family family = {0};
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
    if (follow && prctl(PR_SET_CHILD_SUBREAPER, 1))
        sb_complain("cannot wait for processes that outlive the command: %s", strerror(errno));

    family.ending.error = start(&family, command, &before);
    /* A reader of stderr that has gone must not change the exit status. */
    (void)signal(SIGPIPE, SIG_IGN);
    if (family.ending.error)
        return family.ending;
    while (reap(&family) && family.command) {
        siginfo_t info;
        if (sigwaitinfo(&family.signals, &info) > 0 && info.si_signo != SIGCHLD)
            pass_on(&family, &info);
    }
    if (follow && reap(&family)) {
        wait_for_the_rest(&family);
        family.ending.abandoned = family.ending.interruption != 0;
    }
    return family.ending;
}

void sb_share_interruption(struct sb_ending ending)
{
    if (ending.signal != SIGINT || ending.interruption != SIGINT)
        return;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGINT);
    (void)raise(SIGINT);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
}
