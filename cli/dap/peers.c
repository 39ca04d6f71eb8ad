/* Connections to the layer (docs/control.md). */
#include "cli/dap/stops.h"

#include <stdlib.h>
#include <string.h>

#define MAX_QUEUED_BYTES (256 << 20)
#define REST_OF_LINE_MS 10
#define REPLY_START "{\"reply\":"

struct sb_dap_peer *sb_dap_add_peer(struct sb_dap *dap, int socket, uint32_t pid)
{
    if (dap->peer_count == SB_DAP_MAX_PEERS) {
        sb_os_close_stream(socket);
        return NULL;
    }
    dap->peers[dap->peer_count] = (struct sb_dap_peer){socket, ++dap->peers_seen, .pid = pid};
    return &dap->peers[dap->peer_count++];
}

void sb_dap_accept_peer(struct sb_dap *dap)
{
    uint32_t pid = 0;
    int socket = sb_accept_program(&dap->listener, &pid);
    if (socket < 0)
        return;
    struct sb_dap_peer *peer = sb_dap_add_peer(dap, socket, pid);
    const char *fault = peer ? sb_dap_greet(dap, peer) : "there are 64 others already";
    if (fault)
        sb_dap_say(&dap->wire, "important", "Process %u is not debugged: %s", pid, fault);
}

static void hang_up(struct sb_dap_peer *peer)
{
    if (peer->socket >= 0)
        sb_os_close_stream(peer->socket);
    peer->socket = -1;
}

const char *sb_dap_greet(struct sb_dap *dap, struct sb_dap_peer *peer)
{
    /* One that is slow to answer still gets all of this, in order. */
    struct json_object *reply = sb_dap_ask(dap, peer, "attach");
    if (reply && sb_dap_refusal(reply)) {
        hang_up(peer);
        return sb_dap_refusal(reply);
    }
    peer->is_attached = true;
    sb_dap_give_breakpoints(dap, peer);
    sb_dap_ask(dap, peer, "ready");
    return NULL;
}

const char *sb_dap_refusal(struct json_object *reply)
{
    return sb_member_bool(reply, "ok") ? NULL : sb_member_or(reply, "error", "it does not answer");
}

/* Whether the line that it stops in is worth waiting for. */
static bool read_once(struct sb_dap *dap, struct sb_dap_peer *peer)
{
    struct sb_dap_bytes *input = &peer->input;
    size_t had = input->end - input->start;
    if (had > MAX_QUEUED_BYTES) {
        sb_dap_say(&dap->wire, "important",
                   "Process %u sent more than 256 MiB at once, and is no longer debugged. Lower "
                   "the setting `samples`.",
                   peer->pid);
    } else if (sb_dap_read(&dap->lasting, peer->socket, input)) {
        size_t got = input->end - input->start - had;
        return got && !memchr(input->bytes + input->end - got, '\n', got);
    }
    hang_up(peer);
    return false;
}

/* A trace is a line of many megabytes, and the layer drops events while it is behind. */
void sb_dap_read_peer(struct sb_dap *dap, struct sb_dap_peer *peer)
{
    while (read_once(dap, peer)) {
        struct sb_wait wait = {.stream = peer->socket};
        if (!sb_os_wait(&wait, 1, REST_OF_LINE_MS) || !wait.is_ready)
            break;
    }
}

/* The program's output must flow meanwhile, or its layer could be stuck writing to stderr. */
static bool await(struct sb_dap *dap, const struct sb_dap_peer *peer, bool to_write, uint64_t asked)
{
    for (int left;
         peer->socket >= 0 && !sb_os_is_interrupted() && (left = sb_answer_ms_left(asked));) {
        struct sb_wait files[] = {{peer->socket, .to_write = to_write},
                                  {.stream = dap->program.streams[0].pipe},
                                  {.stream = dap->program.streams[1].pipe}};
        if (sb_os_wait(files, SB_COUNT(files), left) && files[0].is_ready)
            return true;
        sb_dap_relay_output(&dap->program, &dap->wire);
    }
    return false;
}

