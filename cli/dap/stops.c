/* Pauses, as stopped threads with stacks. */
#include "cli/dap/stops.h"

#include "report/strings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

/* Editors want a thread while nothing has stopped. */
#define IDLE_THREAD 1

struct reading {
    struct sb_dap *dap;
    struct sb_dap_peer *peer;
    struct json_object *event;
    struct sb_dap_stop *stop;
    SB_ARRAY(struct sb_dap_source) sources;
};

static struct sb_dap_source source_of(struct reading *reading, const char *file)
{
    if (!file)
        return (struct sb_dap_source){0};
    SB_EACH (known, reading->sources)
        if (strcmp(known->file, file) == 0)
            return *known;
    struct sb_dap_source source =
        sb_dap_find_source(reading->dap, &reading->stop->arena, reading->peer,
                           sb_member_or(reading->event, "shader", ""), file);
    SB_PUSH(&reading->dap->wire.turn, reading->sources, source);
    return source;
}

static void read_frame(struct reading *reading, struct sb_dap_thread *thread,
                       struct json_object *from)
{
    struct sb_arena *arena = &reading->stop->arena;
    struct sb_dap_frame frame = {
        ++reading->dap->last_handle,
        sb_copy_string(arena, sb_printable(arena, sb_member_or(from, "function", "?"))),
        source_of(reading, sb_member_string(from, "file")),
        sb_member_uint(from, "line"),
        sb_dap_read_variables(arena, sb_member(from, "variables"), sb_member_uint(from, "omitted")),
    };
    SB_PUSH(arena, thread->frames, frame);
}

/* With no sample, the thread has only the site's position. */
static void read_thread(struct reading *reading, struct json_object *sample)
{
    struct sb_arena *arena = &reading->stop->arena;
    struct sb_dap_thread thread = {
        .id = IDLE_THREAD + ++reading->dap->last_thread,
        .name = "an invocation that was not recorded",
        .waits = !sample || sb_member_bool(sample, "paused"),
        .stack_is_cut = !sample || sb_member_bool(sample, "stack_cut"),
        .ids = sb_dap_read_variables(arena, sb_member(sample, "ids"), 0),
    };
    thread.invocation = sb_dap_read_invocation(arena, &thread.ids, reading->event);
    SB_EACH (id, thread.ids.parts)
        thread.name = id == thread.ids.parts.items
                          ? sb_format(arena, "%s %s", id->name, id->text)
                          : sb_format(arena, "%s, %s %s", thread.name, id->name, id->text);
    struct json_object *stack = sb_member(sample, "stack");
    for (size_t i = 0; i < sb_array_length(stack); i++)
        read_frame(reading, &thread, json_object_array_get_idx(stack, i));
    if (!thread.frames.count)
        read_frame(reading, &thread, reading->event);
    SB_PUSH(arena, reading->stop->threads, thread);
}

static void tell_thread(struct sb_dap *dap, unsigned id, const char *reason)
{
    struct sb_json body = sb_dap_body(&dap->wire);
    sb_json_string(body, "reason", reason);
    sb_json_uint(body, "threadId", id);
    sb_dap_send_event(&dap->wire, "thread", body);
}

static void tell_stopped(struct sb_dap *dap, const struct sb_dap_stop *stop, unsigned thread,
                         bool keeps_focus)
{
    struct sb_json body = sb_dap_body(&dap->wire);
    sb_json_string(body, "reason", "breakpoint");
    sb_json_string(body, "description",
                   stop->is_snapshot  ? "Snapshot: the GPU has moved on"
                   : stop->breakpoint ? "Paused on breakpoint"
                                      : "Paused on DebugBreak");
    sb_json_uint(body, "threadId", thread);
    sb_json_bool(body, "allThreadsStopped", true);
    sb_json_bool(body, "preserveFocusHint", keeps_focus);
    if (stop->breakpoint) {
        struct sb_json ids = sb_json_array(body, "hitBreakpointIds");
        SB_EACH (breakpoint, dap->breakpoints)
            if (breakpoint->is_on && strcmp(breakpoint->text, stop->breakpoint) == 0)
                sb_json_uint(ids, NULL, breakpoint->id);
    }
    sb_dap_send_event(&dap->wire, "stopped", body);
}

static struct sb_dap_stop *stop_of(const struct sb_dap *dap, const struct sb_dap_peer *peer,
                                   struct json_object *event)
{
    struct sb_dap_stop *stop;
    LL_FOREACH (dap->stops, stop)
        if (stop->peer == peer->number && stop->device == sb_member_uint(event, "device") &&
            stop->pause == sb_member_uint(event, "pause"))
            break;
    return stop;
}

