/* Results that are worked out once, filed under up to three numbers. It lives in an arena. */
#ifndef SB_BASE_MEMO_H
#define SB_BASE_MEMO_H

#include "base/arena.h"

#include <stdint.h>

struct sb_memo {
    struct sb_memo_entry *entries; /* NULL to start */
};

struct sb_memo_key {
    uint32_t parts[4];
};

/* The same `size` bytes for the same key, zeroed the first time. */
void *sb_memo(struct sb_arena *arena, struct sb_memo *memo, struct sb_memo_key key, size_t size);
#define SB_MEMO(arena, memo, type, ...)                                                            \
    ((type *)sb_memo(arena, memo, (struct sb_memo_key){{__VA_ARGS__}}, sizeof(type)))

#endif
