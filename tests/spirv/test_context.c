/* The host's side of a context, with this file playing the device. */
#include "spirv/abi/context.h"
#include "tests/support/unit.h"

#define SLOTS 2
#define VECTORS 2

struct bench {
    struct sb_channel channel;
    struct sb_site_reader reader;
    uint32_t words[64], rings[16];
};

static void open_bench_with(struct bench *bench, enum sb_counter_word tickets)
{
    struct sb_context_layout layout = sb_start_layout(1);
    *bench = (struct bench){
        .channel = sb_add_channel(&layout, SLOTS, VECTORS * SB_VECTOR_PAYLOAD, tickets)};
    REQUIRE(layout.counter_words <= COUNT(bench->words) &&
            layout.ring_words <= COUNT(bench->rings));
}

static void open_bench(struct bench *bench)
{
    open_bench_with(bench, SB_COUNTER_TICKETS);
}

/* Returns the record, or NULL if the slots are full. */
static uint32_t *hit(struct bench *bench, uint32_t value)
{
    const struct sb_channel *channel = &bench->channel;
    uint32_t *counter = &bench->words[channel->counter];
    uint32_t ticket = bench->words[channel->tickets];
    counter[SB_COUNTER_HIGH] += ++counter[SB_COUNTER_LOW] == 0;
    if (ticket - bench->words[channel->window] >= SLOTS)
        return NULL;
    bench->words[channel->tickets] = ticket + 1;
    uint32_t *record = &bench->rings[channel->records + ticket % SLOTS * channel->record_words];
    record[0] = value;
    for (size_t i = 0; i < VECTORS; i++)
        record[i * SB_VECTOR_WORDS + SB_VECTOR_PAYLOAD] = ticket ^ SB_TAG_MASK;
    return record;
}

/* The count, then the values. */
static const char *take(struct bench *bench)
{
    uint64_t hits = sb_context_new_hits(&bench->channel, bench->words, &bench->reader);
    struct sb_harvest harvest =
        sb_context_peek(&arena, &bench->channel, bench->words, bench->rings, bench->reader, hits);
    sb_context_take(&bench->channel, bench->words, &bench->reader, &harvest);
    const char *said = text("%llu:", (unsigned long long)hits);
    SB_EACH (payload, harvest.payloads)
        said = text("%s %u", said, **payload);
    return said;
}

UNIT_TEST(each_read_reopens_the_slots)
{
    const enum sb_counter_word tickets[] = {SB_COUNTER_TICKETS, SB_COUNTER_LOW};
    for (size_t i = 0; i < COUNT(tickets); i++) {
        struct bench bench;
        open_bench_with(&bench, tickets[i]);
        assert_string_equal(take(&bench), "0:");
        for (uint32_t value = 1; value <= 5; value++)
            hit(&bench, value);
        assert_string_equal(take(&bench), "5: 1 2");
        hit(&bench, 6);
        assert_string_equal(take(&bench), "1: 6");
        assert_string_equal(take(&bench), "0:");
    }
}

UNIT_TEST(a_hit_is_settled_once_its_record_is_whole)
{
    struct bench bench;
    open_bench_with(&bench, SB_COUNTER_LOW);
    hit(&bench, 1);
    uint32_t *record = hit(&bench, 2);
    REQUIRE(record);
    assert_int_equal(sb_context_settled_hits(&bench.channel, bench.rings, &bench.reader, 2), 2);
    record[SB_VECTOR_PAYLOAD] = 0;
    assert_int_equal(sb_context_settled_hits(&bench.channel, bench.rings, &bench.reader, 2), 1);
}

UNIT_TEST(counts_and_tickets_go_past_32_bits)
{
    struct bench bench;
    open_bench(&bench);
    bench.words[bench.channel.counter + SB_COUNTER_LOW] = UINT32_MAX;
    bench.reader.window = bench.words[bench.channel.window] =
        bench.words[bench.channel.counter + SB_COUNTER_TICKETS] = UINT32_MAX;
    hit(&bench, 1);
    hit(&bench, 2);
    assert_string_equal(take(&bench), "4294967297: 1 2");
}

UNIT_TEST(a_torn_record_is_counted_but_not_shown)
{
    for (size_t vector = 0; vector < VECTORS; vector++) {
        struct bench bench;
        open_bench(&bench);
        uint32_t *record = hit(&bench, 1);
        REQUIRE(record);
        record[vector * SB_VECTOR_WORDS + SB_VECTOR_PAYLOAD] = 0;
        hit(&bench, 2);
        assert_string_equal(take(&bench), "2: 2");
    }
}

UNIT_TEST(the_record_of_an_earlier_ticket_is_not_shown_again)
{
    struct bench bench;
    open_bench(&bench);
    hit(&bench, 1);
    hit(&bench, 2);
    assert_string_equal(take(&bench), "2: 1 2");
    bench.words[bench.channel.counter + SB_COUNTER_LOW]++;
    bench.words[bench.channel.counter + SB_COUNTER_TICKETS]++;
    assert_string_equal(take(&bench), "1:");
}

UNIT_TEST(the_rings_alone_tell_that_a_site_has_never_fired)
{
    struct bench bench;
    open_bench(&bench);
    assert_true(sb_context_is_untouched(&bench.channel, bench.rings, &bench.reader));
    assert_false(sb_context_is_untouched(&(struct sb_channel){0}, bench.rings, &bench.reader));
    hit(&bench, 0);
    assert_false(sb_context_is_untouched(&bench.channel, bench.rings, &bench.reader));
}
