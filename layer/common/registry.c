#include "layer/common/registry.h"

#include <stddef.h>

static struct sb_registration **link_to(struct sb_registry *registry, uint64_t key)
{
    struct sb_registration **link = &registry->entries;
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    return link;
}

void sb_register(struct sb_registry *registry, struct sb_registration *entry, uint64_t key,
                 void *record)
{
    sb_lock_to_write(&registry->lock);
    *entry = (struct sb_registration){registry->entries, key, record};
    registry->entries = entry;
    sb_end_write(&registry->lock);
}

void *sb_look_up(struct sb_registry *registry, uint64_t key)
{
    sb_lock_to_read(&registry->lock);
    const struct sb_registration *entry = *link_to(registry, key);
    void *record = entry ? entry->record : NULL;
    sb_end_read(&registry->lock);
    return record;
}

void *sb_unregister(struct sb_registry *registry, uint64_t key)
{
    sb_lock_to_write(&registry->lock);
    struct sb_registration **link = link_to(registry, key);
    const struct sb_registration *entry = *link;
    if (entry)
        *link = entry->next;
    sb_end_write(&registry->lock);
    return entry ? entry->record : NULL;
}

void sb_visit_registry(struct sb_registry *registry, void (*visit)(void *record))
{
    if (!sb_try_lock_to_read(&registry->lock))
        return;
    for (const struct sb_registration *entry = registry->entries; entry; entry = entry->next)
        visit(entry->record);
    sb_end_read(&registry->lock);
}
