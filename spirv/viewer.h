/* What the files that build a view share. */
#ifndef SB_SPIRV_VIEWER_H
#define SB_SPIRV_VIEWER_H

#include "spirv/source_writes.h"
#include "spirv/view.h"

struct sb_viewer {
    struct sb_flow *flow;
    struct sb_arena *scratch, *lasting;
    const struct sb_module *module;
    enum sb_sight sight;
    struct sb_shapes shapes;
    struct sb_assignments assignments;
    const uint32_t *undefined;
    struct sb_source_scan *scan; /* NULL unless the module may have lost values */

    /* Indexes of the debug info, each private to the file that fills it. */
    struct sb_memo scope_variables, tracks, copies, globals, global_uses, holders;
    bool has_local_variables;

    /* The view that is being built. */
    struct sb_view view;
    uint32_t serial;
    const struct sb_function *function;
    const struct sb_inst *before;
};

/* One frame's place in the debug info. */
struct sb_activation {
    const struct sb_inst *scope;     /* NULL if it has no debug info */
    const struct sb_inst *described; /* the DebugFunction */
    uint32_t copy;                   /* the DebugInlinedAt, or 0 for the function itself */
};

/* view_leaves.c */
#define SB_MISMATCH "its debug info does not match its type"
/* A variable whose leaves are all unavailable for that reason. */
struct sb_variable sb_new_variable(struct sb_viewer *viewer, const char *name,
                                   const struct sb_shape *shape, const char *reason);
/* False if the id is neither a value nor a variable that the layer may read. */
bool sb_describe_holder(struct sb_viewer *viewer, uint32_t id, struct sb_holder *holder);
/* Says that part `from` of the holder is part `to` of the variable, for the `wanted` leaves. */
void sb_bind(struct sb_viewer *viewer, struct sb_variable *variable, struct sb_part to,
             const struct sb_holder *holder, struct sb_part from, struct sb_leaves wanted);
/* A variable that is all of one part of a holder. */
struct sb_variable sb_held_variable(struct sb_viewer *viewer, const char *name,
                                    const struct sb_shape *shape, const struct sb_holder *holder,
                                    struct sb_part from);

/* view_tracks.c: a track is what DebugDeclare and DebugValue say of one copy of one variable. */
void sb_index_tracks(struct sb_viewer *viewer);
struct sb_track *sb_track_of(struct sb_viewer *viewer, const struct sb_inst *local, uint32_t copy);
/* The first and last instructions that bind or use it; NULL if there are none. */
const struct sb_inst *sb_track_start(const struct sb_track *track);
const struct sb_inst *sb_track_end(const struct sb_viewer *viewer, const struct sb_track *track);
/* `line` is the frame's. */
struct sb_variable sb_tracked_variable(struct sb_viewer *viewer, struct sb_track *track,
                                       uint32_t line);

/* view_staleness.c */
/* The variable that an optimizer replaced by this DebugValue, if it left the store before it. */
const struct sb_inst *sb_replaced_variable(const struct sb_module *module,
                                           const struct sb_inst *event);
bool sb_may_have_lost_values(const struct sb_flow *flow);
/* True if each assignment to the leaf that the source has between `last` and the frame's line is in
 * the history. */
bool sb_misses_no_write(struct sb_viewer *viewer, const struct sb_source_writes *source,
                        const struct sb_history *history, const struct sb_write *last,
                        uint32_t leaf, uint32_t line);

/* view_locals.c and view_globals.c add to a frame what has no namesake in it yet. */
void sb_index_locals(struct sb_viewer *viewer);
void sb_add_locals(struct sb_viewer *viewer, struct sb_frame *frame,
                   struct sb_activation activation);
void sb_add_named_locals(struct sb_viewer *viewer, struct sb_frame *frame);
void sb_index_globals(struct sb_viewer *viewer);
void sb_add_globals(struct sb_viewer *viewer, struct sb_frame *frame,
                    struct sb_activation activation);

/* view.c. False if the name is empty or taken, or the frame is full, which it then counts. */
bool sb_has_room_for(struct sb_frame *frame, const char *name);

#endif
