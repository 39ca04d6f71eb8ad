#include "layer/contexts/watch.h"

#include "layer/device/lasting_memory.h"
#include "os/os.h"
#include "report/crash_notes.h"
#include "spirv/replay/replay.h"

#include <stdio.h>
#include <stdlib.h>
#include <utlist.h>

#define MAX_POLLED_LOCAL_COUNTERS 16
/* Between two reads. At 10^11 hits a second, it would take most of an hour. */
#define MAX_BELIEVABLE_HITS ((uint64_t)1 << 48)
#define ADDRESSES_OF(watch)                                                                        \
    ((const uint64_t[]){[SB_PART_COUNTERS] = (watch)->context->address,                            \
                        [SB_PART_RINGS] = (watch)->rings->address})

/* A site with no ring has its counter read at every completion, which is slow across a bus. */
static bool is_cheap_to_poll(const struct sb_plan *plan)
{
    size_t polled = 0;
    SB_EACH (site, plan->sites)
        polled += !site->channel.slots;
    return polled <= MAX_POLLED_LOCAL_COUNTERS;
}

static const struct sb_allocation *trace_pool_of(struct sb_device *device,
                                                 struct sb_pool_layout layout)
{
    struct sb_allocation *none = NULL;
    struct sb_allocation *pool =
        device->watches->trace_pool ? NULL : sb_allocate(device, sb_pool_bytes(layout));
    /* Another thread may have been quicker. */
    if (pool && !atomic_compare_exchange_strong(&device->watches->trace_pool, &none, pool))
        sb_release_allocation(device, pool);
    return device->watches->trace_pool;
}

static bool allocate_context(struct sb_device *device, const struct sb_plan *plan,
                             struct sb_watch *watch)
{
    const struct sb_allocation *pool =
        plan->tracing.is_on ? trace_pool_of(device, plan->tracing.pool) : NULL;
    if (plan->tracing.is_on && !pool)
        return false;
    size_t bytes = (size_t)plan->layout.counter_words * sizeof(uint32_t);
    watch->context =
        is_cheap_to_poll(plan) ? sb_allocate_local(device, bytes) : sb_allocate(device, bytes);
    if (watch->context)
        watch->rings = sb_allocate(device, (size_t)plan->layout.ring_words * sizeof(uint32_t));
    if (!watch->rings) {
        sb_release_allocation(device, watch->context);
        return false;
    }
    sb_write_header(watch->context->words, ADDRESSES_OF(watch));
    for (size_t half = 0; pool && half < SB_ADDRESS_WORDS; half++)
        watch->context->words[plan->tracing.pool_word + half] =
            (uint32_t)(pool->address >> 32 * half);
    for (size_t half = 0; plan->checks.reads_addresses && half < SB_ADDRESS_WORDS; half++)
        watch->context->words[plan->checks.ranges + half] =
            (uint32_t)(device->range_directory->address >> 32 * half);
    return true;
}

uint32_t sb_sites_in_use(const struct sb_watch *watch)
{
    const struct sb_plan *plan = &watch->plan;
    size_t count = sb_first_tally(plan);
    while (count < plan->sites.count &&
           !sb_context_is_untouched(&plan->sites.items[count].channel, watch->rings->words,
                                    &watch->sites[count].reader))
        count++;
    return (uint32_t)count;
}

bool sb_counts_stand(struct sb_device *device, struct sb_watch *watch, uint64_t hits)
{
    if (!watch->has_lost_counts && (hits > MAX_BELIEVABLE_HITS ||
                                    !sb_header_stands(watch->context->words, ADDRESSES_OF(watch))))
        watch->has_lost_counts = device->watches->has_lost_counts = true;
    return !watch->has_lost_counts;
}

struct sb_watch *sb_new_watch(struct sb_device *device, struct sb_code *code, struct sb_plan *plan)
{
    struct sb_watch *watch = calloc(1, sizeof *watch + plan->sites.count * sizeof *watch->sites);
    if (!watch || !allocate_context(device, plan, watch)) {
        free(watch);
        return NULL;
    }
    watch->references = 1;
    watch->code = sb_retain_code(code);
    watch->plan = *plan;
    plan->arena = (struct sb_arena){0};
    return watch;
}

void sb_release_watch(struct sb_watch *watch)
{
    if (--watch->references)
        return;
    for (size_t i = 0; i < watch->plan.sites.count; i++)
        free(watch->sites[i].source);
    sb_free_script(watch->script);
    sb_release_code(watch->code);
    sb_arena_free(&watch->plan.arena);
    free(watch);
}

void sb_free_watches(struct sb_device *device, struct sb_watch *watches)
{
    struct sb_watch *watch;
    struct sb_watch *later;
    LL_FOREACH_SAFE (watches, watch, later) {
        char path[SB_MAX_PATH_BYTES];
        if (watch->crash_note && sb_crash_file(device, watch->crash_note, SB_CRASH_NOTE, path))
            sb_os_remove(path);
        sb_release_allocation(device, watch->table);
        sb_release_allocation(device, watch->context);
        sb_release_allocation(device, watch->rings);
        sb_release_watch(watch);
    }
}

