#include "layer/common/map.h"

#include <stdlib.h>

#define HASH_NONFATAL_OOM 1
#define HASH_FUNCTION(key, length, hash) ((hash) = sb_hash_key(*(key), 32))
#include <uthash.h>

struct sb_map_entry {
    uint64_t key;
    void *value;
    UT_hash_handle hh;
};

static struct sb_map_entry *find(struct sb_map *map, uint64_t key)
{
    struct sb_map_entry *entry = NULL;
    HASH_FIND(hh, map->entries, &key, sizeof key, entry);
    return entry;
}

static bool add(struct sb_map *map, uint64_t key, void *value)
{
    struct sb_map_entry *entry = malloc(sizeof *entry);
    if (!entry)
        return false;
    *entry = (struct sb_map_entry){.key = key, .value = value};
    map->changes++;
    HASH_ADD(hh, map->entries, key, sizeof key, entry);
    if (entry->hh.tbl)
        return true;
    free(entry);
    return false;
}

static void *take(struct sb_map *map, struct sb_map_entry *entry)
{
    if (!entry)
        return NULL;
    void *value = entry->value;
    map->changes++;
    HASH_DEL(map->entries, entry);
    free(entry);
    return value;
}

bool sb_map_put(struct sb_map *map, uint64_t key, void *value)
{
    sb_lock_to_write(&map->lock);
    bool added = add(map, key, value);
    sb_end_write(&map->lock);
    return added;
}

bool sb_map_first_time(struct sb_map *map, uint64_t key)
{
    sb_lock_to_write(&map->lock);
    bool first = !find(map, key);
    if (first)
        add(map, key, map);
    sb_end_write(&map->lock);
    return first;
}

void *sb_map_get(struct sb_map *map, uint64_t key)
{
    sb_lock_to_read(&map->lock);
    const struct sb_map_entry *entry = find(map, key);
    void *value = entry ? entry->value : NULL;
    sb_end_read(&map->lock);
    return value;
}

void *sb_map_take(struct sb_map *map, uint64_t key)
{
    sb_lock_to_write(&map->lock);
    void *value = take(map, find(map, key));
    sb_end_write(&map->lock);
    return value;
}

void *sb_map_take_any(struct sb_map *map)
{
    sb_lock_to_write(&map->lock);
    void *value = take(map, map->entries);
    sb_end_write(&map->lock);
    return value;
}
