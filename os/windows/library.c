#include "os/library.h"

#include "os/os.h"
#include "os/paths.h"
#include "os/windows/win32.h"

#include <stdio.h>
#include <string.h>

static const char *last_message(struct sb_arena *arena, const char *subject)
{
    DWORD error = GetLastError();
    char text[512] = "";
    FormatMessageA(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, error, 0, text,
                   sizeof text, NULL);
    return sb_format(arena, "%s: Windows error %lu: %.*s", subject, error,
                     (int)strcspn(text, "\r\n"), text);
}

struct sb_library sb_os_load(struct sb_arena *arena, const char *path, const char *function)
{
    /* A worker that fails must end, and not wait behind a dialog. */
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX);
    const char *name = path ? sb_os_native_path(arena, path) : "vulkan-1.dll";
    HMODULE library = LoadLibraryA(name);
    FARPROC entry = library ? GetProcAddress(library, function) : NULL;
    if (!entry)
        return (struct sb_library){.error = last_message(arena, library ? function : name)};
    const char *real = sb_path_of_module(arena, library);
    return (struct sb_library){(void (*)(void))entry, real ? real : "an unknown file", NULL};
}

const char *sb_os_loaded_layer(struct sb_arena *arena)
{
    HMODULE layer = GetModuleHandleA("VkLayer_shaderbreak.dll");
    return layer ? sb_path_of_module(arena, layer) : NULL;
}

bool sb_read_image_headers(const char *path, IMAGE_NT_HEADERS *headers)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    IMAGE_DOS_HEADER start;
    bool is_whole =
        fread(&start, sizeof start, 1, file) == 1 && start.e_magic == IMAGE_DOS_SIGNATURE &&
        fseek(file, start.e_lfanew, SEEK_SET) == 0 && fread(headers, sizeof *headers, 1, file) == 1;
    (void)fclose(file);
    return is_whole && headers->Signature == IMAGE_NT_SIGNATURE;
}

bool sb_os_is_foreign(const char *path)
{
    const IMAGE_DOS_HEADER *program = (const void *)GetModuleHandleA(NULL);
    const IMAGE_NT_HEADERS *ours = (const void *)((const char *)program + program->e_lfanew);
    IMAGE_NT_HEADERS theirs;
    return sb_read_image_headers(path, &theirs) &&
           theirs.FileHeader.Machine != ours->FileHeader.Machine;
}
