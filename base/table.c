#include "base/table.h"

#include <xxhash.h>

#define uthash_malloc(size) sb_alloc(arena, 1, size)
#define uthash_free(pointer, size) ((void)0)
#define HASH_FUNCTION(key, size, hash) ((hash) = (unsigned)XXH3_64bits(key, size))
#include <uthash.h>

struct sb_table {
    UT_hash_handle hh;
    void *value;
};

static struct sb_table *find(struct sb_table *table, const void *key, size_t size)
{
    struct sb_table *entry = NULL;
    HASH_FIND(hh, table, key, (unsigned)size, entry);
    return entry;
}

void *sb_table_find(struct sb_table *table, const void *key, size_t size)
{
    const struct sb_table *entry = find(table, key, size);
    return entry ? entry->value : NULL;
}

void **sb_table_slot(struct sb_arena *arena, struct sb_table **table, const void *key, size_t size)
{
    struct sb_table *entry = find(*table, key, size);
    if (!entry) {
        const void *copy = sb_copy(arena, key, size, 1);
        entry = sb_alloc(arena, 1, sizeof *entry);
        HASH_ADD_KEYPTR(hh, *table, copy, (unsigned)size, entry);
    }
    return &entry->value;
}
