/* Looks an address up among the live ranges, unless it lies in the one that was found last. An
 * address is two words here, since the device may have no 64-bit integers. */
#include "spirv/abi/live_ranges.h"
#include "spirv/ir/addresses.h"
#include "spirv/sanitize/sanitizer.h"

struct address {
    uint32_t halves[SB_ADDRESS_WORDS];
};

static uint32_t vector_type(struct sb_builder *b, uint32_t count)
{
    return SB_TYPE(b, SpvOpTypeVector, sb_uint_type(b), count);
}

static struct address address_in(struct sb_builder *b, uint32_t vector, uint32_t first)
{
    struct address address;
    for (uint32_t half = 0; half < SB_ADDRESS_WORDS; half++)
        address.halves[half] =
            SB_VALUE(b, SpvOpCompositeExtract, sb_uint_type(b), vector, first + half);
    return address;
}

static uint32_t is_at_most(struct sb_builder *b, struct address left, struct address right)
{
    uint32_t is_near = sb_test(b, SpvOpIEqual, left.halves[1], right.halves[1]);
    uint32_t by_low = sb_test(b, SpvOpULessThanEqual, left.halves[0], right.halves[0]);
    return SB_VALUE(b, SpvOpSelect, sb_bool_type(b), is_near, by_low,
                    sb_test(b, SpvOpULessThan, left.halves[1], right.halves[1]));
}

static struct address subtract(struct sb_builder *b, struct address left, struct address right)
{
    uint32_t borrows = sb_test(b, SpvOpULessThan, left.halves[0], right.halves[0]);
    for (uint32_t half = 0; half < SB_ADDRESS_WORDS; half++)
        left.halves[half] = sb_compute(b, SpvOpISub, left.halves[half], right.halves[half]);
    left.halves[1] =
        sb_choose(b, borrows, sb_with_literal(b, SpvOpISub, left.halves[1], 1), left.halves[1]);
    return left;
}

static uint32_t lies_in(struct sb_builder *b, struct address start, uint32_t bytes, uint32_t range)
{
    struct address end = {{sb_compute(b, SpvOpIAdd, start.halves[0], bytes)}};
    uint32_t carries = sb_test(b, SpvOpULessThan, end.halves[0], bytes);
    uint32_t next = sb_with_literal(b, SpvOpIAdd, start.halves[1], 1);
    end.halves[1] = sb_choose(b, carries, next, start.halves[1]);
    uint32_t holds = sb_test(b, SpvOpULessThanEqual, start.halves[1], end.halves[1]);
    holds = sb_test(b, SpvOpLogicalAnd, holds, is_at_most(b, address_in(b, range, 0), start));
    return sb_test(b, SpvOpLogicalAnd, holds, is_at_most(b, end, address_in(b, range, 2)));
}

static uint32_t load_vector(struct sb_builder *b, uint32_t vectors, uint32_t index)
{
    uint32_t type =
        SB_TYPE(b, SpvOpTypePointer, SpvStorageClassPhysicalStorageBuffer, vector_type(b, 4));
    uint32_t pointer = SB_VALUE(b, SpvOpAccessChain, type, vectors, sb_uint(b, 0), index);
    return SB_VALUE(b, SpvOpLoad, vector_type(b, 4), pointer, SpvMemoryAccessAlignedMask,
                    sizeof(struct sb_live_range));
}

/* The range that starts last, but not after the address, is among `count` from `first` on. */
struct search {
    uint32_t table, first, count;
    struct address address;
};

static struct search halve(struct sb_builder *b, struct search search)
{
    uint32_t half = sb_with_literal(b, SpvOpShiftRightLogical, search.count, 1);
    uint32_t middle = sb_compute(b, SpvOpIAdd, search.first, half);
    struct address start = address_in(b, load_vector(b, search.table, middle), 0);
    search.first = sb_choose(b, is_at_most(b, start, search.address), middle, search.first);
    search.count = sb_compute(b, SpvOpISub, search.count, half);
    return search;
}

static uint32_t search_in_loop(struct sb_builder *b, struct search search)
{
    uint32_t type = sb_uint_type(b);
    struct sb_loop loop = sb_do(b);
    uint32_t first = sb_new_id(b);
    uint32_t count = sb_new_id(b);
    search.first = SB_VALUE(b, SpvOpPhi, type, search.first, loop.entry, first, loop.body);
    search.count = SB_VALUE(b, SpvOpPhi, type, search.count, loop.entry, count, loop.body);
    search = halve(b, search);
    SB_EMIT(b, SpvOpCopyObject, type, first, search.first);
    SB_EMIT(b, SpvOpCopyObject, type, count, search.count);
    sb_while(b, loop, sb_test(b, SpvOpUGreaterThan, count, sb_uint(b, 1)));
    return first;
}

