#include "layer/hits/pause.h"

#include "layer/commands/queues.h"
#include "os/os.h"
#include "spirv/abi/control_block.h"

#define CPU_TIMEOUT_MS 60000
/* Windows resets a GPU after 2 s, and Linux's i915 after 640 ms if other work is waiting. */
#define DISCRETE_TIMEOUT_MS 500
/* Mali and Adreno are reset after 500 ms, and the rest of the submission needs its share. */
#define INTEGRATED_TIMEOUT_MS 100
/* A longer timeout is taken to be for a GPU that has no watchdog. */
#define LONGEST_WATCHDOG_MS 10000
/* A shader has no clock, so its own bound is rounds for each millisecond of the timeout. A GPU's
 * round is taken to last at most 4 microseconds, which is two reads across the bus. */
#define CPU_ROUNDS_PER_MS 50000
#define GPU_ROUNDS_PER_MS 250
#define NANOSECONDS_PER_MS 1000000

static volatile uint32_t *control_block_of(const struct sb_device *device)
{
    return device->control_block->words;
}

static uint32_t default_timeout_ms(VkPhysicalDeviceType type)
{
    if (type == VK_PHYSICAL_DEVICE_TYPE_CPU)
        return CPU_TIMEOUT_MS;
    return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? DISCRETE_TIMEOUT_MS
                                                        : INTEGRATED_TIMEOUT_MS;
}

bool sb_start_pausing(struct sb_device *device, const struct sb_physical_device *physical)
{
    const struct sb_settings *settings = &device->instance->settings;
    struct sb_pause *pause = device->pause;
    if (!sb_is_controlled(settings) || !sb_can_report(device))
        return true;
    device->control_block = sb_allocate_local(device, SB_CONTROL_COUNT * sizeof(uint32_t));
    if (!device->control_block)
        return false;

    bool is_cpu = physical->properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    uint32_t given = sb_setting(settings, SB_SETTING_PAUSE_TIMEOUT);
    pause->timeout_ms = given ? given : default_timeout_ms(physical->properties.deviceType);
    pause->shares_timeout = !is_cpu && pause->timeout_ms <= LONGEST_WATCHDOG_MS;
    pause->cannot_wait = device->traits.limits_loops;
    pause->epoch = 1;
    uint64_t rounds =
        (uint64_t)pause->timeout_ms * (is_cpu ? CPU_ROUNDS_PER_MS : GPU_ROUNDS_PER_MS);
    control_block_of(device)[SB_CONTROL_PATIENCE] =
        rounds < UINT32_MAX ? (uint32_t)rounds : UINT32_MAX;
    return true;
}

static void forget(struct sb_pause *pause)
{
    sb_arena_free(&pause->arena);
    sb_release_code(pause->code);
    pause->stage = pause->line = NULL;
    pause->position = (struct sb_position){0};
    pause->code = NULL;
}

void sb_stop_pausing(struct sb_device *device)
{
    forget(device->pause);
    sb_release_allocation(device, device->control_block);
}

/* The number of the last pause that has ended. */
static uint32_t released(const struct sb_pause *pause)
{
    return pause->number - sb_is_paused(pause);
}

bool sb_can_pause(const struct sb_device *device)
{
    const struct sb_pause *pause = device->pause;
    /* Saying once that it cannot wait is enough, but a debugger can show each snapshot. */
    return device->control_block && !pause->is_broken &&
           (!pause->cannot_wait || !released(pause) || pause->switches.has_debugger);
}

static void publish(struct sb_device *device)
{
    const struct sb_pause *pause = device->pause;
    volatile uint32_t *control_block = control_block_of(device);
    bool may_pause = pause->switches.pausing && sb_can_pause(device) &&
                     pause->epoch_state != SB_EPOCH_SPENT && !pause->awaits_continue;
    control_block[SB_CONTROL_EPOCH] = may_pause ? pause->epoch : 0;
    control_block[SB_CONTROL_FOLLOWED] = pause->switches.has_debugger ? pause->invocation : 0;
    /* A shader that either of these lets go may reach a site at once. The fences also empty the
     * buffers of write-combined memory. */
    atomic_thread_fence(memory_order_seq_cst);
    control_block[SB_CONTROL_ENABLED] = pause->switches.enabled;
    control_block[SB_CONTROL_RELEASED] = released(pause);
    atomic_thread_fence(memory_order_seq_cst);
}

void sb_set_switches(struct sb_device *device, struct sb_switches switches)
{
    device->pause->switches = switches;
    if (device->control_block)
        publish(device);
}

void sb_mute_breakpoint(struct sb_device *device, size_t number, bool muted)
{
    if (device->control_block)
        control_block_of(device)[SB_CONTROL_MUTED + number] = muted;
}

