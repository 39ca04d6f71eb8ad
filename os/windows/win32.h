/* What the files for Windows share. */
#ifndef SB_OS_WINDOWS_WIN32_H
#define SB_OS_WINDOWS_WIN32_H

#include "base/arena.h"

#include <windows.h>

#define SB_SHARE_ALL (FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE)
#define SB_MAX_PATH_UNITS 32768

/* The nearest errno value. */
int sb_errno_of(DWORD error);
static inline int sb_last_error(void)
{
    return sb_errno_of(GetLastError());
}

/* The caller frees it. NULL, with the last error set, if there is no memory. */
wchar_t *sb_to_utf16(const char *text);
char *sb_to_utf8(struct sb_arena *arena, const wchar_t *wide);
/* NULL and errno on failure. With no access asked for, it opens folders too. */
HANDLE sb_open_path(const char *path, DWORD access, DWORD creation);
/* The real path of a loaded library, or for NULL of the program. NULL and errno on failure. */
const char *sb_path_of_module(struct sb_arena *arena, HMODULE module);
/* Of a program or library. The machine and the subsystem are in one place for 32 and 64 bits. */
bool sb_read_image_headers(const char *path, IMAGE_NT_HEADERS *headers);

/* A pipe with one end for streams.h and one to write to. -1 and errno on failure. */
int sb_open_stream(HANDLE *writer);
/* Gives the console the code page that it had, or UTF-8 again. */
void sb_lend_console(bool is_lent);
/* A pipe to write to, whose bytes a thread takes to our stderr; or NULL. One for each process. */
HANDLE sb_open_relay(void);
/* Gives that thread a moment to finish. */
void sb_drain_relay(void);

#endif
