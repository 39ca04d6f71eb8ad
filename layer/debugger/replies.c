#include "layer/debugger/replies.h"

#include "base/strings.h"
#include "layer/contexts/watch.h"
#include "layer/debugger/control_thread.h"
#include "layer/settings/trace_requests.h"
#include "layer/shaders/breakpoint_states.h"
#include "os/os.h"
#include "report/event.h"
#include "report/json_tree.h"

#include <string.h>

struct paused {
    uint32_t device, pause;
    const char *stage;
    struct sb_position position;
    uint64_t ms_left;
};

struct reply {
    struct sb_arena *arena;
    struct sb_debugger_control *control;
    const struct sb_request *request;
    const char *error, *line;

    SB_ARRAY(struct paused) paused;
    bool has_devices, any_can_pause, has_log;
    uint32_t released;
    struct sb_breakpoint_state breakpoint;
    const char *hash, *file, *text, *folder;
    struct sb_code *code; /* retained */

    /* A job of the arena that runs for each device, under its lock. */
    void (*job)(void *reply);
    struct sb_device *device;
};

static void run_on_device(struct sb_device *device, void *context)
{
    struct reply *reply = context;
    reply->device = device;
    sb_lock(&device->lock);
    if (!sb_arena_run(reply->arena, reply->job, reply))
        reply->error = reply->arena->failure;
    sb_unlock(&device->lock);
}

static void run_on_devices(struct reply *reply, void (*job)(void *))
{
    reply->job = job;
    sb_visit_controlled_devices(reply->control, run_on_device, reply);
}

static void note_state(void *context)
{
    struct reply *reply = context;
    const struct sb_pause *pause = reply->device->pause;
    reply->has_devices = true;
    reply->any_can_pause |= sb_can_pause(reply->device);
    /* One that has not been taken yet has no place to show. */
    if (pause->state != SB_PAUSE_TAKEN)
        return;
    uint64_t now = sb_os_nanoseconds();
    struct paused paused = {
        reply->device->number,
        pause->number,
        pause->stage,
        {sb_copy_string(reply->arena, pause->position.file), pause->position.line,
         .function = sb_copy_string(reply->arena, pause->position.function)},
        pause->deadline > now ? (pause->deadline - now) / 1000000 : 0,
    };
    SB_PUSH(reply->arena, reply->paused, paused);
}

static void repeat_pause(void *context)
{
    const struct sb_pause *pause = ((struct reply *)context)->device->pause;
    if (pause->state == SB_PAUSE_TAKEN && pause->line)
        sb_tell_debugger(pause->line, false);
}

static bool any_is_live(const struct sb_debugger_control *control)
{
    for (const struct sb_instance *each = control->instances; each; each = each->next_controlled)
        if (sb_is_live(&each->settings))
            return true;
    return false;
}

static bool sets_breakpoint(enum sb_verb verb)
{
    return verb == SB_VERB_BREAK || verb == SB_VERB_SET;
}

static void change_breakpoint(struct reply *reply)
{
    const char *text = reply->request->argument;
    reply->error = sb_parse_breakpoint(reply->arena, text, &(struct sb_breakpoint){0});
    for (struct sb_instance *each = reply->control->instances; each && !reply->error;
         each = each->next_controlled) {
        size_t number = 0;
        bool sets = sets_breakpoint(reply->request->verb);
        enum sb_breakpoint_owner owner =
            reply->request->verb <= SB_VERB_UNSET ? SB_OF_CTL : SB_OF_DEBUGGER;
        reply->error = sets ? sb_set_breakpoint(each, text, owner, &number)
                            : sb_unset_breakpoint(each, text, owner);
        if (reply->error || !sets)
            continue;
        struct sb_breakpoint_state state = sb_breakpoint_state(each, number);
        reply->breakpoint.rebuilds |= state.rebuilds;
        if (state.needs_restart)
            reply->breakpoint.needs_restart = state.needs_restart;
        reply->breakpoint.line = state.line ? state.line : reply->breakpoint.line;
    }
}

static void change_trace(struct reply *reply)
{
    const char *text = reply->request->argument;
    bool sets = reply->request->verb == SB_VERB_TRACE;
    if (sets && sb_equal_in_any_case(text, SB_TRACE_HITS))
        reply->error = "only the setting trace takes `hits`";
    else if (sets)
        reply->error = sb_parse_trace_request(reply->arena, text, &(struct sb_trace_request){0});
    for (struct sb_instance *each = reply->control->instances; each && !reply->error;
         each = each->next_controlled) {
        if (sets)
            reply->error = sb_add_trace_request(&each->settings, text, false);
        else if (!sb_drop_trace_request(&each->settings, text))
            reply->error = "there is no trace with that text";
        reply->has_log |= each->settings.values[SB_SETTING_LOG].text != NULL;
    }
}

static void look_in(struct reply *reply, struct sb_code *code)
{
    if (!reply->code && code && sb_equal_in_any_case(code->shader->hash, reply->hash))
        reply->code = sb_retain_code(code);
}

static void copy_source(void *context)
{
    struct reply *reply = context;
    const struct sb_shader *shader = reply->code->shader;
    reply->folder = sb_copy_string(reply->arena, shader->sources.working_directory);
    reply->text = sb_copy_string(reply->arena, sb_embedded_text(reply->arena, &shader->module,
                                                                &shader->sources, reply->file));
}

