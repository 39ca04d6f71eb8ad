#include "layer/debugger/debugger_control.h"

#include "layer/debugger/control_thread.h"
#include "layer/debugger/replies.h"
#include "layer/hits/pending_events.h"
#include "layer/shaders/breakpoint_states.h"
#include "os/os.h"

#include <stdlib.h>
#include <utlist.h>

#define TICK_MS 5
/* A thread that is inside a Vulkan call gets the first chance, since it may call messengers. */
#define GRACE_NANOSECONDS 50000000

static struct sb_mutex lock = {.rank = SB_RANK_DEBUGGER};
static struct sb_debugger_control state;

static void forget_debugger(void)
{
    sb_lock(&lock);
    if (state.has_debugger) {
        state.has_debugger = false;
        state.debugger_has_left = true;
        state.enabled = state.enabled_before_debugger;
    }
    for (struct sb_instance *each = state.instances; each; each = each->next_controlled)
        sb_reset_breakpoints(each);
    sb_apply_debugger_control(&state);
    sb_resume_all(&state, SB_RESUMED_BY_DETACH);
    sb_unlock(&lock);
}

static void tend(struct sb_device *device, void *wants_ticks)
{
    sb_lock(&device->lock);
    uint64_t overdue = sb_tend_pause(device);
    *(bool *)wants_ticks |= device->pause->switches.pausing || sb_is_paused(device->pause);
    sb_unlock(&device->lock);
    if (overdue >= GRACE_NANOSECONDS)
        sb_read_outside_vulkan(device);
}

static uint32_t tick(void)
{
    sb_lock(&lock);
    bool wants_ticks = false;
    sb_visit_controlled_devices(&state, tend, &wants_ticks);
    /* After a debugger, a pause may have been claimed that is not to be seen yet. */
    uint32_t idle = state.debugger_has_left ? 20 * TICK_MS : SB_NO_TICK;
    sb_unlock(&lock);
    return wants_ticks ? TICK_MS : idle;
}

static void note_courier(struct sb_device *device, void *is_busy)
{
    *(bool *)is_busy |= sb_is_courier_busy(device);
}

/* Keeps the heartbeat going meanwhile. */
static void await_couriers(void)
{
    for (;; sb_nap(), tick()) {
        bool is_busy = false;
        sb_lock(&lock);
        sb_visit_controlled_devices(&state, note_courier, &is_busy);
        sb_unlock(&lock);
        if (!is_busy)
            return;
    }
}

/* The pauses and resumes that a reply speaks of are out before it. */
static const char *answer(struct sb_arena *arena, const struct sb_request *request)
{
    await_couriers();
    sb_lock(&lock);
    const char *reply = sb_reply(arena, &state, request);
    sb_unlock(&lock);
    await_couriers();
    if (!reply)
        sb_arena_fail(arena, arena->failure);
    return reply;
}

/* A child has none of its parent's devices, and the control thread may have held the lock. */
static void forget_parent(void)
{
    lock = (struct sb_mutex){.rank = SB_RANK_DEBUGGER};
    state = (struct sb_debugger_control){0};
}

static void abandon_pausing(struct sb_instance *instance)
{
    if (!sb_try_lock(&instance->lock, SB_EXIT_PATIENCE_MS))
        return;
    for (struct sb_device *device = instance->devices; device; device = device->sibling)
        if (sb_lock_device_at_exit(device)) {
            sb_abandon_pausing(device);
            sb_unlock(&device->lock);
        }
    sb_unlock(&instance->lock);
}

/* Registered after the driver was loaded, so it runs before the driver unmaps its memory or waits
 * for its threads. */
static void let_go_at_exit(void)
{
    if (!sb_try_lock(&lock, SB_EXIT_PATIENCE_MS))
        return;
    for (struct sb_instance *each = state.instances; each && !state.is_exiting;
         each = each->next_controlled)
        abandon_pausing(each);
    state.is_exiting = true;
    sb_unlock(&lock);
}

static void inherit_breakpoints(struct sb_instance *instance, struct sb_instance *from)
{
    struct sb_breakpoints breakpoints = sb_breakpoints_of(&from->settings);
    size_t number = 0;
    for (size_t i = from->settings.breakpoints.count; i < breakpoints.count; i++) {
        unsigned owners = sb_breakpoint_state(from, i).owners;
        if (owners)
            sb_set_breakpoint(instance, breakpoints.items[i].text, owners, &number);
    }
}

void sb_join_debugger_control(struct sb_instance *instance)
{
    static const struct sb_control_handler handler = {answer, forget_debugger, tick, forget_parent};
    if (!sb_is_controlled(&instance->settings))
        return;
    sb_lock(&lock);
    if (state.instances)
        inherit_breakpoints(instance, state.instances);
    LL_APPEND2(state.instances, instance, next_controlled);
    sb_unlock(&lock);

    char fault[512];
    instance->has_control =
        sb_start_control(&handler, instance->settings.values[SB_SETTING_DEBUGGER].text, fault);
    if (*fault)
        sb_report_setting(&instance->outlets, fault);
}

void sb_leave_debugger_control(struct sb_instance *instance)
{
    if (!sb_is_controlled(&instance->settings) || instance->pid != sb_os_pid())
        return;
    if (instance->has_control)
        sb_stop_control();
    sb_lock(&lock);
    LL_DELETE2(state.instances, instance, next_controlled);
    if (!state.instances)
        state = (struct sb_debugger_control){.is_exiting = state.is_exiting};
    sb_unlock(&lock);
}

void sb_control_new_device(struct sb_device *device)
{
    if (!device->control_block)
        return;
    /* For each device: a driver may register its own handler as late as this. */
    (void)atexit(let_go_at_exit);
    sb_lock(&lock);
    sb_apply_to_device(device, &state);
    sb_unlock(&lock);
    sb_wake_control();
}
