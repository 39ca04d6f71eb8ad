#include "spirv/abi/context.h"

#include <stdatomic.h>

/* Keeps the host's words and the device's out of each other's cache lines. */
#define CACHE_LINE_WORDS 32

struct sb_context_layout sb_start_layout(size_t sites)
{
    uint64_t counters = (SB_HEADER_WORDS_OF_CONTEXT + sites + CACHE_LINE_WORDS - 1) /
                        CACHE_LINE_WORDS * CACHE_LINE_WORDS;
    return (struct sb_context_layout){.counters = (uint32_t)counters,
                                      .counter_words =
                                          counters + (uint64_t)sites * SB_COUNTER_WORDS};
}

struct sb_channel sb_add_channel(struct sb_context_layout *layout, uint32_t slots,
                                 uint32_t payload_words, enum sb_counter_word tickets)
{
    uint32_t vectors = (payload_words + SB_VECTOR_PAYLOAD - 1) / SB_VECTOR_PAYLOAD;
    struct sb_channel channel = {.site = layout->sites,
                                 .window = (uint32_t)SB_HEADER_WORDS_OF_CONTEXT + layout->sites,
                                 .counter = layout->counters + layout->sites * SB_COUNTER_WORDS,
                                 .records = (uint32_t)layout->ring_words,
                                 .payload_words = payload_words,
                                 .record_words = vectors * SB_VECTOR_WORDS,
                                 .slots = slots};
    channel.tickets = channel.counter + tickets;
    layout->sites++;
    layout->ring_words += (uint64_t)slots * channel.record_words;
    return channel;
}

bool sb_channel_fits(const struct sb_channel *channel, size_t counter_words, size_t ring_words)
{
    uint64_t payload = (uint64_t)channel->record_words / SB_VECTOR_WORDS * SB_VECTOR_PAYLOAD;
    return channel->window < counter_words && channel->tickets < counter_words &&
           channel->payload_words && channel->payload_words <= payload &&
           channel->records + (uint64_t)channel->slots * channel->record_words <= ring_words;
}

void sb_write_header(volatile uint32_t *counters, const uint64_t addresses[SB_PART_COUNT])
{
    for (size_t part = 0; part < SB_PART_COUNT; part++)
        for (size_t half = 0; half < SB_ADDRESS_WORDS; half++)
            counters[part * SB_ADDRESS_WORDS + half] = (uint32_t)(addresses[part] >> 32 * half);
}

bool sb_header_stands(const volatile uint32_t *counters, const uint64_t addresses[SB_PART_COUNT])
{
    uint32_t written[SB_HEADER_WORDS_OF_CONTEXT];
    sb_write_header(written, addresses);
    for (size_t i = 0; i < SB_COUNT(written); i++)
        if (counters[i] != written[i])
            return false;
    return true;
}

bool sb_context_is_untouched(const struct sb_channel *channel, const volatile uint32_t *rings,
                             const struct sb_site_reader *reader)
{
    return channel->slots && !reader->counted &&
           !rings[channel->records + channel->record_words - 1];
}

uint64_t sb_context_new_hits(const struct sb_channel *channel, const volatile uint32_t *counters,
                             const struct sb_site_reader *reader)
{
    const volatile uint32_t *counter = &counters[channel->counter];
    /* The carry is written after the low word and read before it, so a race can only read low. */
    uint64_t total = (uint64_t)counter[SB_COUNTER_HIGH] << 32;
    atomic_thread_fence(memory_order_acquire);
    total |= counter[SB_COUNTER_LOW];
    return total > reader->counted ? total - reader->counted : 0;
}

uint32_t sb_invocation_key(const uint32_t *ids, size_t count)
{
    uint32_t key = SB_KEY_SEED;
    for (size_t i = 0; i < count; i++)
        key = (key ^ key >> SB_KEY_SHIFT ^ ids[i]) * SB_KEY_FACTOR;
    return key | SB_KEY_MARK;
}

