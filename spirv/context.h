/* The context: the memory that instrumented code writes and the host reads.
 *
 * It is 32-bit words, zeroed to start, in three parts:
 *   - a window word per site, written by the host alone: the first ticket that may take a slot;
 *   - a counter per site, written by the device alone and only ever growing;
 *   - `samples` record slots per site, used as a ring.
 * No word has two writers, so the host never resets anything under a running shader. */
#ifndef SB_SPIRV_CONTEXT_H
#define SB_SPIRV_CONTEXT_H

#include "spirv/stages.h"

#define SB_MAX_SAMPLES 1024
#define SB_MAX_CONTEXT_BYTES ((uint64_t)64 << 20)
#define SB_CHECKSUM_SEED 0x811c9dc5U /* not 0, so that zeroed memory is no record */
#define SB_CHECKSUM_FACTOR 0x9e3779b1U

enum sb_counter_word {
    SB_COUNTER_LOW,
    SB_COUNTER_HIGH,
    /* Tickets are apart from the count: they stop while the slots are full, so a window that the
     * host opens in the middle of a flood has not been overrun by the time the device sees it. */
    SB_COUNTER_TICKETS,
    SB_COUNTER_WORDS = 4,
};

enum sb_record_word {
    SB_RECORD_TICKET,
    SB_RECORD_CHECKSUM, /* of the ticket and the payload */
    SB_RECORD_PAYLOAD,
};

/* Offsets and sizes in words. The window words start at 0. */
struct sb_context_layout {
    uint32_t samples;
    uint32_t record_words;
    uint32_t counters, records, total;
};

/* False if the context would be larger than SB_MAX_CONTEXT_BYTES. */
bool sb_context_layout(const struct sb_stage *stage, size_t sites, uint32_t samples,
                       struct sb_context_layout *layout);

struct sb_sample {
    uint32_t invocation[SB_MAX_INVOCATION_WORDS]; /* the stage's ids, one after another */
};

/* The host's own memory of a site, so that nothing it relies on can be overwritten by a shader. */
struct sb_site_reader {
    uint64_t counted;
    uint32_t window;
};

/* The hits that sb_context_take has not taken yet. Both are safe while the device writes. */
uint64_t sb_context_new_hits(const struct sb_context_layout *layout, const volatile uint32_t *words,
                             uint32_t site, const struct sb_site_reader *reader);
/* Takes `hits`, copies at most that many whole records into `samples` (which has room for
 * layout->samples), reopens the slots, and returns the number copied. */
uint32_t sb_context_take(const struct sb_context_layout *layout, volatile uint32_t *words,
                         uint32_t site, struct sb_site_reader *reader, uint64_t hits,
                         struct sb_sample *samples);

#endif
