/* A job holds all that a program starts. An exception that ends a process stands for a signal. */
#include "os/process.h"

#include "os/files.h"
#include "os/streams.h"
#include "os/windows/launch.h"

#include <errno.h>
#include <stdio.h>

#define INTERRUPTED ((int)STATUS_CONTROL_C_EXIT)
#define STEP_MS 20
#define PATIENCE_MS 1000
#define GRACE_MS 5000

/* The console's handler runs in a thread of its own. */
static volatile LONG interruptions;
static HANDLE signal_writer;
static HANDLE family; /* the job of the command or of the detached program */

bool sb_os_set_variable(const char *name, const char *value)
{
    /* The C library has a copy, and no empty values. */
    return _putenv_s(name, value ? value : "") == 0 &&
           (!value || SetEnvironmentVariableA(name, value));
}

const char *sb_os_this_program(struct sb_arena *arena)
{
    return sb_path_of_module(arena, NULL);
}

const char *sb_os_signal_name(int signal)
{
    switch ((DWORD)signal) {
    case STATUS_CONTROL_C_EXIT:
        return "Ctrl+C";
    case STATUS_ACCESS_VIOLATION:
        return "access violation";
    case STATUS_ILLEGAL_INSTRUCTION:
        return "illegal instruction";
    case STATUS_INTEGER_DIVIDE_BY_ZERO:
        return "division by zero";
    case STATUS_STACK_OVERFLOW:
        return "stack overflow";
    case STATUS_STACK_BUFFER_OVERRUN:
        return "abort, or a failed security check";
    case STATUS_BREAKPOINT:
        return "breakpoint";
    case STATUS_DLL_NOT_FOUND:
        return "a DLL is missing";
    default:
        return "unhandled";
    }
}

static bool ends_within(HANDLE process, DWORD milliseconds, struct sb_ending *ending)
{
    DWORD code = 0;
    if (WaitForSingleObject(process, milliseconds) || !GetExitCodeProcess(process, &code))
        return false;
    bool is_exception = code >> 16 == 0xc000 || code == STATUS_BREAKPOINT;
    *(is_exception ? &ending->signal : &ending->status) = (int)code;
    return true;
}

/* Ids are soon used again here, so once there is a family, only its processes count. */
bool sb_os_is_running(uint32_t pid)
{
    HANDLE process = OpenProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION, FALSE, pid);
    if (!process)
        return false;
    BOOL is_ours = TRUE;
    if (family)
        IsProcessInJob(process, family, &is_ours);
    bool is_running = is_ours && WaitForSingleObject(process, 0) == WAIT_TIMEOUT;
    CloseHandle(process);
    return is_running;
}

/* A program that asks to start another outside the job must not fail for our sake. */
static HANDLE set_up_job(HANDLE job, bool ends_with_us)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_BREAKAWAY_OK | (ends_with_us ? JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE : 0);
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return job;
}

static bool is_any_left(void)
{
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION counts = {0};
    return family &&
           QueryInformationJobObject(family, JobObjectBasicAccountingInformation, &counts,
                                     sizeof counts, NULL) &&
           counts.ActiveProcesses;
}

struct closing {
    DWORD pid; /* 0 for the family */
    bool has_asked;
};

static BOOL CALLBACK close_window(HWND window, LPARAM context)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): so the system passes a context. */
    struct closing *closing = (struct closing *)context;
    DWORD owner = 0;
    GetWindowThreadProcessId(window, &owner);
    /* The console's window goes by the process that it was made for. */
    if (IsWindowVisible(window) && window != GetConsoleWindow() &&
        (closing->pid ? owner == closing->pid : family && sb_os_is_running(owner)))
        closing->has_asked |= PostMessageA(window, WM_CLOSE, 0, 0) != 0;
    return TRUE;
}

/* The one way to ask a program with windows to end. False if it has none. */
static bool close_windows(DWORD pid)
{
    struct closing closing = {pid, false};
    EnumWindows(close_window, (LPARAM)&closing);
    return closing.has_asked;
}

