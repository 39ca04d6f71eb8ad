#include "spirv/emit/ballots.h"

#define SPIRV_1_3 0x10300U
/* Past this, the time to compile the ballots matters more than that of a flood. */
#define MAX_SITES 16

/* Drivers may keep such an invocation running as a helper that the built-in does not show. */
static bool kills_invocations(const struct sb_module *module)
{
    SB_EACH (inst, module->insts)
        if (inst->op == SpvOpKill || inst->op == SpvOpTerminateInvocation)
            return true;
    return false;
}

bool sb_counts_by_subgroup(const struct sb_plan *plan, const struct sb_module *module)
{
    if (!plan->has_ballots || module->version < SPIRV_1_3 || !sb_placed_sites(plan).count ||
        sb_placed_sites(plan).count > MAX_SITES)
        return false;
    switch (plan->entry->model) {
    case SpvExecutionModelGLCompute:
    case SpvExecutionModelTaskEXT:
    case SpvExecutionModelMeshEXT:
    case SpvExecutionModelTaskNV:
    case SpvExecutionModelMeshNV:
        return true;
    case SpvExecutionModelFragment:
        /* Only a workgroup keeps other commands' invocations out of a subgroup. */
        return !sb_counts_by_command(plan) && !kills_invocations(module);
    default:
        /* Vertices may be padded with lanes that vote but cannot store, and rays change subgroups
         * as they go. */
        return false;
    }
}
