/* The plan for watching one entry point: its sites, what each records, and where that goes. */
#ifndef SB_SPIRV_SITES_PLAN_H
#define SB_SPIRV_SITES_PLAN_H

#include "spirv/abi/context.h"
#include "spirv/abi/decode.h"
#include "spirv/analysis/early_depth.h"
#include "spirv/catch/checks.h"
#include "spirv/coverage/coverage.h"
#include "spirv/expr/extras.h"
#include "spirv/ir/stages.h"
#include "spirv/sites/breakpoints.h"
#include "spirv/trace/records.h"
#include "spirv/trace/request.h"

#define SB_MAX_SHOWN_ELEMENTS 32
#define SB_MAX_SHOWN_SCALARS 256
#define SB_MAX_PRINTF_LINES 1048576

struct sb_planner;
struct sb_plan_options;
struct sb_planned_site;

/* All that sets one kind of site apart. Each has a file, and a row in planner.h. */
struct sb_site_kind {
    const char *name, *title; /* in the log, and in a hit's heading */
    const char *meaning;      /* a sentence about its hits */
    /* A quick test, before anything is worked out. */
    bool (*may_occur)(const struct sb_shader *shader, const struct sb_plan_options *options);
    void (*find)(struct sb_planner *planner); /* adds them to the plan */
    struct sb_view (*view)(struct sb_viewer *viewer, const struct sb_planned_site *site);
    /* If not NULL, its sites replace the instructions of the set that this accepts. */
    bool (*replaces)(const struct sb_import *import);
    bool is_fault; /* a hit is an error, and the branch that leads to it is seldom taken */
    bool prints; /* each pass is a numbered line, and no sample: it has no stack and never pauses */
};

/* A sample's `globals` or `shown`, and where its words are among the callee's. */
struct sb_planned_extras {
    struct sb_extra_list list;
    uint32_t omitted, first_word, words;
};

struct sb_planned_site {
    const struct sb_site_kind *kind;
    const struct sb_inst *inst; /* what it replaces, or stands before */
    const struct sb_inst *code; /* what gives it its line and scope */
    struct sb_position position;
    const char *format;                     /* if it prints */
    const struct sb_breakpoint *breakpoint; /* that asked for it, or NULL */
    const struct sb_expression *condition;  /* or NULL */
    uint32_t asserted; /* if not 0, it stands before a call, and fires if this variable is false */
    const struct sb_view *operands; /* of its expressions; only while the scratch arena lasts */
    /* Under debugger control it may count only while a word of the control block is, or is not, 0.
     */
    enum {
        SB_UNGATED,
        SB_WHILE_SET,
        SB_WHILE_CLEAR
    } gate;
    enum sb_control_word gate_word;
    struct sb_callee callee;
    struct sb_channel channel;
    struct sb_planned_extras shown, globals;
    struct sb_globals_request globals_request; /* only while the scratch arena lasts */
};

/* What became of a breakpoint whose file the shader has. */
struct sb_breakpoint_note {
    const struct sb_breakpoint *breakpoint;
    uint32_t line; /* where it was placed, if that has one */
    bool is_placed;
    const char *message; /* NULL if there is nothing to say */
};

/* Zeroed unless the shader obeys the control block. The options set only the flags. */
struct sb_control_plan {
    bool is_on;
    bool can_pause;     /* its sites have the code that waits */
    bool is_live;       /* IsDebuggingEnabled is read from it; such a plan may have no sites */
    bool gates_breaks;  /* a DebugBreak counts only while that is true */
    bool anchors_reads; /* with a barrier, in loops that may write nothing */
    uint32_t address_spec_ids[2];
    struct sb_channel paused; /* one slot, of the longest record; see emit/pause.h */
    uint32_t epochs;          /* where each site has a word for the last epoch in which it paused */
};

struct sb_trace_options {
    const struct sb_trace_request *requests;
    uint64_t chosen; /* a bit for each of those that is for this entry point */
    uint32_t steps;
};

/* What became of a request in one plan. */
struct sb_tried_request {
    const struct sb_trace_request *request;
    uint32_t number;
    const char *fault, *hint;       /* as of an emitted condition */
    const struct sb_view *operands; /* only while the scratch arena lasts */
};

/* Unless it is on, only the requests are set. */
struct sb_tracing {
    bool is_on, writes_in_loops;
    SB_ARRAY(struct sb_tried_request) requests;
    struct sb_trace_records records;
    struct sb_pool_layout pool;
    uint32_t pool_word; /* among the counters: where the host puts the pool's address */
    uint32_t steps;
    struct sb_specialization specialization;
    struct sb_constant_rule constant_rule;
};

