#include "layer/common/registry.h"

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
    pthread_rwlock_wrlock(&registry->lock);
    *entry = (struct sb_registration){registry->entries, key, record};
    registry->entries = entry;
    pthread_rwlock_unlock(&registry->lock);
}

void *sb_look_up(struct sb_registry *registry, uint64_t key)
{
    pthread_rwlock_rdlock(&registry->lock);
    const struct sb_registration *entry = *link_to(registry, key);
    void *record = entry ? entry->record : NULL;
    pthread_rwlock_unlock(&registry->lock);
    return record;
}

void *sb_unregister(struct sb_registry *registry, uint64_t key)
{
    pthread_rwlock_wrlock(&registry->lock);
    struct sb_registration **link = link_to(registry, key);
    const struct sb_registration *entry = *link;
    if (entry)
        *link = entry->next;
    pthread_rwlock_unlock(&registry->lock);
    return entry ? entry->record : NULL;
}

void sb_visit_registry(struct sb_registry *registry, void (*visit)(void *record))
{
    if (pthread_rwlock_tryrdlock(&registry->lock))
        return;
    for (const struct sb_registration *entry = registry->entries; entry; entry = entry->next)
        visit(entry->record);
    pthread_rwlock_unlock(&registry->lock);
}
