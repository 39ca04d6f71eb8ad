/* shaderbreak ctl: one request to a running program, and its answer. */
#include "cli/common/cli.h"
#include "cli/common/json_read.h"
#include "os/client.h"
#include "report/event.h"
#include "report/strings.h"

#include <inttypes.h>
#include <json.h>
#include <stdio.h>

#define MAX_REPLY_BYTES ((size_t)1 << 20)
#define VERBS "status, enable, disable, continue, break, unbreak, trace or untrace"

struct call {
    struct sb_arena arena;
    uint32_t pid;
    const char *verb;
    const char *text; /* of a breakpoint, or NULL */
    bool json;
    struct json_object *reply;
    enum sb_status status;
};

static void print_row(struct sb_arena *arena, const char *label, const char *value)
{
    (void)printf("%-10s %s\n", label, sb_printable(arena, value));
}

static const char *describe_pause(struct sb_arena *arena, struct json_object *pause)
{
    const char *stage = sb_member_string(pause, "stage");
    const char *file = sb_member_string(pause, "file");
    const char *function = sb_member_string(pause, "function");
    struct sb_string text = {.arena = arena};
    sb_append(&text, stage ? sb_format(arena, "%s shader", stage) : "a shader");
    if (file)
        sb_append(&text, sb_format(arena, " at %s", file));
    if (file && sb_member_uint(pause, "line"))
        sb_append(&text, sb_format(arena, ":%" PRIu64, sb_member_uint(pause, "line")));
    if (function)
        sb_append(&text, sb_format(arena, " in %s()", function));
    sb_append(&text, sb_format(arena, ", on device %" PRIu64, sb_member_uint(pause, "device")));
    if (sb_typed_member(pause, "ms_left", json_type_int))
        sb_append(&text, sb_format(arena, ", %.1f s left",
                                   (double)sb_member_uint(pause, "ms_left") / 1000));
    return text.bytes.items;
}

static void print_state(struct call *call)
{
    struct sb_arena *arena = &call->arena;
    struct json_object *state = call->reply;
    const char *application = sb_member_string(state, "application");
    print_row(arena, "process",
              application ? sb_format(arena, "%u (%s)", call->pid, application)
                          : sb_format(arena, "%u", call->pid));
    const char *value = sb_member_bool(state, "enabled") ? "live, enabled" : "live, disabled";
    print_row(arena, "debugging", sb_member_bool(state, "live") ? value : "not live");
    print_row(arena, "hits", sb_member_bool(state, "pausing") ? "pause" : "do not pause");
    print_row(arena, "debugger", sb_member_bool(state, "debugger") ? "attached" : "none");
    if (sb_typed_member(state, "released", json_type_int))
        print_row(arena, "released",
                  sb_format(arena, "%" PRIu64, sb_member_uint(state, "released")));
    struct json_object *paused = sb_typed_member(state, "paused", json_type_array);
    size_t count = sb_array_length(paused);
    for (size_t i = 0; i < count; i++)
        print_row(arena, "paused", describe_pause(arena, json_object_array_get_idx(paused, i)));
    if (!count)
        print_row(arena, "paused", "nothing");
}

static bool sets_breakpoint(const char *verb)
{
    return strcmp(verb, "break") == 0;
}

static void print_breakpoint(struct call *call)
{
    struct sb_arena *arena = &call->arena;
    struct json_object *reply = call->reply;
    const char *state = "set, for pipelines yet to be made: none so far has that file";
    if (!sets_breakpoint(call->verb))
        state = "removed";
    else if (sb_member_bool(reply, "placed"))
        state = sb_format(arena, "set at line %" PRIu64, sb_member_uint(reply, "line"));
    else if (sb_member_bool(reply, "rebuilds"))
        state = "set; its pipelines are being built again";
    else if (sb_member_bool(reply, "needs_restart"))
        state = "set, for pipelines yet to be made";
    print_row(arena, "breakpoint", sb_format(arena, "%s: %s", call->text, state));
    if (sb_member_string(reply, "reason"))
        print_row(arena, "warning",
                  sb_format(arena, "a pipeline with that file cannot be built again: %s",
                            sb_member_string(reply, "reason")));
}

static void print_trace(struct call *call)
{
    bool sets = strcmp(call->verb, "trace") == 0;
    print_row(&call->arena, "trace",
              sb_format(&call->arena, "%s: %s", call->text,
                        sets ? "set; its pipelines are being built again" : "removed"));
    if (sets && !sb_member_bool(call->reply, "logged"))
        print_row(&call->arena, "warning",
                  "the program has no setting log, so only a debugger gets the steps");
}

