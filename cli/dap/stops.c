/* Pauses, snapshots and recordings, as stopped threads with stacks. */
#include "cli/dap/stops.h"

#include "cli/common/logged_values.h"
#include "report/strings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <utlist.h>

/* Editors want a thread while nothing has stopped. */
#define IDLE_THREAD 1
#define PAUSES (1U << SB_DAP_PAUSED | 1U << SB_DAP_TIMED_OUT)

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
    if (strcmp(file, sb_member_or(reading->event, "file", "")) == 0 &&
        !sb_member_bool(reading->event, "source_from_disk"))
        sb_dap_use_excerpt(reading->dap, &source, sb_member_uint(reading->event, "line"),
                           sb_member_string(reading->event, "source"));
    SB_PUSH(&reading->dap->wire.turn, reading->sources, source);
    return source;
}

/* The layer describes each part of a value only where it knows that a debugger will show it. */
static struct sb_dap_value read_scope(struct reading *reading, struct json_object *from,
                                      const char *described, const char *logged)
{
    struct sb_arena *arena = &reading->stop->arena;
    uint64_t omitted = sb_member_uint(from, "omitted");
    return sb_member(from, described)
               ? sb_dap_read_variables(arena, sb_member(from, described), omitted)
               : sb_dap_read_data(arena,
                                  sb_logged_data(&reading->dap->wire.turn, sb_member(from, logged)),
                                  omitted);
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
        read_scope(reading, from, "variables", "locals"),
    };
    SB_PUSH(arena, thread->frames, frame);
}

unsigned sb_dap_new_thread_id(struct sb_dap *dap)
{
    return IDLE_THREAD + ++dap->last_thread;
}

struct sb_dap_thread *sb_dap_add_thread(struct sb_dap_stop *stop, unsigned id,
                                        struct sb_dap_value ids, struct json_object *event)
{
    struct sb_arena *arena = &stop->arena;
    struct sb_dap_thread thread = {
        .id = id,
        .name = "an invocation that was not recorded",
        .ids = ids,
        .invocation = sb_dap_read_invocation(arena, &ids, event),
    };
    SB_EACH (part, ids.parts)
        thread.name = part == ids.parts.items
                          ? sb_format(arena, "%s %s", part->name, part->text)
                          : sb_format(arena, "%s, %s %s", thread.name, part->name, part->text);
    SB_PUSH(arena, stop->threads, thread);
    return &stop->threads.items[stop->threads.count - 1];
}

static struct sb_dap_value read_operands(struct reading *reading, struct json_object *list)
{
    struct sb_arena *turn = &reading->dap->wire.turn;
    const char *check = sb_member_or(reading->event, "check", "");
    struct sb_data data = sb_logged_operands(turn, list);
    for (size_t i = 0; i < data.count; i++)
        data.items[i].name = data.count == 2 && strcmp(check, "bounds") == 0
                                 ? (i ? "length" : "index")
                             : data.count == 2 && strcmp(check, "address") == 0
                                 ? (i ? "bytes" : "address")
                                 : sb_format(turn, "operand%zu", i + 1);
    struct sb_datum none = {"operands", SB_FORM_SCALAR, .unavailable = "they were not recorded"};
    return sb_dap_read_data(&reading->stop->arena, list ? data : (struct sb_data){&none, 1}, 0);
}

/* With no sample, the thread has only the site's position. */
static void read_thread(struct reading *reading, struct json_object *sample)
{
    struct sb_dap_thread *thread =
        sb_dap_add_thread(reading->stop, sb_dap_new_thread_id(reading->dap),
                          read_scope(reading, sample, "ids", "invocation"), reading->event);
    thread->waits = !sample || sb_member_bool(sample, "paused");
    thread->stack_is_cut = !sample || sb_member_bool(sample, "stack_cut");
    thread->shown = read_scope(reading, sample, "shown_variables", "shown");
    thread->globals = read_scope(reading, sample, "global_variables", "globals");
    thread->globals.cut = sb_member_uint(sample, "omitted_globals");
    struct json_object *stack = sb_member(sample, "stack");
    for (size_t i = 0; i < sb_array_length(stack); i++)
        read_frame(reading, thread, json_object_array_get_idx(stack, i));
    if (!thread->frames.count)
        read_frame(reading, thread, reading->event);
    if (sample && sb_member(reading->event, "check"))
        thread->frames.items->locals = read_operands(reading, sb_member(sample, "operands"));
}

