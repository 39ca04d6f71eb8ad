#include "layer/shaders/breakpoint_reports.h"
#include "layer/shaders/breakpoint_states.h"

#include <string.h>
#include <xxhash.h>

void sb_report_breakpoints(struct sb_device *device, const struct sb_shader *shader,
                           const struct sb_plan *plan, bool is_watched)
{
    struct sb_instance *instance = device->instance;
    SB_EACH (note, plan->notes) {
        size_t index = (size_t)(note->breakpoint - instance->settings.breakpoints.items);
        instance->breakpoints->settled[index] = true;
        struct sb_event event = {SB_EVENT_BREAKPOINT,
                                 .breakpoint = {note->breakpoint->text, note->message, shader->hash,
                                                note->line, note->is_placed}};
        if (note->line && is_watched)
            sb_note_placement(instance, index, note->line);
        if (!note->message && is_watched)
            sb_log_for_debugger(&instance->outlets, sb_now(device), &event);
        else if (note->message &&
                 sb_map_first_time(&device->said, XXH3_64bits_withSeed(
                                                      note->message, strlen(note->message), index)))
            sb_report(&instance->outlets, sb_now(device), &event);
    }
}

void sb_report_unmatched_breakpoints(struct sb_instance *instance)
{
    static const char message[] =
        "has matched no shader: no pipeline had code at that place, or after that line. Check "
        "the path, and that the shader has lines in its debug info or a debug module in `symbols`";
    for (size_t i = 0; i < instance->settings.breakpoints.count; i++) {
        if (atomic_exchange(&instance->breakpoints->settled[i], true))
            continue;
        struct sb_event event = {
            SB_EVENT_BREAKPOINT,
            .breakpoint = {instance->settings.breakpoints.items[i].text, .message = message}};
        sb_report(&instance->outlets, SB_NO_DEVICE, &event);
    }
}
