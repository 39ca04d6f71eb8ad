/* Strings are UTF-8 on our side and UTF-16 on the system's, whatever the application's code page.
 * Win32 is asked directly: the application may use another C library, with other variables. */
#include "base/strings.h"
#include "os/log.h"
#include "os/os.h"
#include "os/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* As -z nodelete does on Linux. */
SB_AT_LOAD(stay_loaded)
{
    static const wchar_t inside_us;
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       &inside_us, &module);
}

int sb_errno_of(DWORD error)
{
    switch (error) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return ENOENT;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_BAD_EXE_FORMAT:
    case ERROR_EXE_MACHINE_TYPE_MISMATCH:
        return ENOEXEC;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case 740: /* ERROR_ELEVATION_REQUIRED, which MinGW lacks */
        return EPERM;
    case ERROR_ACCESS_DENIED:
    case ERROR_SHARING_VIOLATION:
        return EACCES;
    case ERROR_DISK_FULL:
        return ENOSPC;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
        return EPIPE;
    case ERROR_NOT_ENOUGH_MEMORY:
        return ENOMEM;
    case ERROR_INVALID_NAME:
        return EINVAL;
    default:
        return EIO;
    }
}

wchar_t *sb_to_utf16(const char *text)
{
    size_t units = strlen(text) + 1;
    wchar_t *wide = calloc(units, sizeof *wide);
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, (int)units);
    else
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return wide;
}

char *sb_to_utf8(struct sb_arena *arena, const wchar_t *wide)
{
    size_t size = wcslen(wide) * 3 + 1;
    char *text = sb_alloc(arena, size, 1);
    WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, (int)size, NULL, NULL);
    return text;
}

HANDLE sb_open_path(const char *path, DWORD access, DWORD creation)
{
    wchar_t *wide = sb_to_utf16(path);
    HANDLE file = wide ? CreateFileW(wide, access, SB_SHARE_ALL, NULL, creation,
                                     access ? 0 : FILE_FLAG_BACKUP_SEMANTICS, NULL)
                       : INVALID_HANDLE_VALUE;
    int error = sb_last_error();
    free(wide);
    errno = error;
    return file == INVALID_HANDLE_VALUE ? NULL : file;
}

struct variables {
    struct sb_arena *arena;
    wchar_t *block;
    SB_ARRAY(char *) list;
};

static void list_variables(void *context)
{
    struct variables *variables = context;
    for (const wchar_t *at = variables->block; *at; at += wcslen(at) + 1) {
        char *entry = sb_to_utf8(variables->arena, at);
        for (char *letter = entry; *letter && *letter != '='; letter++)
            if (*letter >= 'a' && *letter <= 'z')
                *letter = (char)(*letter - 'a' + 'A');
        SB_PUSH(variables->arena, variables->list, entry);
    }
    SB_PUSH(variables->arena, variables->list, NULL);
}

char *const *sb_os_environment(struct sb_arena *arena)
{
    struct variables variables = {.arena = arena, .block = GetEnvironmentStringsW()};
    bool listed = variables.block && sb_arena_run(arena, list_variables, &variables);
    if (variables.block)
        FreeEnvironmentStringsW(variables.block);
    if (!listed)
        sb_arena_fail(arena, "out of memory");
    return variables.list.items;
}

bool sb_os_has_variable(const char *name)
{
    return GetEnvironmentVariableA(name, NULL, 0) > 1;
}

char *const *sb_os_properties(struct sb_arena *arena)
{
    return sb_alloc(arena, 1, sizeof(char *));
}

/* A service, or an account without UAC, has only one token, and so no more rights than its user. */
bool sb_os_is_elevated(void)
{
    HANDLE token = NULL;
    if (!OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token))
        return true;
    TOKEN_ELEVATION_TYPE type = TokenElevationTypeFull;
    DWORD size = 0;
    GetTokenInformation(token, TokenElevationType, &type, sizeof type, &size);
    CloseHandle(token);
    return type == TokenElevationTypeFull;
}

/* It is in the registry. */
const char *sb_os_configurator_folder(struct sb_arena *arena)
{
    (void)arena;
    return NULL;
}

