/* The program's manifest makes the narrow functions take UTF-8. */
#include "os/files.h"

#include "os/os.h"

#include <direct.h>
#include <errno.h>
#include <io.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

struct sb_file_status sb_os_status(const char *path)
{
    HANDLE file = CreateFileA(path, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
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

/* Links take a right to make here, so they are not told from what they lead to. */
bool sb_os_is_link(const char *path)
{
    (void)path;
    return false;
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
    bool on_disk = GetFileType((HANDLE)_get_osfhandle(fileno(stream))) == FILE_TYPE_DISK;
    bool failed = fwrite(bytes, 1, size, stream) != size || fflush(stream) ||
                  (on_disk && _commit(fileno(stream)));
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
