/* How a session starts and ends. */
#include "cli/dap/stops.h"
#include "report/event.h"

#include <stdlib.h>
#include <string.h>

#define MAX_LAST_READS 64

static const char only_one[] = "A session has one `launch` or `attach`.";

const char *sb_dap_launch(struct sb_dap *dap, struct json_object *arguments, struct sb_json body)
{
    (void)body;
    if (dap->mode)
        return only_one;
    bool is_log = sb_member(arguments, "log");
    const char *fault = (is_log ? sb_dap_prepare_log : sb_dap_prepare_launch)(dap, arguments);
    if (!fault)
        dap->mode = is_log ? SB_DAP_LOG : SB_DAP_LAUNCH;
    return fault;
}

const char *sb_dap_attach(struct sb_dap *dap, struct json_object *arguments, struct sb_json body)
{
    if (dap->mode)
        return only_one;
    struct json_object *value = sb_member(arguments, "pid");
    const char *text = json_object_get_string(value ? value : sb_member(arguments, "processId"));
    uint32_t pid = text ? sb_read_pid(text) : 0;
    if (!pid || pid > INT32_MAX)
        return "`attach` needs `pid`, the number of a process.";
    const char *root = NULL;
    const char *fault = sb_dap_read_folder(dap, arguments, "sourceRoot", &root);
    if (fault)
        return fault;
    char sentence[512];
    int socket = sb_connect_to_program(pid, sentence);
    if (socket < 0)
        return sb_format(body.arena, "Cannot attach: %s.", sentence);

    /* Becoming its debugger waits for the breakpoints. */
    struct json_object *state = sb_dap_ask(dap, sb_dap_add_peer(dap, socket, pid), "status");
    fault = sb_dap_refusal(state);
    if (!fault && sb_member_uint(state, "protocol") != SB_CONTROL_PROTOCOL)
        fault = "its layer is of another version than this command";
    if (!fault && sb_member_bool(state, "debugger"))
        fault = "it has a debugger already";
    if (fault) {
        sb_dap_close_peers(dap);
        return sb_format(body.arena, "Cannot attach to process %u: %s.", pid, fault);
    }
    dap->application = sb_copy_string(&dap->lasting, sb_member_or(state, "application", "Vulkan"));
    dap->root = root;
    dap->mode = SB_DAP_ATTACH;
    return NULL;
}

const char *sb_dap_configuration_done(struct sb_dap *dap, struct json_object *arguments,
                                      struct sb_json body)
{
    (void)arguments;
    (void)body;
    if (dap->is_configured)
        return "`configurationDone` may come only once.";
    dap->is_configured = true;
    return NULL;
}

static void end(struct sb_dap *dap)
{
    dap->has_ended = true;
    sb_stop_listening(&dap->listener);
    sb_dap_send_event(&dap->wire, "terminated", sb_dap_body(&dap->wire));
}

static void tell_process(struct sb_dap *dap, const char *name, uint32_t pid)
{
    struct sb_json body = sb_dap_body(&dap->wire);
    sb_json_string(body, "name", name);
    sb_json_uint(body, "systemProcessId", pid);
    sb_json_bool(body, "isLocalProcess", true);
    sb_json_string(body, "startMethod", dap->mode == SB_DAP_LAUNCH ? "launch" : "attach");
    sb_dap_send_event(&dap->wire, "process", body);
}

static void start(struct sb_dap *dap)
{
    struct sb_dap_program *program = &dap->program;
    dap->has_started = true;
    if (dap->mode == SB_DAP_LOG) {
        dap->has_told_exit = true;
        sb_dap_say(&dap->wire, "console", "%s", dap->log_summary);
    } else if (dap->mode == SB_DAP_LAUNCH) {
        int error = sb_os_start_detached(program->command, &dap->listener, &program->pid,
                                         &program->streams[0].pipe, &program->streams[1].pipe);
        if (error) {
            sb_dap_say(&dap->wire, "important", "Cannot run %s: %s.", *program->command,
                       strerror(error));
            end(dap);
        } else {
            tell_process(dap, *program->command, program->pid);
        }
    } else if (dap->peer_count) {
        const char *fault = sb_dap_greet(dap, dap->peers);
        if (fault) {
            sb_dap_say(&dap->wire, "important", "Cannot attach: %s", fault);
            end(dap);
        } else {
            tell_process(dap, dap->application, dap->peers->pid);
        }
    }
}

