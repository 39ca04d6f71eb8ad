#include "spirv/sites/planner.h"

/* Far from the ids that applications count up from 0, and within what any tool can store. */
#define FIRST_ADDRESS_SPEC_ID 0x5b00U

/* The code that waits is several times the rest of a site. */
#define MAX_SITES_READY_TO_PAUSE 16

/* Of all sites together, for a driver whose stores take long to compile. */
#define MAX_WORDS_WITHOUT_LOOPS 48
#define MAX_CONDITION_ELEMENTS 1024
#define MAX_CONDITION_SCALARS 8192

static const struct sb_value_type_limits shown_limits = {SB_MAX_SHOWN_ELEMENTS,
                                                         SB_MAX_SHOWN_SCALARS};

#define ADDRESS_OF(kind) &(kind),
const struct sb_site_kind *const sb_site_kinds[] = {SB_SITE_KINDS(ADDRESS_OF) NULL};

const struct sb_site_kind *sb_site_kind_named(const char *name)
{
    for (size_t i = 0; name && sb_site_kinds[i]; i++)
        if (strcmp(sb_site_kinds[i]->name, name) == 0)
            return sb_site_kinds[i];
    return &sb_break_sites;
}

bool sb_may_have_sites(const struct sb_shader *shader, const struct sb_plan_options *options)
{
    for (size_t i = 0; sb_site_kinds[i]; i++)
        if (sb_site_kinds[i]->may_occur(shader, options))
            return true;
    return false;
}

static void choose_spec_ids(struct sb_arena *arena, const struct sb_module *module,
                            struct sb_plan *plan)
{
    uint32_t *const chosen[] = {plan->address_spec_ids, plan->address_spec_ids + 1,
                                plan->control.address_spec_ids, plan->control.address_spec_ids + 1};
    struct sb_insts annotations = sb_section(module, SB_SECTION_ANNOTATIONS);
    size_t range = annotations.count + SB_COUNT(chosen);
    bool *taken = sb_alloc(arena, range, sizeof *taken);
    SB_EACH (inst, annotations)
        if (inst->op == SpvOpDecorate && inst->words[2] == SpvDecorationSpecId &&
            sb_word(inst, 3) - FIRST_ADDRESS_SPEC_ID < range)
            taken[sb_word(inst, 3) - FIRST_ADDRESS_SPEC_ID] = true;
    for (uint32_t i = 0, found = 0; found < SB_COUNT(chosen); i++)
        if (!taken[i])
            *chosen[found++] = FIRST_ADDRESS_SPEC_ID + i;
}

void sb_add_site(struct sb_planner *planner, struct sb_planned_site site)
{
    if (sb_function_at(planner->flow, site.inst)->reached)
        SB_PUSH(&planner->plan->arena, planner->plan->sites, site);
}

struct sb_view sb_view_of_site(struct sb_viewer *viewer, const struct sb_planned_site *site)
{
    return sb_view_at(viewer, site->code, site->inst, &site->position);
}

void sb_view_site_operands(struct sb_planner *planner, struct sb_planned_site *site)
{
    if (!planner->operand_viewer)
        planner->operand_viewer = sb_new_viewer(
            planner->flow, planner->plan->flags, planner->scratch,
            (struct sb_value_type_limits){MAX_CONDITION_ELEMENTS, MAX_CONDITION_SCALARS},
            SB_SEE_OPERANDS);
    struct sb_view view = sb_view_of_site(planner->operand_viewer, site);
    site->operands = sb_copy(planner->scratch, &view, 1, sizeof view);
}

static void plan_records(struct sb_planner *planner)
{
    struct sb_plan *plan = planner->plan;
    const struct sb_plan_options *options = planner->options;
    struct sb_stacks *stacks = plan->stacks = sb_alloc(planner->scratch, 1, sizeof *stacks);
    *stacks = (struct sb_stacks){planner->flow, .lasting = &plan->arena};
    if (!sb_placed_sites(plan).count)
        return;
    struct sb_viewer *viewer = sb_new_viewer(planner->flow, plan->flags, &plan->arena, shown_limits,
                                             !options->locals || !options->samples ? SB_SEE_FRAMES
                                             : options->is_lazy                    ? SB_SEE_LINE
                                                                : SB_SEE_VARIABLES);
    SB_EACH (site, sb_placed_sites(plan))
        if (!site->kind->prints && options->samples)
            sb_need_callers(stacks, sb_function_at(planner->flow, site->inst));
    sb_plan_calls(stacks, viewer);
    SB_EACH (site, sb_placed_sites(plan)) {
        struct sb_view view = site->kind->view(viewer, site);
        site->callee =
            sb_plan_site(stacks, site->inst, view, !site->kind->prints && options->samples);
    }
    sb_plan_extras(planner, viewer);
}

