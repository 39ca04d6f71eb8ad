/* Turns a plan into one that is pushed an address, mostly to count hits for each command; see enum
 * sb_command_word. */
#include "spirv/abi/push_block.h"
#include "spirv/sites/plan.h"

/* How many commands get their samples of a break between two reads, if the ring stays this small.
 * Further commands still get their exact counts. */
#define SAMPLED_COMMANDS 32
#define MAX_RING_BYTES ((size_t)64 << 10)

static uint32_t slots_for(const struct sb_planned_site *site)
{
    const struct sb_channel *channel = &site->channel;
    if (site->kind->prints || !channel->slots)
        return channel->slots;
    size_t share_bytes =
        sizeof(uint32_t) * channel->slots * (channel->record_words + SB_ADDRESS_WORDS);
    size_t commands = MAX_RING_BYTES / share_bytes;
    if (commands > SAMPLED_COMMANDS)
        commands = SAMPLED_COMMANDS;
    return channel->slots * (commands ? (uint32_t)commands : 1);
}

static struct sb_channel add_channel(struct sb_context_layout *layout, const struct sb_plan *plan,
                                     const struct sb_planned_site *site)
{
    return sb_add_channel(layout, slots_for(site), sb_payload_words(plan, site) + SB_ADDRESS_WORDS,
                          SB_COUNTER_TICKETS);
}

const char *sb_count_by_command(struct sb_plan *plan, uint32_t push_offset, uint32_t first_word,
                                bool is_split)
{
    struct sb_command_counting counting = {true, is_split, .first_word = first_word};
    struct sb_pushed_address pushed = {.offset = push_offset};
    const char *obstacle = sb_find_push_block(plan->stacks->flow, push_offset, &pushed.block);
    if (obstacle)
        return obstacle;
    uint64_t counter_words = plan->sites.count * SB_COMMAND_WORDS;
    struct sb_context_layout trial = sb_start_plan_layout(plan);
    SB_EACH (site, plan->sites)
        add_channel(&trial, plan, site);
    if ((trial.ring_words + counter_words) * sizeof(uint32_t) > SB_MAX_CONTEXT_BYTES)
        return "a shader's records would take more than 64 MiB";

    plan->layout = sb_start_plan_layout(plan);
    SB_EACH (site, plan->sites) {
        if (!site->kind->prints)
            counting.samples = site->channel.slots;
        site->channel = add_channel(&plan->layout, plan, site);
    }
    sb_finish_plan_layout(plan);
    counting.own_word = (uint32_t)plan->layout.ring_words;
    plan->layout.ring_words += counter_words;
    plan->by_command = counting;
    plan->pushed = pushed;
    return NULL;
}

const char *sb_read_header_from_table(struct sb_plan *plan, uint32_t push_offset, uint32_t row)
{
    struct sb_pushed_address pushed = {push_offset, .row = row};
    const char *obstacle = sb_find_push_block(plan->stacks->flow, push_offset, &pushed.block);
    if (!obstacle)
        plan->pushed = pushed;
    return obstacle;
}
