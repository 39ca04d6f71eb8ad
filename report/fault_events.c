#include "report/faults.h"

#include "spirv/sites/planner.h"

static void add_faults(const struct sb_explainer *explainer, const struct sb_plan *plan,
                       struct sb_hit hit, const uint32_t *key, const uint32_t *const *payloads,
                       struct sb_events *events)
{
    struct sb_arena *arena = explainer->arena;
    struct sb_faults faults = sb_explain_key(explainer, key);
    SB_EACH (fault, faults) {
        const struct sb_location *at = fault->origin ? fault->origin : fault->escape;
        at = at ? at
             : fault->candidate_count
                 ? *fault->candidates
                 : explainer->locate(
                       explainer, sb_definition(&explainer->shader->module, plan->entry->function));
        hit.kind = &sb_fault_kinds[fault->check];
        hit.fault = fault;
        hit.position = at->position;
        hit.word = at->word;
        hit.source = at->source;
        hit.excerpt = at->excerpt;
        hit.source_from_disk = at->source_from_disk;
        hit.listing = (struct sb_texts){at->listing.items, at->listing.count};
        hit.samples.items = sb_alloc(arena, hit.samples.count, sizeof *hit.samples.items);
        for (size_t i = 0; i < hit.samples.count; i++) {
            struct sb_sample *sample = &hit.samples.items[i];
            *sample = at->callers;
            sample->invocation = sb_decode_invocation(arena, plan->stage, payloads[i]);
            sb_decode_operands(explainer, fault, payloads[i] + sb_invocation_words(plan->stage),
                               sample);
        }
        if (hit.samples.count)
            sb_doubt_origin(explainer, fault, hit.samples.items);
        SB_PUSH(arena, *events, (struct sb_event){SB_EVENT_CATCH, .hit = hit});
    }
}

struct sb_events sb_fault_events(const struct sb_explainer *explainer, const struct sb_plan *plan,
                                 const struct sb_hit *hit, const uint32_t key[SB_KEY_WORDS],
                                 const uint32_t *const *payloads)
{
    struct sb_events events = {0};
    uint32_t ids = sb_invocation_words(plan->stage);
    add_faults(explainer, plan, *hit, key, payloads, &events);
    if (events.count)
        return events;
    struct sb_hit one = *hit;
    one.count = one.samples.count = 1;
    for (size_t i = 0; i < hit->samples.count; i++)
        add_faults(explainer, plan, one, payloads[i] + ids, payloads + i, &events);
    struct sb_event dropped = {SB_EVENT_DROPPED, .hit = *hit};
    dropped.hit.count -= hit->samples.count < hit->count ? hit->samples.count : hit->count;
    dropped.hit.samples.count = 0;
    if (dropped.hit.count || !events.count)
        SB_PUSH(explainer->arena, events, dropped);
    return events;
}
