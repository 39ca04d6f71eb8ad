#include "tests/layer/control/toy.h"

#include "os/os.h"
#include "report/event.h"
#include "report/json_tree.h"

#include <time.h>

struct toy toy;

/* The linker puts this in the real one's place. To Wine 8, every process is elevated. */
bool __wrap_sb_os_is_elevated(void); /* NOLINT(bugprone-reserved-identifier) */
bool __wrap_sb_os_is_elevated(void)
{
    return toy.is_elevated;
}

void sleep_ms(long milliseconds)
{
    (void)nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000000}, NULL);
}

static void put_pauses(struct sb_json to)
{
    struct sb_json paused = sb_json_array(to, "paused");
    if (!toy.paused)
        return;
    struct sb_json known = sb_json_object(paused, NULL);
    sb_json_uint(known, "device", 1);
    sb_json_string(known, "stage", "compute");
    sb_json_string(known, "function", "main");
    sb_json_string(known, "file", "a.comp");
    sb_json_uint(known, "line", 12);
    sb_json_uint(known, "ms_left", 1500);
    struct sb_json unknown = sb_json_object(paused, NULL);
    sb_json_uint(unknown, "device", 2);
    sb_json_null(unknown, "file");
}

static void put_reply(struct sb_json to, const void *context)
{
    const struct sb_request *request = context;
    bool flips = request->verb == SB_VERB_ENABLE || request->verb == SB_VERB_DISABLE;
    sb_json_string(to, "reply", request->name);
    sb_json_bool(to, "ok", !flips || toy.live);
    if (flips && !toy.live) {
        sb_json_string(to, "error", "it is not live");
        return;
    }
    if (flips)
        toy.enabled = request->verb == SB_VERB_ENABLE;
    if (request->verb == SB_VERB_CONTINUE)
        sb_json_uint(to, "released", atomic_exchange(&toy.paused, false) ? 2 : 0);
    sb_json_string(to, "argument", request->argument);
    sb_json_uint(to, "protocol", SB_CONTROL_PROTOCOL);
    sb_json_uint(to, "pid", sb_os_pid());
    sb_json_string(to, "application", "toy\x1b[2J");
    sb_json_bool(to, "live", toy.live);
    sb_json_bool(to, "enabled", toy.enabled);
    sb_json_bool(to, "pausing", true);
    sb_json_bool(to, "debugger", sb_has_debugger());
    put_pauses(to);
}

static const char *answer(struct sb_arena *arena, const struct sb_request *request)
{
    if (toy.lacks_memory)
        sb_arena_fail(arena, "out of memory");
    if (++toy.answers_since_tick > toy.most_answers_since_tick)
        toy.most_answers_since_tick = toy.answers_since_tick;
    toy.answers++;
    if (toy.answer_ms)
        sleep_ms(toy.answer_ms);
    return sb_json_line(arena, put_reply, request);
}

static void debugger_left(void)
{
    toy.departures++;
}

static uint32_t tick(void)
{
    toy.ticks++;
    toy.answers_since_tick = 0;
    return toy.answer_ms ? 1 : SB_NO_TICK;
}

const struct sb_control_handler toy_handler = {answer, debugger_left, .tick = tick};
