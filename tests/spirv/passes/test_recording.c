/* What instrumenting adds to a module, for what no driver here can run or show. */
#include "spirv/passes/rewrite.h"
#include "spirv/sites/planner.h"
#include "tests/support/promises.h"
#include "tests/support/unit.h"

struct watched {
    struct sb_shader *shader;
    struct sb_plan plan;
    struct sb_module module; /* instrumented */
};

static void watch(struct watched *watched, const char *name)
{
    struct blob code = load_shader(name);
    *watched = (struct watched){.shader = sb_shader_read(code.data, code.size)};
    free(code.data);
    sb_make_plan(&arena, watched->shader, watched->shader->module.entry_points.items,
                 &(struct sb_plan_options){.breaks = true, .locals = true, .samples = 1},
                 &watched->plan);
    struct sb_words words =
        sb_rewrite(&arena, watched->shader,
                   &(struct sb_rewrite_options){.remove_debug_info = true, .plan = &watched->plan});
    assert_valid_spirv(words.items, words.count * sizeof *words.items);
    watched->module = sb_reparse(&arena, words);
}

static void unwatch(struct watched *watched)
{
    sb_arena_free(&watched->plan.arena);
    sb_shader_free(watched->shader);
}

UNIT_TEST(the_small_float_encodings_are_recorded)
{
    struct watched watched;
    watch(&watched, "encodings");
    /* The invocation's id, then 3 in each encoding, the latest declaration first. */
    const uint32_t payload[16] = {0, 0, 0, 0x42, 0x44, 0x4040};
    assert_int_equal(sb_payload_words(&watched.plan, watched.plan.sites.items),
                     6 + watched.plan.sites.items->globals.words);
    assert_contains(report_of(&arena, &watched.plan, watched.plan.sites.items, payload),
                    "brain    = 3\n         precise8 = 3\n         wide8    = 3");
    unwatch(&watched);
}

/* The opcodes of the shader's own functions, without the non-semantic ones and the declarations. */
static size_t count_work(const struct sb_module *module, uint32_t own_bound, SpvOp op)
{
    size_t count = 0;
    struct sb_insts code = sb_section(module, SB_SECTION_FUNCTIONS);
    SB_EACH (inst, code) {
        if (inst->op == SpvOpFunction && inst->id >= own_bound)
            break;
        const struct sb_import *import = sb_import_of(module, inst);
        count += (!import || import->set == SB_SET_SEMANTIC) && inst->op != SpvOpVariable &&
                 inst->op != SpvOpFunctionParameter && (op == SpvOpMax || inst->op == op);
    }
    return count;
}

UNIT_TEST(recording_adds_one_call_for_each_site_and_no_capability_of_its_own)
{
    static const char *const names[] = {"calls",      "calls-optimized", "scopes",
                                        "aggregates", "widths",          "encodings",
                                        "stored",     "pointers",        "described"};
    for (size_t i = 0; i < COUNT(names); i++) {
        struct watched watched;
        watch(&watched, names[i]);
        const struct sb_module *before = &watched.shader->module;
        /* These two have variables that only flags can show to be set. */
        bool has_flags = strcmp(names[i], "scopes") == 0 || strcmp(names[i], "aggregates") == 0;
        for (SpvOp op = SpvOpFunctionCall; op;
             op = op == SpvOpMax || has_flags ? SpvOpNop : SpvOpMax)
            assert_int_equal(count_work(&watched.module, before->bound, op),
                             count_work(before, before->bound, op) + watched.plan.sites.count);
        struct sb_insts capabilities = sb_section(&watched.module, SB_SECTION_CAPABILITIES);
        SB_EACH (inst, capabilities)
            assert_true(inst->words[1] == SpvCapabilityPhysicalStorageBufferAddresses ||
                        sb_has_capability(before, inst->words[1]));
        unwatch(&watched);
    }
}

UNIT_TEST(finding_variables_takes_steps_in_proportion_to_the_sites)
{
    struct watched watched;
    watch(&watched, "many_sites");
    assert_int_equal(watched.plan.sites.count, 512);
    assert_in_range(watched.plan.stacks->flow->steps, 512, 512 * 200);
    unwatch(&watched);
}
