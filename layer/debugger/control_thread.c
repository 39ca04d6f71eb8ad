#include "layer/debugger/control_thread.h"

#include "layer/common/locks.h"
#include "layer/debugger/outbox.h"
#include "os/os.h"
#include "report/json_tree.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#define READY_SECONDS 5
#define FLUSH_MS 500
/* A client's requests wait while this much waits for it. The debugger has room beyond its events,
 * so that it can send `continue` however far it lags. */
#define CLIENT_BACKLOG ((size_t)64 << 10)
#define DEBUGGER_BACKLOG (4 * SB_OUTBOX_LAGGING)

struct client {
    struct sb_link *link; /* NULL in a free place */
    struct sb_request_lines input;
    struct sb_outbox outbox;
    uint64_t last_heard;
    bool input_ended;
};

/* Held through a start or a stop. */
static struct sb_mutex lifecycle = {.rank = SB_RANK_CONTROL_LIFE};
/* Guards the outboxes and changes of `debugger` and `is_running`. Never held across a wait. */
static struct sb_mutex lock = {.rank = SB_RANK_OUTBOXES};

static struct {
    unsigned starts;
    _Atomic uint32_t pid;
    struct sb_thread thread;
    struct sb_control_handler handler;
    struct client clients[SB_MAX_CLIENTS];
    struct client *_Atomic debugger;
    struct client *_Atomic awaited; /* the debugger that we called, until it is ready or gone */
    atomic_bool is_running, is_stopping, is_answering, heard_ready;
    uint64_t tick_due;
} control;

static uint64_t now_ms(void)
{
    return sb_os_nanoseconds() / 1000000;
}

static void set_debugger(struct client *client)
{
    sb_lock(&lock);
    control.debugger = client;
    sb_unlock(&lock);
}

static void end_roles(const struct client *client)
{
    if (client == control.debugger) {
        set_debugger(NULL);
        control.handler.debugger_left();
    }
    if (client == control.awaited)
        control.awaited = NULL;
}

static void drop(struct client *client)
{
    end_roles(client);
    sb_link_close(client->link);
    sb_outbox_free(&client->outbox);
    memset(client, 0, sizeof *client);
}

/* With no place free, the client that has been silent longest makes room. */
static struct client *admit(struct sb_link *link)
{
    struct client *place = control.clients;
    uint64_t oldest = UINT64_MAX;
    for (struct client *client = control.clients; client < control.clients + SB_MAX_CLIENTS;
         client++)
        if (client != control.debugger && client != control.awaited &&
            client->last_heard < oldest) {
            place = client;
            oldest = client->last_heard;
        }
    if (place->link)
        drop(place);
    place->link = link;
    place->last_heard = sb_os_nanoseconds();
    return place;
}

struct exchange {
    struct sb_arena arena;
    struct client *client;
    const char *line;
    size_t length;
    struct sb_request request;
    const char *error, *reply;
};

static void put_refusal(struct sb_json to, const void *context)
{
    const struct exchange *exchange = context;
    sb_json_string(to, "reply", exchange->request.name);
    sb_json_bool(to, "ok", false);
    sb_json_string(to, "error", exchange->error);
}

static const char *objection(struct exchange *exchange)
{
    const struct sb_request *request = &exchange->request;
    if (request->verb == SB_VERB_ATTACH && control.debugger)
        return "a debugger is attached already";
    if (request->verb > SB_VERB_UNSET && exchange->client != control.debugger)
        return sb_format(&exchange->arena, "only the debugger may send '%s'; send 'attach' first",
                         request->name);
    return NULL;
}

static void make_reply(void *context)
{
    struct exchange *exchange = context;
    struct sb_arena *arena = &exchange->arena;
    exchange->error = sb_parse_request(arena, exchange->line, exchange->length, &exchange->request);
    if (!exchange->error)
        exchange->error = objection(exchange);
    if (exchange->error) {
        exchange->reply = sb_json_line(arena, put_refusal, exchange);
        return;
    }
    if (exchange->request.verb == SB_VERB_ATTACH)
        set_debugger(exchange->client);
    exchange->reply = control.handler.answer(arena, &exchange->request);
}

