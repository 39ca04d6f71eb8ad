#include "spirv/probe.h"

/* Far from the ids that applications count up from 0, and within what any tool can store. */
#define FIRST_ADDRESS_SPEC_ID 0x5b00U

/* By id: the functions that the entry point can call, itself included. */
static const bool *find_reachable(struct sb_arena *arena, const struct sb_module *module,
                                  uint32_t entry_function)
{
    bool *reached = sb_alloc(arena, module->id_count, sizeof *reached);
    SB_ARRAY(uint32_t) pending = {0};
    reached[entry_function] = true;
    SB_PUSH(arena, pending, entry_function);
    while (pending.count) {
        const struct sb_inst *inst = sb_definition(module, pending.items[--pending.count]);
        for (; inst->op != SpvOpFunctionEnd; inst++) {
            /* Cooperative matrix instructions name functions too, so look at every operand. */
            struct sb_uses uses = sb_uses_of(inst);
            for (uint32_t id; sb_next_use(&uses, &id);) {
                if (sb_definition_as(module, id, SpvOpFunction) && !reached[id]) {
                    reached[id] = true;
                    SB_PUSH(arena, pending, id);
                }
            }
        }
    }
    return reached;
}

static void choose_spec_ids(struct sb_arena *arena, const struct sb_module *module,
                            uint32_t chosen[2])
{
    struct sb_insts annotations = sb_section(module, SB_SECTION_ANNOTATIONS);
    size_t range = annotations.count + 2;
    bool *taken = sb_alloc(arena, range, sizeof *taken);
    SB_EACH (inst, annotations)
        if (inst->op == SpvOpDecorate && inst->words[2] == SpvDecorationSpecId &&
            sb_word(inst, 3) - FIRST_ADDRESS_SPEC_ID < range)
            taken[sb_word(inst, 3) - FIRST_ADDRESS_SPEC_ID] = true;
    for (uint32_t i = 0, found = 0; found < 2; i++)
        if (!taken[i])
            chosen[found++] = FIRST_ADDRESS_SPEC_ID + i;
}

void sb_plan_probe(struct sb_arena *arena, const struct sb_shader *shader,
                   const struct sb_entry_point *entry, uint32_t samples, struct sb_probe *probe)
{
    *probe = (struct sb_probe){.entry = entry, .stage = sb_stage(entry->model)};
    if (!shader->sites.count)
        return;
    const bool *reached = find_reachable(arena, &shader->module, entry->function);
    SB_EACH (site, shader->sites)
        if (reached[site->function->id])
            SB_PUSH(arena, probe->sites, site);
    choose_spec_ids(arena, &shader->module, probe->address_spec_ids);

    if (!probe->stage->ids.count)
        probe->obstacle = "only compute, vertex and fragment shaders can be watched";
    else if (shader->findings.misplaced_breaks)
        probe->obstacle = "a DebugBreak stands where no call may; see the rule `placement`";
    else if (!sb_context_layout(probe->stage, probe->sites.count, samples, &probe->layout))
        probe->obstacle = "its records would take more than 64 MiB; lower the setting `samples`";
}