static const volatile uint32_t *slot_of(const struct sb_channel *channel,
                                        const volatile uint32_t *rings, uint32_t ticket)
{
    return &rings[channel->records + ticket % channel->slots * channel->record_words];
}

static bool holds_record(const struct sb_channel *channel, const volatile uint32_t *rings,
                         uint32_t ticket)
{
    const volatile uint32_t *record = slot_of(channel, rings, ticket);
    for (uint32_t word = 0; word < channel->payload_words; word += SB_VECTOR_PAYLOAD)
        if (record[word / SB_VECTOR_PAYLOAD * SB_VECTOR_WORDS + SB_VECTOR_PAYLOAD] !=
            (ticket ^ SB_TAG_MASK))
            return false;
    atomic_thread_fence(memory_order_acquire);
    return true;
}

/* NULL unless the slot holds the whole record of that ticket. It stays until the window moves. */
static const uint32_t *copy_payload(struct sb_arena *arena, const struct sb_channel *channel,
                                    const volatile uint32_t *rings, uint32_t ticket)
{
    if (!holds_record(channel, rings, ticket))
        return NULL;
    const volatile uint32_t *record = slot_of(channel, rings, ticket);
    uint32_t *copy = sb_alloc(arena, channel->payload_words, sizeof *copy);
    for (uint32_t i = 0; i < channel->payload_words; i++)
        copy[i] = record[i / SB_VECTOR_PAYLOAD * SB_VECTOR_WORDS + i % SB_VECTOR_PAYLOAD];
    return copy;
}

uint64_t sb_context_settled_hits(const struct sb_channel *channel, const volatile uint32_t *rings,
                                 const struct sb_site_reader *reader, uint64_t hits)
{
    if (!sb_count_is_ticket(channel) || hits > channel->slots)
        return hits;
    uint32_t settled = 0;
    while (settled < hits && holds_record(channel, rings, reader->window + settled))
        settled++;
    return settled;
}

struct sb_harvest sb_context_peek(struct sb_arena *arena, const struct sb_channel *channel,
                                  const volatile uint32_t *counters, const volatile uint32_t *rings,
                                  struct sb_site_reader reader, uint64_t hits)
{
    atomic_thread_fence(memory_order_acquire);
    struct sb_harvest harvest = {.reader.counted = reader.counted + hits};
    uint64_t issued =
        sb_count_is_ticket(channel) ? hits : counters[channel->tickets] - reader.window;
    for (uint32_t i = 0; i < issued && i < channel->slots && harvest.payloads.count < hits; i++) {
        const uint32_t *payload = copy_payload(arena, channel, rings, reader.window + i);
        if (payload) {
            SB_PUSH(arena, harvest.payloads, payload);
            harvest.reader.window = reader.window + i + 1;
        }
    }
    /* Otherwise the tickets that remain are hits under way, whose records the next read finds. */
    if (issued >= channel->slots || !harvest.payloads.count || sb_count_is_ticket(channel))
        harvest.reader.window = reader.window + (uint32_t)issued;
    return harvest;
}

struct sb_harvest sb_context_salvage(struct sb_arena *arena, const struct sb_channel *channel,
                                     const volatile uint32_t *rings, struct sb_site_reader reader)
{
    atomic_thread_fence(memory_order_acquire);
    struct sb_harvest harvest = {.reader = reader};
    for (uint32_t i = 0; i < channel->slots; i++) {
        const uint32_t *payload = copy_payload(arena, channel, rings, reader.window + i);
        if (payload) {
            SB_PUSH(arena, harvest.payloads, payload);
            harvest.reader.window = reader.window + i + 1;
            harvest.reader.counted++;
        }
    }
    return harvest;
}

void sb_context_take(const struct sb_channel *channel, volatile uint32_t *counters,
                     struct sb_site_reader *reader, const struct sb_harvest *harvest)
{
    *reader = harvest->reader;
    atomic_thread_fence(memory_order_release);
    counters[channel->window] = reader->window;
}
