/* The context: the memory that instrumented code writes and the host reads.
 *
 * It is 32-bit words, zeroed to start, in three parts:
 *   - a window word per site, written by the host alone: the first ticket that may take a slot;
 *   - a counter per site, written by the device alone and only ever growing;
 *   - a ring of records per site.
 * No word has two writers, so the host never resets anything under a running shader. */
#ifndef SB_SPIRV_CONTEXT_H
#define SB_SPIRV_CONTEXT_H

#include "spirv/arena.h"

#include <stdint.h>

#define SB_MAX_SAMPLES 1024
#define SB_MAX_CONTEXT_BYTES ((uint64_t)64 << 20)
#define SB_CHECKSUM_SEED 0x811c9dc5U /* not 0, so that zeroed memory is no record */
#define SB_CHECKSUM_FACTOR 0x9e3779b1U
#define SB_CHECKSUM_SHIFT 15 /* brings high bits down, which a product alone never does */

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
    SB_RECORD_CHECKSUM, /* of the rest */
    SB_RECORD_TICKET,
    SB_RECORD_PAYLOAD,
};

/* With attribution=command, hits are counted in a command's context instead: these words for each
 * site, and no more. Records stay in the rings, and end with the address of that context. The
 * rings' context holds one such set too, for commands that push the address 0. */
enum sb_command_word {
    SB_COMMAND_LOW = SB_COUNTER_LOW,
    SB_COMMAND_HIGH = SB_COUNTER_HIGH,
    /* A command takes only a few of a ring's slots, so that its flood leaves room for the next. */
    SB_COMMAND_TICKETS,
    SB_COMMAND_WINDOW, /* the host's */
    SB_COMMAND_WORDS,
};
#define SB_ADDRESS_WORDS 2

/* Where one site's words are. Its window is the word with its number. */
struct sb_channel {
    uint32_t site, counter;
    uint32_t records, record_words, slots;
};

/* Lays out one site after another. */
struct sb_context_layout {
    uint32_t sites, counters;
    uint64_t words; /* in all, so far; the channels mean nothing if it ends up past the limit */
};
struct sb_context_layout sb_start_layout(size_t sites);
struct sb_channel sb_add_channel(struct sb_context_layout *layout, uint32_t slots,
                                 uint32_t payload_words);

/* The host's own memory of a site, so that nothing it relies on can be overwritten by a shader. */
struct sb_site_reader {
    uint64_t counted;
    uint32_t window;
};

/* The rest are safe while the device writes. These hits have not been taken yet. */
uint64_t sb_context_new_hits(const struct sb_channel *channel, const volatile uint32_t *words,
                             const struct sb_site_reader *reader);

struct sb_harvest {
    SB_ARRAY(const uint32_t *) payloads; /* copies of whole records, oldest first */
    struct sb_site_reader reader;        /* as it will be once they are taken */
};
/* Copies at most `hits` records, and changes nothing. */
struct sb_harvest sb_context_peek(struct sb_arena *arena, const struct sb_channel *channel,
                                  const volatile uint32_t *words, struct sb_site_reader reader,
                                  uint64_t hits);
/* Takes those hits, and reopens the slots. */
void sb_context_take(const struct sb_channel *channel, volatile uint32_t *words,
                     struct sb_site_reader *reader, const struct sb_harvest *harvest);

#endif