void sb_dap_read_samples(struct sb_dap *dap, struct sb_dap_peer *peer, struct sb_dap_stop *stop,
                         struct json_object *event)
{
    struct reading reading = {dap, peer, event, .stop = stop};
    struct json_object *samples = sb_member(event, "samples");
    size_t count = sb_array_length(samples);
    if (!count ||
        (stop->kind == SB_DAP_PAUSED && !sb_member_bool(sb_array_item(samples, 0), "paused")))
        read_thread(&reading, NULL);
    for (size_t i = 0; i < count; i++)
        read_thread(&reading, sb_array_item(samples, i));
}

static void tell_thread(struct sb_dap *dap, unsigned id, const char *reason)
{
    struct sb_json body = sb_dap_body(&dap->wire);
    sb_json_string(body, "reason", reason);
    sb_json_uint(body, "threadId", id);
    sb_dap_send_event(&dap->wire, "thread", body);
}

static bool is_pause(const struct sb_dap_stop *stop)
{
    return stop->kind == SB_DAP_PAUSED || stop->kind == SB_DAP_TIMED_OUT;
}

/* `kinds` has a bit for each. */
static size_t count_stops(const struct sb_dap *dap, unsigned kinds)
{
    size_t count = 0;
    const struct sb_dap_stop *stop;
    LL_FOREACH (dap->stops, stop)
        count += kinds >> stop->kind & 1;
    return count;
}

bool sb_dap_is_paused(const struct sb_dap *dap)
{
    return count_stops(dap, PAUSES);
}

/* An editor calls every thread paused that has no description of its own. */
static bool all_are_paused(const struct sb_dap *dap)
{
    return !count_stops(dap, ~(1U << SB_DAP_PAUSED));
}

/* Short, since it covers the thread's name. */
static const char *description_of(const struct sb_dap_stop *stop)
{
    if (stop->kind == SB_DAP_PAUSED)
        return stop->breakpoint ? "Paused on breakpoint" : "Paused on DebugBreak";
    return stop->recording ? stop->place_note : "Snapshot";
}

static void tell_stopped(struct sb_dap *dap, const struct sb_dap_stop *stop, unsigned thread,
                         bool keeps_focus)
{
    struct sb_json body = sb_dap_body(&dap->wire);
    sb_json_string(body, "reason", stop->reason);
    sb_json_string(body, "description", description_of(stop));
    if (stop->fault)
        sb_json_string(body, "text", stop->fault);
    sb_json_uint(body, "threadId", thread);
    sb_json_bool(body, "allThreadsStopped", all_are_paused(dap));
    sb_json_bool(body, "preserveFocusHint", keeps_focus);
    if (stop->breakpoint || stop->reached.count) {
        struct sb_json ids = sb_json_array(body, "hitBreakpointIds");
        SB_EACH (id, stop->reached)
            sb_json_uint(ids, NULL, *id);
    }
    sb_dap_send_event(&dap->wire, "stopped", body);
}

static void tell_all_stopped(struct sb_dap *dap, const struct sb_dap_stop *stop)
{
    /* A pause comes before snapshots, but does not take the user away from a recording. */
    bool is_urgent = is_pause(stop) && count_stops(dap, PAUSES | 1U << SB_DAP_RECORDING) == 1;
    bool keeps_focus = dap->stops != stop && !is_urgent;
    size_t count = all_are_paused(dap) ? 1 : stop->threads.count;
    for (size_t i = 0; i < count; i++)
        tell_stopped(dap, stop, stop->threads.items[i].id, keeps_focus || i);
}

void sb_dap_announce(struct sb_dap *dap, struct sb_dap_stop *stop)
{
    SB_EACH (thread, stop->threads)
        tell_thread(dap, thread->id, "started");
    if (dap->stops == stop)
        tell_thread(dap, IDLE_THREAD, "exited");
    tell_all_stopped(dap, stop);
}

