/* Finding the assignments to x in source text. */
#include "spirv/ir/builder.h"
#include "spirv/variables/mentions.h"
#include "tests/support/unit.h"

static void push_string(struct sb_words *words, const char *string)
{
    size_t count = strlen(string) / 4 + 1;
    SB_RESERVE(&arena, *words, count);
    memcpy(words->items + words->count, string, strlen(string) + 1);
    words->count += count;
}

static struct sb_mentions mentions;

/* The lines that may write x, which line 2 declares; "?" if that cannot be told. */
static const char *writes_in(const char *source)
{
    struct sb_words words = {0};
    const uint32_t start[] = {SpvMagicNumber,
                              0x10000,
                              0,
                              2,
                              0,
                              2 << 16 | SpvOpCapability,
                              SpvCapabilityLinkage,
                              3 << 16 | SpvOpMemoryModel,
                              0,
                              0,
                              3 << 16 | SpvOpString,
                              1,
                              'f',
                              SpvOpSource,
                              0,
                              0,
                              1};
    for (size_t i = 0; i < COUNT(start); i++)
        SB_PUSH(&arena, words, start[i]);
    push_string(&words, source);
    words.items[COUNT(start) - 4] |= (uint32_t)(words.count - COUNT(start) + 4) << 16;
    struct sb_module module = {0};
    REQUIRE(
        sb_module_parse(&arena, words.items, words.count * 4, &module, &(struct sb_findings){0}));

    struct sb_sources sources = {0};
    sb_find_sources(&arena, &module, &sources);
    const struct sb_value_type value_type = {SB_FORM_SCALAR, .scalars = 1};
    mentions =
        sb_find_mentions(sb_scan_sources(&arena, &module, &sources), "f", 2, "x", &value_type);
    const char *lines = mentions.known ? "" : "?";
    SB_EACH (mention, mentions.list)
        if (mentions.known && mention->may_write)
            lines = text("%s%u", lines, mention->line);
    return lines;
}

static const char *writes_with(const char *before, const char *statement)
{
    return writes_in(
        text("%s\nvoid main() { int x;\n%s\n} void other() { x = 1; }", before, statement));
}

UNIT_TEST(every_kind_of_assignment_is_found)
{
    static const char *const writes[] = {"x = 1;",
                                         "x.a[i + 1].b <<= 1;",
                                         "++x;",
                                         "x--;",
                                         "(x) += 1;",
                                         "set(1, x.a);",
                                         "modf(y, x);",
                                         "x.reset();",
                                         "image.Load(0, x);",
                                         "x PLUS;",
                                         "PLUS x;"};
    for (size_t i = 0; i < COUNT(writes); i++)
        assert_string_equal(writes_with("void set(int a, inout int b) {}", writes[i]), "3");
    assert_string_equal(writes_with("#define CLEAR(x) x = 0", "CLEAR(x);"), "3");
}

UNIT_TEST(a_read_is_no_assignment)
{
    static const char *const reads[] = {"y = x;",      "y = x == 1 || x <= 2;", "y.x = 1;",
                                        "a[x] = 1;",   "y = dot(x, x);",        "set(x + 1, y);",
                                        "// x = 1",    "/* x = 1 */",           "print(\"x = 1\");",
                                        "if (x) y++;", "xx = x.length();",      "return x;"};
    for (size_t i = 0; i < COUNT(reads); i++)
        assert_string_equal(writes_with("void set(int a, inout int b) {}", reads[i]), "");
}

UNIT_TEST(a_scope_ends_with_its_block_whatever_the_line_ends)
{
    assert_string_equal(
        writes_in("void main() {\r\nfor (int x = 0; x < 2; x++) {\r\nx = 1; }\r\nx = 2; }"), "223");
    assert_string_equal(
        writes_in("// made by\n#line 1\n\nvoid f(int x) : SV_Target {\nx = 1; }\nint x = 2;"), "3");
}

UNIT_TEST(what_could_hide_an_assignment_scalars_it_unknown)
{
    assert_string_equal(writes_with("#define ALIAS x", "ALIAS = 1;"), "?");
    assert_string_equal(writes_with("", "#include \"body.glsl\""), "?");
    assert_string_equal(writes_with("", "#line 1 \"other\""), "?");
    assert_string_equal(writes_in("\nint x = 0;\nvoid main() {}"), "?");
    assert_string_equal(writes_in("\nvoid main() { int x;"), "?");
}

UNIT_TEST(a_declaration_says_whether_it_is_constant_and_where_its_scope_ends)
{
    writes_in("void main() {\nconst highp int[2] x = y;\n{ }\n}");
    assert_true(mentions.is_constant);
    assert_int_equal(mentions.block_end, 4);
    writes_in("void main() {\nconst int y = 1; int x = y;\n}");
    assert_false(mentions.is_constant);
    writes_in("void main() {\nconst int x = 1; { int x = 2; }\n}");
    assert_false(mentions.is_constant);
    assert_int_equal(mentions.block_end, 0);
    writes_in("#define END }\nvoid main() { int x;\n}");
    assert_int_equal(mentions.block_end, 0);
}