int sb_os_remove(const char *path)
{
    wchar_t *wide = sb_to_utf16(path);
    bool is_gone = wide && (sb_os_is_folder(path) ? RemoveDirectoryW(wide) : DeleteFileW(wide));
    int error = is_gone ? 0 : sb_last_error();
    free(wide);
    return error;
}

bool sb_os_is_folder(const char *path)
{
    wchar_t *wide = sb_to_utf16(path);
    DWORD attributes = wide ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    free(wide);
    return attributes != INVALID_FILE_ATTRIBUTES && attributes & FILE_ATTRIBUTE_DIRECTORY;
}

const char *sb_os_real_path(struct sb_arena *arena, const char *path)
{
    wchar_t *wide = sb_alloc(arena, SB_MAX_PATH_UNITS, sizeof *wide);
    HANDLE file = sb_open_path(path, 0, OPEN_EXISTING);
    if (!file)
        return NULL;
    DWORD units = GetFinalPathNameByHandleW(file, wide, SB_MAX_PATH_UNITS, 0);
    int error = units ? ENAMETOOLONG : sb_last_error();
    CloseHandle(file);
    if (!units || units >= SB_MAX_PATH_UNITS) {
        errno = error;
        return NULL;
    }
    char *real = sb_to_utf8(arena, wide);
    for (char *slash = real; (slash = strchr(slash, '\\'));)
        *slash = '/';
    if (strncmp(real, "//?/UNC/", strlen("//?/UNC/")) == 0)
        return sb_format(arena, "//%s", real + strlen("//?/UNC/"));
    return strncmp(real, "//?/", strlen("//?/")) == 0 ? real + strlen("//?/") : real;
}

const char *sb_path_of_module(struct sb_arena *arena, HMODULE module)
{
    wchar_t *path = sb_alloc(arena, SB_MAX_PATH_UNITS, sizeof *path);
    GetModuleFileNameW(module, path, SB_MAX_PATH_UNITS - 1);
    return sb_os_real_path(arena, sb_to_utf8(arena, path));
}

struct child {
    const char *path;
    bool is_folder;
};

struct listing {
    struct sb_arena arena;
    const char *folder;
    HANDLE search;
    SB_ARRAY(struct child) children;
    int error;
};

static void list_folder(void *context)
{
    struct listing *listing = context;
    struct sb_arena *arena = &listing->arena;
    WIN32_FIND_DATAW found;
    wchar_t *pattern = sb_to_utf16(sb_format(arena, "%s/*", listing->folder));
    if (pattern)
        listing->search = FindFirstFileW(pattern, &found);
    listing->error = sb_last_error();
    free(pattern);
    if (!pattern || listing->search == INVALID_HANDLE_VALUE)
        return;
    do {
        const char *name = sb_to_utf8(arena, found.cFileName);
        bool is_link = found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
                       IsReparseTagNameSurrogate(found.dwReserved0);
        struct child child = {sb_format(arena, "%s/%s", listing->folder, name),
                              found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY && !is_link};
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            SB_PUSH(arena, listing->children, child);
    } while (FindNextFileW(listing->search, &found));
    listing->error = GetLastError() == ERROR_NO_MORE_FILES ? 0 : sb_last_error();
}

static int by_path(const void *a, const void *b)
{
    return strcmp(((const struct child *)a)->path, ((const struct child *)b)->path);
}

int sb_os_walk(const char *folder, void (*visit)(const char *path, void *context), void *context)
{
    struct listing listing = {.folder = folder, .search = INVALID_HANDLE_VALUE};
    int error = sb_arena_run(&listing.arena, list_folder, &listing) ? listing.error : ENOMEM;
    if (listing.search != INVALID_HANDLE_VALUE)
        FindClose(listing.search);
    if (listing.children.count)
        qsort(listing.children.items, listing.children.count, sizeof(struct child), by_path);
    SB_EACH (child, listing.children) {
        int below = child->is_folder ? sb_os_walk(child->path, visit, context) : 0;
        error = below ? below : error;
        if (!child->is_folder)
            visit(child->path, context);
    }
    sb_arena_free(&listing.arena);
    return error;
}

