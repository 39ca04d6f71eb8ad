/* Breakpoints as users type them. */
#include "spirv/sites/breakpoints.h"
#include "tests/support/unit.h"

static const char *parsed(const char *typed)
{
    struct sb_breakpoint breakpoint;
    const char *fault = sb_parse_breakpoint(&arena, typed, &breakpoint);
    return fault ? fault
                 : text("%s|%u|%s", breakpoint.place.file, breakpoint.place.line,
                        breakpoint.condition ? "if" : "");
}

UNIT_TEST(a_place_may_have_colons_and_spaces)
{
    assert_string_equal(parsed("a.comp:7"), "a.comp|7|");
    assert_string_equal(parsed("a.comp : 7"), "a.comp|7|");
    assert_string_equal(parsed("C:\\what if\\a.hlsl:12 IF(x>1)"), "C:\\what if\\a.hlsl|12|if");
}

UNIT_TEST(each_mistake_is_named)
{
    static const char *const mistakes[][2] = {
        {"a.comp", "not of the form file:line"},
        {"a.comp:x", "not of the form file:line"},
        {":3", "name is missing"},
        {"a.comp:0", "runs from 1"},
        {"a.comp:99999999999", "runs from 1"},
        {"a.comp:3 when x", "only `if`"},
        {"a.comp:3 if", "expected a name, a number or ( at the condition's end"},
        {"a.comp:3 if x = 1", "expected == to compare at \"= 1\""},
        {"a.comp:3 if (x > 1", "expected ) at"},
        {"a.comp:3 if x @ 1", "expected an operator at \"@ 1\""},
        {"a.comp:3 if x show", "expected a name"},
        {"a.comp:3 show x if y", "expected an operator at \"if y\""},
        {"a.comp:3 show a;a;a;a;a;a;a;a;a;a;a;a;a;a;a;a;a", "at most 16"},
        {"a.comp:3 if x.", "expected a member's name"},
        {"a.comp:3 if shade(x) > 1", "no function shade"},
        {"a.comp:3 if any(isnan(x)", "expected ) at"},
        {"a.comp:3 if x > 99999999999999999999", "fits in 64 bits"},
    };
    for (size_t i = 0; i < COUNT(mistakes); i++)
        assert_contains(parsed(mistakes[i][0]), mistakes[i][1]);
}

UNIT_TEST(show_takes_expressions_as_they_were_written)
{
    struct sb_breakpoint breakpoint;
    assert_null(
        sb_parse_breakpoint(&arena, "a:1 if show ? a : b SHOW  show ;min(a, b);", &breakpoint));
    assert_int_equal(breakpoint.condition->op, SB_CHOOSE);
    assert_int_equal(breakpoint.shown.count, 2);
    assert_string_equal(breakpoint.shown.items[0].text, "show");
    assert_string_equal(breakpoint.shown.items[1].text, "min(a, b)");
    assert_null(sb_parse_breakpoint(&arena, "main() show x", &breakpoint));
    assert_true(!breakpoint.condition && breakpoint.shown.count == 1);
}

static const char *repeated(const char *piece, int count)
{
    const char *all = "";
    while (count--)
        all = sb_format(&arena, "%s%s", all, piece);
    return all;
}

UNIT_TEST(a_condition_has_limits)
{
    assert_string_equal(parsed(text("a:1 if %sx", repeated("!", 60))), "a|1|if");
    assert_contains(parsed(text("a:1 if %sx", repeated("(", 900))), "more than 64 deep");
    assert_contains(parsed(text("a:1 if x%s", repeated("+x", 400))), "more than 64 deep");
    assert_contains(parsed(text("a:1 if x%s", repeated(" ", 1000))), "longer than 1000 bytes");
}

UNIT_TEST(paths_match_by_whole_trailing_parts)
{
    assert_true(sb_paths_match("Fx/a.comp", "C:\\game\\fx\\a.comp"));
    assert_true(sb_paths_match("/home/me/fx/a.comp", "../fx/a.comp"));
    assert_true(sb_paths_match("./a.comp", "a.comp"));
    assert_false(sb_paths_match("a.comp", "data.comp"));
    assert_false(sb_paths_match("fx/a.comp", "ui/a.comp"));
    assert_false(sb_paths_match("a.comp", ""));
}