static void answer(struct client *client, const char *line, size_t length)
{
    struct exchange exchange = {.client = client, .line = line, .length = length};
    char last_resort[128];
    control.is_answering = true;
    if (!sb_arena_run(&exchange.arena, make_reply, &exchange) || !exchange.reply) {
        const char *name = exchange.request.name;
        const char *quote = name ? "\"" : "";
        (void)snprintf(
            last_resort, sizeof last_resort,
            "{\"reply\":%s%s%s,\"ok\":false,\"error\":\"there was no memory to answer\"}\n", quote,
            name ? name : "null", quote);
        exchange.reply = last_resort;
    }
    sb_lock(&lock);
    sb_outbox_put(&client->outbox, exchange.reply, false);
    sb_outbox_send(&client->outbox, client->link);
    sb_unlock(&lock);
    control.is_answering = false;
    if (exchange.request.verb == SB_VERB_READY && !exchange.error && client == control.awaited) {
        control.heard_ready = true;
        control.awaited = NULL;
    }
    sb_arena_free(&exchange.arena);
    client->last_heard = sb_os_nanoseconds();
}

/* One request or one read, so that no client holds up the others. False if there was neither. */
static bool listen_to(struct client *client)
{
    struct sb_request_lines *input = &client->input;
    const char *line = NULL;
    size_t length = 0;
    if (sb_next_request_line(input, client->input_ended, &line, &length)) {
        answer(client, line, length);
        return true;
    }
    if (client->input_ended)
        return false;
    ptrdiff_t count =
        sb_link_read(client->link, input->bytes + input->count, sizeof input->bytes - input->count);
    if (count == SB_LINK_ENDED)
        client->input_ended = true;
    else
        input->count += (size_t)count;
    return count != 0;
}

/* True if there may be more to do at once; else `interest` says what to wait for. */
static bool serve(struct client *client, struct sb_interest *interest)
{
    sb_lock(&lock);
    sb_outbox_send(&client->outbox, client->link);
    size_t waiting = client->outbox.count;
    bool is_deaf = client->outbox.is_broken;
    sb_unlock(&lock);

    bool is_debugger = client == control.debugger;
    bool has_room = waiting < (is_debugger ? DEBUGGER_BACKLOG : CLIENT_BACKLOG);
    /* Any other client may hang up without reading, and what it asked for is still done. */
    if (is_debugger && is_deaf) {
        drop(client);
        return true;
    }
    if (has_room && listen_to(client))
        return true;
    if (has_room && client->input_ended) {
        bool had_role = is_debugger || client == control.awaited;
        end_roles(client);
        if (had_role)
            return true;
        if (!waiting) {
            drop(client);
            return true;
        }
    }
    *interest = (struct sb_interest){client->link, has_room && !client->input_ended, waiting > 0};
    return false;
}

static uint32_t tick(void)
{
    uint32_t milliseconds = control.handler.tick();
    control.tick_due = now_ms() + milliseconds;
    return milliseconds;
}

static void run_round(void)
{
    struct sb_link *link = sb_port_accept();
    if (link)
        admit(link);
    struct sb_interest interests[SB_MAX_CLIENTS];
    size_t count = 0;
    bool is_busy = link != NULL;
    for (size_t i = 0; i < SB_MAX_CLIENTS; i++) {
        if (!control.clients[i].link)
            continue;
        if (serve(&control.clients[i], &interests[count]))
            is_busy = true;
        else
            count++;
        if (now_ms() >= control.tick_due)
            tick();
    }
    uint32_t milliseconds = tick();
    sb_port_wait(interests, count, is_busy ? 0 : milliseconds);
}

/* `continue` may be what lets the process end, so a reply that is being made is waited for too. At
 * exit the lock's holder may never run again. */
static void flush(void)
{
    for (uint64_t end = now_ms() + FLUSH_MS; now_ms() < end; sb_nap()) {
        if (control.is_answering || !sb_try_lock(&lock, 0))
            continue;
        struct client *debugger = control.debugger;
        if (debugger)
            sb_outbox_send(&debugger->outbox, debugger->link);
        bool is_done = !debugger || !debugger->outbox.count;
        sb_unlock(&lock);
        if (is_done)
            return;
    }
}

static void drop_all(void)
{
    for (size_t i = 0; i < SB_MAX_CLIENTS; i++)
        if (control.clients[i].link)
            drop(&control.clients[i]);
}

static void run_thread(void *unused)
{
    (void)unused;
    while (!control.is_stopping)
        run_round();
    sb_port_remove_name();
    flush();
    drop_all();
}

