/* Reads a module from a file or a pipe. */
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_CAPACITY ((size_t)64 << 10)

/* One call costs less than a fault for each page. Kernels before 5.14 refuse it, which is fine. */
static void prefault(char *data, size_t size)
{
#ifdef MADV_POPULATE_WRITE
    size_t into_page = (uintptr_t)data % (size_t)sysconf(_SC_PAGESIZE);
    (void)madvise(data - into_page, size, MADV_POPULATE_WRITE);
#else
    (void)data, (void)size;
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
    size_t capacity = 0;
    while (bytes->size <= SB_MAX_MODULE_BYTES) {
        if (bytes->size == capacity) {
            capacity = capacity ? capacity * 2 : (size_t)status.st_size + FIRST_CAPACITY;
            capacity = capacity > SB_MAX_MODULE_BYTES ? SB_MAX_MODULE_BYTES + 1 : capacity;
            void *grown = realloc(bytes->data, capacity);
            if (!grown)
                return ENOMEM;
            bytes->data = grown;
            if (!bytes->size && (size_t)status.st_size > FIRST_CAPACITY)
                prefault(grown, (size_t)status.st_size);
        }
        ssize_t count = read(file, (char *)bytes->data + bytes->size, capacity - bytes->size);
        if (count <= 0)
            return count ? errno : 0;
        bytes->size += (size_t)count;
    }
    return EFBIG;
}

bool sb_read_input(const char *path, struct sb_input *bytes)
{
    *bytes = (struct sb_input){0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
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
