/* The program's manifest makes the narrow functions take UTF-8. */
#include "os/files.h"

#include "base/paths.h"
#include "base/strings.h"
#include "os/os.h"
#include "os/paths.h"
#include "os/process.h"
#include "os/windows/win32.h"

#include <direct.h>
#include <errno.h>
#include <io.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct sb_file_status sb_os_status(const char *path)
{
    HANDLE file =
        CreateFileA(path, 0, SB_SHARE_ALL, NULL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE)
        return (struct sb_file_status){.error =
                                           GetLastError() == ERROR_ACCESS_DENIED ? EACCES : ENOENT};
    BY_HANDLE_FILE_INFORMATION info = {0};
    bool on_disk = GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &info);
    CloseHandle(file);
    bool is_folder = info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY;
    return (struct sb_file_status){
        0,
        on_disk && !is_folder,
        is_folder,
        (uint64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow,
        {info.dwVolumeSerialNumber, (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow}};
}

/* A junction counts too. */
bool sb_os_is_link(const char *path)
{
    WIN32_FIND_DATAA found;
    HANDLE search = FindFirstFileA(path, &found);
    if (search == INVALID_HANDLE_VALUE)
        return false;
    FindClose(search);
    return found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT &&
           IsReparseTagNameSurrogate(found.dwReserved0);
}

void sb_os_prepare_heap(size_t file_size)
{
    (void)file_size;
}

int sb_os_make_folder(struct sb_arena *arena, const char *path)
{
    /* A drive or a share on the way cannot be made, so only the outcome counts. */
    char *whole = sb_format(arena, "%s/", path);
    int error = 0;
    for (char *slash = whole; (slash = strpbrk(slash + 1, "/\\"));) {
        char kept = *slash;
        *slash = 0;
        error = _mkdir(whole) ? errno : 0;
        *slash = kept;
    }
    return sb_os_is_folder(path) ? 0 : error;
}

static int write_file(const char *path, const void *bytes, size_t size)
{
    FILE *stream = fopen(path, "wb");
    if (!stream)
        return errno;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the C library gives the handle as a number. */
    bool on_disk = GetFileType((HANDLE)_get_osfhandle(_fileno(stream))) == FILE_TYPE_DISK;
    bool failed = fwrite(bytes, 1, size, stream) != size || fflush(stream) ||
                  (on_disk && _commit(_fileno(stream)));
    int error = failed ? errno : 0;
    return fclose(stream) && !error ? errno : error;
}

static int write_beside_and_move(struct sb_arena *arena, const char *path, const void *bytes,
                                 size_t size, DWORD flags)
{
    const char *draft = sb_format(arena, "%s.%u.%llx.draft", path, sb_os_pid(),
                                  (unsigned long long)sb_os_nanoseconds());
    int error = write_file(draft, bytes, size);
    if (!error && !MoveFileExA(draft, path, flags | MOVEFILE_WRITE_THROUGH))
        error = GetLastError() == ERROR_ALREADY_EXISTS ? EEXIST : EACCES;
    if (error)
        (void)remove(draft);
    return error;
}

int sb_os_create_file(struct sb_arena *arena, const char *path, const void *bytes, size_t size)
{
    return write_beside_and_move(arena, path, bytes, size, 0);
}

int sb_os_replace_file(struct sb_arena *arena, const char *path, const void *bytes, size_t size)
{
    /* NUL, CON and pipes come out as \\.\NAME. */
    char full[MAX_PATH] = "";
    if (GetFullPathNameA(path, sizeof full, full, NULL) && strncmp(full, "\\\\.\\", 4) == 0)
        return write_file(path, bytes, size);
    const char *real = sb_os_real_path(arena, path);
    return write_beside_and_move(arena, real ? real : path, bytes, size, MOVEFILE_REPLACE_EXISTING);
}

int sb_os_seek(FILE *file, uint64_t offset)
{
    return _fseeki64(file, (int64_t)offset, SEEK_SET) ? errno : 0;
}

int sb_os_list_folder(struct sb_arena *arena, const char *folder, struct sb_paths *paths)
{
    const char *slash = *sb_file_name(folder) ? "/" : "";
    WIN32_FIND_DATAW found;
    wchar_t *pattern = sb_to_utf16(sb_format(arena, "%s%s*", folder, slash));
    HANDLE search = pattern ? FindFirstFileW(pattern, &found) : INVALID_HANDLE_VALUE;
    int error = sb_last_error();
    free(pattern);
    if (search == INVALID_HANDLE_VALUE)
        return error;
    size_t first = paths->list.count;
    do {
        const char *name = sb_to_utf8(arena, found.cFileName);
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            SB_PUSH(arena, paths->list, sb_format(arena, "%s%s%s", folder, slash, name));
    } while (FindNextFileW(search, &found));
    FindClose(search);
    sb_sort_paths(paths, first);
    return 0;
}

int sb_os_try_folder(const char *path)
{
    HANDLE folder = CreateFileA(path, FILE_LIST_DIRECTORY | FILE_ADD_FILE, SB_SHARE_ALL, NULL,
                                OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (folder == INVALID_HANDLE_VALUE)
        return sb_last_error();
    CloseHandle(folder);
    return 0;
}

/* Beside npm.cmd lies npm, a script for other systems, so a name with no ending never counts. */
char *sb_os_program_at(struct sb_arena *arena, const char *path)
{
    static const char *const endings[] = {"", ".exe", ".com", ".bat", ".cmd"};
    for (size_t i = !strchr(sb_file_name(path), '.'); i < SB_COUNT(endings); i++) {
        char *file = sb_format(arena, "%s%s", path, endings[i]);
        if (sb_os_status(file).is_file)
            return sb_os_native_path(arena, file);
    }
    errno = sb_os_is_folder(path) ? EISDIR : ENOENT;
    return NULL;
}

const char *sb_os_plain_folder(struct sb_arena *arena, const char *folder)
{
    const char *native = sb_os_native_path(arena, folder);
    char plain[4 * MAX_PATH];
    DWORD length = sb_is_ascii(native) ? 0 : GetShortPathNameA(native, plain, sizeof plain);
    return length && length < sizeof plain ? sb_copy_string(arena, plain) : native;
}

int sb_os_enter_folder(const char *path)
{
    return _chdir(path) ? errno : 0;
}

const char *sb_os_temporary_folder(struct sb_arena *arena)
{
    char path[4 * MAX_PATH] = "";
    DWORD length = GetTempPathA(sizeof path, path);
    if (length && length < sizeof path)
        path[length - 1] = 0;
    return sb_os_own_path(arena, path);
}

int sb_os_random(uint64_t *number)
{
    unsigned halves[2] = {0};
    int error = rand_s(&halves[0]) || rand_s(&halves[1]) ? EIO : 0;
    *number = (uint64_t)halves[0] << 32 | halves[1];
    return error;
}

static int make_temporary(char *path, int (*make)(const char *))
{
    int error = EEXIST;
    for (uint64_t number = 0; error == EEXIST && !(error = sb_os_random(&number));) {
        (void)snprintf(path + strlen(path) - 6, 7, "%06x", (unsigned)number & 0xffffff);
        error = make(path);
    }
    return error;
}

static int make_file(const char *path)
{
    return sb_os_write_new_file(path, "", 0);
}

static int make_folder(const char *path)
{
    return CreateDirectoryA(path, NULL) ? 0 : sb_last_error();
}

int sb_os_make_temporary(char *path)
{
    return make_temporary(path, make_file);
}

int sb_os_make_temporary_folder(char *path)
{
    return make_temporary(path, make_folder);
}

int sb_os_hold(const char *path)
{
    HANDLE file = sb_open_path(path, 0, OPEN_EXISTING);
    return file ? (int)HandleToLong(file) : -1;
}
