/* What a program of ours needs of a prompt: standard streams and arguments as on Linux. */
#include "base/paths.h"
#include "os/files.h"
#include "os/os.h"
#include "os/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DRAIN_MS 1000
#define BUFFER_BYTES 32768

static UINT code_page;

void sb_lend_console(bool is_lent)
{
    (void)fflush(NULL);
    if (code_page)
        SetConsoleOutputCP(is_lent ? code_page : CP_UTF8);
}

static void give_console_back(void)
{
    sb_lend_console(true);
}

static BOOL WINAPI before_ending(DWORD event)
{
    (void)event;
    SetConsoleOutputCP(code_page);
    return FALSE;
}

void sb_os_prepare_standard_streams(void)
{
    FILE *const streams[] = {stdin, stdout, stderr};
    for (DWORD i = 0; i < SB_COUNT(streams); i++) {
        if (_fileno(streams[i]) >= 0)
            (void)_setmode(_fileno(streams[i]), _O_BINARY);
        /* A program that held one by chance would keep our reader from seeing its end. */
        SetHandleInformation(GetStdHandle(STD_INPUT_HANDLE - i), HANDLE_FLAG_INHERIT, 0);
    }
    /* Unbuffered, each byte of a character would be written alone. */
    (void)setvbuf(stdout, NULL, _IOFBF, BUFFER_BYTES);
    (void)setvbuf(stderr, NULL, _IOFBF, BUFFER_BYTES);
    /* The console outlives us, and is shared. */
    code_page = GetConsoleOutputCP();
    SetConsoleCtrlHandler(before_ending, TRUE);
    (void)atexit(give_console_back);
    sb_lend_console(false);
}

static HANDLE relay;

static DWORD WINAPI copy_to_errors(void *reader)
{
    char bytes[4096];
    for (DWORD size = 0; ReadFile(reader, bytes, sizeof bytes, &size, NULL);)
        WriteFile(GetStdHandle(STD_ERROR_HANDLE), bytes, size, &size, NULL);
    CloseHandle(reader);
    return 0;
}

HANDLE sb_open_relay(void)
{
    HANDLE reader = NULL;
    HANDLE writer = NULL;
    if (!CreatePipe(&reader, &writer, NULL, 0))
        return NULL;
    relay = CreateThread(NULL, 0, copy_to_errors, reader, 0, NULL);
    if (!relay)
        CloseHandle(reader);
    return writer;
}

/* A process that is left running keeps the pipe open. */
void sb_drain_relay(void)
{
    if (relay)
        WaitForSingleObject(relay, DRAIN_MS);
}

/* FindFirstFile would match short names too, so that *.spv found x.spvasm. */
void sb_os_expand(struct sb_arena *arena, const char *argument, struct sb_paths *words)
{
    const char *pattern = sb_file_name(argument);
    size_t first = words->list.count;
    struct sb_paths inside = {0};
    const char *folder = sb_format(arena, "%.*s", (int)(pattern - argument), argument);
    if (*argument != '-' && strpbrk(pattern, "*?"))
        sb_os_list_folder(arena, *folder ? folder : ".", &inside);
    SB_EACH (path, inside.list)
        if (sb_os_glob_matches(pattern, sb_file_name(*path)))
            SB_PUSH(arena, words->list, sb_format(arena, "%s%s", folder, sb_file_name(*path)));
    if (words->list.count == first)
        SB_PUSH(arena, words->list, argument);
}
