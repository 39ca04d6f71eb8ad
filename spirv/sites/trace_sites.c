/* The site that chooses invocations to trace, at the entry point's start. Its record says which
 * request chose one, and which buffer that has claimed. It is no placed site, and never pauses. */
#include "spirv/expr/condition.h"
#include "spirv/sites/planner.h"

/* A record's values stay in registers until it is written. Where stores take long to compile, fewer
 * and longer records matter more. */
#define WORDS_IN_RECORD 24
#define WORDS_IN_LOOPED_RECORD 96

static bool may_occur(const struct sb_shader *shader, const struct sb_plan_options *options)
{
    (void)shader;
    return options->tracing.chosen;
}

static const struct sb_inst *first_code(const struct sb_flow *flow, const struct sb_function *entry)
{
    const struct sb_inst *first = NULL;
    for (const struct sb_inst *inst = entry->inst; inst < entry->end && !sb_ends_block(inst);
         inst++)
        if (inst->op == SpvOpLabel || sb_is_variable(inst))
            first = inst + 1;
    return first && sb_cursor_at(flow, first)->block ? first : NULL;
}

static void try_requests(struct sb_planner *planner, struct sb_planned_site site)
{
    struct sb_plan *plan = planner->plan;
    const struct sb_trace_options *options = &planner->options->tracing;
    sb_view_site_operands(planner, &site);
    for (uint32_t number = 0; number < SB_MAX_TRACE_REQUESTS; number++) {
        if (!(options->chosen >> number & 1))
            continue;
        struct sb_tried_request tried = {&options->requests[number], .number = number};
        struct sb_emitted_condition condition =
            sb_emit_condition(sb_trial_inputs(planner), tried.request->condition, site.operands);
        tried.operands = site.operands;
        tried.fault = sb_copy_string(&plan->arena, condition.fault);
        tried.hint =
            condition.hint
                ? sb_format(&plan->arena, "has a condition that can never hold: %s", condition.hint)
                : NULL;
        SB_PUSH(&plan->arena, plan->tracing.requests, tried);
        plan->tracing.is_on |= !tried.fault;
    }
}

static void find(struct sb_planner *planner)
{
    struct sb_plan *plan = planner->plan;
    struct sb_flow *flow = planner->flow;
    const struct sb_plan_options *options = planner->options;
    const struct sb_function *entry = flow->function_by_id[plan->entry->function];
    const struct sb_inst *start = first_code(flow, entry);
    if (!start || !plan->stage->ids.count)
        return;
    const struct sb_inst *lined = start;
    while (lined < entry->end && !sb_line_at(flow, lined))
        lined++;
    struct sb_planned_site site = {
        &sb_trace_sites, start, start,
        sb_position_at(flow, &plan->arena, lined < entry->end ? lined : start),
        .callee.words = SB_TRACE_WORDS};
    try_requests(planner, site);
    struct sb_tracing *tracing = &plan->tracing;
    if (!tracing->is_on)
        return;
    sb_add_site(planner, site);
    tracing->steps = options->tracing.steps;
    tracing->pool = sb_lay_out_pool(tracing->steps);
    tracing->writes_in_loops = options->scatters_stores && !options->avoids_loops;
    tracing->constant_rule = options->constant_rule;
    tracing->specialization = options->specialization;
    tracing->specialization.items =
        sb_copy(&plan->arena, options->specialization.items, options->specialization.count,
                sizeof(struct sb_spec_value));
    tracing->records =
        sb_plan_trace_records(sb_new_traced_code(flow, plan->entry->model, &plan->arena), entry,
                              tracing->writes_in_loops ? WORDS_IN_LOOPED_RECORD : WORDS_IN_RECORD);
}

const struct sb_site_kind sb_trace_sites = {"trace", "trace", "An invocation was traced.",
                                            may_occur, .find = find};
