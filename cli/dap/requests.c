/* Which request goes where, and when it may come. */
#include "cli/dap/stops.h"

#include <string.h>

static const char *initialize(struct sb_dap *dap, struct json_object *arguments,
                              struct sb_json body)
{
    static const char *const capabilities[] = {
        "supportsConfigurationDoneRequest",
        "supportsConditionalBreakpoints",
        "supportsEvaluateForHovers",
        "supportsDelayedStackTraceLoading",
        "supportsTerminateRequest",
        "supportTerminateDebuggee",
        "supportsClipboardContext",
        "supportsLogPoints",
        "supportsStepBack",
        "supportsHitConditionalBreakpoints",
    };
    if (dap->is_initialized)
        return "`initialize` may come only once.";
    dap->is_initialized = true;
    dap->lines_start_at_0 = sb_member_is_false(arguments, "linesStartAt1");
    dap->columns_start_at_0 = sb_member_is_false(arguments, "columnsStartAt1");
    dap->uses_uris = strcmp(sb_member_or(arguments, "pathFormat", ""), "uri") == 0;
    dap->shows_types = !sb_member_is_false(arguments, "supportsVariableType");
    for (size_t i = 0; i < SB_COUNT(capabilities); i++)
        sb_json_bool(body, capabilities[i], true);
    return NULL;
}

/* There are no filters, but some editors send the request all the same. */
static const char *accept_exceptions(struct sb_dap *dap, struct json_object *arguments,
                                     struct sb_json body)
{
    (void)dap;
    (void)arguments;
    (void)body;
    return NULL;
}

static const char *step(struct sb_dap *dap, struct json_object *arguments,
                        enum sb_dap_stride stride, bool goes_back)
{
    uint64_t thread = sb_member_uint(arguments, "threadId");
    struct sb_dap_stop *stop = sb_dap_find_thread(dap, thread).stop;
    /* Some editors take the thread to be running as soon as they ask, even if that fails. */
    dap->thread_to_show = thread;
    if (!stop || !stop->recording)
        return "A pause or a snapshot cannot be stepped, but a recording can. Add `trace` to the "
               "launch configuration, "
               "such as \"trace\": \"pixel(160, 120)\" or \"trace\": \"hits\".";
    bool is_fine = strcmp(sb_member_or(arguments, "granularity", ""), "instruction") == 0;
    /* VS Code keeps the old label unless the request was its own. */
    if (is_fine)
        sb_dap_tell_continued(dap, stop);
    if (!sb_dap_step(dap, stop, is_fine && stride == SB_DAP_OVER ? SB_DAP_IN : stride, goes_back))
        sb_dap_say(&dap->wire, "console",
                   goes_back ? "The recording starts here."
                             : "The recording ends here. Continue closes it.");
    return NULL;
}

#define STEPPER(name, stride, goes_back)                                                           \
    static const char *name(struct sb_dap *dap, struct json_object *arguments,                     \
                            struct sb_json body)                                                   \
    {                                                                                              \
        (void)body;                                                                                \
        return step(dap, arguments, stride, goes_back);                                            \
    }
STEPPER(step_in, SB_DAP_IN, false)
STEPPER(step_over, SB_DAP_OVER, false)
STEPPER(step_out, SB_DAP_OUT, false)
STEPPER(step_back, SB_DAP_OVER, true)
STEPPER(reverse_continue, SB_DAP_ALL_THE_WAY, true)

static const char no_pause[] = "A running shader cannot be interrupted. It stops at a breakpoint "
                               "or a DebugBreak.";

static const struct command {
    const char *name;
    sb_dap_handler *handler;
    bool is_loud; /* the user must see its error, for which the editor has no place of its own */
    const char *refusal; /* if there is no handler */
} commands[] = {
    {"initialize", initialize, true, NULL},
    {"launch", sb_dap_launch, true, NULL},
    {"attach", sb_dap_attach, true, NULL},
    {"configurationDone", sb_dap_configuration_done, true, NULL},
    {"terminate", sb_dap_terminate, true, NULL},
    {"disconnect", sb_dap_disconnect, true, NULL},
    {"setBreakpoints", sb_dap_set_breakpoints, false, NULL},
    {"setExceptionBreakpoints", accept_exceptions, false, NULL},
    {"threads", sb_dap_threads, false, NULL},
    {"stackTrace", sb_dap_stack_trace, false, NULL},
    {"scopes", sb_dap_scopes, false, NULL},
    {"variables", sb_dap_variables, false, NULL},
    {"evaluate", sb_dap_evaluate, false, NULL},
    {"source", sb_dap_source, false, NULL},
    {"continue", sb_dap_continue, true, NULL},
    {"next", step_over, true, NULL},
    {"stepIn", step_in, true, NULL},
    {"stepOut", step_out, true, NULL},
    {"stepBack", step_back, true, NULL},
    {"reverseContinue", reverse_continue, true, NULL},
    {"pause", NULL, true, no_pause},
};

static const char *objection_to(const struct sb_dap *dap, struct sb_arena *arena,
                                struct json_object *request, const struct command *command)
{
    const char *name = sb_member_string(request, "command");
    struct json_object *arguments = sb_member(request, "arguments");
    if (strcmp(sb_member_or(request, "type", ""), "request") != 0 || !name)
        return "A message needs the `type` \"request\" and a `command`.";
    if (!command)
        return sb_format(arena, "The request `%.80s` is not supported.", name);
    /* nvim-dap writes an empty table as a list. */
    if (arguments && !json_object_is_type(arguments, json_type_object) &&
        (!json_object_is_type(arguments, json_type_array) || sb_array_length(arguments)))
        return "`arguments` must be an object.";
    if (!dap->is_initialized && command->handler != initialize &&
        command->handler != sb_dap_disconnect)
        return "`initialize` must come first.";
    return command->refusal;
}

void sb_dap_serve(struct sb_dap *dap, struct json_object *request)
{
    const struct command *command = NULL;
    for (size_t i = 0; i < SB_COUNT(commands); i++)
        if (strcmp(commands[i].name, sb_member_or(request, "command", "")) == 0)
            command = &commands[i];
    struct json_object *arguments = sb_member(request, "arguments");
    struct sb_json body = sb_dap_body(&dap->wire);
    const char *error = objection_to(dap, body.arena, request, command);
    if (!error && command)
        error = command->handler(dap, arguments, body);
    sb_dap_respond(&dap->wire, request, body, error, command && command->is_loud);

    if (!command)
        return;
    if (!error && command->handler == initialize)
        sb_dap_send_event(&dap->wire, "initialized", sb_dap_body(&dap->wire));
    sb_dap_tell_exited_threads(dap);
    if (dap->thread_to_show)
        sb_dap_repeat_stop(dap, dap->thread_to_show);
    dap->thread_to_show = 0;
}
