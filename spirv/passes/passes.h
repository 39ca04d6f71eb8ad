/* The passes. rewrite.c has their list. Each does nothing where it has nothing to do. */
#ifndef SB_SPIRV_PASSES_PASSES_H
#define SB_SPIRV_PASSES_PASSES_H

#include "spirv/emit/control_reads.h"
#include "spirv/emit/transport.h"
#include "spirv/ir/builder.h"
#include "spirv/ir/entry_inputs.h"
#include "spirv/sites/plan.h"

enum sb_constant_value {
    SB_CONSTANT_KEEP,
    SB_CONSTANT_FALSE,
    SB_CONSTANT_TRUE,
};

struct sb_rewrite_options {
    enum sb_constant_value constant;
    struct sb_constant_rule constant_rule;
    bool remove_breaks;
    bool remove_debug_info;
    bool fix_positions;       /* make them invariant */
    bool inject_debug_module; /* it keeps its debug info, unless that is to be removed */
    /* Instrument this entry point's sites, and drop the other entry points and their breaks. */
    const struct sb_plan *plan;
    bool forbid_device_scope; /* the device has vulkanMemoryModel without its DeviceScope */
    const char **static_use;  /* if not NULL, it gets where a live constant has to stay false */
};

/* Ids of what a traced invocation keeps. Zeroed unless the plan traces. */
struct sb_trace_state {
    uint32_t place, lap, buffer, pool[SB_ADDRESS_WORDS]; /* private variables */
    uint32_t words_type;
    uint32_t note_hit; /* a function, or 0 if hits make no difference */
};

/* One rewriting: what all passes work on, and what the earlier leave for the later. */
struct sb_rewriting {
    struct sb_builder *b;
    const struct sb_shader *shader;
    const struct sb_rewrite_options *options;
    const struct sb_plan *plan; /* the options' */
    struct sb_entry_inputs inputs;
    uint32_t scope; /* of atomics */
    struct sb_control_block control_block;
    struct sb_trace_state trace;
    struct sb_transport transport; /* from the sites on */
    struct sb_words words;         /* once they are written; empty if nothing has changed */
};

/* Turns IsDebuggingEnabled into a plain constant, which no specialization can override. */
void sb_pass_freeze_constant(struct sb_rewriting *r);
void sb_pass_fix_positions(struct sb_rewriting *r);
/* Before the sites, so that a site sees the flags cleared. */
void sb_pass_set_flags(struct sb_rewriting *r);
/* Puts a call at each of the plan's sites. */
void sb_pass_instrument(struct sb_rewriting *r);
void sb_pass_cover(struct sb_rewriting *r);
void sb_pass_sanitize(struct sb_rewriting *r);
/* The first goes before the sites, and the second after the checks, whose faults are hits too. */
void sb_pass_declare_trace(struct sb_rewriting *r);
void sb_pass_trace(struct sb_rewriting *r);
/* All functions write to memory from now on, whatever they promised. */
void sb_drop_purity(struct sb_builder *b, const struct sb_flow *flow);
void sb_pass_weigh_branches(struct sb_rewriting *r);
void sb_pass_keep_unrolling(struct sb_rewriting *r);
/* Runs on the written words, so that the other passes' uses of the constant are live too. */
void sb_pass_live(struct sb_rewriting *r);

/* Edits that stripping makes too. */
void sb_remove_debug_info(struct sb_builder *b);
void sb_remove_breaks(struct sb_builder *b);
void sb_remove_lines_outside_blocks(struct sb_builder *b);
/* Drops DebugNoScope and DebugNoLine outside blocks, which some versions of spirv-val reject. */
void sb_remove_stray_resets(struct sb_builder *b);
/* Drops the extensions that only removed instructions needed. */
void sb_tidy_extensions(struct sb_builder *b);

#endif
