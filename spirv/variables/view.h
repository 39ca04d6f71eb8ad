/* What can be seen from one point in a function: its frames, which are several where calls were
 * inlined, their variables, and which ids of the module hold the variables' values. */
#ifndef SB_SPIRV_VARIABLES_VIEW_H
#define SB_SPIRV_VARIABLES_VIEW_H

#include "spirv/variables/assigned.h"
#include "spirv/variables/set_flags.h"

#define SB_MAX_FRAME_VARIABLES 256
#define SB_MAX_INLINED_FRAMES 64
#define SB_STALE "the optimizer may have hidden a later assignment"

/* A value, or a variable that is read when a site fires. */
struct sb_holder {
    uint32_t id, type;
    const struct sb_value_type *value_type; /* stored; of what it points to, for a variable */
    SpvStorageClass storage;                /* SpvStorageClassMax for a value */
    bool is_global;                         /* any function can name it */
    bool has_no_start;                      /* nothing says where, in a loop, it is unset again */
    bool is_flags;        /* a word of set_flags.h: a global of ours, with no type id */
    const bool *readable; /* by scalar; NULL if all may be read */
};

/* The variable did have the value. Has it been assigned since? */
enum sb_currency {
    SB_PROVED_CURRENT,
    SB_LIKELY_CURRENT, /* not by the source's text, which alone is no proof */
    SB_MAY_BE_STALE,
};

struct sb_scalar_source {
    const char *unavailable; /* the reason; if NULL, the value is this scalar of this holder */
    uint32_t holder, scalar;
    enum sb_currency currency;
    /* If there is such a reason, it holds while this bit of that holder is clear. */
    const char *if_unset;
    uint32_t flag_holder, flag_bit;
};

struct sb_variable {
    const char *name;
    const struct sb_value_type *value_type;
    struct sb_scalar_source *scalars;
    /* Which local it is: by its debug info, or else by the id that has its name. */
    const struct sb_track *track;
    uint32_t named;
};

struct sb_frame {
    struct sb_position position;
    SB_ARRAY(struct sb_variable) variables;
    uint32_t omitted; /* variables past the limit */
};

struct sb_view {
    SB_ARRAY(struct sb_frame) frames; /* innermost first */
    SB_ARRAY(struct sb_holder) holders;
    struct sb_viewpoint *point; /* see externals.h; only with SB_SEE_OPERANDS */
};

enum sb_sight {
    SB_SEE_FRAMES,    /* no variables */
    SB_SEE_LINE,      /* at a site, the values that its line reads; nothing at a call */
    SB_SEE_VARIABLES, /* and of the globals, those that each frame's function uses */
    SB_SEE_OPERANDS,  /* the innermost frame, with all globals that the entry point uses */
};

/* The viewer lives in the flow's arena. Its views live in `lasting`, point into the module, and add
 * to `flags` what they need. */
struct sb_viewer *sb_new_viewer(struct sb_flow *flow, struct sb_set_flags *flags,
                                struct sb_arena *lasting, struct sb_value_type_limits limits,
                                enum sb_sight sight);
/* The scope is that of `at`, and so is the position if none is given. The values are those just
 * before `before`. */
struct sb_view sb_view_at(struct sb_viewer *viewer, const struct sb_inst *at,
                          const struct sb_inst *before, const struct sb_position *position);
/* One point of a viewer, from which the externals of externals.h are seen. */
struct sb_viewpoint {
    struct sb_viewer *viewer;
    const struct sb_inst *before;
    struct sb_memo views, accesses;
};

struct sb_viewpoint *sb_new_viewpoint(struct sb_viewer *viewer, const struct sb_inst *before);

/* NULL if the frame has none of that name. */
struct sb_variable *sb_variable_named(const struct sb_frame *frame, const char *name);
/* One frame whose variables are the instruction's operands, from that word on. */
struct sb_view sb_view_operands(struct sb_viewer *viewer, const struct sb_inst *inst,
                                uint32_t first_word);

#endif
