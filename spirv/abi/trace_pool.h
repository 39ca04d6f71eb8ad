/* The memory that traced invocations write: one pool for a device, which each context points to.
 * A pixel's history concerns every fragment shader, and a buffer for each would take gigabytes.
 *
 * It is a header of words, and then buffers of vectors. An invocation takes a ticket, and owns the
 * buffer of that ticket if no other does; the host clears the buffer and the owner once it has a
 * copy. A vector has three words of values and a tag, as in a context's record. When the buffer is
 * full, writing goes on from its middle, so both the start and the end of a trace are kept. */
#ifndef SB_SPIRV_ABI_TRACE_POOL_H
#define SB_SPIRV_ABI_TRACE_POOL_H

#include "spirv/abi/context.h"

#define SB_MAX_TRACE_STEPS 500000
#define SB_MAX_TRACE_BUFFERS 252
/* Of one record. Half a buffer holds at least this many. */
#define SB_MAX_RECORD_VECTORS 1024

enum sb_pool_word {
    SB_POOL_TICKETS,
    SB_POOL_OWNERS = 4, /* for each buffer, not 0 while it is taken */
    SB_POOL_HEADER_WORDS = SB_POOL_OWNERS + SB_MAX_TRACE_BUFFERS,
};

#define SB_OWNER_IS_THERE 1U
#define SB_OWNER_HAS_HIT 2U /* a site, under trace=hits */

/* What the trace site's record has after the invocation's ids. */
enum sb_trace_word {
    SB_TRACE_REQUEST, /* its place among the plan's */
    SB_TRACE_BUFFER,  /* plus one; 0 if none was free */
    SB_TRACE_WORDS,
};

/* A tag is the number of the vector within the shader's records, from 1, and these. */
#define SB_TRACE_NUMBER_MASK 0x0fffffffU
#define SB_TRACE_LAST 0x10000000U /* the invocation ends with this vector */
/* Neither is set before the buffer is first full. From then on they take turns. */
#define SB_TRACE_ODD_LAP 0x40000000U
#define SB_TRACE_EVEN_LAP 0x80000000U
#define SB_TRACE_LAPS (SB_TRACE_ODD_LAP | SB_TRACE_EVEN_LAP)

struct sb_pool_layout {
    uint32_t buffers;
    uint32_t half; /* in vectors */
};

struct sb_pool_layout sb_lay_out_pool(uint32_t steps);

static inline size_t sb_pool_bytes(struct sb_pool_layout layout)
{
    return (SB_POOL_HEADER_WORDS + (size_t)layout.buffers * layout.half * 2 * SB_VECTOR_WORDS) *
           sizeof(uint32_t);
}

/* A copy of a buffer, in the order of writing. */
struct sb_trace_vectors {
    uint32_t *words;
    size_t count;
    size_t gap; /* the first vector after some that were overwritten; 0 if none were */
};

/* These are safe while the device writes. `buffer` is below the layout's number. */
bool sb_trace_has_ended(struct sb_pool_layout layout, const volatile uint32_t *pool,
                        uint32_t buffer);
struct sb_trace_vectors sb_copy_trace(struct sb_arena *arena, struct sb_pool_layout layout,
                                      const volatile uint32_t *pool, uint32_t buffer);
/* Only once nothing writes to it. */
void sb_free_trace_buffer(struct sb_pool_layout layout, volatile uint32_t *pool, uint32_t buffer);

#endif