const char *sb_os_library_of(void (*function)(void))
{
    static _Thread_local char name[MAX_PATH * 3];
    const wchar_t *address;
    memcpy((void *)&address, (const void *)&function, sizeof address);
    HMODULE module = NULL;
    wchar_t path[4 * MAX_PATH];
    if (!GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS |
                                GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                            address, &module))
        return NULL;
    DWORD units = GetModuleFileNameW(module, path, SB_COUNT(path));
    if (!units || units == SB_COUNT(path))
        return NULL;
    const wchar_t *slash = wcsrchr(path, L'\\');
    const wchar_t *base = slash ? slash + 1 : path;
    return WideCharToMultiByte(CP_UTF8, 0, base, -1, name, sizeof name, NULL, NULL) ? name : NULL;
}

struct reading {
    struct sb_arena *arena;
    HANDLE handle;
    size_t limit;
    struct sb_file file;
};

static void read_whole(void *context)
{
    struct reading *reading = context;
    LARGE_INTEGER size;
    if (GetFileType(reading->handle) != FILE_TYPE_DISK || !GetFileSizeEx(reading->handle, &size)) {
        reading->file.error = EINVAL;
    } else if ((uint64_t)size.QuadPart > reading->limit || size.HighPart) {
        reading->file.error = EFBIG;
    } else {
        char *bytes = sb_alloc(reading->arena, (size_t)size.LowPart + 1, 1);
        DWORD count = 0;
        reading->file = ReadFile(reading->handle, bytes, size.LowPart, &count, NULL)
                            ? (struct sb_file){bytes, count, 0}
                            : (struct sb_file){.error = sb_last_error()};
    }
}

struct sb_file sb_os_read_file(struct sb_arena *arena, const char *path, size_t limit)
{
    if (sb_os_is_folder(path))
        return (struct sb_file){.error = EISDIR};
    struct reading reading = {arena, sb_open_path(path, GENERIC_READ, OPEN_EXISTING), limit, {0}};
    if (!reading.handle)
        return (struct sb_file){.error = errno};
    bool finished = sb_arena_run(arena, read_whole, &reading);
    CloseHandle(reading.handle);
    if (!finished)
        sb_arena_fail(arena, arena->failure);
    return reading.file;
}

/* With this access alone, the system puts each write at the end. Handles fit in 32 bits. */
int sb_os_open_for_append(const char *path)
{
    HANDLE file = sb_open_path(path, FILE_APPEND_DATA | SYNCHRONIZE, OPEN_ALWAYS);
    return file ? (int)HandleToLong(file) : -1;
}

static int write_all(HANDLE file, const char *text, size_t size)
{
    for (DWORD left = (DWORD)size, written = 0; left; text += written, left -= written)
        if (!WriteFile(file, text, left, &written, NULL) || !written)
            return sb_last_error();
    return 0;
}

int sb_os_append(int file, const char *text)
{
    return write_all(LongToHandle(file), text, strlen(text));
}

void sb_os_close(int file)
{
    CloseHandle(LongToHandle(file));
}

int sb_os_open_log(struct sb_os_log *log, const char *path)
{
    log->file = sb_os_open_for_append(path);
    return log->file < 0 ? errno : 0;
}

/* Here it is left to readers to step over a torn line. */
int sb_os_write_log(const struct sb_os_log *log, const char *line,
                    bool (*is_torn)(char *start, char *end))
{
    (void)is_torn;
    return sb_os_append(log->file, line);
}

struct sb_log_outcome sb_os_restore_log(struct sb_os_log *log)
{
    (void)log;
    return (struct sb_log_outcome){0};
}

void sb_os_close_log(struct sb_os_log *log)
{
    sb_os_close(log->file);
}

