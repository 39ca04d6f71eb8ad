/* The sites that count the faults of automatic checks; see catch/checks.h. They stand at no
 * instruction. */
#include "base/strings.h"
#include "spirv/catch/search.h"
#include "spirv/sites/planner.h"

/* Each takes memory, in every command's context too. */
#define LEAST_TALLIES 8
#define MOST_TALLIES 32

static bool may_occur(const struct sb_shader *shader, const struct sb_plan_options *options)
{
    (void)shader;
    return options->catching.checks;
}

static void find(struct sb_planner *planner)
{
    struct sb_plan *plan = planner->plan;
    struct sb_checks *checks = &plan->checks;
    sb_find_checks(planner->flow, plan->entry, &planner->options->catching, &plan->arena, checks);
    if (!checks->notes.count)
        return;
    size_t wanted = LEAST_TALLIES + 2 * sb_count_suspects(checks);
    checks->tallies = wanted < MOST_TALLIES ? (uint32_t)wanted : MOST_TALLIES;
    const struct sb_inst *entry = sb_definition(planner->flow->module, plan->entry->function);
    for (uint32_t i = 0; i < checks->tallies; i++)
        sb_add_site(planner,
                    (struct sb_planned_site){&sb_tally_sites, entry, entry,
                                             .callee.words = SB_KEY_WORDS + checks->slot_words});
}

const struct sb_site_kind sb_tally_sites = {"catch",   "fault", NULL,
                                            may_occur, find,    .is_fault = true};

#define KIND(check, name, title, meaning)                                                          \
    [SB_CATCH_##check] = {name, title, meaning, .is_fault = true}

const struct sb_site_kind sb_fault_kinds[SB_CATCH_COUNT] = {
    KIND(NAN, "nan", "NaN", "A NaN left a shader for an output, a buffer or an image."),
    KIND(INF, "inf", "infinity", "An infinity left a shader for an output, a buffer or an image."),
    KIND(UNDEFINED, "undefined", "undefined value",
         "A value that differs between vendors reached a write, a branch or an address."),
    KIND(BOUNDS, "bounds", "access out of bounds", "An index or a texel was past its end."),
    KIND(DIV, "div", "bad division", "An integer was divided by zero, or the division overflowed."),
    KIND(ADDRESS, "address", "bad address", "A device address lay in no live buffer."),
};

const struct sb_site_kind *sb_fault_kind_named(const char *name)
{
    for (size_t i = 0; name && i < SB_CATCH_COUNT; i++)
        if (strcmp(sb_fault_kinds[i].name, name) == 0)
            return &sb_fault_kinds[i];
    return &sb_tally_sites;
}

uint32_t sb_checks_named(const char *name)
{
    if (sb_equal_in_any_case(name, "all"))
        return (1U << SB_CATCH_COUNT) - 1;
    if (sb_equal_in_any_case(name, "any-nan"))
        return 1U << SB_CATCH_ANY_NAN | 1U << SB_CATCH_NAN;
    for (int check = 0; check < SB_CATCH_COUNT; check++)
        if (sb_equal_in_any_case(name, sb_fault_kinds[check].name))
            return 1U << check;
    return 0;
}
