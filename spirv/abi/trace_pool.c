#include "spirv/abi/trace_pool.h"

#include <stdatomic.h>

#define VECTORS_FOR_STEP 3
#define POOL_VECTORS ((uint32_t)6 << 20) /* 96 MiB */
#define LEAST_BUFFERS 4

struct sb_pool_layout sb_lay_out_pool(uint32_t steps)
{
    uint32_t half = steps * VECTORS_FOR_STEP / 2;
    half = half < SB_MAX_RECORD_VECTORS ? SB_MAX_RECORD_VECTORS : half;
    uint32_t buffers = POOL_VECTORS / (2 * half);
    buffers = buffers < LEAST_BUFFERS ? LEAST_BUFFERS : buffers;
    return (struct sb_pool_layout){buffers < SB_MAX_TRACE_BUFFERS ? buffers : SB_MAX_TRACE_BUFFERS,
                                   half};
}

static size_t start_of(struct sb_pool_layout layout, uint32_t buffer)
{
    return SB_POOL_HEADER_WORDS + (size_t)buffer * layout.half * 2 * SB_VECTOR_WORDS;
}

static uint32_t tag_at(const volatile uint32_t *vectors, size_t vector)
{
    return vectors[vector * SB_VECTOR_WORDS + SB_VECTOR_PAYLOAD];
}

/* Past the vector that was written last. Those of its lap come first, so it can be searched for. */
static size_t find_end(struct sb_pool_layout layout, const volatile uint32_t *vectors)
{
    uint32_t lap = tag_at(vectors, layout.half) & SB_TRACE_LAPS;
    size_t low = lap ? layout.half : 0;
    for (size_t high = (size_t)layout.half * 2; low < high;) {
        size_t middle = low + (high - low) / 2;
        uint32_t tag = tag_at(vectors, middle);
        if (tag && (tag & SB_TRACE_LAPS) == lap)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool sb_trace_has_ended(struct sb_pool_layout layout, const volatile uint32_t *pool,
                        uint32_t buffer)
{
    const volatile uint32_t *vectors = pool + start_of(layout, buffer);
    size_t end = find_end(layout, vectors);
    return end && tag_at(vectors, end - 1) & SB_TRACE_LAST;
}

/* The tag is read before and after the values, since the device may be in the middle of a lap. */
static void copy_vectors(struct sb_trace_vectors *copy, const volatile uint32_t *vectors,
                         size_t start, size_t stop)
{
    for (size_t vector = start; vector < stop; vector++) {
        uint32_t *to = copy->words + copy->count++ * SB_VECTOR_WORDS;
        uint32_t tag = tag_at(vectors, vector);
        atomic_thread_fence(memory_order_acquire);
        for (size_t word = 0; word < SB_VECTOR_WORDS; word++)
            to[word] = vectors[vector * SB_VECTOR_WORDS + word];
        to[SB_VECTOR_PAYLOAD] = to[SB_VECTOR_PAYLOAD] == tag ? tag : 0;
    }
}

struct sb_trace_vectors sb_copy_trace(struct sb_arena *arena, struct sb_pool_layout layout,
                                      const volatile uint32_t *pool, uint32_t buffer)
{
    const volatile uint32_t *vectors = pool + start_of(layout, buffer);
    size_t all = (size_t)layout.half * 2;
    size_t end = find_end(layout, vectors);
    uint32_t newest = end ? tag_at(vectors, end - 1) : 0;
    bool has_gap = newest & SB_TRACE_LAPS;
    struct sb_trace_vectors copy = {
        .words = sb_alloc(arena, has_gap ? all : end, SB_VECTOR_WORDS * sizeof(uint32_t))};
    copy_vectors(&copy, vectors, 0, has_gap ? layout.half : end);
    if (!has_gap)
        return copy;
    copy.gap = copy.count;
    copy_vectors(&copy, vectors, end, all);
    copy_vectors(&copy, vectors, layout.half, end);
    /* A shader that still runs has overwritten some of the copy's end, which then fits nothing. */
    if (find_end(layout, vectors) != end || tag_at(vectors, end - 1) != newest)
        copy.count = copy.gap;
    return copy;
}

void sb_free_trace_buffer(struct sb_pool_layout layout, volatile uint32_t *pool, uint32_t buffer)
{
    volatile uint32_t *vectors = pool + start_of(layout, buffer);
    for (size_t vector = 0; vector < (size_t)layout.half * 2 && tag_at(vectors, vector); vector++)
        vectors[vector * SB_VECTOR_WORDS + SB_VECTOR_PAYLOAD] = 0;
    atomic_thread_fence(memory_order_release);
    pool[SB_POOL_OWNERS + buffer] = 0;
}