static struct sb_dap_stop *stop_of(const struct sb_dap *dap, const struct sb_dap_peer *peer,
                                   struct json_object *event)
{
    struct sb_dap_stop *stop;
    LL_FOREACH (dap->stops, stop)
        if (is_pause(stop) && stop->peer == peer->number &&
            stop->device == sb_member_uint(event, "device") &&
            stop->pause == sb_member_uint(event, "pause"))
            break;
    return stop;
}

struct sb_dap_stop *sb_dap_new_stop(struct sb_dap *dap, const struct sb_dap_peer *peer,
                                    struct json_object *event, enum sb_dap_stop_kind kind)
{
    struct sb_dap_stop *stop = malloc(sizeof *stop);
    if (!stop)
        sb_arena_fail(&dap->lasting, "out of memory");
    *stop = (struct sb_dap_stop){
        .arena.serves = &dap->lasting,
        .peer = peer ? peer->number : 0,
        .pid = peer ? peer->pid : (uint32_t)sb_member_uint(event, "pid"),
        .device = sb_member_uint(event, "device"),
        .pause = sb_member_uint(event, "pause"),
        .kind = kind,
        .reason = "breakpoint",
    };
    LL_APPEND(dap->stops, stop);
    stop->breakpoint = sb_copy_string(&stop->arena, sb_member_string(event, "breakpoint"));
    return stop;
}

void sb_dap_free_stop(struct sb_dap *dap, struct sb_dap_stop *stop)
{
    LL_DELETE(dap->stops, stop);
    sb_dap_free_recording(stop->recording);
    sb_arena_free(&stop->arena);
    free(stop);
}

static bool has_pause(const struct sb_dap *dap, const struct sb_dap_peer *peer, bool only_waiting)
{
    const struct sb_dap_stop *stop;
    LL_FOREACH (dap->stops, stop)
        if (stop->peer == peer->number &&
            (only_waiting ? stop->kind == SB_DAP_PAUSED : is_pause(stop)))
            return true;
    return false;
}

void sb_dap_take_pause(struct sb_dap *dap, struct sb_dap_peer *peer, struct json_object *event)
{
    if (stop_of(dap, peer, event))
        return;
    struct sb_dap_stop *stop = sb_dap_new_stop(dap, peer, event, SB_DAP_PAUSED);
    if (sb_dap_judge_pause(dap, peer, event, stop)) {
        sb_dap_read_samples(dap, peer, stop, event);
        sb_dap_announce(dap, stop);
        return;
    }
    sb_dap_free_stop(dap, stop);
    /* The request releases every device, so it may have to wait for the user's own. */
    if (!has_pause(dap, peer, true))
        sb_dap_ask(dap, peer, "continue");
}

void sb_dap_tell_continued(struct sb_dap *dap, const struct sb_dap_stop *stop)
{
    bool is_alone = dap->stops == stop && !stop->next;
    for (size_t i = 0; i < (is_alone ? 1 : stop->threads.count); i++) {
        struct sb_json body = sb_dap_body(&dap->wire);
        sb_json_uint(body, "threadId", stop->threads.items[i].id);
        sb_json_bool(body, "allThreadsContinued", is_alone);
        sb_dap_send_event(&dap->wire, "continued", body);
    }
}

static void drop_stop(struct sb_dap *dap, struct sb_dap_stop *stop, bool was_asked)
{
    bool is_last = dap->stops == stop && !stop->next;
    sb_dap_tell_continued(dap, stop);
    if (is_last)
        tell_thread(dap, IDLE_THREAD, "started");
    SB_EACH (thread, stop->threads)
        SB_PUSH(&dap->lasting, dap->exited_threads, thread->id);
    sb_dap_free_stop(dap, stop);
    if (!was_asked && !is_last)
        sb_dap_repeat_stop(dap, 0);
}

void sb_dap_tell_exited_threads(struct sb_dap *dap)
{
    SB_EACH (id, dap->exited_threads)
        tell_thread(dap, *id, "exited");
    dap->exited_threads.count = 0;
}

