/* What the files that build a view share. */
#ifndef SB_SPIRV_VARIABLES_VIEWER_H
#define SB_SPIRV_VARIABLES_VIEWER_H

#include "spirv/variables/mentions.h"
#include "spirv/variables/view.h"

struct sb_viewer {
    struct sb_flow *flow;
    struct sb_arena *scratch, *lasting;
    const struct sb_module *module;
    enum sb_sight sight;
    struct sb_set_flags *flags;
    struct sb_value_types value_types;
    struct sb_assignments assignments;
    const uint32_t *undefined;
    struct sb_source_scan *scan; /* NULL until it is needed */

    /* Indexes of the debug info, each private to the file that fills it. */
    struct sb_memo scope_variables, true_scopes, tracks, copies, globals, global_uses, holders;
    struct sb_evidence *evidence;
    struct sb_externals *externals; /* NULL until they are needed */
    bool has_local_variables, has_lexical_blocks;

    /* The view that is being built. */
    struct sb_view view;
    uint32_t serial;
    const struct sb_function *function;
    const struct sb_inst *before;
    bool is_site;
};

/* One frame's place in the debug info. */
struct sb_activation {
    const struct sb_inst *scope;     /* NULL if it has no debug info */
    const struct sb_inst *described; /* the DebugFunction */
    uint32_t copy;                   /* the DebugInlinedAt, or 0 for the function itself */
};

/* A variable that an optimizer replaced by DebugValues, and that still has its stores. */
struct sb_home {
    const struct sb_inst *variable;
    struct sb_part part; /* of the source's variable */
    bool is_own;         /* it is that part, and no temporary beside it */
    bool is_sure;        /* its stores are known to be that part's, and to be all there */
};

/* What DebugDeclare and DebugValue say of one copy of one variable. */
struct sb_track {
    const struct sb_inst *local;
    uint32_t copy;
    struct sb_inst_list events;
    struct sb_inst_list strays; /* events that may belong to this copy or to another */
    const struct sb_value_type *value_type;
    struct sb_history history;
    SB_ARRAY(struct sb_home) homes;
    const struct sb_mentions *mentions; /* NULL until they are needed */
};

/* binding.c */
#define SB_MISMATCH "its debug info does not match its type"
/* A variable whose scalars are all unavailable for that reason. */
struct sb_variable sb_new_variable(struct sb_viewer *viewer, const char *name,
                                   const struct sb_value_type *value_type, const char *reason);
/* False if the id is neither a value nor a variable that the layer may read. */
bool sb_describe_holder(struct sb_viewer *viewer, uint32_t id, struct sb_holder *holder);
/* Says that part `from` of the holder is part `to` of the variable, for the `wanted` scalars. */
void sb_bind(struct sb_viewer *viewer, struct sb_variable *variable, struct sb_part to,
             const struct sb_holder *holder, struct sb_part from, struct sb_scalar_range wanted);
/* A variable that is all of one part of a holder. */
struct sb_variable sb_held_variable(struct sb_viewer *viewer, const char *name,
                                    const struct sb_value_type *value_type,
                                    const struct sb_holder *holder, struct sb_part from);

/* tracks.c */
void sb_index_tracks(struct sb_viewer *viewer);
struct sb_track *sb_track_of(struct sb_viewer *viewer, const struct sb_inst *local, uint32_t copy);
/* The first instruction that binds it, or NULL. */
const struct sb_inst *sb_track_start(const struct sb_track *track);
/* Those of the variable that its last event names, if that is in memory. */
struct sb_accesses sb_track_accesses(const struct sb_viewer *viewer, const struct sb_track *track);
/* True if its scope may have been entered anew between that instruction and the view's point, as in
 * the next round of an unrolled loop. */
bool sb_starts_over(struct sb_viewer *viewer, const struct sb_track *track,
                    const struct sb_inst *since);
const struct sb_mentions *sb_mentions_of(struct sb_viewer *viewer, struct sb_track *track);
/* `line` is the frame's. */
struct sb_variable sb_tracked_variable(struct sb_viewer *viewer, struct sb_track *track,
                                       uint32_t line);

/* evidence.c: what the code shows of how far an optimizer has gone. */
enum sb_retention {
    SB_KEEPS_UNKNOWN,   /* assignments may be gone without a trace */
    SB_KEEPS_STORES,    /* variables were replaced by values, but no store was removed */
    SB_KEEPS_VARIABLES, /* none was replaced */
};
struct sb_evidence {
    enum sb_retention retention;
    struct sb_memo claims, values, users;
    bool has_dead_code, has_leftover_stores, has_plain_variable, has_lost_value;
    bool knows_users;
};
void sb_gather_evidence(struct sb_viewer *viewer);
#define SB_MAX_MARKS_BETWEEN                                                                       \
    8 /* lines, scopes and other values between a store and its DebugValue */
/* The store of the same value that goes with a DebugValue, or NULL. */
const struct sb_inst *sb_store_beside(const struct sb_viewer *viewer, const struct sb_inst *event);
/* Its variable is NULL unless the DebugValue follows a store that was left behind. */
struct sb_home sb_home_of(struct sb_viewer *viewer, const struct sb_inst *event);
/* Of all DebugValues of the event's variable, in all its copies, the first with a second value.
 * NULL if they are one value. */
const struct sb_inst *sb_first_change(struct sb_viewer *viewer, const struct sb_inst *event);
/* The instructions that compute with the value of a DebugValue. */
const struct sb_inst_list *sb_users_of(struct sb_viewer *viewer, const struct sb_inst *event);

/* currency.c. `last` is the one DebugValue that reaches the view's point for that scalar. */
enum sb_currency sb_currency_of(struct sb_viewer *viewer, struct sb_track *track,
                                const struct sb_write *last, uint32_t scalar, uint32_t line);

/* locals.c and globals.c add to a frame what has no namesake in it yet. */
void sb_index_locals(struct sb_viewer *viewer);
uint32_t sb_scope_of_local(struct sb_viewer *viewer, const struct sb_inst *local);
void sb_add_locals(struct sb_viewer *viewer, struct sb_frame *frame,
                   struct sb_activation activation);
void sb_add_named_locals(struct sb_viewer *viewer, struct sb_frame *frame);
void sb_index_globals(struct sb_viewer *viewer);
bool sb_uses_global(struct sb_viewer *viewer, struct sb_activation activation, const char *name);
void sb_add_globals(struct sb_viewer *viewer, struct sb_frame *frame,
                    struct sb_activation activation);

/* lazy.c: leaves in the view only what the line of its first frame reads. */
void sb_keep_line_reads(struct sb_viewer *viewer);

/* viewer.c */

void sb_start_view(struct sb_viewer *viewer, const struct sb_inst *before);

/* False if the name is empty or taken, or the frame is full, which it then counts. */
bool sb_has_room_for(struct sb_frame *frame, const char *name);

#endif
