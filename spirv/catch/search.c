#include "spirv/catch/search.h"

#include "spirv/catch/accesses.h"
#include "spirv/catch/graph.h"

void sb_find_checks(struct sb_flow *flow, const struct sb_entry_point *entry,
                    const struct sb_catch_options *options, struct sb_arena *lasting,
                    struct sb_checks *checks)
{
    const struct sb_module *module = flow->module;
    const struct sb_value_type_limits limits = {SB_MAX_SHADOWED_SCALARS, SB_MAX_SHADOWED_SCALARS};
    struct sb_finder *finder = sb_alloc(flow->arena, 1, sizeof *finder);
    *finder = (struct sb_finder){
        flow,
        module,
        entry,
        options,
        flow->arena,
        lasting,
        checks,
        sb_index_decorations(flow->arena, module),
        sb_workgroup_of(module, entry, flow->constants),
        sb_new_value_types(flow, lasting, limits),
        .by_type = sb_alloc(flow->arena, module->id_count, sizeof(struct sb_value_type *))};
    checks->options = *options;
    checks->options.descriptors = (struct sb_descriptor_counts){0};

    checks->graph = sb_build_graph(finder);
    sb_spread(checks->graph);
    sb_plan_escapes(checks->graph);
    checks->accesses = sb_find_accesses(finder);
    sb_number_suspects(finder);
}
