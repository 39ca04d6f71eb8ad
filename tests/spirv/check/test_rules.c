/* Each rule both ways, and what a finding tells. */
#include "tests/spirv/check/pairs.h"

static const char *const files[] = {"shader", "opencl", "debuginfo"};

static void assert_only(const struct pair *pair, const struct sb_shader *shader, const char *rule)
{
    SB_EACH (finding, shader->findings.list)
        if (strcmp(sb_rule_name(finding->rule), rule) != 0 &&
            (finding->rule != SB_RULE_VERSION_NEWER ||
             strcmp(pair->verdict, sb_rule_name(finding->rule)) == 0))
            FAIL("\"%s\" has a finding too many:\n%s", pair->message, listing(shader));
}

static void judge(const struct pair *pair)
{
    const struct sb_shader *shader = checked(assemble(pair->quiet));
    assert_only(pair, shader, "");
    assert_accepted(pair->message, for_driver(shader, true));
    bool is_shielded = strcmp(pair->verdict, "shielded") == 0;
    if (is_shielded || strcmp(pair->verdict, "kept") == 0) {
        if (sb_has_invalid_debug_info(&shader->findings) != is_shielded)
            FAIL("\"%s\" is not %s", pair->message, pair->verdict);
        return;
    }

    shader = checked(assemble(pair->fires));
    assert_only(pair, shader, pair->verdict);
    assert_contains(listing(shader), text("[%s]", pair->verdict));
    assert_contains(listing(shader), pair->message);
    if (shader->readable && !shader->findings.seen[SB_RULE_SEMANTIC_USE])
        assert_accepted(pair->message, for_driver(shader, true));
}

UNIT_TEST(of_each_pair_one_fires_and_one_stays_quiet)
{
    for (size_t i = 0; i < COUNT(files); i++) {
        struct pairs pairs = read_pairs(files[i]);
        SB_EACH (pair, pairs)
            judge(pair);
    }
}

UNIT_TEST(every_rule_has_a_pair)
{
    struct pairs pairs = read_pairs("shader");
    for (int rule = 0; rule < SB_RULE_COUNT; rule++) {
        /* No assembler writes these two, so test_input.c has them. */
        bool has_pair = rule == SB_RULE_NOT_SPIRV || rule == SB_RULE_LIMIT;
        SB_EACH (pair, pairs)
            has_pair |= strcmp(pair->verdict, sb_rule_name(rule)) == 0;
        if (!has_pair)
            FAIL("pairs/shader.txt has no pair for %s", sb_rule_name(rule));
    }
}

UNIT_TEST(the_manual_lists_the_rules_and_no_others)
{
    const char *manual = file_at(tree_path("source/docs/rules.md")).data;
    size_t rows = 0;
    for (int severity = SB_NOTE; severity <= SB_ERROR; severity++)
        rows += count_occurrences(manual, text("` | %s | ", sb_severity_name(severity)));
    assert_int_equal(rows, SB_RULE_COUNT);
    for (int rule = 0; rule < SB_RULE_COUNT; rule++)
        assert_contains(manual, text("\n| `%s` | %s | ", sb_rule_name(rule),
                                     sb_severity_name(sb_rule_severity(rule))));
}

static const struct sb_shader *with_empty_vectors(int count)
{
    const char *lines = "@body %last = DebugLine %src %u2 %u1 %u0 %u0\n";
    for (int i = 0; i < count; i++)
        lines = sb_format(&arena, "%s@globals %%t%d = DebugTypeVector %%t_uint %%u0\n", lines, i);
    return checked(variant_of("shader", lines));
}

UNIT_TEST(a_rule_is_capped_with_a_count_of_the_rest_and_hides_no_other)
{
    const char *found = listing(with_empty_vectors(SB_FINDINGS_PER_RULE));
    assert_int_equal(count_occurrences(found, "[operand-range]"), SB_FINDINGS_PER_RULE);
    assert_lacks(found, "more of this rule");

    found = listing(with_empty_vectors(SB_FINDINGS_PER_RULE + 15));
    assert_int_equal(count_occurrences(found, "[operand-range]"), SB_FINDINGS_PER_RULE);
    assert_int_equal(count_occurrences(found, "more of this rule"), 1);
    assert_contains(found, "(and 15 more of this rule)");
    assert_contains(found, "[line-order]");
}

UNIT_TEST(a_finding_has_its_word_and_its_source_position)
{
    struct blob code =
        variant_of("shader", "@globals %v = DebugLocalVariable %name %u1 %src %u9 %u1 %f_main %u4\n"
                             "@body %l = DebugLine %src %u6 %u6 %u0 %u0\n"
                             "@body %d = DebugDeclare %v_uint %u1 %expr\n"
                             "@last-block %s = DebugScope %u1\n");
    const struct {
        uint32_t instruction, line;
    } expected[] = {{SB_DEBUG(LocalVariable), 9}, {SB_DEBUG(Declare), 6}, {SB_DEBUG(Scope), 0}};
    const struct sb_shader *shader = checked(code);
    assert_int_equal(shader->findings.list.count, COUNT(expected));
    for (size_t i = 0; i < COUNT(expected); i++) {
        const struct sb_finding *finding = &shader->findings.list.items[i];
        const uint32_t *words = (const uint32_t *)code.data + finding->word;
        assert_int_equal(words[0] & SpvOpCodeMask, SpvOpExtInst);
        assert_int_equal(words[4], expected[i].instruction);
        assert_contains(finding->message, text(" %%%u: ", words[2]));
        assert_int_equal(finding->line, expected[i].line);
        assert_string_equal(finding->file ? finding->file : "", finding->line ? "a.comp" : "");
    }
}

UNIT_TEST(a_rewrite_drops_a_stray_reset_and_keeps_the_rest)
{
    const struct sb_shader *shader =
        checked(variant_of("shader", "@imports %brk = OpExtInstImport \"NonSemantic.DebugBreak\"\n"
                                     "@body %stop = OpExtInst %void %brk 1\n"
                                     "@between-blocks %s = DebugNoScope\n"));
    assert_contains(listing(shader), "[stray-reset]");
    shader = checked(for_driver(shader, true));
    assert_string_equal(listing(shader), "");
    assert_true(sb_imports_any(&shader->module, SB_DEBUG_INFO_SETS));
}

UNIT_TEST(a_break_outlives_the_debug_info_that_it_names)
{
    const struct sb_shader *shader =
        checked(variant_of("shader", "@imports %brk = OpExtInstImport \"NonSemantic.DebugBreak\"\n"
                                     "@body %stop = OpExtInst %none %brk 1 %expr\n"));
    struct blob stripped = without_debug_info(shader);
    assert_accepted("stripped", stripped);
    assert_int_equal(checked(stripped)->sites.count, 1);
}

UNIT_TEST(lines_end_in_any_of_the_three_ways)
{
    static const char *const ends[] = {"\n", "\r\n", "\r"};
    for (size_t i = 0; i < COUNT(ends); i++) {
        struct blob code = variant_of("shader", "@strings %three = OpString \"a..b..c\"\n"
                                                "@source %src = DebugSource %file %three\n"
                                                "@body %l = DebugLine %src %u4 %u4 %u0 %u0\n");
        char *source = memmem(code.data, code.size, "a..b..c", 7);
        REQUIRE(source);
        memcpy(source + 1, ends[i], strlen(ends[i]));
        memcpy(source + 4, ends[i], strlen(ends[i]));
        assert_contains(listing(checked(code)), "ends with line 3 [line-past-text]");
    }
}