void sb_os_print(const char *text)
{
    HANDLE errors = GetStdHandle(STD_ERROR_HANDLE);
    wchar_t *wide = sb_to_utf16(text);
    DWORD written = 0;
    /* Only a console takes the first form. */
    if (!wide || !WriteConsoleW(errors, wide, (DWORD)wcslen(wide), &written, NULL))
        (void)write_all(errors, text, strlen(text));
    /* A program with windows has no stderr, as a rule. */
    if (wide && (IsDebuggerPresent() || !errors))
        OutputDebugStringW(wide);
    free(wide);
}

uint32_t sb_os_pid(void)
{
    return GetCurrentProcessId();
}

uint64_t sb_os_nanoseconds(void)
{
    LARGE_INTEGER now;
    LARGE_INTEGER frequency;
    QueryPerformanceCounter(&now);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)now.QuadPart;
    uint64_t rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * 1000000000U + ticks % rate * 1000000000U / rate;
}

bool sb_os_is_readable(const void *address)
{
    MEMORY_BASIC_INFORMATION region;
    return VirtualQuery(address, &region, sizeof region) && region.State == MEM_COMMIT &&
           region.Protect && !(region.Protect & (PAGE_NOACCESS | PAGE_EXECUTE | PAGE_GUARD));
}

int sb_os_copy_safely(void *to, const void *from, size_t size)
{
    return ReadProcessMemory(GetCurrentProcess(), from, to, size, NULL) ? 0 : EFAULT;
}

/* Making the mapping takes the room on the disk. */
void *sb_os_map_new_file(const char *path, size_t size)
{
    HANDLE file = sb_open_path(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW);
    if (!file)
        return NULL;
    HANDLE mapping = CreateFileMappingW(file, NULL, PAGE_READWRITE, (DWORD)((uint64_t)size >> 32),
                                        (DWORD)size, NULL);
    void *mapped = mapping ? MapViewOfFile(mapping, FILE_MAP_WRITE, 0, 0, size) : NULL;
    if (mapping)
        CloseHandle(mapping);
    CloseHandle(file);
    if (!mapped)
        sb_os_remove(path);
    return mapped;
}

void sb_os_unmap(void *mapped, size_t size)
{
    (void)size;
    UnmapViewOfFile(mapped);
}

int sb_os_write_new_file(const char *path, const void *bytes, size_t size)
{
    HANDLE file = sb_open_path(path, GENERIC_WRITE, CREATE_NEW);
    if (!file)
        return errno;
    int error = write_all(file, bytes, size);
    CloseHandle(file);
    if (error)
        sb_os_remove(path);
    return error;
}

const char *sb_os_time(struct sb_arena *arena)
{
    SYSTEMTIME now;
    GetSystemTime(&now);
    return sb_format(arena, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", now.wYear, now.wMonth, now.wDay,
                     now.wHour, now.wMinute, now.wSecond, now.wMilliseconds);
}

/* What follows the pattern's first item if that matches the letter, or else NULL. */
static const char *match_item(const char *pattern, char letter)
{
    bool negated = *pattern == '[' && (pattern[1] == '!' || pattern[1] == '^');
    const char *at = pattern + 1 + negated;
    const char *end = *pattern == '[' && *at ? strchr(at + 1, ']') : NULL;
    if (!end)
        return *pattern == '?' || sb_lower_case(*pattern) == sb_lower_case(letter) ? pattern + 1
                                                                                   : NULL;
    bool listed = false;
    while (at < end) {
        const char *last = at[1] == '-' && at + 2 < end ? at + 2 : at;
        listed |= sb_lower_case(*at) <= sb_lower_case(letter) &&
                  sb_lower_case(letter) <= sb_lower_case(*last);
        at = last + 1;
    }
    return listed != negated ? end + 1 : NULL;
}

/* PathMatchSpec has no sets, and gives dots and semicolons meanings of its own. */
bool sb_os_glob_matches(const char *pattern, const char *text)
{
    const char *after_star = NULL;
    const char *resume = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = text;
        } else if ((pattern = match_item(pattern, *text))) {
            text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++resume;
        } else {
            return false;
        }
    }
    return !pattern[strspn(pattern, "*")];
}

void sb_os_trap(void)
{
    if (IsDebuggerPresent())
        DebugBreak();
}
