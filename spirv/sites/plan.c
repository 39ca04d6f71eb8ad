#include "spirv/sites/plan.h"

struct sb_context_layout sb_start_plan_layout(const struct sb_plan *plan)
{
    return sb_start_layout(plan->sites.count + plan->control.can_pause);
}

void sb_finish_plan_layout(struct sb_plan *plan)
{
    if (plan->tracing.is_on) {
        plan->tracing.pool_word = (uint32_t)plan->layout.counter_words;
        plan->layout.counter_words += SB_ADDRESS_WORDS;
    }
    if (plan->checks.tallies) {
        plan->checks.ranges = (uint32_t)plan->layout.counter_words;
        plan->checks.keys = plan->checks.ranges + SB_ADDRESS_WORDS;
        plan->layout.counter_words =
            plan->checks.keys + (uint64_t)plan->checks.tallies * SB_KEY_WORDS;
    }
    if (plan->coverage.probes.count) {
        plan->coverage.bits = (uint32_t)plan->layout.counter_words;
        plan->coverage.signal = (uint32_t)plan->layout.ring_words;
        plan->layout.counter_words += sb_coverage_words(&plan->coverage) + 1;
        plan->layout.ring_words += SB_VECTOR_WORDS; /* later records stay aligned */
    }
    if (!plan->control.can_pause)
        return;
    uint32_t longest = sb_invocation_words(plan->stage);
    SB_EACH (site, sb_placed_sites(plan))
        if (site->channel.payload_words > longest)
            longest = site->channel.payload_words;
    plan->control.paused = sb_add_channel(&plan->layout, 1, longest, SB_COUNTER_TICKETS);
    plan->control.epochs = (uint32_t)plan->layout.counter_words;
    plan->layout.counter_words += plan->sites.count;
}

struct sb_sample sb_decode(struct sb_arena *arena, const struct sb_plan *plan,
                           const struct sb_planned_site *site, const uint32_t *payload)
{
    struct sb_sample sample =
        sb_decode_payload(arena, plan->stage, site->kind->prints, &site->callee, payload);
    const uint32_t *words = payload + sb_invocation_words(plan->stage);
    sample.shown = sb_decode_extras(arena, site->shown.list, words + site->shown.first_word);
    sample.globals = sb_decode_extras(arena, site->globals.list, words + site->globals.first_word);
    sample.omitted_globals = site->globals.omitted;
    return sample;
}
