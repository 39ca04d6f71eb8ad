/* The live ranges: where a device's buffers are, for shaders that check their addresses.
 *
 * A table is a row of ranges, sorted by their starts, which never changes while a shader may read
 * it. Each ends where the farthest of those up to it does, since buffers may overlap, and the first
 * starts at 0. A directory names the tables: its first word is the place of the newest. */
#ifndef SB_SPIRV_ABI_LIVE_RANGES_H
#define SB_SPIRV_ABI_LIVE_RANGES_H

#include <stdint.h>

struct sb_live_range {
    uint64_t start, end;
};

/* Place 0 has only that first word. */
struct sb_range_table {
    uint64_t address;
    uint32_t count, unused;
};

/* Where a loop would cost the application rounds, the search has this many steps. */
#define SB_UNROLLED_SEARCH_STEPS 8

#endif
