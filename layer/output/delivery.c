#include "layer/output/delivery.h"

#include "layer/output/message.h"
#include "os/os.h"
#include "report/log_lines.h"

#include <stdlib.h>
#include <string.h>
#include <utlist.h>

struct sb_messenger {
    struct sb_messenger *next;
    VkDebugUtilsMessengerEXT handle;
    VkDebugUtilsMessengerCreateInfoEXT info;
    bool may_be_muted; /* then a message is not known to have reached anyone */
};

struct delivery {
    struct sb_arena arena;
    struct sb_outlets *outlets;
    const struct sb_event *event;
    struct sb_moment moment;
    bool to_log, to_debugger;
};

static _Thread_local enum sb_audience audience;

void sb_set_audience(enum sb_audience chosen)
{
    audience = chosen;
}

enum sb_audience sb_audience(void)
{
    return audience;
}

static void deliver(void (*job)(void *), struct delivery delivery)
{
    sb_assert_may_be_slow("reporting");
    if (!sb_arena_run(&delivery.arena, job, &delivery))
        sb_os_print("shaderbreak: a report was lost for lack of memory\n");
    sb_arena_free(&delivery.arena);
}

void sb_outlets_init(struct sb_outlets *outlets, const struct sb_settings *settings)
{
    outlets->settings = settings;
    outlets->log.os.file = -1;
    outlets->lock.rank = SB_RANK_MESSENGERS;
}

static const char *log_path(struct sb_arena *arena, const struct sb_outlets *outlets)
{
    return sb_log_path(arena, outlets->settings->values[SB_SETTING_LOG].text, sb_os_pid());
}

static void warn_of_log(struct delivery *delivery, struct sb_log_outcome outcome)
{
    struct sb_arena *arena = &delivery->arena;
    struct sb_outlets *outlets = delivery->outlets;
    if (outcome.error && !atomic_exchange(&outlets->log_failed, true)) {
        const char *message = sb_format(arena, "cannot write the log %s: %s",
                                        log_path(arena, outlets), strerror(outcome.error));
        const char *run_id = outlets->settings->values[SB_SETTING_RUN_ID].text;
        if (run_id)
            sb_tell_run(run_id, message);
        sb_report_setting(outlets, message);
    }
    if (outcome.was_dropped && !atomic_exchange(&outlets->log_dropped_lines, true))
        sb_report_setting(outlets, sb_format(arena,
                                             "events are missing from the log %s: there was no "
                                             "room for them to wait until it could be written",
                                             log_path(arena, outlets)));
    if (outcome.was_restored && !atomic_exchange(&outlets->log_was_restored, true))
        sb_report_setting(
            outlets,
            sb_format(arena, "the log %s was deleted, and has been made again with what it held",
                      log_path(arena, outlets)));
}

static void open_log(void *context)
{
    struct delivery *delivery = context;
    struct sb_outlets *outlets = delivery->outlets;
    int error = sb_open_log_file(&outlets->log, log_path(&delivery->arena, outlets));
    warn_of_log(delivery, (struct sb_log_outcome){.error = error});
}

void sb_open_outlets(struct sb_outlets *outlets, const VkInstanceCreateInfo *info)
{
    for (const VkBaseInStructure *link = info->pNext; link; link = link->pNext)
        if (link->sType == VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT)
            sb_add_messenger(outlets, VK_NULL_HANDLE, (const void *)link);
    if (outlets->settings->values[SB_SETTING_LOG].text)
        deliver(open_log, (struct delivery){.outlets = outlets});
}

void sb_close_outlets(struct sb_outlets *outlets)
{
    while (outlets->messengers)
        sb_remove_messenger(outlets, outlets->messengers->handle);
    sb_close_log_file(&outlets->log);
}

/* True of RenderDoc's stand-in for an application's callback, which by default drops messages. */
static bool may_be_muted(PFN_vkDebugUtilsMessengerCallbackEXT callback)
{
    const char *library = sb_os_library_of((void (*)(void))callback);
    return library && sb_os_glob_matches(SB_RENDERDOC_LIBRARY, library);
}

void sb_add_messenger(struct sb_outlets *outlets, VkDebugUtilsMessengerEXT handle,
                      const VkDebugUtilsMessengerCreateInfoEXT *info)
{
    struct sb_messenger *messenger = malloc(sizeof *messenger);
    if (!messenger) {
        sb_os_print("shaderbreak: a messenger will hear nothing, for lack of memory\n");
        return;
    }
    *messenger = (struct sb_messenger){
        .handle = handle, .info = *info, .may_be_muted = may_be_muted(info->pfnUserCallback)};
    sb_lock(&outlets->lock);
    LL_APPEND(outlets->messengers, messenger);
    sb_unlock(&outlets->lock);
}

void sb_remove_messenger(struct sb_outlets *outlets, VkDebugUtilsMessengerEXT handle)
{
    sb_lock(&outlets->lock);
    for (struct sb_messenger **link = &outlets->messengers; *link;) {
        struct sb_messenger *messenger = *link;
        if (messenger->handle == handle) {
            *link = messenger->next;
            free(messenger);
        } else {
            link = &messenger->next;
        }
    }
    sb_unlock(&outlets->lock);
}

static const char *line_of(struct sb_arena *arena, const struct sb_outlets *outlets,
                           struct sb_moment moment, const struct sb_event *event, bool for_debugger)
{
    struct sb_origin origin = {sb_os_time(arena), sb_os_pid(), moment,
                               outlets->settings->values[SB_SETTING_RUN_ID].text, for_debugger};
    return sb_event_json(arena, event, &origin);
}