void sb_os_ask_to_end(uint32_t pid)
{
    HANDLE process = close_windows(pid) ? NULL : OpenProcess(PROCESS_TERMINATE, FALSE, pid);
    if (process) {
        TerminateProcess(process, STATUS_CONTROL_C_EXIT);
        CloseHandle(process);
    }
}

static void wake(void)
{
    DWORD written = 0;
    if (signal_writer)
        WriteFile(signal_writer, "", 1, &written, NULL);
}

static BOOL WINAPI note_interruption(DWORD event)
{
    InterlockedIncrement(&interruptions);
    wake();
    /* When the console closes, the process ends as soon as this returns. */
    if (event != CTRL_C_EVENT && event != CTRL_BREAK_EVENT)
        Sleep(INFINITE);
    return TRUE;
}

int sb_os_catch_signals(void)
{
    SetConsoleCtrlHandler(note_interruption, TRUE);
    return sb_open_stream(&signal_writer);
}

bool sb_os_is_interrupted(void)
{
    return interruptions;
}

/* Programs on our console have had the interruption too. Those with windows have not. */
static void pass_on(LONG *passed, void (*say)(const char *))
{
    if (*passed == interruptions)
        return;
    if (++*passed > 1)
        TerminateJobObject(family, STATUS_CONTROL_C_EXIT);
    else if (close_windows(0))
        say("the command's windows are asked to close; another Ctrl+C ends it at once");
}

static void wait_for_the_rest(LONG *passed, void (*say)(const char *))
{
    for (unsigned waited = 0, since = 0; is_any_left() && since < GRACE_MS; waited += STEP_MS) {
        if (waited == PATIENCE_MS)
            say(SB_WAITING_FOR_THE_REST);
        pass_on(passed, say);
        since += *passed ? STEP_MS : 0;
        Sleep(STEP_MS);
    }
}

struct sb_ending sb_os_run(char *const *command, bool follow, void (*say)(const char *text),
                           struct sb_ticker ticker)
{
    (void)ticker;
    /* Wine's desktop is a process, which would start in the job and last for as long as we do. */
    GetDesktopWindow();
    SetConsoleCtrlHandler(note_interruption, TRUE);
    family = set_up_job(CreateJobObjectA(NULL, NULL), true);
    HANDLE process = NULL;
    struct sb_ending ending = {
        .error = sb_launch((struct sb_launch){.command = command, .is_typed = true, .job = family},
                           &process)};
    if (ending.error == EINVAL)
        say("a batch file cannot be given \", % or a line break; cmd would read them as its own");
    if (!ending.error) {
        BOOL is_followed = FALSE;
        if (follow && (!family || !IsProcessInJob(process, family, &is_followed) || !is_followed))
            say("cannot wait for processes that outlive the command");
        LONG passed = 0;
        while (!ends_within(process, STEP_MS, &ending))
            pass_on(&passed, say);
        CloseHandle(process);
        bool has_rest = follow && is_any_left();
        if (has_rest)
            wait_for_the_rest(&passed, say);
        ending.interruption = interruptions ? INTERRUPTED : 0;
        ending.abandoned = has_rest && ending.interruption;
    }
    set_up_job(family, false);
    sb_drain_relay();
    sb_lend_console(false);
    return ending;
}

/* cmd has had the interruption itself. */
void sb_os_share_interruption(struct sb_ending ending)
{
    (void)ending;
}

struct sb_ending sb_os_capture(char *const *command, struct sb_string *output)
{
    sb_append(output, "");
    HANDLE reader = NULL;
    HANDLE writer = NULL;
    if (!CreatePipe(&reader, &writer, NULL, 0))
        return (struct sb_ending){.error = sb_last_error()};
    HANDLE process = NULL;
    struct sb_ending ending = {
        .error = sb_launch(
            (struct sb_launch){.command = command, .streams = {NULL, writer, writer}}, &process)};
    CloseHandle(writer);
    size_t first = output->bytes.count;
    char piece[4096];
    for (DWORD size = 0; ReadFile(reader, piece, sizeof piece - 1, &size, NULL);) {
        piece[size] = 0;
        sb_append(output, piece);
    }
    CloseHandle(reader);
    if (!ending.error) {
        ends_within(process, INFINITE, &ending);
        CloseHandle(process);
    }
    char *start = output->bytes.items;
    output->bytes.count = first;
    for (const char *at = start + first; *at; at++)
        if (at[0] != '\r' || at[1] != '\n')
            start[output->bytes.count++] = *at;
    start[output->bytes.count] = 0;
    return ending;
}

