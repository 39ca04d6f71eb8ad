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
#define SB_KEY_SEED 0x811c9dc5U
#define SB_KEY_MARK 1U /* set in every key */
#define SB_KEY_FACTOR 0x9e3779b1U
#define SB_KEY_SHIFT 15 /* brings high bits down, which a product alone never does */

/* A record is a row of 16-byte vectors, each stored at once: three words of payload, then a tag. So
 * each part says by itself whether it is there, in whatever order the host comes to see them. */
#define SB_VECTOR_WORDS 4
#define SB_VECTOR_PAYLOAD 3
/* The tag is the ticket xor this, so zeroed memory is no record. */
#define SB_TAG_MASK 0x5bd1e995U

enum sb_context_part {
    SB_PART_COUNTERS,
    SB_PART_RINGS,
    SB_PART_COUNT,
};

enum sb_counter_word {
    SB_COUNTER_LOW,
    SB_COUNTER_HIGH,
    /* Where a record must be there before its count, or must not be lost to a window that a flood
     * has overrun, tickets are apart from the count. They stop while the slots are full. */
    SB_COUNTER_TICKETS,
    SB_COUNTER_SEQUENCE, /* site 0's numbers the printed lines of all sites */
    SB_COUNTER_WORDS,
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
#define SB_HEADER_WORDS_OF_CONTEXT ((size_t)SB_PART_COUNT * SB_ADDRESS_WORDS)
/* Where graphics stages were made apart, a command's context starts with a word for each stage:
 * where its counters are. */
#define SB_SPLIT_STAGES 8

/* Where one site's words are. */
struct sb_channel {
    uint32_t site;
    uint32_t window, counter, tickets; /* among the counters; tickets may be the count's low word */
    uint32_t records;                  /* among the rings */
    uint32_t payload_words, record_words, slots;
};

static inline bool sb_count_is_ticket(const struct sb_channel *channel)
{
    return channel->tickets == channel->counter + SB_COUNTER_LOW;
}

/* Lays out one site after another. */
struct sb_context_layout {
    uint32_t sites, counters;
    /* So far. The channels mean nothing if the rings end up past the limit. */
    uint64_t counter_words, ring_words;
};
struct sb_context_layout sb_start_layout(size_t sites);
struct sb_channel sb_add_channel(struct sb_context_layout *layout, uint32_t slots,
                                 uint32_t payload_words, enum sb_counter_word tickets);

/* For a channel that was read from a file: whether it lies within parts of that many words. */
bool sb_channel_fits(const struct sb_channel *channel, size_t counter_words, size_t ring_words);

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

/* For while shaders run: `hits`, or fewer if the record of one of them is yet to be written. */
uint64_t sb_context_settled_hits(const struct sb_channel *channel, const volatile uint32_t *rings,
                                 const struct sb_site_reader *reader, uint64_t hits);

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
