/* cli/common/output.h for Windows. The program's manifest makes the narrow functions take UTF-8. */
#include "cli/common/output.h"
#include "os/os.h"

#include <direct.h>
#include <errno.h>
#include <io.h>
#include <stdio.h>
#include <string.h>
#include <windows.h>

int sb_make_folder(struct sb_arena *arena, const char *path)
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

int sb_create_file(struct sb_arena *arena, const char *path, const void *bytes, size_t size)
{
    return write_beside_and_move(arena, path, bytes, size, 0);
}

int sb_replace_file(struct sb_arena *arena, const char *path, const void *bytes, size_t size)
{
    /* NUL, CON and pipes come out as \\.\NAME. */
    char full[MAX_PATH] = "";
    if (GetFullPathNameA(path, sizeof full, full, NULL) && strncmp(full, "\\\\.\\", 4) == 0)
        return write_file(path, bytes, size);
    const char *real = sb_os_real_path(arena, path);
    return write_beside_and_move(arena, real ? real : path, bytes, size, MOVEFILE_REPLACE_EXISTING);
}
