/* Deliveries that meet in ways that no application can arrange. */
#include "layer/hits/pending_events.h"
#include "os/os.h"
#include "spirv/sites/planner.h"
#include "tests/support/unit.h"

#include <pthread.h>
#include <string.h>

#define NAPS_OF_A_SLOW_DECODING 50

static struct sb_instance instance;
static struct sb_deliveries deliveries = {.lock.rank = SB_RANK_DELIVERIES};
static struct sb_pause pause_state;
static struct sb_device device = {.instance = &instance,
                                  .deliveries = &deliveries,
                                  .lock.rank = SB_RANK_DEVICE,
                                  .pause = &pause_state};

static char heard[8]; /* a letter for each event */
static atomic_uint heard_count;

static bool is_attached(void)
{
    return true;
}

static void hear(const char *line, bool droppable)
{
    (void)droppable;
    heard[heard_count++] = strstr(line, "\"event\":\"pause\"") ? 'p' : 'r';
}

static void attach(void)
{
    instance.pid = sb_os_pid();
    sb_outlets_init(&instance.outlets, &instance.settings);
    instance.settings.values[SB_SETTING_STDERR].number = SB_NEVER;
    instance.outlets.has_debugger = is_attached;
    instance.outlets.tell_debugger = hear;
    memset(heard, 0, sizeof heard);
    heard_count = 0;
}

static struct sb_readback take_pause(uint32_t number)
{
    static struct sb_planned_site site = {.kind = &sb_break_sites};
    struct sb_watch *watch = sb_alloc(&arena, 1, sizeof *watch + sizeof *watch->sites);
    watch->references = 2;
    watch->plan.sites.items = &site;
    watch->sites->source = sb_alloc(&arena, 1, sizeof(uint64_t)); /* sought, and not found */
    struct sb_hit hit = {.kind = site.kind,
                         .position.file = "a.comp",
                         .shader = "0",
                         .entry = "main",
                         .stage = sb_stage(SpvExecutionModelGLCompute),
                         .count = 1,
                         .command.kind = "dispatch",
                         .pause.number = number};
    struct sb_readback readback = {.device = &device};
    SB_PUSH(&arena, readback.pending_events,
            (struct sb_pending_event){{SB_EVENT_PAUSE, .hit = hit}, .watch = watch});
    sb_take_turn(&readback);
    return readback;
}

static void resume_on_control_thread(uint32_t number)
{
    struct sb_readback readback = {.device = &device,
                                   .resume = {SB_RESUMED_BY_TIMEOUT, .pause = number}};
    struct sb_mutex lock = {.rank = SB_RANK_DEBUGGER};
    sb_lock(&lock);
    sb_set_audience(SB_MESSENGERS_LATER);
    sb_take_turn(&readback);
    sb_deliver_hits(&readback);
    sb_set_audience(SB_EVERYONE);
    sb_unlock(&lock);
}

static void end_device(void)
{
    sb_join_courier(&device);
    sb_free_parked(atomic_exchange(&deliveries.parked, NULL));
}

UNIT_TEST(a_resume_follows_its_pause_however_slowly_that_is_decoded)
{
    attach();
    struct sb_readback pause = take_pause(1);
    resume_on_control_thread(1);
    for (int naps = 0; naps < NAPS_OF_A_SLOW_DECODING && !heard_count; naps++)
        sb_nap();
    sb_deliver_hits(&pause);
    end_device();
    assert_string_equal(heard, "pr");
}

UNIT_TEST(a_resume_does_not_wait_for_the_next_pause)
{
    attach();
    struct sb_readback pause = take_pause(3);
    resume_on_control_thread(2);
    end_device();
    sb_deliver_hits(&pause);
    assert_string_equal(heard, "rp");
}

UNIT_TEST(the_control_thread_delivers_by_itself_if_no_courier_can_start)
{
    attach();
    pthread_attr_t usual;
    pthread_attr_t impossible;
    pthread_getattr_default_np(&usual);
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, SIZE_MAX / 2);
    assert_int_equal(pthread_setattr_default_np(&impossible), 0);
    resume_on_control_thread(4);
    pthread_setattr_default_np(&usual);
    pthread_attr_destroy(&impossible);
    pthread_attr_destroy(&usual);
    assert_false(deliveries.has_courier);
    end_device();
    assert_string_equal(heard, "r");
}