static enum sb_status show(struct call *call, const char *line)
{
    if (!sb_typed_member(call->reply, "ok", json_type_boolean))
        return sb_complain("the answer of process %u is not a reply: %.80s", call->pid, line);
    if (call->json)
        (void)puts(sb_printable(&call->arena, line));
    if (!sb_member_bool(call->reply, "ok")) {
        const char *error = sb_member_string(call->reply, "error");
        sb_complain("process %u refuses '%s': %s", call->pid, call->verb,
                    error ? error : "it gives no reason");
        return SB_STATUS_FAILED;
    }
    if (call->text && !call->json)
        (strstr(call->verb, "trace") ? print_trace : print_breakpoint)(call);
    if (call->json || call->text)
        return SB_STATUS_OK;
    if (sb_member_uint(call->reply, "protocol") != SB_CONTROL_PROTOCOL)
        return sb_complain("process %u has another version of the layer; --json prints its answer",
                           call->pid);
    print_state(call);
    return SB_STATUS_OK;
}

static void ask(void *context)
{
    struct call *call = context;
    char *line = sb_alloc(&call->arena, MAX_REPLY_BYTES, 1);
    char fault[512];
    /* The protocol's own `break` is the debugger's, and ends with its connection. */
    const char *request = call->text ? sb_format(&call->arena, "%s %s\n",
                                                 strstr(call->verb, "trace")   ? call->verb
                                                 : sets_breakpoint(call->verb) ? "set"
                                                                               : "unset",
                                                 call->text)
                                     : sb_format(&call->arena, "%s\n", call->verb);
    if (!sb_ask_program(call->pid, request, line, MAX_REPLY_BYTES, fault)) {
        call->status = sb_complain("%s", fault);
        return;
    }
    call->reply = json_tokener_parse(line);
    call->status = show(call, line);
}

static const char *read_verb(const char *text)
{
    static const char *const verbs[] = {"status", "enable",  "disable", "continue",
                                        "break",  "unbreak", "trace",   "untrace"};
    for (size_t i = 0; i < SB_COUNT(verbs); i++)
        if (sb_equal_in_any_case(text, verbs[i]))
            return verbs[i];
    return NULL;
}

static enum sb_status run(int argc, char **argv)
{
    static const struct sb_option options[] = {SB_HELP_OPTION, {"json", 'j', false}, {0}};
    struct call call = {0};
    while (sb_next_option(&sb_ctl_subcommand, argc, argv, options) != -1)
        call.json = true;
    const char *verb = argc - sb_optind >= 2 ? read_verb(argv[sb_optind + 1]) : NULL;
    bool takes_text = verb && (strstr(verb, "break") || strstr(verb, "trace"));
    call.text = takes_text && argc - sb_optind == 3 ? argv[sb_optind + 2] : NULL;
    if (takes_text && (!call.text || strpbrk(call.text, "\r\n")))
        return sb_bad_usage(&sb_ctl_subcommand, "%s takes '%s', as one argument on one line", verb,
                            strstr(verb, "trace") ? "[SHADER if ]CONDITION"
                                                  : "FILE:LINE[ if CONDITION]");
    if (argc - sb_optind != 2 + takes_text)
        return sb_bad_usage(&sb_ctl_subcommand, "name one process id, and then " VERBS);
    call.pid = sb_read_pid(argv[sb_optind]);
    call.verb = read_verb(argv[sb_optind + 1]);
    if (!call.pid)
        return sb_bad_usage(&sb_ctl_subcommand, "'%s' is not a process id%s", argv[sb_optind],
                            read_verb(argv[sb_optind]) ? "; the id comes first" : "");
    if (!call.verb)
        return sb_bad_usage(&sb_ctl_subcommand, "'%s' is not " VERBS, argv[sb_optind + 1]);

    if (!sb_arena_run(&call.arena, ask, &call))
        call.status = sb_complain("out of memory");
    json_object_put(call.reply);
    sb_arena_free(&call.arena);
    return call.status;
}

const struct sb_subcommand sb_ctl_subcommand = {
    .name = "ctl",
    .arguments = "[--json] PID status|enable|disable|continue|[un]break TEXT|[un]trace TEXT",
    .summary = "Control a running program that has debugging=live or on_hit=pause.",
    .details = "  status    Show the program's state, and what is paused.\n"
               "  enable    Make IsDebuggingEnabled() true. It needs debugging=live.\n"
               "  disable   Make it false.\n"
               "  continue  Release every paused invocation.\n"
               "  break     Set the breakpoint FILE:LINE[ if CONDITION], until it is removed.\n"
               "  unbreak   Remove the breakpoint with this very text.\n"
               "  trace     Trace [SHADER if ]CONDITION in every frame, until it is removed.\n"
               "  untrace   Remove the trace with this very text.\n\n"
               "  --json    Print the reply as one line of JSON.\n\n"
               "Exit status: 0; 1 if the program refuses; 2 on no answer or bad usage.\n",
    .keeps_wildcards = true,
    .run = run,
};
