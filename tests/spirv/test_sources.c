/* Finding a line of source text. Showing none is better than showing the wrong one. */
#include "spirv/debuginfo/excerpt.h"
#include "spirv/debuginfo/sources.h"
#include "tests/support/unit.h"

static const char *line_of(const char *source, uint32_t line)
{
    const char *found = sb_source_line(&arena, source, "a.comp", line);
    return found ? found : "(none)";
}

UNIT_TEST(lines_count_from_one_whatever_their_ends)
{
    assert_string_equal(line_of("one\ntwo\nthree", 3), "three");
    assert_string_equal(line_of("one\r\ntwo\r\n", 2), "two");
    assert_string_equal(line_of("\xef\xbb\xbfone\n", 1), "one");
    assert_string_equal(line_of("one\n\nthree\n", 2), "");
    assert_string_equal(line_of("one\n", 2), "(none)");
}

UNIT_TEST(glslangs_preamble_is_not_source)
{
    const char *source = "// OpModuleProcessed a\n// OpModuleProcessed b\n#line 1\none\ntwo\n";
    assert_string_equal(line_of(source, 2), "two");
}

UNIT_TEST(line_directives_renumber)
{
    const char *source =
        "one\n  # line 10\nten\n#line 10 \"b.comp\"\nother\n#line 20 \"a.comp\"\ntwenty\n";
    assert_string_equal(line_of(source, 1), "one");
    assert_string_equal(line_of(source, 3), "(none)");
    assert_string_equal(line_of(source, 10), "ten");
    assert_string_equal(line_of(source, 20), "twenty");
    assert_string_equal(line_of("/*\n#line 9\n*/\nfour\n", 4), "four");
    assert_string_equal(line_of("// /*\n#line 9\nnine\n", 9), "nine");
}

UNIT_TEST(numbering_that_needs_the_preprocessor_shows_nothing)
{
    assert_string_equal(line_of("one\n#line 1\nagain\n", 1), "(none)");
    assert_string_equal(line_of("#if A\n#line 7\n#endif\nx\n", 8), "(none)");
    assert_string_equal(line_of("#line BASE\nx\n", 2), "(none)");
    assert_string_equal(line_of("#line 5 + 2\nx\n", 5), "(none)");
    assert_string_equal(line_of("#if A\n#endif\n#line 7\nseven\n", 7), "seven");
}

UNIT_TEST(numbered_text_has_each_line_at_its_number)
{
    const char *source = "#version 450\n#line 1 \"b.comp\"\nother\n#line 4 \"a.comp\"\nfour";
    assert_string_equal(sb_numbered_text(&arena, source, "a.comp"), "#version 450\n\n\nfour\n");
    assert_string_equal(
        sb_numbered_text(&arena, "// OpModuleProcessed a\n#line 1\none\r\n\n", "a.comp"),
        "one\r\n\n");
    assert_null(sb_numbered_text(&arena, "one\n#line 1\nagain\n", "a.comp"));
    assert_null(sb_numbered_text(&arena, "#line BASE\nx\n", "a.comp"));
    assert_null(sb_numbered_text(&arena, "#line 4000000000\nx\n", "a.comp"));
}

UNIT_TEST(a_very_long_line_is_cut_and_says_so)
{
    const char *line = line_of(sb_format(&arena, "%900s", "x"), 1);
    assert_int_equal(strlen(line), 503);
    assert_string_equal(line + 500, "...");
}

static const char *statement_of(const char *source, uint32_t line)
{
    struct sb_excerpt found = sb_find_excerpt(&arena, source, "a.comp", line);
    return found.text
               ? sb_excerpt_lines(&arena, &found, found.statement_first, found.statement_last)
               : "(none)";
}

UNIT_TEST(a_statement_is_the_lines_that_brackets_join)
{
    const char *source = "f() {\r\nA(x,\r\n  y) + b[\r\n  0];\r\nz;\r\n}";
    for (uint32_t line = 2; line <= 4; line++)
        assert_string_equal(statement_of(source, line), "A(x,\n  y) + b[\n  0];");
    assert_string_equal(statement_of(source, 1), "f() {");
    assert_string_equal(statement_of(source, 5), "z;");
    assert_string_equal(statement_of(source, 7), "(none)");
    assert_string_equal(statement_of("#line 9\nA(\nx);", 10), "A(\nx);");
    assert_string_equal(statement_of("one\n#line 1\nagain\n", 1), "(none)");
}

UNIT_TEST(brackets_that_the_compiler_does_not_pair_join_nothing)
{
    assert_string_equal(statement_of("a; // (\nA(x);\nb; /* ) */", 2), "A(x);");
    assert_string_equal(statement_of("p(\"(\");\nA(x);\np(\")\");", 2), "A(x);");
    assert_string_equal(statement_of("{\n#if A\nf(a,\n#else\nf(b,\n#endif\nc);\nA(x);\n}", 8),
                        "A(x);");
}

UNIT_TEST(a_statement_is_found_anywhere_in_a_long_file)
{
    const char *comment = "/*\n";
    for (uint32_t line = 4; line < 200; line++) {
        const char *source = sb_format(&arena, "%s( */ {\nA(x,\ny);\nb;\n}", comment);
        assert_string_equal(statement_of(source, line - 1), "A(x,\ny);");
        assert_string_equal(statement_of(source, line), "A(x,\ny);");
        assert_string_equal(statement_of(source, line + 1), "b;");
        comment = sb_format(&arena, "%s:-)\n", comment);
    }
}

UNIT_TEST(an_excerpt_has_three_more_lines_on_each_side)
{
    struct sb_excerpt found =
        sb_find_excerpt(&arena, "1\n2\n3\n4\n(5\n6)\n7\n8\n9\n10\n", "a.comp", 6);
    assert_string_equal(found.text, "2\n3\n4\n(5\n6)\n7\n8\n9\n");
    assert_int_equal(found.first_line, 2);
    assert_string_equal(sb_find_excerpt(&arena, "1\n2", "a.comp", 1).text, "1\n2\n");
}