static void look_for_pause(struct sb_device *device)
{
    struct sb_pause *pause = device->pause;
    if (!device->control_block || sb_is_paused(pause) ||
        control_block_of(device)[SB_CONTROL_WAITING] != released(pause) + 1)
        return;
    atomic_thread_fence(memory_order_acquire);
    pause->state = SB_PAUSE_SEEN;
    pause->number++;
    pause->seen_at = sb_os_nanoseconds();
    if (!pause->shares_timeout || pause->epoch_state == SB_EPOCH_FRESH)
        pause->deadline = pause->seen_at + (uint64_t)pause->timeout_ms * NANOSECONDS_PER_MS;
    /* It was claimed just as the debugger left. */
    pause->request = pause->switches.pausing ? SB_NOT_RESUMED : SB_RESUMED_BY_DETACH;
}

bool sb_request_resume(struct sb_device *device, enum sb_resume_reason reason)
{
    struct sb_pause *pause = device->pause;
    if (!device->control_block)
        return false;
    look_for_pause(device);
    pause->request = reason;
    pause->awaits_continue = false;
    publish(device);
    return sb_is_paused(pause);
}

void sb_abandon_pausing(struct sb_device *device)
{
    struct sb_pause *pause = device->pause;
    if (!device->control_block)
        return;
    look_for_pause(device);
    pause->is_broken = true;
    publish(device);
    /* Not as a change of state, so that a last readback still finds the hit. */
    control_block_of(device)[SB_CONTROL_RELEASED] = released(pause) + 1;
}

static enum sb_resume_reason reason_to_resume(const struct sb_device *device)
{
    const struct sb_pause *pause = device->pause;
    if (!sb_is_paused(pause))
        return SB_NOT_RESUMED;
    if (pause->cannot_wait)
        return SB_RESUMED_AT_ONCE;
    if (control_block_of(device)[SB_CONTROL_CUT_SHORT] == pause->number || device->lost)
        return SB_RESUMED_BY_DRIVER;
    if (control_block_of(device)[SB_CONTROL_STALLED] == pause->number)
        return SB_RESUMED_BY_STALL;
    if (pause->request)
        return pause->request;
    return sb_os_nanoseconds() >= pause->deadline ? SB_RESUMED_BY_TIMEOUT : SB_NOT_RESUMED;
}

uint64_t sb_tend_pause(struct sb_device *device)
{
    struct sb_pause *pause = device->pause;
    look_for_pause(device);
    if (!sb_is_paused(pause))
        return 0;
    uint64_t now = sb_os_nanoseconds();
    control_block_of(device)[SB_CONTROL_HEARTBEAT] = (uint32_t)(now / NANOSECONDS_PER_MS);
    atomic_thread_fence(memory_order_seq_cst);
    if (pause->state == SB_PAUSE_TAKEN && !reason_to_resume(device))
        pause->due_since = 0;
    else if (!pause->due_since)
        pause->due_since = now;
    return pause->due_since ? now - pause->due_since : 0;
}

static struct sb_paused find_watch(const struct sb_device *device)
{
    const volatile uint32_t *control_block = control_block_of(device);
    VkDeviceAddress address = control_block[SB_CONTROL_CONTEXT_LOW] |
                              (VkDeviceAddress)control_block[SB_CONTROL_CONTEXT_HIGH] << 32;
    uint32_t site = control_block[SB_CONTROL_SITE];
    for (struct sb_pipeline *pipeline = device->watches->list; pipeline; pipeline = pipeline->next)
        for (struct sb_watch *watch = pipeline->watches; watch; watch = watch->next)
            if (watch->context->address == address && site < watch->plan.sites.count &&
                !watch->plan.sites.items[site].kind->prints)
                return (struct sb_paused){pipeline, watch, .site = site};
    return (struct sb_paused){0};
}

struct sb_paused sb_find_paused(struct sb_arena *arena, struct sb_device *device)
{
    look_for_pause(device);
    if (device->pause->state != SB_PAUSE_SEEN)
        return (struct sb_paused){0};
    struct sb_paused paused = find_watch(device);
    if (!paused.watch) {
        /* The layer has lost track of the pipeline, so nobody would know of this pause. */
        device->pause->deadline = 0;
        return paused;
    }
    struct sb_channel channel = paused.watch->plan.control.paused;
    channel.payload_words = paused.watch->plan.sites.items[paused.site].channel.payload_words;
    paused.harvest = sb_context_peek(arena, &channel, paused.watch->context->words,
                                     paused.watch->rings->words, paused.watch->paused_reader, 1);
    return paused;
}