void sb_dap_take_pause(struct sb_dap *dap, struct sb_dap_peer *peer, struct json_object *event)
{
    if (stop_of(dap, peer, event))
        return;
    struct sb_dap_stop *stop = malloc(sizeof *stop);
    if (!stop)
        sb_arena_fail(&dap->lasting, "out of memory");
    *stop = (struct sb_dap_stop){
        .arena.serves = &dap->lasting,
        .peer = peer->number,
        .pid = peer->pid,
        .device = sb_member_uint(event, "device"),
        .pause = sb_member_uint(event, "pause"),
    };
    bool is_first = !dap->stops;
    LL_APPEND(dap->stops, stop);
    stop->breakpoint = sb_copy_string(&stop->arena, sb_member_string(event, "breakpoint"));

    struct reading reading = {dap, peer, event, .stop = stop};
    struct json_object *samples = sb_member(event, "samples");
    size_t count = sb_array_length(samples);
    if (!count || !sb_member_bool(json_object_array_get_idx(samples, 0), "paused"))
        read_thread(&reading, NULL);
    for (size_t i = 0; i < count; i++)
        read_thread(&reading, json_object_array_get_idx(samples, i));

    SB_EACH (thread, stop->threads)
        tell_thread(dap, thread->id, "started");
    if (is_first)
        tell_thread(dap, IDLE_THREAD, "exited");
    tell_stopped(dap, stop, stop->threads.items->id, !is_first);
}

static void free_stop(struct sb_dap *dap, struct sb_dap_stop *stop)
{
    LL_DELETE(dap->stops, stop);
    sb_arena_free(&stop->arena);
    free(stop);
}

static void tell_continued(struct sb_dap *dap, const struct sb_dap_stop *stop, bool all)
{
    struct sb_json body = sb_dap_body(&dap->wire);
    sb_json_uint(body, "threadId", stop->threads.items->id);
    sb_json_bool(body, "allThreadsContinued", all);
    sb_dap_send_event(&dap->wire, "continued", body);
}

/* An editor that did not ask for it must hear that the threads run. */
static void drop_stop(struct sb_dap *dap, struct sb_dap_stop *stop, bool was_asked)
{
    bool is_last = dap->stops == stop && !stop->next;
    if (!was_asked)
        tell_continued(dap, stop, is_last);
    if (is_last)
        tell_thread(dap, IDLE_THREAD, "started");
    SB_EACH (thread, stop->threads)
        tell_thread(dap, thread->id, "exited");
    free_stop(dap, stop);
    if (!was_asked && !is_last)
        sb_dap_repeat_stop(dap, 0);
}

void sb_dap_take_resume(struct sb_dap *dap, const struct sb_dap_peer *peer,
                        struct json_object *event)
{
    struct sb_dap_stop *stop = stop_of(dap, peer, event);
    const char *reason = sb_member_or(event, "reason", "");
    if (!stop)
        return;
    if (strcmp(reason, "continue") == 0 || strcmp(reason, "detach") == 0) {
        drop_stop(dap, stop, false);
        return;
    }
    stop->is_snapshot = true;
    sb_dap_say(&dap->wire, "console", "%s", sb_member_or(event, "message", reason));
    /* Editors make a notification of it, and on hardware nearly every pause runs out. */
    sb_dap_say(&dap->wire, dap->snapshots++ ? "console" : "important",
               "The GPU has moved on. What is shown is a snapshot, and nothing pauses again until "
               "you continue.");
    if (dap->takes_invalidated) {
        struct sb_json body = sb_dap_body(&dap->wire);
        sb_json_string(sb_json_array(body, "areas"), NULL, "threads");
        sb_dap_send_event(&dap->wire, "invalidated", body);
    }
}

void sb_dap_forget_peer(struct sb_dap *dap, const struct sb_dap_peer *peer)
{
    struct sb_dap_stop *stop;
    struct sb_dap_stop *later;
    LL_FOREACH_SAFE (dap->stops, stop, later)
        if (stop->peer == peer->number && !stop->is_snapshot)
            drop_stop(dap, stop, false);
}

void sb_dap_free_stops(struct sb_dap *dap)
{
    while (dap->stops)
        free_stop(dap, dap->stops);
}

static struct sb_dap_place find_thread(const struct sb_dap *dap, uint64_t id)
{
    struct sb_dap_stop *stop;
    LL_FOREACH (dap->stops, stop)
        SB_EACH (thread, stop->threads)
            if (thread->id == id)
                return (struct sb_dap_place){stop, thread, NULL};
    return (struct sb_dap_place){0};
}

