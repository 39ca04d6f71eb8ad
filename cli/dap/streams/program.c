#include "cli/dap/streams/program.h"

#include "os/os.h"

#include <string.h>

#define GRACE_NANOSECONDS UINT64_C(2000000000)
#define STEP_MS 10

/* How many bytes at the end are the start of a character. */
static size_t unfinished_bytes(const char *bytes, size_t size)
{
    for (size_t back = 1; back <= 3 && back <= size; back++) {
        unsigned char byte = (unsigned char)bytes[size - back];
        if (byte < 0x80)
            break;
        if (byte >= 0xc0)
            return back < 2U + (byte >= 0xe0) + (byte >= 0xf0) ? back : 0;
    }
    return 0;
}

static bool relay(struct sb_dap_stream *stream, struct sb_dap_wire *wire, const char *category)
{
    struct sb_wait wait = {.stream = stream->pipe};
    if (!sb_os_wait(&wait, 1, 0) || !wait.is_ready)
        return false;
    struct sb_dap_bytes *input = &stream->input;
    if (!sb_dap_read(&wire->turn, stream->pipe, input)) {
        sb_os_close_stream(stream->pipe);
        stream->pipe = -1;
    }
    const char *bytes = input->bytes + input->start;
    size_t size = input->end - input->start;
    if (stream->pipe >= 0)
        size -= unfinished_bytes(bytes, size);
    char *text = memcpy(sb_alloc(&wire->turn, size + 1, 1), bytes, size);
    for (size_t i = 0; i < size; i++)
        if (!text[i])
            text[i] = '\xff'; /* becomes U+FFFD */
    input->start += size;
    if (size)
        sb_dap_output(wire, category, text);
    return true;
}

bool sb_dap_relay_output(struct sb_dap_program *program, struct sb_dap_wire *wire)
{
    bool had_output = relay(&program->streams[0], wire, "stdout");
    return relay(&program->streams[1], wire, "stderr") || had_output;
}

bool sb_dap_has_exited(struct sb_dap_program *program)
{
    program->has_exited |= sb_os_reap(program->has_exited ? 0 : program->pid, &program->ending);
    return program->has_exited;
}

static bool all_end_in_time(struct sb_dap_program *program, struct sb_dap_wire *wire,
                            enum sb_end how)
{
    uint64_t deadline = sb_os_nanoseconds() + GRACE_NANOSECONDS;
    while (sb_os_nanoseconds() < deadline) {
        sb_dap_relay_output(program, wire);
        bool is_any_left = sb_os_end_detached(how);
        if (sb_dap_has_exited(program) && !is_any_left)
            return true;
        sb_os_wait(NULL, 0, STEP_MS);
    }
    return false;
}

void sb_dap_await_end(struct sb_dap_program *program, struct sb_dap_wire *wire)
{
    if (all_end_in_time(program, wire, SB_ONLY_LOOK))
        return;
    sb_dap_say(wire, "console",
               "The program did not end within 2 seconds of being asked to, so it is killed.");
    if (!all_end_in_time(program, wire, SB_KILL))
        sb_dap_say(wire, "important",
                   "A process of the program could not be killed. It may be another user's, or "
                   "stuck in a driver.");
}
