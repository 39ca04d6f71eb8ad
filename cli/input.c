/* Reads a module from a file or a pipe. */
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FIRST_CAPACITY ((size_t)64 << 10)

struct bytes {
    char *data;
    size_t size;
};

/* 0, or an errno value. A pipe has no size to go by, so the limit is held while reading too. */
static int read_all(int file, struct bytes *bytes)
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
            char *grown = realloc(bytes->data, capacity);
            if (!grown)
                return ENOMEM;
            bytes->data = grown;
        }
        ssize_t count = read(file, bytes->data + bytes->size, capacity - bytes->size);
        if (count <= 0)
            return count ? errno : 0;
        bytes->size += (size_t)count;
    }
    return EFBIG;
}

struct sb_shader *sb_load_shader(const char *path)
{
    struct bytes bytes = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    int error = file < 0 ? errno : read_all(file, &bytes);
    if (file >= 0)
        close(file);
    struct sb_shader *shader = error ? NULL : sb_shader_read(bytes.data, bytes.size);
    free(bytes.data);
    if (error == EFBIG)
        sb_complain("%s is larger than the limit of %zu MiB", path, SB_MAX_MODULE_BYTES >> 20);
    else if (!shader)
        sb_complain("cannot read %s: %s", path, strerror(error ? error : ENOMEM));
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
