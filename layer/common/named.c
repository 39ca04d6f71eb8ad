#include "layer/common/named.h"

#include <stdlib.h>

void *sb_new_named(size_t size, uint64_t handle)
{
    struct sb_named *named = calloc(1, size);
    if (named)
        *named = (struct sb_named){1, handle, NULL};
    return named;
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