const char *sb_debugger_line(struct sb_arena *arena, const struct sb_outlets *outlets,
                             struct sb_moment moment, const struct sb_event *event)
{
    return line_of(arena, outlets, moment, event, true);
}

static void write_line(void *context)
{
    struct delivery *delivery = context;
    const struct sb_event *event = delivery->event;
    struct sb_arena *arena = &delivery->arena;
    struct sb_outlets *outlets = delivery->outlets;
    struct sb_log_outcome outcome = {0};
    /* Warnings of the log's own trouble are settings, and must get in to explain the gap. */
    if (delivery->to_log)
        outcome =
            sb_append_line(&outlets->log, line_of(arena, outlets, delivery->moment, event, false),
                           event->kind == SB_EVENT_SETTING);
    if (delivery->to_debugger)
        outlets->tell_debugger(sb_debugger_line(arena, outlets, delivery->moment, event),
                               sb_is_from_site(event) && event->kind != SB_EVENT_PAUSE);
    warn_of_log(delivery, outcome);
}

static bool has_debugger(const struct sb_outlets *outlets)
{
    return outlets->has_debugger && outlets->has_debugger();
}

static void send_line(struct sb_outlets *outlets, struct sb_moment moment,
                      const struct sb_event *event, bool to_log)
{
    bool to_debugger = has_debugger(outlets);
    if (to_log || to_debugger)
        deliver(write_line, (struct delivery){{0}, outlets, event, moment, to_log, to_debugger});
}

void sb_log(struct sb_outlets *outlets, struct sb_moment moment, const struct sb_event *event)
{
    send_line(outlets, moment, event, outlets->log.os.file >= 0);
}

void sb_log_to_file(struct sb_outlets *outlets, struct sb_moment moment,
                    const struct sb_event *event)
{
    if (outlets->log.os.file >= 0)
        deliver(write_line, (struct delivery){{0}, outlets, event, moment, .to_log = true});
}

void sb_log_for_debugger(struct sb_outlets *outlets, struct sb_moment moment,
                         const struct sb_event *event)
{
    send_line(outlets, moment, event, false);
}

static const struct sb_messenger *messenger_after(struct sb_outlets *outlets,
                                                  const struct sb_messenger *messenger)
{
    /* Vulkan forbids destroying a messenger while another call runs, so none is freed under us. */
    sb_lock(&outlets->lock);
    messenger = messenger ? messenger->next : outlets->messengers;
    sb_unlock(&outlets->lock);
    return messenger;
}

struct call {
    struct sb_message message;
    const struct sb_messenger *to;
};

static _Thread_local struct postponed {
    bool is_on;
    struct sb_arena arena;
    SB_ARRAY(struct call) calls;
} postponed;

static void postpone(void *context)
{
    struct call call = *(const struct call *)context;
    VkDebugUtilsMessengerCallbackDataEXT *data = &call.message.data;
    data->pMessage = sb_copy_string(&postponed.arena, data->pMessage);
    data->pMessageIdName = sb_copy_string(&postponed.arena, data->pMessageIdName);
    SB_PUSH(&postponed.arena, postponed.calls, call);
}

/* False if the call should have been postponed, and there was no memory for that. */
static bool call_messenger(struct call call)
{
    if (postponed.is_on)
        return sb_arena_run(&postponed.arena, postpone, &call);
    sb_assert_unlocked(0, "calling a messenger");
    call.to->info.pfnUserCallback(call.message.severity, call.message.type, &call.message.data,
                                  call.to->info.pUserData);
    return true;
}

void sb_postpone_messengers(void)
{
    postponed.is_on = true;
}

void sb_call_postponed_messengers(void)
{
    postponed.is_on = false;
    SB_EACH (call, postponed.calls)
        call_messenger(*call);
    sb_arena_free(&postponed.arena);
    postponed = (struct postponed){0};
}

static void announce(void *context)
{
    struct delivery *delivery = context;
    struct sb_message message;
    if (!sb_make_message(&delivery->arena, delivery->event, &message))
        return;

    /* A debugger that launched the program shows its stderr, beside the events that it gets. */
    const struct sb_settings *settings = delivery->outlets->settings;
    bool taken = settings->values[SB_SETTING_DEBUGGER].text && has_debugger(delivery->outlets);
    bool may_call = audience == SB_EVERYONE || audience == SB_MESSENGERS_ONLY;
    for (const struct sb_messenger *to = NULL;
         may_call && (to = messenger_after(delivery->outlets, to));) {
        if (to->info.messageSeverity & message.severity && to->info.messageType & message.type)
            taken |= call_messenger((struct call){message, to}) && !to->may_be_muted;
    }
    uint32_t when = sb_setting(settings, SB_SETTING_STDERR);
    /* These start with their file and line, where editors look for them. */
    const char *lead = sb_is_from_site(delivery->event) ? "" : "shaderbreak: ";
    if (audience != SB_MESSENGERS_ONLY && (when == SB_ALWAYS || (when == SB_AUTO && !taken)))
        sb_os_print(sb_format(&delivery->arena, "%s%s\n", lead, message.data.pMessage));
}

void sb_announce(struct sb_outlets *outlets, const struct sb_event *event)
{
    deliver(announce, (struct delivery){.outlets = outlets, .event = event});
}

void sb_report(struct sb_outlets *outlets, struct sb_moment moment, const struct sb_event *event)
{
    /* The log goes first: a messenger may end the process. */
    sb_log(outlets, moment, event);
    sb_announce(outlets, event);
}

void sb_report_setting(struct sb_outlets *outlets, const char *message)
{
    sb_report(outlets, SB_NO_DEVICE, &(struct sb_event){SB_EVENT_SETTING, .setting = message});
}
