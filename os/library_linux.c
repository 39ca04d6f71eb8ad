#include "os/library.h"

#include "os/os.h"
#include "os/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

struct sb_library sb_os_load(struct sb_arena *arena, const char *path, const char *function)
{
    struct sb_library result = {0};
    void *library = dlopen(path ? path : "libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
    void *entry = library ? dlsym(library, function) : NULL;
    if (!entry) {
        const char *error = dlerror();
        result.error = sb_copy_string(arena, error ? error : function);
        return result;
    }
    memcpy(&result.entry, &entry, sizeof entry);
    Dl_info info;
    const char *real = dladdr(entry, &info) ? sb_os_real_path(arena, info.dli_fname) : NULL;
    result.path = real ? real : "an unknown file";
    return result;
}

static int match_layer(struct dl_phdr_info *info, size_t size, void *found)
{
    (void)size;
    const char *slash = strrchr(info->dlpi_name, '/');
    if (!slash || !strstr(slash, "VkLayer_shaderbreak"))
        return 0;
    *(const char **)found = info->dlpi_name;
    return 1;
}

const char *sb_os_loaded_layer(struct sb_arena *arena)
{
    const char *found = NULL;
    return dl_iterate_phdr(match_layer, &found) ? sb_os_real_path(arena, found) : NULL;
}

static bool read_elf_header(const char *path, Elf32_Ehdr *header)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    bool whole = read(file, header, sizeof *header) == sizeof *header;
    close(file);
    return whole && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0;
}

bool sb_os_is_foreign(const char *path)
{
    /* These two fields lie at the same offsets in both classes. */
    Elf32_Ehdr ours;
    Elf32_Ehdr theirs;
    return read_elf_header(SB_THIS_PROGRAM, &ours) && read_elf_header(path, &theirs) &&
           (ours.e_ident[EI_CLASS] != theirs.e_ident[EI_CLASS] ||
            ours.e_machine != theirs.e_machine);
}