struct sb_dap_place sb_dap_find_frame(const struct sb_dap *dap, uint64_t id)
{
    struct sb_dap_stop *stop;
    LL_FOREACH (dap->stops, stop)
        SB_EACH (thread, stop->threads)
            SB_EACH (frame, thread->frames)
                if (frame->id == id)
                    return (struct sb_dap_place){stop, thread, frame};
    return (struct sb_dap_place){0};
}

void sb_dap_repeat_stop(struct sb_dap *dap, uint64_t thread)
{
    struct sb_dap_place place = find_thread(dap, thread);
    if (place.stop)
        tell_stopped(dap, place.stop, place.thread->id, false);
    else if (dap->stops)
        tell_stopped(dap, dap->stops, dap->stops->threads.items->id, false);
}

static void put_thread(struct sb_json list, unsigned id, const char *name)
{
    struct sb_json entry = sb_json_object(list, NULL);
    sb_json_uint(entry, "id", id);
    sb_json_string(entry, "name", name);
}

const char *sb_dap_threads(struct sb_dap *dap, struct json_object *arguments, struct sb_json body)
{
    (void)arguments;
    struct sb_json list = sb_json_array(body, "threads");
    if (!dap->stops)
        put_thread(list, IDLE_THREAD, "GPU");
    struct sb_dap_stop *stop;
    LL_FOREACH (dap->stops, stop) {
        const char *where = dap->stops->next || dap->peer_count > 1 || stop->device > 1
                                ? sb_format(body.arena, " on device %" PRIu64 " of process %u",
                                            stop->device, stop->pid)
                                : "";
        SB_EACH (thread, stop->threads)
            put_thread(list, thread->id,
                       sb_format(body.arena, "%s%s [%s]", thread->name, where,
                                 stop->is_snapshot ? "snapshot"
                                 : thread->waits   ? "waiting"
                                                   : "sampled"));
    }
    return NULL;
}

/* NULL stands for the callers that are not known. */
static void put_frame(struct sb_dap *dap, struct sb_json to, const struct sb_dap_frame *frame)
{
    bool has_line = frame && frame->source.file;
    sb_json_uint(to, "id", frame ? frame->id : ++dap->last_handle);
    sb_json_string(to, "name", frame ? frame->function : "a caller that is not known");
    sb_json_uint(to, "line", has_line ? sb_dap_client_line(dap, frame->line) : 0);
    sb_json_uint(to, "column", has_line && !dap->columns_start_at_0);
    if (has_line)
        sb_dap_put_source(dap, to, frame->source);
    if (!frame)
        sb_json_string(to, "presentationHint", "label");
}

const char *sb_dap_stack_trace(struct sb_dap *dap, struct json_object *arguments,
                               struct sb_json body)
{
    uint64_t id = sb_member_uint(arguments, "threadId");
    const struct sb_dap_thread *thread = find_thread(dap, id).thread;
    if (!thread && id != IDLE_THREAD)
        return "There is no such thread. An invocation is one only until you continue.";
    size_t total = thread ? thread->frames.count + thread->stack_is_cut : 0;
    uint64_t first = sb_member_uint(arguments, "startFrame");
    uint64_t levels = sb_member_uint(arguments, "levels");
    struct sb_json list = sb_json_array(body, "stackFrames");
    for (uint64_t i = first; i < total && (!levels || i - first < levels); i++)
        put_frame(dap, sb_json_object(list, NULL),
                  i < thread->frames.count ? &thread->frames.items[i] : NULL);
    sb_json_uint(body, "totalFrames", total);
    return NULL;
}

void sb_dap_release(struct sb_dap *dap, bool was_asked)
{
    /* Only where the user has seen a stop, or one on its way here would be lost. */
    for (size_t i = 0; i < dap->peer_count; i++) {
        struct sb_dap_stop *stop;
        LL_SEARCH_SCALAR(dap->stops, stop, peer, dap->peers[i].number);
        if (stop)
            sb_dap_ask(dap, &dap->peers[i], "continue");
    }
    if (dap->stops && !was_asked)
        tell_continued(dap, dap->stops, true);
    while (dap->stops)
        drop_stop(dap, dap->stops, true);
}

const char *sb_dap_continue(struct sb_dap *dap, struct json_object *arguments, struct sb_json body)
{
    (void)arguments;
    sb_dap_release(dap, true);
    sb_json_bool(body, "allThreadsContinued", true);
    return NULL;
}