/* The child has no thread, and another thread may have held the locks. */
static void forget_parent(void)
{
    lifecycle = (struct sb_mutex){.rank = SB_RANK_CONTROL_LIFE};
    lock = (struct sb_mutex){.rank = SB_RANK_OUTBOXES};
    control.starts = 0;
    control.is_running = false;
    control.debugger = NULL;
    control.awaited = NULL;
    if (control.handler.forked)
        control.handler.forked();
}

static void set_running(bool is_running)
{
    sb_lock(&lock);
    control.is_running = is_running;
    sb_unlock(&lock);
}

static void add_fault(char fault[512], const char *sentence)
{
    size_t used = strlen(fault);
    (void)snprintf(fault + used, 512 - used, "%s%.400s", used ? "; " : "", sentence);
}

/* True if a debugger took the call. */
static bool open_doors(const char *debugger, char fault[512])
{
    if (sb_os_is_elevated()) {
        add_fault(fault, "a process with more rights than its user has no control socket, and "
                         "calls no debugger");
        return false;
    }
    char sentence[512] = "";
    if (!sb_port_listen(sentence))
        add_fault(fault, sentence);
    if (!debugger || !*debugger)
        return false;
    struct sb_link *link = sb_port_call(debugger, sentence);
    if (link)
        control.awaited = admit(link);
    else
        add_fault(fault, sentence);
    return link != NULL;
}

static void await_ready(char fault[512])
{
    for (uint64_t end = now_ms() + READY_SECONDS * UINT64_C(1000);
         control.awaited && now_ms() < end;)
        sb_nap();
    if (!control.heard_ready)
        add_fault(fault, control.awaited ? "the debugger was not ready in time, so the first "
                                           "pipelines may lack its breakpoints"
                                         : "the debugger hung up before it was ready");
}

static bool start(const struct sb_control_handler *handler, const char *debugger, char fault[512])
{
    control.handler = *handler;
    if (!sb_port_open(forget_parent, fault))
        return false;
    /* A forked child still has its parent's. */
    for (size_t i = 0; i < SB_MAX_CLIENTS; i++)
        if (control.clients[i].link)
            memset(&control.clients[i], 0, sizeof control.clients[i]);
    control.pid = sb_os_pid();
    control.is_stopping = false;
    control.is_answering = false;
    control.heard_ready = false;
    bool has_called = open_doors(debugger, fault);
    set_running(true);
    int error = sb_start_thread(&control.thread, run_thread, NULL);
    if (error) {
        set_running(false);
        drop_all();
        sb_port_close();
        (void)snprintf(fault, 512, "the control thread cannot start: %s", strerror(error));
        return false;
    }
    if (has_called)
        await_ready(fault);
    return true;
}

bool sb_start_control(const struct sb_control_handler *handler, const char *debugger,
                      char fault[512])
{
    *fault = 0;
    sb_lock(&lifecycle);
    bool runs = control.starts || start(handler, debugger, fault);
    control.starts += runs;
    sb_unlock(&lifecycle);
    return runs;
}

void sb_stop_control(void)
{
    if (control.pid != sb_os_pid())
        return;
    sb_lock(&lifecycle);
    if (control.starts && --control.starts == 0) {
        control.is_stopping = true;
        sb_port_wake();
        sb_join_thread(&control.thread);
        set_running(false);
        sb_port_close();
    }
    sb_unlock(&lifecycle);
}

void sb_abandon_control(void)
{
    if (!control.is_running || control.pid != sb_os_pid())
        return;
    sb_port_remove_name();
    flush();
}

void sb_wake_control(void)
{
    sb_lock(&lock);
    if (control.is_running)
        sb_port_wake();
    sb_unlock(&lock);
}

bool sb_has_debugger(void)
{
    return control.debugger != NULL;
}

void sb_tell_debugger(const char *line, bool droppable)
{
    if (!sb_has_debugger())
        return;
    sb_lock(&lock);
    struct client *debugger = control.debugger;
    if (debugger) {
        struct sb_outbox *outbox = &debugger->outbox;
        bool was_empty = !outbox->count;
        sb_outbox_put(outbox, line, droppable);
        /* Sent from here, the line arrives even if the process crashes next. */
        if (was_empty && SB_ANY_THREAD_MAY_WRITE)
            sb_outbox_send(outbox, debugger->link);
        if (outbox->is_broken || (was_empty && outbox->count))
            sb_port_wake();
    }
    sb_unlock(&lock);
}
