/* Reads a module from a file or a pipe. */
#include "cli/common/cli.h"
#include "os/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_CAPACITY ((size_t)64 << 10)

/* 0, or an errno value. A pipe has no size to go by, so the limit is held while reading too. */
static int read_all(FILE *file, uint64_t size, struct sb_input *bytes)
{
    if (size > SB_MAX_MODULE_BYTES)
        return EFBIG;
    sb_os_prepare_heap((size_t)size);
    size_t capacity = 0;
    while (bytes->size <= SB_MAX_MODULE_BYTES) {
        if (bytes->size == capacity) {
            capacity = capacity ? capacity * 2 : (size_t)size + FIRST_CAPACITY;
            capacity = capacity > SB_MAX_MODULE_BYTES ? SB_MAX_MODULE_BYTES + 1 : capacity;
            void *grown = realloc(bytes->data, capacity);
            if (!grown)
                return ENOMEM;
            bytes->data = grown;
        }
        bytes->size += fread((char *)bytes->data + bytes->size, 1, capacity - bytes->size, file);
        if (bytes->size < capacity)
            return ferror(file) ? errno : 0;
    }
    return EFBIG;
}

bool sb_read_input(const char *path, struct sb_input *bytes)
{
    *bytes = (struct sb_input){0};
    uint64_t size = sb_os_status(path).size;
    FILE *file = fopen(path, "rb");
    int error = file ? read_all(file, size, bytes) : errno;
    if (file)
        (void)fclose(file);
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