/* The size, with its newline, of the line that starts `offset` bytes into the queue, or 0. */
static size_t line_at(const struct sb_dap_bytes *input, size_t offset)
{
    size_t start = input->start + offset;
    const char *end =
        start < input->end ? memchr(input->bytes + start, '\n', input->end - start) : NULL;
    return end ? (size_t)(end + 1 - input->bytes) - start : 0;
}

static bool is_reply(const char *line, size_t size)
{
    return size > strlen(REPLY_START) && memcmp(line, REPLY_START, strlen(REPLY_START)) == 0;
}

static struct json_object *await_reply(struct sb_dap *dap, struct sb_dap_peer *peer, uint64_t asked)
{
    struct sb_dap_bytes *input = &peer->input;
    for (size_t offset = 0;;) {
        size_t size = line_at(input, offset);
        if (!size) {
            if (!await(dap, peer, false, asked))
                return NULL;
            sb_dap_read_peer(dap, peer);
            continue;
        }
        char *line = input->bytes + input->start + offset;
        if (is_reply(line, size)) {
            struct json_object *reply = sb_dap_parse(&dap->wire, line, size - 1);
            input->end -= size;
            memmove(line, line + size, input->end - input->start - offset);
            return reply;
        }
        offset += size;
    }
}

struct json_object *sb_dap_ask(struct sb_dap *dap, struct sb_dap_peer *peer, const char *request)
{
    uint64_t asked = sb_os_nanoseconds();
    for (const char *at = sb_format(&dap->wire.turn, "%s\n", request); *at;) {
        ptrdiff_t count = sb_os_write(peer->socket, at, strlen(at));
        if (count > 0) {
            at += count;
        } else if (count == SB_STREAM_ENDED) {
            return NULL; /* what it said before it ended is still to be read */
        } else if (!await(dap, peer, true, asked)) {
            sb_dap_say(&dap->wire, "important", "Process %u reads nothing, so it is let go.",
                       peer->pid);
            hang_up(peer);
        }
    }
    struct json_object *reply = peer->late_replies ? NULL : await_reply(dap, peer, asked);
    if (!reply && peer->socket >= 0 && !peer->late_replies++ && !sb_os_is_interrupted())
        sb_dap_say(&dap->wire, "important", SB_NO_ANSWER, peer->pid);
    return reply;
}

bool sb_dap_is_due(const struct sb_dap_peer *peer)
{
    return peer->socket < 0 || line_at(&peer->input, 0);
}

/* Once it has caught up, it is asked again what became of the breakpoints. */
static void take_late_reply(struct sb_dap *dap, struct sb_dap_peer *peer)
{
    if (peer->late_replies && !--peer->late_replies && peer->is_attached)
        sb_dap_give_breakpoints(dap, peer);
}

void sb_dap_hear_peers(struct sb_dap *dap)
{
    for (size_t i = dap->peer_count; i--;) {
        struct sb_dap_peer *peer = &dap->peers[i];
        size_t size = line_at(&peer->input, 0);
        if (size) {
            const char *line = peer->input.bytes + peer->input.start;
            peer->input.start += size;
            if (is_reply(line, size))
                take_late_reply(dap, peer);
            else
                sb_dap_take_event(dap, peer, line, size - 1);
        } else if (peer->socket < 0) {
            if (peer->input.start < peer->input.end)
                sb_dap_say(&dap->wire, "important",
                           "Process %u ended in the middle of a report, which is lost. The setting "
                           "`log` keeps them all.",
                           peer->pid);
            sb_dap_forget_peer(dap, peer);
            free(peer->input.bytes);
            *peer = dap->peers[--dap->peer_count];
        }
    }
}

void sb_dap_close_peers(struct sb_dap *dap)
{
    for (; dap->peer_count; dap->peer_count--) {
        hang_up(&dap->peers[dap->peer_count - 1]);
        free(dap->peers[dap->peer_count - 1].input.bytes);
    }
}