static bool lay_out(struct sb_plan *plan, uint32_t samples, uint32_t printf_lines)
{
    plan->layout = sb_start_plan_layout(plan);
    SB_EACH (site, plan->sites) {
        /* No printed line may be lost unseen, and the hit that pauses is not counted. */
        bool needs_tickets = site->kind->prints || plan->control.can_pause;
        /* The host goes by a tally's ring to know that it is in use, and a trace starts with a
         * record. */
        uint32_t slots = site->kind->prints ? printf_lines
                         : samples || site < plan->sites.items + sb_placed_sites(plan).count
                             ? samples
                             : 1;
        site->channel = sb_add_channel(&plan->layout, slots, sb_payload_words(plan, site),
                                       needs_tickets ? SB_COUNTER_TICKETS : SB_COUNTER_LOW);
    }
    sb_finish_plan_layout(plan);
    return plan->layout.ring_words * sizeof(uint32_t) <= SB_MAX_CONTEXT_BYTES;
}

static void plan_sites(struct sb_planner *planner)
{
    struct sb_plan *plan = planner->plan;
    const struct sb_plan_options *options = planner->options;
    const struct sb_shader *shader = planner->shader;
    planner->flow = sb_alloc(planner->scratch, 1, sizeof *planner->flow);
    sb_flow_init(planner->flow, planner->scratch, shader,
                 sb_evaluate_constants(planner->scratch, shader, options->specialization,
                                       options->constant_rule),
                 plan->entry);
    plan->flags = sb_new_set_flags(planner->flow, shown_limits);
    plan->obstacle = options->obstacle;
    if (!plan->obstacle && !plan->stage->ids.count)
        plan->obstacle = "its stage is newer than shaderbreak";
    SB_EACH (kind, plan->kinds)
        (*kind)->find(planner);
    if (!plan->obstacle && sb_writes_context(plan))
        plan->obstacle = options->write_obstacle;
    if (!sb_has_work(plan) || plan->obstacle)
        return;

    choose_spec_ids(planner->scratch, &shader->module, plan);
    if (!sb_writes_context(plan))
        return;
    if (options->may_put_off_pausing && sb_placed_sites(plan).count > MAX_SITES_READY_TO_PAUSE)
        plan->control.can_pause = false;
    plan->is_lazy = options->is_lazy && options->samples;
    plan->depth_test = sb_choose_depth_test(planner->flow, plan->entry, options->may_test_early);
    plan_records(planner);
    uint64_t words = 0;
    SB_EACH (site, sb_placed_sites(plan))
        words += sb_payload_words(plan, site);
    plan->records_in_loops =
        options->scatters_stores && !options->avoids_loops && words > MAX_WORDS_WITHOUT_LOOPS;
    /* Fewer lines lose nothing unseen, since the dropped ones are counted. */
    for (uint32_t lines = options->printf_lines; !lay_out(plan, options->samples, lines);
         lines /= 2) {
        if (lines <= 1) {
            plan->obstacle = "its records would take more than 64 MiB; lower the setting "
                             "`samples`, or turn `locals` off";
            break;
        }
    }
}

void sb_make_plan(struct sb_arena *scratch, const struct sb_shader *shader,
                  const struct sb_entry_point *entry, const struct sb_plan_options *options,
                  struct sb_plan *plan)
{
    plan->entry = entry;
    plan->stage = sb_stage(entry->model);
    plan->has_ballots = options->has_ballots;
    plan->has_long_atomics = options->has_long_atomics;
    plan->scatters_stores = options->scatters_stores;
    plan->needs_uniform_lengths = options->needs_uniform_lengths;
    plan->avoids_loops = options->avoids_loops;
    plan->avoids_barriers = options->avoids_barriers;
    plan->driver_runs_spirv_opt = options->driver_runs_spirv_opt;
    plan->control = options->control;
    plan->control.is_live &= sb_has_debug_constant(shader, options->constant_rule);
    plan->arena.serves = scratch;
    for (size_t i = 0; sb_site_kinds[i]; i++)
        if (sb_site_kinds[i]->may_occur(shader, options))
            SB_PUSH(&plan->arena, plan->kinds, sb_site_kinds[i]);
    if (plan->kinds.count || plan->control.is_live)
        plan_sites(&(struct sb_planner){scratch, shader, options, .plan = plan});
    plan->arena.serves = NULL;
}