struct sb_plan_options {
    const char *obstacle;       /* if there is one, the sites are only listed */
    const char *write_obstacle; /* the same, but only to a plan that has sites */
    bool breaks, prints, locals, covers;
    bool is_lazy;               /* of the locals, only those that a site's line reads */
    bool may_put_off_pausing;   /* nobody asks for pauses now, and the stage can be built again */
    bool has_long_atomics;      /* on 64-bit integers in buffers */
    bool may_test_early;        /* see early_depth.h */
    bool has_ballots;           /* the device has subgroup ballots in this stage */
    bool needs_uniform_lengths; /* as in struct sb_entry_inputs */
    bool
        scatters_stores; /* its compiler makes a branch for each lane of each word that is stored */
    bool avoids_loops;   /* ours would take rounds from the application's, even with no hit */
    bool driver_runs_spirv_opt;
    bool avoids_barriers; /* ours could end the workgroup; every atomic is ordered anyway */
    uint32_t samples, printf_lines;
    struct sb_breakpoints breakpoints;
    const bool *left_out; /* for each of those; may be NULL */
    struct sb_specialization specialization;
    struct sb_constant_rule constant_rule;
    struct sb_control_plan control;
    struct sb_catch_options catching;
    struct sb_trace_options tracing;
};

/* Zeroed unless the stage is pushed an address. */
struct sb_pushed_address {
    uint32_t offset; /* in bytes */
    uint32_t block;  /* the application's variable, or 0 */
    uint32_t row; /* from 1, if the address is of a table of headers; 0 if of a command's context */
};

/* Zeroed unless hits are counted by command. Offsets into contexts are in words. */
struct sb_command_counting {
    bool is_on;
    bool is_split; /* the stage was made apart from those that it runs with */
    uint32_t
        first_word;    /* of its counters in a command's context; if split, of the word with that */
    uint32_t own_word; /* of its counters in the plan's own rings */
    uint32_t samples;  /* the slots of a break that one command may take */
};

struct sb_plan {
    struct sb_arena arena; /* owns the rest, which also points into the shader and breakpoints */
    const struct sb_entry_point *entry;
    const struct sb_stage *stage;
    SB_ARRAY(struct sb_planned_site) sites;
    SB_ARRAY(struct sb_breakpoint_note) notes;
    const char *obstacle;                        /* why it cannot be instrumented, or NULL */
    SB_ARRAY(const struct sb_site_kind *) kinds; /* that may occur */
    struct sb_checks checks;
    struct sb_tracing tracing;
    struct sb_coverage coverage;
    struct sb_context_layout layout;
    enum sb_depth_test depth_test;
    struct sb_pushed_address pushed;
    struct sb_command_counting by_command;
    struct sb_control_plan control;
    bool needs_uniform_lengths;
    bool has_ballots, has_long_atomics, avoids_loops, avoids_barriers, driver_runs_spirv_opt,
        is_lazy, scatters_stores, records_in_loops;
    uint32_t address_spec_ids[2]; /* the context's address, low word first; free in the module */
    /* These two only while the scratch arena lasts. */
    struct sb_stacks *stacks;
    struct sb_set_flags *flags;
};

struct sb_planned_sites {
    struct sb_planned_site *items;
    size_t count;
};

/* The tallies come last, and the trace's site before them. */
static inline size_t sb_first_tally(const struct sb_plan *plan)
{
    return plan->sites.count - plan->checks.tallies;
}

/* NULL if it traces nothing. */
static inline const struct sb_planned_site *sb_trace_site(const struct sb_plan *plan)
{
    return plan->tracing.is_on ? &plan->sites.items[sb_first_tally(plan) - 1] : NULL;
}

/* Those that stand at an instruction: all the others. */
static inline struct sb_planned_sites sb_placed_sites(const struct sb_plan *plan)
{
    return (struct sb_planned_sites){plan->sites.items, sb_first_tally(plan) - plan->tracing.is_on};
}

static inline bool sb_writes_context(const struct sb_plan *plan)
{
    return plan->sites.count || plan->coverage.probes.count;
}

static inline bool sb_has_work(const struct sb_plan *plan)
{
    return sb_writes_context(plan) || plan->control.is_live;
}

/* These two frame the sites' channels in a layout. */
struct sb_context_layout sb_start_plan_layout(const struct sb_plan *plan);
void sb_finish_plan_layout(struct sb_plan *plan);

/* Changes a plan that has sites and no obstacle, so that hits are counted in the context whose
 * address is pushed at `push_offset`. Otherwise it changes nothing, and returns why (a static
 * text). The scratch arena must still last. */
const char *sb_count_by_command(struct sb_plan *plan, uint32_t push_offset, uint32_t first_word,
                                bool is_split);
/* The same, so that the plan's own header is that row of a table whose address is pushed. Its code
 * then holds no address. */
const char *sb_read_header_from_table(struct sb_plan *plan, uint32_t push_offset, uint32_t row);

static inline bool sb_counts_by_command(const struct sb_plan *plan)
{
    return plan->by_command.is_on;
}

static inline uint32_t sb_payload_words(const struct sb_plan *plan,
                                        const struct sb_planned_site *site)
{
    return sb_invocation_words(plan->stage) + site->kind->prints + site->callee.words;
}

/* `payload` has sb_payload_words words. A printed line's arguments are its one frame's locals. */
struct sb_sample sb_decode(struct sb_arena *arena, const struct sb_plan *plan,
                           const struct sb_planned_site *site, const uint32_t *payload);

#endif