static void seek_source(void *context)
{
    struct reply *reply = context;
    look_in(reply, reply->device->pause->code);
    for (const struct sb_pipeline *each = reply->device->watches->list; each; each = each->next)
        for (const struct sb_watch *watch = each->watches; watch; watch = watch->next)
            look_in(reply, watch->code);
}

static void find_source(struct reply *reply)
{
    const char *argument = reply->request->argument;
    size_t length = strcspn(argument, " \t");
    reply->hash = sb_format(reply->arena, "%.*s", (int)length, argument);
    reply->file = argument + length + strspn(argument + length, " \t");
    run_on_devices(reply, seek_source);
    if (reply->code && !sb_arena_run(reply->arena, copy_source, reply))
        reply->error = reply->arena->failure;
    sb_release_code(reply->code);
    if (!reply->text && !reply->error)
        reply->error = "no shader with that hash has the text of that file in its debug info";
}

static bool shows_state(enum sb_verb verb)
{
    return verb <= SB_VERB_ATTACH;
}

static void carry_out(struct reply *reply)
{
    struct sb_debugger_control *control = reply->control;
    enum sb_verb verb = reply->request->verb;
    if (verb == SB_VERB_ENABLE || verb == SB_VERB_DISABLE) {
        if (any_is_live(control))
            control->enabled = control->enabled_before_debugger = verb == SB_VERB_ENABLE;
        else
            reply->error = "the program does not run with the setting debugging=live";
    } else if (verb == SB_VERB_CONTINUE) {
        reply->released = sb_resume_all(control, SB_RESUMED_BY_CONTINUE);
    } else if (verb == SB_VERB_ATTACH && !control->has_debugger) {
        control->enabled_before_debugger = control->enabled;
        control->enabled = control->has_debugger = true;
        run_on_devices(reply, repeat_pause);
    } else if (verb >= SB_VERB_SET && verb <= SB_VERB_UNBREAK) {
        change_breakpoint(reply);
    } else if (verb == SB_VERB_TRACE || verb == SB_VERB_UNTRACE) {
        change_trace(reply);
    } else if (verb == SB_VERB_SOURCE) {
        find_source(reply);
    }
    sb_apply_debugger_control(control);
    if (shows_state(verb))
        run_on_devices(reply, note_state);
}

static void put_state(struct sb_json to, const struct reply *reply)
{
    const struct sb_debugger_control *control = reply->control;
    const char *application = NULL;
    bool pausing = false;
    for (const struct sb_instance *each = control->instances; each; each = each->next_controlled) {
        application = *each->application ? each->application : application;
        pausing |= sb_switches_of(control, each).pausing;
    }
    sb_json_uint(to, "protocol", SB_CONTROL_PROTOCOL);
    sb_json_uint(to, "pid", sb_os_pid());
    sb_json_string(to, "application", application);
    sb_json_bool(to, "live", any_is_live(control));
    sb_json_bool(to, "enabled", control->enabled && any_is_live(control));
    sb_json_bool(to, "pausing", pausing && (reply->any_can_pause || !reply->has_devices));
    sb_json_bool(to, "debugger", control->has_debugger);
    struct sb_json list = sb_json_array(to, "paused");
    SB_EACH (paused, reply->paused) {
        struct sb_json entry = sb_json_object(list, NULL);
        sb_json_uint(entry, "device", paused->device);
        sb_json_uint(entry, "pause", paused->pause);
        sb_json_string(entry, "stage", paused->stage);
        sb_put_position(entry, &paused->position);
        sb_json_uint(entry, "ms_left", paused->ms_left);
    }
}

static void put_reply(struct sb_json to, const void *context)
{
    const struct reply *reply = context;
    enum sb_verb verb = reply->request->verb;
    sb_json_string(to, "reply", reply->request->name);
    sb_json_bool(to, "ok", !reply->error);
    if (reply->error) {
        sb_json_string(to, "error", reply->error);
        if (reply->folder)
            sb_json_string(to, "folder", reply->folder);
    } else if (shows_state(verb)) {
        put_state(to, reply);
        if (verb == SB_VERB_CONTINUE)
            sb_json_uint(to, "released", reply->released);
    } else if (sets_breakpoint(verb)) {
        sb_json_bool(to, "rebuilds", reply->breakpoint.rebuilds);
        sb_json_string(to, "reason", reply->breakpoint.needs_restart);
        sb_json_bool(to, "placed", reply->breakpoint.line);
        sb_json_nonzero(to, "line", reply->breakpoint.line);
        sb_json_bool(to, "needs_restart", reply->breakpoint.needs_restart);
    } else if (verb == SB_VERB_TRACE) {
        sb_json_bool(to, "logged", reply->has_log);
    } else if (verb == SB_VERB_SOURCE) {
        sb_json_string(to, "text", reply->text);
        sb_json_string(to, "folder", reply->folder);
    }
}

static void respond(void *context)
{
    struct reply *reply = context;
    carry_out(reply);
    reply->line = sb_json_line(reply->arena, put_reply, reply);
}

const char *sb_reply(struct sb_arena *arena, struct sb_debugger_control *control,
                     const struct sb_request *request)
{
    struct reply reply = {arena, control, .request = request};
    return sb_arena_run(arena, respond, &reply) ? reply.line : NULL;
}
