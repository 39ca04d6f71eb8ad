#include "os/windows/launch.h"

#include "base/strings.h"
#include "os/os.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/streams.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct starting {
    struct sb_arena arena;
    struct sb_launch launch;
    const char *file;
    char *line;
    int error;
};

/* As the C library and CommandLineToArgvW split it: only backslashes before a quote are special. */
static void append_quoted(struct sb_string *line, const char *word)
{
    sb_append(line, "\"");
    for (const char *at = word; *at; at++) {
        char after = at[strspn(at, "\\")];
        if (after == '"' || !after)
            sb_append(line, "\\");
        sb_append(line, (char[]){*at, 0});
    }
    sb_append(line, "\"");
}

const char *sb_os_command_line(struct sb_arena *arena, const char *const *words)
{
    struct sb_string line = {.arena = arena};
    for (const char *const *word = words; *word; word++) {
        sb_append(&line, word == words ? "" : " ");
        if (**word && !strpbrk(*word, " \t\r\n\v\"'*?&|<>^"))
            sb_append(&line, *word);
        else
            append_quoted(&line, *word);
    }
    return line.bytes.items;
}

/* cmd has rules of its own, and within quotes only these few characters are more than text. */
static void prepare_batch(struct starting *starting)
{
    struct sb_arena *arena = &starting->arena;
    struct sb_string line = {.arena = arena};
    for (char *const *word = starting->launch.command; *word; word++) {
        const char *text = word == starting->launch.command ? starting->file : *word;
        const char *quote = !*text || strpbrk(text, " \t&|<>^()[]{},;=!'+`~") ? "\"" : "";
        if (strpbrk(text, "\"%\r\n"))
            starting->error = EINVAL;
        sb_append(&line, sb_format(arena, " %s%s%s", quote, text, quote));
    }
    char system[MAX_PATH] = "";
    GetSystemDirectoryA(system, sizeof system);
    starting->file = sb_format(arena, "%s\\cmd.exe", system);
    starting->line = sb_format(arena, "cmd.exe /d /v:off /s /c \"%s\"", line.bytes.items + 1);
}

static void prepare(void *context)
{
    struct starting *starting = context;
    struct sb_arena *arena = &starting->arena;
    const struct sb_launch *launch = &starting->launch;
    const char *name = *launch->command;
    const char *here = launch->is_typed || !sb_os_is_bare(name) ? "." : NULL;
    const char *file =
        launch->file ? launch->file : sb_os_find_program(arena, here, name, getenv("PATH"));
    if (!file) {
        starting->error = errno;
        return;
    }
    starting->file = sb_os_native_path(arena, file);
    if (sb_os_glob_matches("*.bat", file) || sb_os_glob_matches("*.cmd", file)) {
        prepare_batch(starting);
        return;
    }
    /* cmd takes a forward slash in its own name for an option. */
    SB_ARRAY(const char *) words = {0};
    SB_PUSH(arena, words, sb_os_native_path(arena, name));
    for (char *const *word = launch->command; *word;)
        SB_PUSH(arena, words, *++word);
    starting->line = sb_format(arena, "%s", sb_os_command_line(arena, words.items));
}

static int create(const struct starting *starting, HANDLE *process)
{
    const struct sb_launch *launch = &starting->launch;
    HANDLE streams[SB_COUNT(launch->streams)] = {0};
    for (DWORD i = 0; i < SB_COUNT(streams); i++)
        DuplicateHandle(GetCurrentProcess(),
                        launch->streams[i] ? launch->streams[i]
                                           : GetStdHandle(STD_INPUT_HANDLE - i),
                        GetCurrentProcess(), &streams[i], 0, TRUE, DUPLICATE_SAME_ACCESS);
    STARTUPINFOA start = {.cb = sizeof start,
                          .dwFlags = STARTF_USESTDHANDLES,
                          .hStdInput = streams[0],
                          .hStdOutput = streams[1],
                          .hStdError = streams[2]};
    PROCESS_INFORMATION child = {0};
    /* It must be in the job before it can start another. */
    int error = CreateProcessA(starting->file, starting->line, NULL, NULL, TRUE,
                               launch->flags | CREATE_SUSPENDED, NULL, NULL, &start, &child)
                    ? 0
                    : sb_last_error();
    for (size_t i = 0; i < SB_COUNT(streams); i++)
        if (streams[i])
            CloseHandle(streams[i]);
    if (error)
        return error;
    if (launch->job)
        AssignProcessToJobObject(launch->job, child.hProcess);
    ResumeThread(child.hThread);
    CloseHandle(child.hThread);
    *process = child.hProcess;
    return 0;
}

/* A program that is made for windows gets no console, so the layer's reports would be lost. */
static HANDLE share_console(struct starting *starting)
{
    IMAGE_NT_HEADERS headers;
    bool has_windows = sb_read_image_headers(starting->file, &headers) &&
                       headers.OptionalHeader.Subsystem == IMAGE_SUBSYSTEM_WINDOWS_GUI;
    if (!has_windows)
        sb_lend_console(true);
    HANDLE relay = has_windows && sb_os_is_terminal(SB_STDERR) ? sb_open_relay() : NULL;
    starting->launch.streams[SB_STDERR] = relay;
    if (sb_os_is_terminal(SB_STDOUT))
        starting->launch.streams[SB_STDOUT] = relay;
    return relay;
}

int sb_launch(struct sb_launch launch, HANDLE *process)
{
    struct starting starting = {.launch = launch};
    int error = sb_arena_run(&starting.arena, prepare, &starting) ? starting.error : ENOMEM;
    HANDLE relay = !error && launch.is_typed ? share_console(&starting) : NULL;
    if (!error)
        error = create(&starting, process);
    if (relay)
        CloseHandle(relay);
    sb_arena_free(&starting.arena);
    return error;
}
