/* Reads a module from a file or a pipe. */
#include "cli/common/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef _WIN32
#define READ_FLAGS (O_RDONLY | O_BINARY)
#else
#include <sys/mman.h>
#define READ_FLAGS (O_RDONLY | O_CLOEXEC)
#endif

#define FIRST_CAPACITY ((size_t)64 << 10)
#define HUGE_PAGE ((size_t)2 << 20)
#define HEAP_PER_FILE_BYTE 3

/* Page faults are a third of the time that checking a large module takes. So grow the heap once for
 * the file and its tables, keep it, and ask for huge pages. All of this is only advice. */
static void prepare_heap(size_t file_size)
{
#ifdef M_MMAP_MAX
    if (file_size < HUGE_PAGE / 2)
        return;
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, INT_MAX);
    size_t size = (file_size * HEAP_PER_FILE_BYTE / HUGE_PAGE + 1) * HUGE_PAGE;
    void *room = aligned_alloc(HUGE_PAGE, size);
    if (room)
        (void)madvise(room, size, MADV_HUGEPAGE);
    free(room);
#else
    (void)file_size;
#endif
}

/* 0, or an errno value. A pipe has no size to go by, so the limit is held while reading too. */
static int read_all(int file, struct sb_input *bytes)
{
    struct stat status;
    if (fstat(file, &status))
        return errno;
    if ((uint64_t)status.st_size > SB_MAX_MODULE_BYTES)
        return EFBIG;
    prepare_heap((size_t)status.st_size);
    size_t capacity = 0;
    while (bytes->size <= SB_MAX_MODULE_BYTES) {
        if (bytes->size == capacity) {
            capacity = capacity ? capacity * 2 : (size_t)status.st_size + FIRST_CAPACITY;
            capacity = capacity > SB_MAX_MODULE_BYTES ? SB_MAX_MODULE_BYTES + 1 : capacity;
            void *grown = realloc(bytes->data, capacity);
            if (!grown)
                return ENOMEM;
            bytes->data = grown;
        }
        ssize_t count =
            read(file, (char *)bytes->data + bytes->size, (unsigned)(capacity - bytes->size));
        if (count <= 0)
            return count ? errno : 0;
        bytes->size += (size_t)count;
    }
    return EFBIG;
}

bool sb_read_input(const char *path, struct sb_input *bytes)
{
    *bytes = (struct sb_input){0};
    int file = open(path, READ_FLAGS);
    int error = file < 0 ? errno : read_all(file, bytes);
    if (file >= 0)
        close(file);
    if (!error)
        return true;
    free(bytes->data);
    if (error == EFBIG)
        sb_complain("%s is larger than the limit of %zu MiB", path, SB_MAX_MODULE_BYTES >> 20);
    else
        sb_complain("cannot read %s: %s", path, strerror(error));
    return false;
}

struct sb_shader *sb_load_shader(const char *path)
{
    struct sb_input bytes;
    if (!sb_read_input(path, &bytes))
        return NULL;
    struct sb_shader *shader = sb_shader_read(bytes.data, bytes.size);
    free(bytes.data);
    if (!shader)
        sb_complain("cannot read %s: %s", path, strerror(ENOMEM));
    return shader;
}

enum sb_status sb_status_of(const struct sb_shader *shader)
{
    if (shader->findings.seen[SB_RULE_NOT_SPIRV])
        return SB_STATUS_TROUBLE;
    SB_EACH (finding, shader->findings.list)
        if (sb_rule_severity(finding->rule) == SB_ERROR)
            return SB_STATUS_FAILED;
    return SB_STATUS_OK;
}