static struct {
    const char *volatile folder;
    HANDLE job;
} scratch;

static void remove_file(const char *path, void *unused)
{
    (void)unused;
    sb_os_remove(path);
}

void sb_os_close_scratch(void)
{
    const char *folder = scratch.folder;
    if (!folder)
        return;
    sb_os_walk(folder, remove_file, NULL);
    sb_os_remove(folder);
    scratch.folder = NULL;
}

static BOOL WINAPI clear_scratch(DWORD event)
{
    (void)event;
    TerminateJobObject(scratch.job, STATUS_CONTROL_C_EXIT);
    sb_os_close_scratch();
    return FALSE;
}

int sb_os_open_scratch(char *folder)
{
    int error = sb_os_make_temporary_folder(folder);
    if (error)
        return error;
    scratch.folder = folder;
    scratch.job = set_up_job(CreateJobObjectA(NULL, NULL), true);
    SetConsoleCtrlHandler(clear_scratch, TRUE);
    return 0;
}

struct sb_ending sb_os_run_worker(char *const *arguments, const char *output, unsigned seconds)
{
    char program[4 * MAX_PATH] = "";
    GetModuleFileNameA(NULL, program, sizeof program - 1);
    HANDLE file = sb_open_path(output, GENERIC_WRITE, CREATE_ALWAYS);
    if (!file)
        return (struct sb_ending){.error = errno};
    HANDLE process = NULL;
    struct sb_ending ending = {
        .error = sb_launch(
            (struct sb_launch){program, arguments, .streams = {NULL, file, file}, scratch.job},
            &process)};
    CloseHandle(file);
    if (ending.error)
        return ending;
    if (!ends_within(process, seconds * 1000, &ending)) {
        TerminateProcess(process, 1);
        /* A process that is stuck in a kernel driver does not die, and must not hold us. */
        ends_within(process, GRACE_MS, &ending);
        ending.error = ETIMEDOUT;
    }
    CloseHandle(process);
    return ending;
}

static HANDLE detached;

static void CALLBACK note_end(void *unused, BOOLEAN is_late)
{
    (void)unused, (void)is_late;
    wake();
}

/* A write to a pipe that has lost its reader only fails, and the listener's name goes with us. */
int sb_os_start_detached(char *const *command, const struct sb_program_listener *listener,
                         uint32_t *pid, int *output, int *errors)
{
    (void)listener;
    family = set_up_job(CreateJobObjectA(NULL, NULL), false);
    struct sb_launch launch = {*command, command, .job = family, .flags = CREATE_NO_WINDOW};
    launch.streams[0] = sb_open_path("NUL", GENERIC_READ, OPEN_EXISTING);
    *output = sb_open_stream(&launch.streams[1]);
    *errors = sb_open_stream(&launch.streams[2]);
    int error =
        launch.streams[0] && *output >= 0 && *errors >= 0 ? sb_launch(launch, &detached) : EMFILE;
    for (size_t i = 0; i < SB_COUNT(launch.streams); i++)
        if (launch.streams[i])
            CloseHandle(launch.streams[i]);
    *pid = error ? 0 : GetProcessId(detached);
    HANDLE waiting = NULL;
    if (!error)
        RegisterWaitForSingleObject(&waiting, detached, note_end, NULL, INFINITE,
                                    WT_EXECUTEONLYONCE);
    return error;
}

bool sb_os_reap(uint32_t pid, struct sb_ending *ending)
{
    return pid && pid == GetProcessId(detached) && ends_within(detached, 0, ending);
}

bool sb_os_end_detached(enum sb_end how)
{
    bool any = is_any_left();
    if (any && (how == SB_KILL || (how == SB_ASK_TO_END && !close_windows(0))))
        TerminateJobObject(family, STATUS_CONTROL_C_EXIT);
    return any;
}
