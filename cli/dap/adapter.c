/* shaderbreak dap */
#include "cli/dap/dap.h"

#include "cli/common/cli.h"
#include "cli/dap/stops.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    EDITOR,
    SIGNALS,
    LISTENER,
    STDOUT,
    STDERR,
    FIRST_PEER
};

_Static_assert(FIRST_PEER + SB_DAP_MAX_PEERS <= SB_MAX_WAITS, "one wait covers them all");

/* False at the end of the editor's input. */
static bool read_inputs(struct sb_dap *dap)
{
    struct sb_wait files[FIRST_PEER + SB_DAP_MAX_PEERS] = {
        [EDITOR] = {.stream = SB_STDIN},
        [SIGNALS] = {.stream = dap->signals},
        [LISTENER] = {.stream = dap->listener.socket},
        [STDOUT] = {.stream = dap->program.streams[0].pipe},
        [STDERR] = {.stream = dap->program.streams[1].pipe},
    };
    size_t peers = dap->peer_count;
    bool waits = true;
    /* While there is work, further events wait in the layer, which knows which it may drop. */
    for (size_t i = 0; i < peers; i++) {
        bool is_due = sb_dap_is_due(&dap->peers[i]);
        files[FIRST_PEER + i] = (struct sb_wait){.stream = is_due ? -1 : dap->peers[i].socket};
        waits &= !is_due;
    }
    if (!sb_os_wait(files, FIRST_PEER + peers, waits ? -1 : 0))
        return false;

    for (char bytes[64];
         files[SIGNALS].is_ready && sb_os_read(dap->signals, bytes, sizeof bytes) > 0;)
        continue;
    if (files[STDOUT].is_ready || files[STDERR].is_ready)
        sb_dap_relay_output(&dap->program, &dap->wire);
    for (size_t i = 0; i < peers; i++)
        if (files[FIRST_PEER + i].is_ready)
            sb_dap_read_peer(dap, &dap->peers[i]);
    if (files[LISTENER].is_ready)
        sb_dap_accept_peer(dap);
    return !files[EDITOR].is_ready || sb_dap_read(&dap->lasting, SB_STDIN, &dap->wire.input);
}

static void serve(void *context)
{
    struct sb_dap *dap = context;
    bool has_input = true;
    while (!dap->is_over && !dap->wire.is_broken && !sb_os_is_interrupted()) {
        struct json_object *request = sb_dap_next_message(&dap->wire);
        if (request)
            sb_dap_serve(dap, request);
        else if (!has_input)
            break;
        if (dap->is_over)
            break;
        sb_dap_hear_peers(dap);
        sb_dap_advance(dap);
        if (!request && !dap->wire.is_broken)
            has_input = read_inputs(dap);
        sb_dap_end_turn(&dap->wire);
    }
    if (!has_input && !dap->wire.is_lost && dap->wire.input.start < dap->wire.input.end)
        sb_complain("the input ended within a message");
    if (!dap->is_over)
        sb_dap_disconnect(dap, NULL, sb_dap_body(&dap->wire));
}

static void clean_up(struct sb_dap *dap)
{
    sb_dap_close_peers(dap);
    sb_dap_free_stops(dap);
    sb_dap_free_records(dap);
    sb_stop_listening(&dap->listener);
    sb_dap_end_turn(&dap->wire);
    free(dap->wire.input.bytes);
    free(dap->program.streams[0].input.bytes);
    free(dap->program.streams[1].input.bytes);
    sb_arena_free(&dap->lasting);
}

static enum sb_status run(int argc, char **argv)
{
    static const struct sb_option options[] = {SB_HELP_OPTION, {0}};
    sb_next_option(&sb_dap_subcommand, argc, argv, options);
    if (sb_optind < argc)
        return sb_bad_usage(&sb_dap_subcommand, "dap takes no argument, but got '%s'",
                            argv[sb_optind]);
    int signals = sb_os_catch_signals();
    if (signals < 0)
        return sb_complain("cannot make a pipe: %s", strerror(errno));
    if (sb_os_is_terminal(SB_STDIN))
        sb_complain("dap waits for an editor's messages; see 'shaderbreak dap --help'");

    struct sb_dap dap = {
        .signals = signals, .listener.socket = -1, .program.streams = {{.pipe = -1}, {.pipe = -1}}};
    dap.wire.turn.serves = &dap.lasting;
    enum sb_status status =
        sb_arena_run(&dap.lasting, serve, &dap) ? SB_STATUS_OK : sb_complain("out of memory");
    clean_up(&dap);
    return status;
}

const struct sb_subcommand sb_dap_subcommand = {
    .name = "dap",
    .arguments = "",
    .summary = "Debug shaders from an editor, by the Debug Adapter Protocol.",
    .details = "An editor starts this command, and talks to it on standard input and output.\n"
               "  launch  takes program, args, cwd, env, settings, catch, trace, sourceRoot and\n"
               "          noDebug; or log and sourceRoot, to open a log's hits and traces.\n"
               "  attach  takes pid and sourceRoot. The program must run with debugging=live\n"
               "          or on_hit=pause.\n\n"
               "In the manual, guides/editor.md sets up VS Code, and editors.md Neovim.\n",
    .run = run,
};
