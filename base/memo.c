#include "base/memo.h"

#define uthash_malloc(size) sb_alloc(arena, 1, size)
#define uthash_free(pointer, size) ((void)(pointer))
#include <uthash.h>

struct sb_memo_entry {
    struct sb_memo_key key;
    UT_hash_handle hh;
    sb_max_align value[];
};

void *sb_memo(struct sb_arena *arena, struct sb_memo *memo, struct sb_memo_key key, size_t size)
{
    struct sb_memo_entry *entry = NULL;
    HASH_FIND(hh, memo->entries, &key, sizeof key, entry);
    if (!entry) {
        entry = sb_alloc(arena, 1, sizeof *entry + size);
        entry->key = key;
        HASH_ADD(hh, memo->entries, key, sizeof key, entry);
    }
    return entry->value;
}
