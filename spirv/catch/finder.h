/* What the steps of the search for checks share, with the code that follows their plan. */
#ifndef SB_SPIRV_CATCH_FINDER_H
#define SB_SPIRV_CATCH_FINDER_H

#include "spirv/analysis/flow.h"
#include "spirv/catch/checks.h"
#include "spirv/catch/workgroup.h"
#include "spirv/ir/decorations.h"

/* Of a value or a variable that has a shadow. */
#define SB_MAX_SHADOWED_SCALARS 256

/* It lives in the flow's arena. What the checks keep lives in `lasting`. */
struct sb_finder {
    struct sb_flow *flow;
    const struct sb_module *module;
    const struct sb_entry_point *entry;
    const struct sb_catch_options *options;
    struct sb_arena *scratch, *lasting;
    struct sb_checks *checks;
    struct sb_decorations decorations;
    struct sb_workgroup workgroup;
    struct sb_value_types value_types;
    const struct sb_value_type **by_type;
};

/* These answer NULL for a type that is too large to have a shadow, or that holds no numbers. */
const struct sb_value_type *sb_shadowed_type(struct sb_finder *finder, uint32_t type);
const struct sb_value_type *sb_shadowed_type_of(struct sb_finder *finder, uint32_t id);

struct sb_suspect *sb_add_suspect(struct sb_finder *finder, struct sb_suspect suspect);
void sb_add_operand(struct sb_finder *finder, struct sb_capture *capture,
                    struct sb_captured operand);
/* Takes a value of the module. */
void sb_capture_value(struct sb_finder *finder, struct sb_capture *capture, uint32_t id);

/* Gives the suspects their codes, and the captures their slots. */
void sb_number_suspects(struct sb_finder *finder);

#endif
