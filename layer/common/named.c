#include "layer/common/named.h"

#include <stdlib.h>
#include <string.h>

void *sb_new_named(size_t size, uint64_t handle)
{
    struct sb_named *named = calloc(1, size);
    if (named)
        *named = (struct sb_named){1, handle, NULL};
    return named;
}

void sb_rename(struct sb_named *named, const char *name)
{
    free(named->name);
    named->name = name && *name ? malloc(strlen(name) + 1) : NULL;
    if (named->name)
        memcpy(named->name, name, strlen(name) + 1);
}

void sb_retain_named(struct sb_named *named)
{
    named->references++;
}

void sb_release_named(struct sb_named *named)
{
    if (--named->references == 0) {
        free(named->name);
        free(named);
    }
}
