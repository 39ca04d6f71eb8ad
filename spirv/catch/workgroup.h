/* The size of an entry point's workgroups. */
#ifndef SB_SPIRV_CATCH_WORKGROUP_H
#define SB_SPIRV_CATCH_WORKGROUP_H

#include "spirv/analysis/constants.h"

#define SB_WORKGROUP_AXES 3

struct sb_workgroup {
    uint32_t sizes[SB_WORKGROUP_AXES]; /* 0 where one is not known */
};

struct sb_workgroup sb_workgroup_of(const struct sb_module *module,
                                    const struct sb_entry_point *entry,
                                    const struct sb_constants *constants);

#endif
