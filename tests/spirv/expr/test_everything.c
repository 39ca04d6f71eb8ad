/* Every name that a stage offers gives a valid module, also in the stages that no driver here runs.
 */
#include "base/strings.h"
#include "spirv/passes/rewrite.h"
#include "spirv/sites/planner.h"
#include "spirv/variables/externals.h"
#include "tests/support/promises.h"
#include "tests/support/unit.h"

#define LAST_BUILT_IN 6000

struct subject {
    struct sb_shader *shader;
    const struct sb_entry_point *entry;
    struct sb_plan_options options;
};

static void break_before(struct subject *subject, const struct sb_inst *inst, const char *clauses)
{
    struct sb_breakpoint breakpoint;
    const char *typed = sb_format(&arena, "%s:%u %s", subject->shader->hash,
                                  sb_offset(&subject->shader->module, inst), clauses);
    if (!sb_parse_breakpoint(&arena, typed, &breakpoint))
        SB_PUSH(&arena, subject->options.breakpoints, breakpoint);
}

static void ask_for_everything(struct subject *subject)
{
    const struct sb_module *module = &subject->shader->module;
    struct sb_flow *flow = sb_alloc(&arena, 1, sizeof *flow);
    sb_flow_init(flow, &arena, subject->shader,
                 sb_evaluate_constants(&arena, subject->shader, (struct sb_specialization){0},
                                       subject->options.constant_rule),
                 subject->entry);
    const struct sb_value_type_limits limits = {SB_MAX_SHOWN_ELEMENTS, SB_MAX_SHOWN_SCALARS};
    const struct sb_externals *externals = sb_externals_of(
        sb_new_viewer(flow, sb_new_set_flags(flow, limits), &arena, limits, SB_SEE_OPERANDS),
        subject->entry->model);
    const struct sb_inst_list *returns = &flow->sorted.items[0]->returns;
    const struct sb_inst *last =
        returns->count ? returns->items[0] : flow->sorted.items[0]->end - 1;
    const char *index =
        sb_format(&arena, "int(%s.x)", sb_stage(subject->entry->model)->ids.items->key);
    SB_EACH (external, *externals) {
        const char *clauses =
            sb_format(&arena, "show %s; %s[%s]; %s[1]; %s.length()", external->name, external->name,
                      index, external->name, external->name);
        struct sb_accesses accesses = sb_accesses_of(flow, external->inst->id);
        break_before(subject, last, clauses);
        if (accesses.count)
            break_before(subject, accesses.items->inst, clauses);
    }
    for (uint32_t number = 0; number < LAST_BUILT_IN; number++) {
        const struct sb_built_in *row = sb_built_in_row(number);
        if (row && sb_may_add_built_in(row, module, subject->entry->model))
            break_before(subject, last,
                         sb_format(&arena, "if all(%s == %s)", row->names[0], row->names[1]));
    }
}

static void check_entry_point(const char *name, struct sb_shader *shader,
                              const struct sb_entry_point *entry)
{
    struct subject subject = {shader,
                              entry,
                              {.breaks = true,
                               .locals = true,
                               .samples = 1,
                               .constant_rule.spec_id = SB_DEFAULT_CONSTANT_ID}};
    ask_for_everything(&subject);
    struct sb_plan plan = {0};
    sb_make_plan(&arena, shader, entry, &subject.options, &plan);
    SB_EACH (note, plan.notes)
        if (!note->is_placed)
            FAIL("%s: %s %s", name, note->breakpoint->text, note->message);
    REQUIRE(plan.sites.count && !plan.obstacle);
    struct sb_words words = sb_rewrite(
        &arena, shader, &(struct sb_rewrite_options){.remove_debug_info = true, .plan = &plan});
    assert_valid_spirv(words.items, words.count * sizeof *words.items);
    SB_EACH (site, plan.sites)
        assert_true(is_safe_text(
            report_of(&arena, &plan, site,
                      sb_alloc(&arena, sb_payload_words(&plan, site), sizeof(uint32_t)))));
    sb_arena_free(&plan.arena);
}

UNIT_TEST(all_that_a_stage_sees_can_be_read)
{
    static const char *const names[] = {
        "sights.comp",     "sights-optimized", "sights.vert", "sights.frag", "bindless",
        "patch.tesc",      "patch.tese",       "twice.geom",  "corner.task", "corner.mesh",
        "depth-SETS_MASK", "triangle-demote",  "formats",     "formats-1.0"};
    
    for (size_t i = 0; i < COUNT(names); i++) {
        struct blob code =  load_shader(names[i]);
        struct sb_shader *shader = sb_shader_read(code.data, code.size);
        free(code.data);
        SB_EACH (entry, shader->module.entry_points)
            check_entry_point(names[i], shader, entry);
        sb_shader_free(shader);
    }
}
