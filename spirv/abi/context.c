#include "spirv/abi/context.h"

#include <stdatomic.h>

/* Keeps the host's words and the device's out of each other's cache lines. */
#define CACHE_LINE_WORDS 32

#define HEADER_WORDS (SB_PART_COUNT * SB_ADDRESS_WORDS)

struct sb_context_layout sb_start_layout(size_t sites)
{
    uint64_t counters =
        ((size_t)HEADER_WORDS + sites + CACHE_LINE_WORDS - 1) / CACHE_LINE_WORDS * CACHE_LINE_WORDS;
    return (struct sb_context_layout){.counters = (uint32_t)counters,
                                      .counter_words =
                                          counters + (uint64_t)sites * SB_COUNTER_WORDS};
}

struct sb_channel sb_add_channel(struct sb_context_layout *layout, uint32_t slots,
                                 uint32_t payload_words)
{
    struct sb_channel channel = {.site = layout->sites,
                                 .window = HEADER_WORDS + layout->sites,
                                 .counter = layout->counters + layout->sites * SB_COUNTER_WORDS,
                                 .records = (uint32_t)layout->ring_words,
                                 .record_words = SB_RECORD_PAYLOAD + payload_words,
                                 .slots = slots};
    layout->sites++;
    layout->ring_words += (uint64_t)slots * channel.record_words;
    return channel;
}

void sb_write_header(volatile uint32_t *counters, const uint64_t addresses[SB_PART_COUNT])
{
    for (size_t part = 0; part < SB_PART_COUNT; part++)
        for (size_t half = 0; half < SB_ADDRESS_WORDS; half++)
            counters[part * SB_ADDRESS_WORDS + half] = (uint32_t)(addresses[part] >> 32 * half);
}

bool sb_header_stands(const volatile uint32_t *counters, const uint64_t addresses[SB_PART_COUNT])
{
    uint32_t written[HEADER_WORDS];
    sb_write_header(written, addresses);
    for (size_t i = 0; i < SB_COUNT(written); i++)
        if (counters[i] != written[i])
            return false;
    return true;
}

bool sb_context_is_untouched(const struct sb_channel *channel, const volatile uint32_t *rings,
                             const struct sb_site_reader *reader)
{
    return channel->slots && !reader->counted && !rings[channel->records + SB_RECORD_CHECKSUM];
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

static uint32_t mix(uint32_t checksum, uint32_t word)
{
    return (checksum ^ checksum >> SB_CHECKSUM_SHIFT ^ word) * SB_CHECKSUM_FACTOR;
}

uint32_t sb_invocation_key(const uint32_t *ids, size_t count)
{
    uint32_t key = SB_CHECKSUM_SEED;
    for (size_t i = 0; i < count; i++)
        key = mix(key, ids[i]);
    return key | SB_CHECKSUM_MARK;
}

/* NULL unless the slot holds the whole record of that ticket. */
static const uint32_t *copy_payload(struct sb_arena *arena, const struct sb_channel *channel,
                                    const volatile uint32_t *rings, uint32_t ticket)
{
    const volatile uint32_t *record =
        &rings[channel->records + ticket % channel->slots * channel->record_words];
    uint32_t *copy = sb_alloc(arena, channel->record_words, sizeof *copy);
    uint32_t checksum = ticket ^ SB_CHECKSUM_SEED;
    for (uint32_t i = SB_RECORD_PAYLOAD; i < channel->record_words; i++) {
        copy[i] = record[i];
        checksum = mix(checksum, copy[i]);
    }
    return record[SB_RECORD_CHECKSUM] == (checksum | SB_CHECKSUM_MARK) ? copy + SB_RECORD_PAYLOAD
                                                                       : NULL;
}

struct sb_harvest sb_context_peek(struct sb_arena *arena, const struct sb_channel *channel,
                                  const volatile uint32_t *counters, const volatile uint32_t *rings,
                                  struct sb_site_reader reader, uint64_t hits)
{
    atomic_thread_fence(memory_order_acquire);
    struct sb_harvest harvest = {.reader.counted = reader.counted + hits};
    uint32_t issued = counters[channel->counter + SB_COUNTER_TICKETS] - reader.window;
    for (uint32_t i = 0; i < issued && i < channel->slots && harvest.payloads.count < hits; i++) {
        const uint32_t *payload = copy_payload(arena, channel, rings, reader.window + i);
        if (payload) {
            SB_PUSH(arena, harvest.payloads, payload);
            harvest.reader.window = reader.window + i + 1;
        }
    }
    /* Otherwise the tickets that remain are hits under way, whose records the next read finds. */
    if (issued >= channel->slots || !harvest.payloads.count)
        harvest.reader.window = reader.window + issued;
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
