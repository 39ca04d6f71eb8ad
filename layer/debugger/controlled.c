#include "layer/debugger/controlled.h"

#include "layer/pipelines/rebuilds.h"
#include "layer/queue/completion.h"
#include "layer/shaders/breakpoint_states.h"

void sb_visit_controlled_devices(const struct sb_debugger_control *control,
                                 sb_device_visitor *visit, void *context)
{
    for (struct sb_instance *instance = control->instances; instance && !control->is_exiting;
         instance = instance->next_controlled) {
        sb_lock(&instance->lock);
        for (struct sb_device *device = instance->devices; device; device = device->sibling)
            visit(device, context);
        sb_unlock(&instance->lock);
    }
}

struct sb_switches sb_switches_of(const struct sb_debugger_control *control,
                                  const struct sb_instance *instance)
{
    bool is_set_to_pause = sb_setting(&instance->settings, SB_SETTING_ON_HIT) == SB_ON_HIT_PAUSE;
    return (struct sb_switches){
        control->enabled && sb_is_live(&instance->settings),
        control->has_debugger || (is_set_to_pause && !control->debugger_has_left),
        control->has_debugger,
    };
}

void sb_apply_to_device(struct sb_device *device, void *control)
{
    struct sb_instance *instance = device->instance;
    for (size_t i = 0; i < sb_breakpoints_of(&instance->settings).count; i++) {
        bool muted = sb_breakpoint_state(instance, i).muted;
        sb_lock(&device->lock);
        sb_mute_breakpoint(device, i, muted);
        sb_unlock(&device->lock);
    }
    sb_lock(&device->lock);
    sb_set_switches(device, sb_switches_of(control, instance));
    sb_unlock(&device->lock);
    sb_review_variants(device, sb_switches_of(control, instance).pausing);
}

void sb_apply_debugger_control(const struct sb_debugger_control *control)
{
    sb_visit_controlled_devices(control, sb_apply_to_device, (void *)control);
}

void sb_read_outside_vulkan(struct sb_device *device)
{
    sb_set_audience(SB_MESSENGERS_LATER);
    sb_collect(device, SB_POLL);
    sb_set_audience(SB_EVERYONE);
}

struct resuming {
    enum sb_resume_reason reason;
    uint32_t count;
};

static void resume(struct sb_device *device, void *context)
{
    struct resuming *resuming = context;
    sb_lock(&device->lock);
    bool is_paused = sb_request_resume(device, resuming->reason);
    sb_unlock(&device->lock);
    if (is_paused)
        sb_read_outside_vulkan(device);
    resuming->count += is_paused;
}

uint32_t sb_resume_all(const struct sb_debugger_control *control, enum sb_resume_reason reason)
{
    struct resuming resuming = {reason, 0};
    sb_visit_controlled_devices(control, resume, &resuming);
    return resuming.count;
}
