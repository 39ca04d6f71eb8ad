/* Which uses of IsDebuggingEnabled the live pass follows, and what it says of the others. */
#include "spirv/passes/rewrite.h"
#include "spirv/sites/planner.h"
#include "tests/support/unit.h"

/* Its reads, the variables that may not be written, and the warning. */
static const char *made_live(const char *use)
{
    struct blob code = load_shader(text("uses-%s", use));
    struct sb_shader *shader = sb_shader_read(code.data, code.size);
    free(code.data);
    REQUIRE(shader && shader->readable);
    const struct sb_constant_rule rule = {.spec_id = SB_DEFAULT_CONSTANT_ID};
    const struct sb_plan_options wanted = {.constant_rule = rule,
                                           .control = {.is_on = true, .is_live = true}};
    struct sb_plan plan = {0};
    sb_make_plan(&arena, shader, shader->module.entry_points.items, &wanted, &plan);
    const char *static_use = NULL;
    const struct sb_rewrite_options options = {SB_CONSTANT_FALSE, rule, .plan = &plan,
                                               .static_use = &static_use};
    struct sb_words words = sb_rewrite(&arena, shader, &options);
    sb_arena_free(&plan.arena);
    sb_shader_free(shader);
    assert_valid_spirv(words.items, words.count * sizeof *words.items);

    const char *marks = "";
    struct sb_module module = sb_reparse(&arena, words);
    SB_EACH (inst, module.insts) {
        if (inst->op == SpvOpLoad && sb_word(inst, 4) & SpvMemoryAccessVolatileMask)
            marks = text("%sread ", marks);
        if (inst->op == SpvOpDecorate && inst->words[2] == SpvDecorationNonWritable)
            marks = text("%sread-only ", marks);
    }
    return text("%s%s", marks, static_use ? static_use : "");
}

UNIT_TEST(no_index_outgrows_an_array_that_keeps_its_size)
{
    assert_string_equal(made_live("LENGTH"), "the size of an array");
    assert_string_equal(made_live("SUM"), "the size of an array");
}

UNIT_TEST(a_check_follows_even_if_its_bool_sizes_an_array)
{
    assert_string_equal(made_live("CHECK"), "read the size of an array");
}

UNIT_TEST(a_descriptor_is_not_chosen_by_a_value_that_may_differ)
{
    assert_string_equal(made_live("DESCRIPTOR"), "an index into an array of descriptors");
}

UNIT_TEST(an_images_level_follows_and_its_constant_offset_does_not)
{
    assert_string_equal(made_live("LEVEL"), "read read read ");
    assert_string_equal(made_live("OFFSET"), "an operand that may have to be a constant");
}

UNIT_TEST(a_use_in_a_set_that_is_not_known_gets_the_warning)
{
    assert_string_equal(made_live("FOREIGN"), "an operand that may have to be a constant");
}

UNIT_TEST(a_table_that_is_filled_late_may_be_written)
{
    assert_string_equal(made_live("TABLE"), "read ");
}
