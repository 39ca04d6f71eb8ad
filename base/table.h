/* A hash table from bytes to pointers, in an arena. It starts as NULL. */
#ifndef SB_BASE_TABLE_H
#define SB_BASE_TABLE_H

#include "base/arena.h"

struct sb_table;

/* NULL if the key is absent. */
void *sb_table_find(struct sb_table *table, const void *key, size_t size);
/* The place of the key's value, which never moves. A new key is copied, and its value is NULL. */
void **sb_table_slot(struct sb_arena *arena, struct sb_table **table, const void *key, size_t size);

#endif
