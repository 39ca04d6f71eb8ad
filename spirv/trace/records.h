/* What a traced invocation writes. Its code is cut into stretches that run straight through, and
 * each stretch ends by writing one record: the values that the host cannot work out, and the
 * condition of the branch that follows. */
#ifndef SB_SPIRV_TRACE_RECORDS_H
#define SB_SPIRV_TRACE_RECORDS_H

#include "spirv/abi/trace_pool.h"
#include "spirv/trace/code.h"

/* Some scalars of one value. */
struct sb_trace_entry {
    const struct sb_inst *at; /* what makes it, or the branch that goes by it */
    uint32_t id;              /* for a copy, a pointer to load from once that has run */
    const struct sb_value_type *type;
    uint32_t first, end;
    uint32_t word; /* within the record */
};

struct sb_trace_record {
    const struct sb_inst *start, *before; /* the stretch, and where its record is written */
    SB_ARRAY(struct sb_trace_entry) entries;
    uint32_t words, first_vector, vectors;
    bool is_last;
    bool follows_call; /* of a function with several callers, so it tells which that was */
};

struct sb_trace_records {
    struct sb_trace_record *items;
    size_t count, capacity;
};

/* They live with the code's value types. A record takes no more values once it has `most_words`. */
struct sb_trace_records sb_plan_trace_records(struct sb_traced_code *code,
                                              const struct sb_function *entry, uint32_t most_words);

/* By id, in the flow's arena: the values that no variable is said to hold, and that a step shows
 * all the same. */
const bool *sb_find_shown_values(struct sb_traced_code *code);

#endif