void sb_dap_dismiss(struct sb_dap *dap, struct sb_dap_stop *stop)
{
    dap->thread_to_show = stop->next ? stop->next->threads.items->id : IDLE_THREAD;
    drop_stop(dap, stop, true);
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
    stop->kind = SB_DAP_TIMED_OUT;
    sb_dap_say(&dap->wire, "console", "%s", sb_member_or(event, "message", reason));
    /* Editors make a notification of it, and on hardware nearly every pause runs out. */
    sb_dap_say(&dap->wire, dap->snapshots++ ? "console" : "important",
               "The GPU has moved on. What is shown is a snapshot, and nothing pauses again until "
               "you continue.");
    /* VS Code takes no new description for a thread that has only just continued. */
    sb_dap_tell_continued(dap, stop);
    SB_EACH (thread, stop->threads) {
        SB_PUSH(&dap->lasting, dap->exited_threads, thread->id);
        thread->former_id = thread->id;
        thread->id = sb_dap_new_thread_id(dap);
        tell_thread(dap, thread->id, "started");
    }
    tell_all_stopped(dap, stop);
}

void sb_dap_forget_peer(struct sb_dap *dap, const struct sb_dap_peer *peer)
{
    struct sb_dap_stop *stop;
    struct sb_dap_stop *later;
    LL_FOREACH_SAFE (dap->stops, stop, later)
        if (stop->peer == peer->number && stop->kind == SB_DAP_PAUSED)
            drop_stop(dap, stop, false);
}

void sb_dap_free_stops(struct sb_dap *dap)
{
    while (dap->stops)
        sb_dap_free_stop(dap, dap->stops);
}

struct sb_dap_place sb_dap_find_thread(const struct sb_dap *dap, uint64_t id)
{
    struct sb_dap_stop *stop;
    LL_FOREACH (dap->stops, stop)
        SB_EACH (thread, stop->threads)
            if (thread->id == id || (id && thread->former_id == id))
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
    struct sb_dap_place place = sb_dap_find_thread(dap, thread);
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
        const char *where = (is_pause(stop) && count_stops(dap, PAUSES) > 1) ||
                                    dap->peer_count > 1 || stop->device > 1
                                ? sb_format(body.arena, " on device %" PRIu64 " of process %u",
                                            stop->device, stop->pid)
                                : "";
        SB_EACH (thread, stop->threads)
            put_thread(list, thread->id,
                       sb_format(body.arena, "%s%s%s%s [%s]", stop->title ? stop->title : "",
                                 stop->title ? ": " : "", thread->name, where,
                                 stop->kind == SB_DAP_RECORDING ? "recording"
                                 : stop->kind != SB_DAP_PAUSED  ? "snapshot"
                                 : thread->waits                ? "waiting"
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
    const struct sb_dap_thread *thread = sb_dap_find_thread(dap, id).thread;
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
    for (size_t i = 0; i < dap->peer_count; i++)
        if (has_pause(dap, &dap->peers[i], false))
            sb_dap_ask(dap, &dap->peers[i], "continue");
    struct sb_dap_stop *stop;
    struct sb_dap_stop *later;
    LL_FOREACH_SAFE (dap->stops, stop, later)
        if (is_pause(stop) || !was_asked)
            drop_stop(dap, stop, true);
}

const char *sb_dap_continue(struct sb_dap *dap, struct json_object *arguments, struct sb_json body)
{
    struct sb_dap_stop *stop = sb_dap_find_thread(dap, sb_member_uint(arguments, "threadId")).stop;
    if (stop && stop->recording && sb_dap_step(dap, stop, SB_DAP_ALL_THE_WAY, false)) {
        dap->thread_to_show = stop->threads.items->id;
    } else if (stop && !is_pause(stop)) {
        sb_dap_dismiss(dap, stop);
    } else {
        sb_dap_release(dap, true);
        dap->thread_to_show = IDLE_THREAD;
    }
    sb_json_bool(body, "allThreadsContinued", !dap->stops);
    return NULL;
}
