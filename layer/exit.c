#include "layer/exit.h"

#include "layer/hits/pending_events.h"
#include "layer/shaders/breakpoint_reports.h"
#include "layer/shaders/module_reports.h"
#include "os/os.h"

bool sb_lock_soon(struct sb_mutex *lock)
{
    return sb_try_lock(lock, 1000);
}

static bool can_read_memory(struct sb_device *device)
{
    if (!sb_lock_soon(&device->memory.lock))
        return false;
    bool mapped = sb_memory_is_mapped(device);
    sb_unlock(&device->memory.lock);
    return mapped;
}

void sb_visit_devices_at_exit(struct sb_instance *instance, void (*visit)(struct sb_device *))
{
    if (!sb_lock_soon(&instance->lock))
        return;
    for (struct sb_device *device = instance->devices; device; device = device->sibling) {
        if (!can_read_memory(device) || !sb_lock_soon(&device->lock))
            continue;
        visit(device);
        sb_unlock(&device->lock);
    }
    sb_unlock(&instance->lock);
}

static bool report_hits(struct sb_device *device)
{
    if (!can_read_memory(device) || !sb_lock_soon(&device->lock))
        return false;
    struct sb_readback readback = {
        .device = device, .read_all = true, .unfinished = true, .flush_all = true};
    bool read = sb_read_hits(&readback);
    sb_unlock(&device->lock);
    sb_deliver_hits(&readback);
    return read;
}

static void report_devices(struct sb_instance *instance)
{
    /* Keeps other threads from freeing a device under us. */
    if (!sb_lock_soon(&instance->lock))
        return;
    for (struct sb_device *device = instance->devices; device; device = device->sibling)
        if (device->pipeline_count && !report_hits(device))
            sb_report(&instance->outlets, device->number,
                      &(struct sb_event){SB_EVENT_SHADER,
                                         .shader.reason = "the process is exiting, and its last "
                                                          "hits, if any, can no longer be read"});
    sb_unlock(&instance->lock);
}

void sb_report_at_exit(void *instance)
{
    struct sb_instance *self = instance;
    /* A forked child has a copy of this state, but the reports are its parent's to make. */
    if (self->pid != sb_os_pid())
        return;
    sb_set_audience(SB_NO_MESSENGERS);
    report_devices(self);
    sb_report_unmatched_breakpoints(self);
    sb_report_unmatched_globs(self);
    sb_set_audience(SB_EVERYONE);
}