/* uvec4 search(uvec2 address) */
static uint32_t emit_search(struct sb_sanitizer *s)
{
    struct sb_builder *b = s->b;
    const struct sb_transport *transport = s->transport;
    uint32_t ranges_type =
        sb_declare_elements(b, vector_type(b, 4), sizeof(struct sb_live_range), false);
    uint32_t address = vector_type(b, 2);
    uint32_t function = sb_begin_function(b, vector_type(b, 4), &address, 1);
    uint32_t counters = sb_emit_part(&transport->address, SB_PART_COUNTERS);
    struct address directory;
    for (uint32_t half = 0; half < SB_ADDRESS_WORDS; half++)
        directory.halves[half] =
            SB_VALUE(b, SpvOpLoad, sb_uint_type(b),
                     sb_word_pointer(b, counters, sb_uint(b, s->checks->ranges + half)),
                     SpvMemoryAccessAlignedMask, sizeof(uint32_t));
    uint32_t words = sb_words_at(b, transport->address.words_type, directory.halves);
    uint32_t newest = sb_emit_load(transport, sb_word_pointer(b, words, sb_uint(b, 0)));
    uint32_t table = load_vector(b, sb_words_at(b, ranges_type, directory.halves), newest);

    struct search search = {.first = sb_uint(b, 0)};
    struct address start = address_in(b, table, 0);
    search.table = sb_words_at(b, ranges_type, start.halves);
    search.count = SB_VALUE(b, SpvOpCompositeExtract, sb_uint_type(b), table, 2);
    search.address = address_in(b, address, 0);
    for (int step = 0; transport->plan->avoids_loops && step < SB_UNROLLED_SEARCH_STEPS; step++)
        search = halve(b, search);
    uint32_t found = transport->plan->avoids_loops ? search.first : search_in_loop(b, search);
    sb_end_function(b, load_vector(b, search.table, found));
    return function;
}

/* bool is_live(uvec2 address, uint bytes) */
static uint32_t emit_test(struct sb_sanitizer *s)
{
    struct sb_builder *b = s->b;
    uint32_t remembered = sb_new_private(s, vector_type(b, 4));
    uint32_t parameters[] = {vector_type(b, 2), sb_uint_type(b)};
    uint32_t function = sb_begin_function(b, sb_bool_type(b), parameters, SB_COUNT(parameters));
    struct address start = address_in(b, parameters[0], 0);
    uint32_t known =
        lies_in(b, start, parameters[1], SB_VALUE(b, SpvOpLoad, vector_type(b, 4), remembered));
    uint32_t entry = b->block;
    uint32_t merge = sb_if_rarely(b, SB_VALUE(b, SpvOpLogicalNot, sb_bool_type(b), known));
    uint32_t range =
        SB_VALUE(b, SpvOpFunctionCall, vector_type(b, 4), s->range_search, parameters[0]);
    SB_EMIT(b, SpvOpStore, remembered, range);
    uint32_t found = lies_in(b, start, parameters[1], range);
    uint32_t body = b->block;
    sb_end_if(b, merge);
    sb_end_function(b, SB_VALUE(b, SpvOpPhi, sb_bool_type(b), known, entry, found, body));
    return function;
}

uint32_t sb_emit_is_live(struct sb_sanitizer *s, uint32_t pointer, uint32_t bytes, uint32_t range)
{
    struct sb_builder *b = s->b;
    struct sb_words *cursor = b->cursor;
    if (!s->range_search)
        s->range_search = emit_search(s);
    if (!s->range_tests[range])
        s->range_tests[range] = emit_test(s);
    b->cursor = cursor;
    uint32_t address = SB_VALUE(b, SpvOpBitcast, vector_type(b, 2), pointer);
    return SB_VALUE(b, SpvOpFunctionCall, sb_bool_type(b), s->range_tests[range], address,
                    sb_uint(b, bytes));
}

uint32_t sb_emit_safe_base(struct sb_sanitizer *s, uint32_t holds, uint32_t base, uint32_t pointer)
{
    struct sb_builder *b = s->b;
    struct address start = address_in(b, SB_VALUE(b, SpvOpBitcast, vector_type(b, 2), base), 0);
    struct address end = address_in(b, SB_VALUE(b, SpvOpBitcast, vector_type(b, 2), pointer), 0);
    struct address safe = {0};
    sb_emit_part_address(&s->transport->address, SB_PART_RINGS, safe.halves);
    safe = subtract(b, safe, subtract(b, end, start));
    for (uint32_t half = 0; half < SB_ADDRESS_WORDS; half++)
        safe.halves[half] = sb_choose(b, holds, start.halves[half], safe.halves[half]);
    return sb_words_at(b, sb_type_of(b->module, base)->id, safe.halves);
}
