#include "layer/device/device.h"

#include <string.h>
#include <xxhash.h>

struct sb_registry sb_devices;

struct sb_device *sb_device_of(const void *dispatchable)
{
    return sb_look_up(&sb_devices, SB_PARENT_KEY(dispatchable));
}

void sb_report_shader(struct sb_device *device, const struct sb_shader_event *event)
{
    const char *parts[] = {event->shader ? event->shader->hash : NULL, event->stage, event->entry,
                           event->reason};
    uint64_t key = 0;
    for (size_t i = 0; i < SB_COUNT(parts); i++)
        key = XXH3_64bits_withSeed(parts[i], parts[i] ? strlen(parts[i]) : 0, key);
    if (sb_map_first_time(&device->said, key))
        sb_report(&device->instance->outlets, sb_now(device),
                  &(struct sb_event){SB_EVENT_SHADER, .shader = *event});
}

void sb_report_setting_once(struct sb_device *device, const char *message)
{
    if (sb_map_first_time(&device->said, XXH3_64bits(message, strlen(message))))
        sb_report(&device->instance->outlets, sb_now(device),
                  &(struct sb_event){SB_EVENT_SETTING, .setting = message});
}

void sb_report_lost_track(struct sb_device *device)
{
    device->has_unknown_actions = device->has_lost_track = true;
    sb_report_shader(device, &(struct sb_shader_event){
                                 .reason = "the layer ran out of memory; hits may be missing, or "
                                           "come late and without their command"});
}