static void link_library(struct sb_pipeline *pipeline, struct sb_pipeline *library)
{
    if (!library->watches || library->is_listed)
        return;
    library->links++;
    /* With no record to let go of it, the library's watches last for good. */
    if (pipeline) {
        library->is_listed = true;
        pipeline->libraries.items[pipeline->libraries.count++] = library;
    }
}

/* With the device's lock held. `pipeline` may be NULL. */
static void link_libraries(struct sb_device *device, struct sb_pipeline *pipeline,
                           struct sb_pipeline_handles libraries)
{
    SB_EACH (handle, libraries) {
        struct sb_pipeline *library = sb_map_get(&device->watches->pipelines, SB_KEY(*handle));
        if (!library)
            continue;
        link_library(pipeline, library);
        SB_EACH (nested, library->libraries)
            link_library(pipeline, *nested);
    }
    if (pipeline)
        SB_EACH (library, pipeline->libraries)
            (*library)->is_listed = false;
}

/* Those that are watched, with their own libraries and with repeats. */
static size_t count_libraries(struct sb_device *device, struct sb_pipeline_handles libraries)
{
    size_t count = 0;
    SB_EACH (handle, libraries) {
        const struct sb_pipeline *library =
            sb_map_get(&device->watches->pipelines, SB_KEY(*handle));
        count += library ? 1 + library->libraries.count : 0;
    }
    return count;
}

bool sb_any_is_watched(struct sb_device *device, struct sb_pipeline_handles pipelines)
{
    return count_libraries(device, pipelines) > 0;
}

void sb_keep_pushing_for(struct sb_device *device, uint64_t pipeline, struct sb_watch *watches)
{
    while (watches && !watches->pushed.layout)
        watches = watches->next;
    if (watches)
        sb_add_stray(device->pushing, pipeline, &watches->pushed);
}

static void add(struct sb_device *device, struct sb_map *map, uint64_t handle,
                struct sb_watch *watches, struct sb_pipeline_handles libraries)
{
    size_t room = count_libraries(device, libraries);
    if (!watches && !room)
        return;
    struct sb_pipeline *pipeline = sb_new_named(sizeof *pipeline + room * sizeof pipeline, handle);
    if (pipeline && !sb_map_put(map, handle, pipeline)) {
        free(pipeline);
        pipeline = NULL;
    }
    sb_lock(&device->lock);
    if (pipeline) {
        device->watches->count++;
        pipeline->is_shader_object = map == &device->watches->shader_objects;
        pipeline->watches = watches;
        pipeline->libraries.items = (struct sb_pipeline **)(pipeline + 1);
        DL_APPEND(device->watches->list, pipeline);
    }
    link_libraries(device, pipeline, libraries);
    sb_unlock(&device->lock);
    if (pipeline)
        return;
    sb_keep_pushing_for(device, handle, watches);
    sb_lock(&device->lock);
    LL_CONCAT(device->watches->orphans, watches);
    sb_unlock(&device->lock);
    sb_report_lost_track(device);
}

void sb_add_linked_pipeline(struct sb_device *device, VkPipeline handle, struct sb_watch *watches,
                            struct sb_pipeline_handles libraries)
{
    add(device, &device->watches->pipelines, SB_KEY(handle), watches, libraries);
}

void sb_add_shader_object(struct sb_device *device, VkShaderEXT handle, struct sb_watch *watch)
{
    add(device, &device->watches->shader_objects, SB_KEY(handle), watch,
        (struct sb_pipeline_handles){0});
}

bool sb_runs_watches_of(const struct sb_pipeline *pipeline, const struct sb_pipeline *owner)
{
    SB_EACH (library, pipeline->libraries)
        if (*library == owner)
            return true;
    return pipeline == owner;
}

/* With the device's lock held. Moves the watches to `unused` if nothing can run them any more. */
static void end_if_unused(struct sb_device *device, struct sb_pipeline *pipeline,
                          struct sb_watch **unused)
{
    if (!pipeline->is_destroyed || pipeline->links)
        return;
    LL_CONCAT(pipeline->watches, *unused);
    *unused = pipeline->watches;
    pipeline->watches = NULL;
    DL_DELETE(device->watches->list, pipeline);
    sb_release_named(&pipeline->named);
}

void sb_end_pipeline(struct sb_device *device, struct sb_pipeline *pipeline)
{
    struct sb_watch *unused = NULL;
    sb_lock(&device->lock);
    SB_EACH (library, pipeline->libraries) {
        (*library)->links--;
        end_if_unused(device, *library, &unused);
    }
    pipeline->libraries.count = 0;
    pipeline->is_destroyed = true;
    /* Hits may still come from a library, and by then its handle may be another pipeline's. */
    if (pipeline->links)
        pipeline->named.handle = 0;
    end_if_unused(device, pipeline, &unused);
    sb_unlock(&device->lock);
    device->watches->count--;
    sb_free_watches(device, unused);
}
