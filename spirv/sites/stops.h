/* Where in a module's code a breakpoint's place is reached. */
#ifndef SB_SPIRV_SITES_STOPS_H
#define SB_SPIRV_SITES_STOPS_H

#include "spirv/analysis/ranks.h"
#include "spirv/sites/breakpoints.h"

struct sb_stop {
    const struct sb_inst *code;   /* the first instruction of the line that has its scope */
    const struct sb_inst *before; /* where the stop goes: there, or a little earlier */
};

struct sb_stops {
    struct sb_stop *items;
    size_t count, capacity;
    bool is_past_code; /* the next line with code is in another function, or the word is no
                          instruction */
    const char *doubt; /* why they may not be passed as often as the source's line, or NULL */
};

/* One for each way into the line, or into the next line with code. They live in the flow's arena.
 */
struct sb_stops sb_find_stops(struct sb_flow *flow, const struct sb_shader *shader,
                              const struct sb_breakpoint *breakpoint);

#endif
