/* Makes the module that goes to the driver. */
#ifndef SB_SPIRV_PASSES_REWRITE_H
#define SB_SPIRV_PASSES_REWRITE_H

#include "spirv/ir/builder.h"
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
    bool inject_debug_module; /* a debug module keeps its debug info, unless remove_debug_info is
                                 set */
    /* Instrument this entry point's sites, and drop the other entry points and their breaks. */
    const struct sb_plan *plan;
    bool forbid_device_scope; /* the device has vulkanMemoryModel without its DeviceScope */
    const char **static_use;  /* if not NULL, it gets what sb_pass_live returns */
};

/* The words live in the arena, and are empty if the original serves as it is. Where the module
 * cannot be rewritten, the arena's job ends with the reason. */
struct sb_words sb_rewrite(struct sb_arena *arena, const struct sb_shader *shader,
                           const struct sb_rewrite_options *options);

#endif
