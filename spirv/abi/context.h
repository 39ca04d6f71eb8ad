/* The context: the memory that instrumented code writes and the host reads.
 *
 * It is 32-bit words, zeroed to start, in two parts. A flood touches only the counters, which are
 * best kept in the device's memory. They hold:
 *   - a header with the address of each part, which the host writes before any shader runs;
 *   - a window word per site, written by the host alone: the first ticket that may take a slot;
 *   - a counter per site, written by the device alone and only ever growing.
 * The rings, one of records per site, are best kept in the host's.
 * No word has two writers, so the host never resets anything under a running shader. */
#ifndef SB_SPIRV_ABI_CONTEXT_H
#define SB_SPIRV_ABI_CONTEXT_H

#include "base/arena.h"

#include <stdint.h>

#define SB_MAX_SAMPLES 1024
#define SB_MAX_CONTEXT_BYTES ((uint64_t)64 << 20)
#define SB_CHECKSUM_SEED 0x811c9dc5U
#define SB_CHECKSUM_MARK 1U /* set in every checksum, so that zeroed memory is no record */
#define SB_CHECKSUM_FACTOR 0x9e3779b1U
#define SB_CHECKSUM_SHIFT 15 /* brings high bits down, which a product alone never does */

enum sb_context_part {
    SB_PART_COUNTERS,
    SB_PART_RINGS,
    SB_PART_COUNT,
};

enum sb_counter_word {
    SB_COUNTER_LOW,
    SB_COUNTER_HIGH,
    /* Tickets are apart from the count: they stop while the slots are full, so a window that the
     * host opens in the middle of a flood has not been overrun by the time the device sees it. */
    SB_COUNTER_TICKETS,
    SB_COUNTER_SEQUENCE, /* site 0's numbers the printed lines of all sites */
    SB_COUNTER_WORDS,
};

enum sb_record_word {
    SB_RECORD_CHECKSUM, /* of the ticket and the payload */
    SB_RECORD_PAYLOAD,
};

/* With attribution=command, hits are counted in a command's context instead: these words for each
 * site, and no more. Records stay in the rings, and end with the address of that context. The
 * rings hold one such set too, for commands that push the address 0. */
enum sb_command_word {
    SB_COMMAND_LOW = SB_COUNTER_LOW,
    SB_COMMAND_HIGH = SB_COUNTER_HIGH,
    /* A command takes only a few of a ring's slots, so that its flood leaves room for the next. */
    SB_COMMAND_TICKETS,
    SB_COMMAND_WINDOW, /* the host's */
    SB_COMMAND_WORDS,
};
#define SB_ADDRESS_WORDS 2

/* Where one site's words are. */
struct sb_channel {
    uint32_t site;
    uint32_t window, counter; /* among the counters */
    uint32_t records;         /* among the rings */
    uint32_t record_words, slots;
};

/* Lays out one site after another. */
struct sb_context_layout {
    uint32_t sites, counters;
    /* So far. The channels mean nothing if the rings end up past the limit. */
    uint64_t counter_words, ring_words;
};
struct sb_context_layout sb_start_layout(size_t sites);
struct sb_channel sb_add_channel(struct sb_context_layout *layout, uint32_t slots,
                                 uint32_t payload_words);

void sb_write_header(volatile uint32_t *counters, const uint64_t addresses[SB_PART_COUNT]);
/* False once something has overwritten the counters, as a device's reset may. */
bool sb_header_stands(const volatile uint32_t *counters, const uint64_t addresses[SB_PART_COUNT]);

/* The host's own memory of a site, so that nothing it relies on can be overwritten by a shader. */
struct sb_site_reader {
    uint64_t counted;
    uint32_t window;
};

/* The rest are safe while the device writes. This one reads only the rings, where a site's first
 * hit leaves a record. It may miss hits that others make while that one is still under way. */
bool sb_context_is_untouched(const struct sb_channel *channel, const volatile uint32_t *rings,
                             const struct sb_site_reader *reader);
/* These hits have not been taken yet. */
uint64_t sb_context_new_hits(const struct sb_channel *channel, const volatile uint32_t *counters,
                             const struct sb_site_reader *reader);

struct sb_harvest {
    SB_ARRAY(const uint32_t *) payloads; /* copies of whole records, oldest first */
    struct sb_site_reader reader;        /* as it will be once they are taken */
};
/* Copies at most `hits` records, and changes nothing. */
struct sb_harvest sb_context_peek(struct sb_arena *arena, const struct sb_channel *channel,
                                  const volatile uint32_t *counters, const volatile uint32_t *rings,
                                  struct sb_site_reader reader, uint64_t hits);
/* Copies the records that have not been taken, and counts one hit for each, without the counters.
 */
struct sb_harvest sb_context_salvage(struct sb_arena *arena, const struct sb_channel *channel,
                                     const volatile uint32_t *rings, struct sb_site_reader reader);
/* Of the ids that start a payload. It is never 0. */
uint32_t sb_invocation_key(const uint32_t *ids, size_t count);
/* Takes those hits, and reopens the slots. */
void sb_context_take(const struct sb_channel *channel, volatile uint32_t *counters,
                     struct sb_site_reader *reader, const struct sb_harvest *harvest);

#endif
