/* Finds the layer's record of an instance or a device. Unlike a map it needs no memory, so adding
 * cannot fail: by then the object exists below, and the loader does not survive our destroying it.
 * Thread-safe. */
#ifndef SB_LAYER_COMMON_REGISTRY_H
#define SB_LAYER_COMMON_REGISTRY_H

#include "layer/common/locks.h"

#include <stdint.h>

/* Lives in the record. Private. */
struct sb_registration {
    struct sb_registration *next;
    uint64_t key;
    void *record;
};

struct sb_registry {
    struct sb_rwlock lock;
    struct sb_registration *entries;
};

void sb_register(struct sb_registry *registry, struct sb_registration *entry, uint64_t key,
                 void *record);
/* These answer NULL when there is no such record. */
void *sb_look_up(struct sb_registry *registry, uint64_t key);
void *sb_unregister(struct sb_registry *registry, uint64_t key);
/* Does nothing while another thread changes the registry. `visit` must not change it. */
void sb_visit_registry(struct sb_registry *registry, void (*visit)(void *record));

#endif
