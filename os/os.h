/* What the layer needs from the operating system, besides threads. One file per platform;
 * Android takes from linux.c what android.c does not have. */
#ifndef SB_OS_OS_H
#define SB_OS_OS_H

#include "base/arena.h"

#include <stdint.h>

#ifdef _WIN32
#define SB_ON_WINDOWS true
#define SB_LIST_SEPARATOR ";"
#else
#define SB_ON_WINDOWS false
#define SB_LIST_SEPARATOR ":"
#endif

/* NAME=VALUE strings, ended by NULL. Windows ignores the case of names, so there they are upper. */
char *const *sb_os_environment(struct sb_arena *arena);
/* True if the variable is set and not empty. */
bool sb_os_has_variable(const char *name);
/* Android's system properties under `debug.vulkan.`, in the same form. Elsewhere there are none. */
char *const *sb_os_properties(struct sb_arena *arena);
/* True in a process with more rights than its user, whose paths must not be trusted. On Windows
 * any program is, if UAC has elevated its prompt. */
bool sb_os_is_elevated(void);
/* Where Vulkan Configurator keeps its settings file, or NULL. */
const char *sb_os_configurator_folder(struct sb_arena *arena);
bool sb_os_is_folder(const char *path);
/* A file, or an empty folder. 0 or an errno value. */
int sb_os_remove(const char *path);
/* Absolute, with no symbolic link, `.` or `..` in it, and `/` between its parts. NULL and errno
 * on failure. */
const char *sb_os_real_path(struct sb_arena *arena, const char *path);
/* Visits what is not a folder, at any depth and in the order of names, and follows no link within
 * it. `visit` must return. 0, or the errno value of a part that could not be read. */
int sb_os_walk(const char *folder, void (*visit)(const char *path, void *context), void *context);
/* The file name, without folders, of the loaded library that holds the function; or NULL. */
const char *sb_os_library_of(void (*function)(void));

struct sb_file {
    char *bytes; /* in the arena, with a 0 after them; NULL on an error */
    size_t size;
    int error; /* an errno value */
};
/* Regular files only, so it never blocks on a pipe or a device. */
struct sb_file sb_os_read_file(struct sb_arena *arena, const char *path, size_t limit);

/* Moves a new descriptor off the place of a closed standard stream, where it would get what is
 * printed. -1 stays -1. Not on Windows, whose handles are never mistaken so. */
int sb_above_standard_streams(int descriptor);
/* For a program of our own: keeps all later descriptors off those places. The streams still fail
 * as closed ones do, and are closed in the programs that it runs. On Windows, it makes
 * them carry UTF-8 and bytes as they are, and what must be seen at once needs a flush. */
void sb_os_prepare_standard_streams(void);

/* These two make a file that only the user can read; on Windows its folder decides. The first maps
 * it, zeroed, with its room on the disk taken; NULL on failure. The second returns 0 or an errno
 * value.
 */
void *sb_os_map_new_file(const char *path, size_t size);
int sb_os_write_new_file(const char *path, const void *bytes, size_t size);
void sb_os_unmap(void *mapped, size_t size);

/* -1 and errno on failure. */
int sb_os_open_for_append(const char *path);
/* One write, so that lines of several processes do not mix. It raises no signal, and returns 0 or
 * an errno value. */
int sb_os_append(int file, const char *text);
void sb_os_close(int file);
/* To stderr; on Android to logcat, and on Windows also to an attached debugger. */
void sb_os_print(const char *text);

uint32_t sb_os_pid(void);
/* Since some moment in the past. It never goes back. */
uint64_t sb_os_nanoseconds(void);
/* False if a load from there would fault, or if that cannot be found out. */
bool sb_os_is_readable(const void *address);
/* A copy that cannot fault. 0, EFAULT if not all of it can be read, or another errno value. */
int sb_os_copy_safely(void *to, const void *from, size_t size);
/* UTC, as in 2026-01-31T23:59:59.123Z. */
const char *sb_os_time(struct sb_arena *arena);
/* Ignores letter case; `*` also matches slashes. */
bool sb_os_glob_matches(const char *pattern, const char *text);
/* Stops in the attached debugger. Without one it does nothing. */
void sb_os_trap(void);

#endif
