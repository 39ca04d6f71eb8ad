#include "spirv/context.h"

#include <stdatomic.h>

/* Keeps the host's words and the device's out of each other's cache lines. */
#define CACHE_LINE_WORDS 32

bool sb_context_layout(const struct sb_stage *stage, size_t sites, uint32_t samples,
                       struct sb_context_layout *layout)
{
    uint32_t record_words = SB_RECORD_PAYLOAD + sb_invocation_words(stage);
    uint64_t counters = (sites + CACHE_LINE_WORDS - 1) / CACHE_LINE_WORDS * CACHE_LINE_WORDS;
    uint64_t records = counters + (uint64_t)sites * SB_COUNTER_WORDS;
    uint64_t total = records + (uint64_t)sites * samples * record_words;
    *layout = (struct sb_context_layout){samples, record_words, (uint32_t)counters,
                                         (uint32_t)records, (uint32_t)total};
    return total * sizeof(uint32_t) <= SB_MAX_CONTEXT_BYTES;
}

uint64_t sb_context_new_hits(const struct sb_context_layout *layout, const volatile uint32_t *words,
                             uint32_t site, const struct sb_site_reader *reader)
{
    const volatile uint32_t *counter = &words[layout->counters + site * SB_COUNTER_WORDS];
    /* The carry is written after the low word and read before it, so a race can only read low. */
    uint64_t total = (uint64_t)counter[SB_COUNTER_HIGH] << 32;
    atomic_thread_fence(memory_order_acquire);
    total |= counter[SB_COUNTER_LOW];
    return total > reader->counted ? total - reader->counted : 0;
}

static bool copy_record(const struct sb_context_layout *layout, const volatile uint32_t *record,
                        uint32_t ticket, struct sb_sample *sample)
{
    uint32_t checksum = (SB_CHECKSUM_SEED ^ ticket) * SB_CHECKSUM_FACTOR;
    for (uint32_t i = 0; SB_RECORD_PAYLOAD + i < layout->record_words; i++) {
        sample->invocation[i] = record[SB_RECORD_PAYLOAD + i];
        /* The shift brings high bits down, which a product alone never does. */
        checksum = (checksum ^ checksum >> 15 ^ sample->invocation[i]) * SB_CHECKSUM_FACTOR;
    }
    return record[SB_RECORD_TICKET] == ticket && record[SB_RECORD_CHECKSUM] == checksum;
}

uint32_t sb_context_take(const struct sb_context_layout *layout, volatile uint32_t *words,
                         uint32_t site, struct sb_site_reader *reader, uint64_t hits,
                         struct sb_sample *samples)
{
    atomic_thread_fence(memory_order_acquire);
    uint32_t first = reader->window;
    uint32_t issued =
        words[layout->counters + site * SB_COUNTER_WORDS + SB_COUNTER_TICKETS] - first;
    uint32_t copied = 0;
    for (uint32_t i = 0; i < issued && i < layout->samples && copied < hits; i++) {
        uint32_t slot = site * layout->samples + (first + i) % layout->samples;
        if (copy_record(layout, &words[layout->records + slot * layout->record_words], first + i,
                        &samples[copied])) {
            copied++;
            reader->window = first + i + 1;
        }
    }
    /* Otherwise the tickets that remain are hits under way, and the next read finds their records.
     */
    if (issued >= layout->samples || !copied)
        reader->window = first + issued;
    reader->counted += hits;
    atomic_thread_fence(memory_order_release);
    words[site] = reader->window;
    return copied;
}
