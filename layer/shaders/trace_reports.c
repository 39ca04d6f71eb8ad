#include "layer/shaders/trace_reports.h"

#include "layer/settings/trace_requests.h"

#include <stdio.h>

#define MAX_MESSAGE_BYTES 1024

void sb_report_trace_requests(struct sb_device *device, const struct sb_shader *shader,
                              const struct sb_plan *plan, bool is_watched)
{
    const struct sb_settings *settings = &device->instance->settings;
    SB_EACH (tried, plan->tracing.requests) {
        const struct sb_trace_request *request = tried->request;
        if (!tried->fault && is_watched)
            settings->traces->placed |= UINT64_C(1) << tried->number;
        char message[MAX_MESSAGE_BYTES];
        if (tried->fault) {
            (void)snprintf(message, sizeof message, "cannot be set in %s shader %s: %s",
                           plan->stage->name, shader->hash, tried->fault);
            sb_remark_on_trace_request(settings, tried->number, message);
        }
        /* A condition with no shader is bound to make no sense in most. */
        if (tried->fault ? !request->glob || request->needs_hit : !tried->hint)
            continue;
        if (tried->fault)
            (void)snprintf(message, sizeof message,
                           "the trace \"%.200s\" cannot be set in %s shader %s: %s", request->text,
                           plan->stage->name, shader->hash, tried->fault);
        else
            (void)snprintf(message, sizeof message, "the trace \"%.200s\" %s", request->text,
                           tried->hint);
        sb_report_setting_once(device, message);
    }
}

void sb_report_idle_trace_requests(struct sb_instance *instance)
{
    struct sb_trace_requests *requests = instance->settings.traces;
    /* Programs such as mpv make an instance only to list the devices. */
    if (!requests || !instance->has_seen_modules)
        return;
    for (uint32_t number = 0; number < requests->count; number++) {
        uint64_t bit = UINT64_C(1) << number;
        if (!(requests->wanted & bit) || atomic_fetch_or(&requests->settled, bit) & bit)
            continue;
        const struct sb_trace_request *request = &requests->items[number];
        const char *remark = requests->placed & bit ? NULL : requests->remarks[number];
        const char *outcome =
            remark ? "has matched no shader; it "
            : request->needs_hit
                ? "was asked for by trace=hits, but that invocation did not hit again once its "
                  "pipeline had been rebuilt; give it to the setting trace in the next run"
            : requests->placed & bit
                ? "has chosen no invocation in the frames and labels that are wanted"
                : "has matched no shader that could be watched";
        char message[MAX_MESSAGE_BYTES];
        (void)snprintf(message, sizeof message, "the trace \"%.200s\" %s%s", request->text, outcome,
                       remark ? remark : "");
        sb_report(&instance->outlets, SB_NO_DEVICE,
                  &(struct sb_event){SB_EVENT_IDLE_TRACE, .idle_trace = {request->text, message}});
    }
}