static void explain_absence(struct sb_dap *dap)
{
    static const char *const obstacles[] = {"VK_SHADERBREAK_DISABLE", "VK_LOADER_LAYERS_DISABLE"};
    sb_dap_say(&dap->wire, "important",
               "The layer never loaded, or the program made no Vulkan instance: nothing was "
               "debugged. 'shaderbreak doctor' checks this machine.");
    for (size_t i = 0; i < SB_COUNT(obstacles); i++)
        if (getenv(obstacles[i]))
            sb_dap_say(&dap->wire, "console", "%s is set, which can keep the layer off.",
                       obstacles[i]);
}

static void tell_exit(struct sb_dap *dap)
{
    const struct sb_ending *ending = &dap->program.ending;
    if (!dap->peers_seen && !dap->no_debug && !dap->was_asked_to_end)
        explain_absence(dap);
    if (ending->signal)
        sb_dap_say(&dap->wire, "console", "The program was ended by " SB_SIGNAL_FORMAT ".",
                   ending->signal, sb_os_signal_name(ending->signal));
    else
        sb_dap_say(&dap->wire, "console", "The program exited with status %d.", ending->status);
    struct sb_json body = sb_dap_body(&dap->wire);
    sb_json_uint(body, "exitCode",
                 (uint32_t)(ending->signal ? SB_STATUS_OF_SIGNAL(ending->signal) : ending->status));
    sb_dap_send_event(&dap->wire, "exited", body);
}

/* A wrapper may leave the real program running, which still holds the pipes. */
static bool has_finished(struct sb_dap *dap)
{
    struct sb_dap_program *program = &dap->program;
    if (!program->has_exited)
        return false;
    for (int i = 0; i < MAX_LAST_READS && sb_dap_relay_output(program, &dap->wire); i++)
        continue;
    if (dap->was_asked_to_end || (program->streams[0].pipe < 0 && program->streams[1].pipe < 0))
        return true;
    if (!dap->has_told_of_rest)
        sb_dap_say(&dap->wire, "console", "Waiting for processes that the program left running.");
    dap->has_told_of_rest = true;
    return false;
}

/* Opening a trace takes a while, in which the layer might drop the next. */
static bool is_behind(const struct sb_dap *dap)
{
    for (size_t i = 0; i < dap->peer_count; i++)
        if (dap->peers[i].input.start < dap->peers[i].input.end)
            return true;
    return false;
}

void sb_dap_advance(struct sb_dap *dap)
{
    if (dap->mode && dap->is_configured && !dap->has_started && !dap->has_ended)
        start(dap);
    if (dap->has_started && !dap->was_asked_to_end && !(dap->stops && is_behind(dap)))
        sb_dap_show_records(dap);
    if (dap->program.pid)
        sb_dap_has_exited(&dap->program);
    if (dap->has_ended || dap->peer_count || (!dap->has_started && !dap->was_asked_to_end))
        return;
    if (!dap->has_told_exit) {
        if (dap->program.pid && !has_finished(dap))
            return;
        if (dap->program.pid)
            tell_exit(dap);
        else if (!dap->was_asked_to_end)
            sb_dap_say(&dap->wire, "console",
                       "The process has ended, or destroyed its last Vulkan instance.");
        if (dap->peers_seen)
            sb_dap_tell_unplaced(dap);
        if (dap->stops)
            sb_dap_say(&dap->wire, "console",
                       "What was recorded stays on view until you continue.");
        dap->has_told_exit = true;
    }
    if (!dap->stops)
        end(dap);
}

/* While its connection is open, the process's id is its own. */
static void signal_attached(const struct sb_dap *dap)
{
    if (dap->mode == SB_DAP_ATTACH && dap->peer_count && dap->peers->socket >= 0)
        sb_os_ask_to_end(dap->peers->pid);
}

static void end_program(struct sb_dap *dap)
{
    sb_os_end_detached(SB_ASK_TO_END);
    /* A program that ends in good order waits for its GPU. */
    sb_dap_close_peers(dap);
    sb_stop_listening(&dap->listener);
    sb_dap_await_end(&dap->program, &dap->wire);
}

const char *sb_dap_terminate(struct sb_dap *dap, struct json_object *arguments, struct sb_json body)
{
    (void)arguments;
    (void)body;
    dap->was_asked_to_end = true;
    if (dap->program.pid && !dap->has_told_exit)
        end_program(dap);
    signal_attached(dap);
    sb_dap_release(dap, false);
    return NULL;
}

const char *sb_dap_disconnect(struct sb_dap *dap, struct json_object *arguments,
                              struct sb_json body)
{
    (void)body;
    if (sb_member_bool(arguments, "terminateDebuggee"))
        signal_attached(dap);
    if (!sb_member_is_false(arguments, "terminateDebuggee") && dap->program.pid &&
        !dap->has_told_exit)
        end_program(dap);
    sb_dap_close_peers(dap);
    sb_stop_listening(&dap->listener);
    dap->is_over = true;
    return NULL;
}
