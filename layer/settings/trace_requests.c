#include "layer/settings/trace_requests.h"

#include "base/strings.h"

#define FULL "64 different traces have been asked for, which is the limit"

static struct sb_trace_requests *requests_of(struct sb_settings *settings)
{
    if (!settings->traces) {
        settings->traces = sb_alloc(&settings->arena, 1, sizeof *settings->traces);
        settings->traces->lock.rank = SB_RANK_TRACE_REQUESTS;
    }
    return settings->traces;
}

static uint32_t find(const struct sb_trace_requests *requests, const char *text, bool needs_hit)
{
    uint32_t number = 0;
    while (number < requests->count && (requests->items[number].needs_hit != needs_hit ||
                                        strcmp(requests->items[number].text, text) != 0))
        number++;
    return number;
}

static const char *add(struct sb_arena *arena, struct sb_trace_requests *requests, const char *text,
                       bool needs_hit)
{
    uint32_t number = find(requests, text, needs_hit);
    if (number == SB_MAX_TRACE_REQUESTS)
        return FULL;
    if (number == requests->count) {
        const char *fault = sb_parse_trace_request(arena, text, &requests->items[number]);
        if (fault)
            return fault;
        requests->items[number].needs_hit = needs_hit;
        requests->count++;
    }
    requests->wanted |= UINT64_C(1) << number;
    return NULL;
}

const char *sb_parse_trace_item(struct sb_settings *settings, const char *text)
{
    struct sb_trace_requests *requests = requests_of(settings);
    if (!sb_equal_in_any_case(text, SB_TRACE_HITS))
        return add(&settings->arena, requests, text, false);
    settings->traces_hits = true;
    return NULL;
}

void sb_finish_trace_requests(struct sb_settings *settings)
{
    if (sb_is_controlled(settings))
        requests_of(settings);
    /* Each command has its own samples, and a pixel's history names each draw. */
    if (settings->traces && settings->traces->count)
        settings->values[SB_SETTING_ATTRIBUTION].number = SB_BY_COMMAND;
}

void sb_free_trace_requests(struct sb_settings *settings)
{
    if (settings->traces)
        sb_arena_free(&settings->traces->arena);
}

struct change {
    struct sb_trace_requests *requests;
    const char *text, *fault;
    bool needs_hit;
    uint32_t number;
};

static bool run_change(struct change *change, void (*job)(void *))
{
    sb_lock(&change->requests->lock);
    bool is_done = sb_arena_run(&change->requests->arena, job, change);
    sb_unlock(&change->requests->lock);
    return is_done;
}

static void add_later(void *context)
{
    struct change *change = context;
    change->fault =
        add(&change->requests->arena, change->requests, change->text, change->needs_hit);
}

const char *sb_add_trace_request(const struct sb_settings *settings, const char *text,
                                 bool needs_hit)
{
    struct change change = {settings->traces, text, .needs_hit = needs_hit};
    return run_change(&change, add_later) ? change.fault : "there is no memory for another trace";
}

bool sb_drop_trace_request(const struct sb_settings *settings, const char *text)
{
    uint32_t number = find(settings->traces, text, false);
    uint64_t bit = number < settings->traces->count ? UINT64_C(1) << number : 0;
    return atomic_fetch_and(&settings->traces->wanted, ~bit) & bit;
}

static void keep_remark(void *context)
{
    const struct change *change = context;
    if (!change->requests->remarks[change->number])
        change->requests->remarks[change->number] =
            sb_copy_string(&change->requests->arena, change->text);
}

void sb_remark_on_trace_request(const struct sb_settings *settings, uint32_t number,
                                const char *remark)
{
    run_change(&(struct change){settings->traces, remark, .number = number}, keep_remark);
}
