/* A thread-safe map from a Vulkan handle to a pointer, which it does not own. A key may be put
 * twice, since non-dispatchable handles need not be unique. */
#ifndef SB_LAYER_COMMON_MAP_H
#define SB_LAYER_COMMON_MAP_H

#include "layer/common/locks.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define SB_KEY(handle) ((uint64_t)(handle))
#define SB_DISPATCHABLE_KEY(handle) ((uint64_t)(uintptr_t)(handle))
/* The loader's table pointer, which an instance or a device shares with its children. */
#define SB_PARENT_KEY(handle) SB_DISPATCHABLE_KEY(*(void *const *)(handle))

struct sb_map {
    struct sb_rwlock lock;
    struct sb_map_entry *entries;
    atomic_uint changes;
};

/* Spreads handles, which are often aligned addresses, over 2^bits places. */
static inline unsigned sb_hash_key(uint64_t key, unsigned bits)
{
    return (unsigned)(key * 0x9e3779b97f4a7c15U >> (64 - bits));
}

/* An answer may be kept for as long as this stays what it was before the look-up. It takes no lock:
 * the application has ordered the making of a handle before its use. */
static inline unsigned sb_map_version(struct sb_map *map)
{
    return atomic_load_explicit(&map->changes, memory_order_relaxed);
}

/* False when out of memory. */
bool sb_map_put(struct sb_map *map, uint64_t key, void *value);
/* Using a map as a set: false if the key was there already. */
bool sb_map_first_time(struct sb_map *map, uint64_t key);
/* These answer NULL when there is no such entry. */
void *sb_map_get(struct sb_map *map, uint64_t key);
void *sb_map_take(struct sb_map *map, uint64_t key);
void *sb_map_take_any(struct sb_map *map);

#endif