static bool may_run(const struct sb_batch *batch, const struct sb_pipeline *pipeline)
{
    SB_EACH (work, batch->works) {
        if (work->recording->selects_pipelines && pipeline->is_selectable)
            return true;
        SB_EACH (use, work->recording->uses)
            if (sb_runs_watches_of(use->pipeline, pipeline))
                return true;
    }
    return false;
}

/* As late as can be: a batch that has finished during the pause is not the one that waits. */
static void mark_batches(struct sb_device *device)
{
    const struct sb_pipeline *pipeline = find_watch(device).pipeline;
    for (struct sb_queue *queue = device->queues->list; pipeline && queue; queue = queue->next) {
        struct sb_batch *batch = queue->batches;
        while (batch && (batch->progress == SB_DONE || !may_run(batch, pipeline)))
            batch = batch->next;
        if (batch)
            batch->may_have_paused = true;
    }
}

struct remembering {
    struct sb_device *device;
    const struct sb_event *event;
    struct sb_arena scratch;
    const char *line;
};

static void remember(void *context)
{
    const struct remembering *job = context;
    struct sb_pause *pause = job->device->pause;
    const struct sb_hit *hit = &job->event->hit;
    pause->stage = hit->stage->name;
    pause->position =
        (struct sb_position){sb_copy_string(&pause->arena, hit->position.file), hit->position.line,
                             .function = sb_copy_string(&pause->arena, hit->position.function)};
}

static void make_line(void *context)
{
    struct remembering *job = context;
    job->line = sb_debugger_line(&job->scratch, &job->device->instance->outlets,
                                 sb_now(job->device), job->event);
}

static void keep_line(void *context)
{
    const struct remembering *job = context;
    job->device->pause->line = sb_copy_string(&job->device->pause->arena, job->line);
}

void sb_keep_pause_line(struct sb_device *device, const struct sb_event *event)
{
    struct remembering job = {device, .event = event};
    sb_arena_run(&job.scratch, make_line, &job);
    sb_lock(&device->lock);
    if (device->pause->number == event->hit.pause.number)
        sb_arena_run(&device->pause->arena, keep_line, &job);
    sb_unlock(&device->lock);
    sb_arena_free(&job.scratch);
}

void sb_take_paused(struct sb_device *device, const struct sb_paused *paused,
                    const struct sb_event *event)
{
    struct sb_pause *pause = device->pause;
    struct sb_watch *watch = paused->watch;
    sb_context_take(&watch->plan.control.paused, watch->context->words, &watch->paused_reader,
                    &paused->harvest);
    pause->state = SB_PAUSE_TAKEN;
    pause->invocation = paused->harvest.payloads.count
                            ? sb_invocation_key(*paused->harvest.payloads.items,
                                                sb_invocation_words(watch->plan.stage))
                            : 0;
    pause->due_since = 0;
    if (pause->epoch_state == SB_EPOCH_FRESH)
        pause->epoch_state = SB_EPOCH_USED;
    forget(pause);
    pause->code = sb_retain_code(watch->code);
    sb_arena_run(&pause->arena, remember, &(struct remembering){device, .event = event});
}

struct sb_resume_event sb_resume_if_due(struct sb_device *device)
{
    struct sb_pause *pause = device->pause;
    enum sb_resume_reason reason = reason_to_resume(device);
    if (!reason)
        return (struct sb_resume_event){0};
    bool ran_out = reason != SB_RESUMED_BY_CONTINUE && reason != SB_RESUMED_BY_DETACH;
    if (ran_out)
        pause->epoch_state = SB_EPOCH_SPENT;
    pause->awaits_continue = ran_out && pause->switches.has_debugger && !pause->request;
    /* A record that was not taken would pass for the next pause's. */
    pause->is_broken |= reason == SB_RESUMED_BY_DRIVER || pause->state != SB_PAUSE_TAKEN;
    mark_batches(device);
    pause->state = SB_PAUSE_NONE;
    pause->resumed_at = sb_os_nanoseconds();
    pause->due_since = 0;
    publish(device);
    return (struct sb_resume_event){reason, pause->number, pause->timeout_ms};
}

void sb_end_epoch_if_due(struct sb_device *device)
{
    struct sb_pause *pause = device->pause;
    if (pause->epoch_state == SB_EPOCH_FRESH || sb_is_paused(pause))
        return;
    for (const struct sb_queue *queue = device->queues->list; queue; queue = queue->next)
        for (const struct sb_batch *batch = queue->batches; batch; batch = batch->next)
            if (batch->may_have_paused)
                return;
    pause->epoch = pause->epoch % UINT32_MAX + 1;
    pause->epoch_state = SB_EPOCH_FRESH;
    publish(device);
}
