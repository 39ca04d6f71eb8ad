/* Untrusted bytes as text. */
#include "report/strings.h"
#include "tests/support/unit.h"

#define REPLACED "\xef\xbf\xbd"

UNIT_TEST(valid_text_is_unchanged)
{
    const char *fine = "tab\t é € \xf0\x9f\x90\x9b \\ \"";
    assert_string_equal(sb_valid_utf8(&arena, fine), fine);
    assert_string_equal(sb_printable(&arena, fine), fine);
}

UNIT_TEST(invalid_bytes_are_replaced)
{
    assert_string_equal(sb_valid_utf8(&arena, "a\xe9z"), "a" REPLACED "z");
    assert_string_equal(sb_valid_utf8(&arena, "\xc0\x9b"), REPLACED REPLACED);
    assert_string_equal(sb_valid_utf8(&arena, "\xed\xa0\x80"), REPLACED REPLACED REPLACED);
    assert_string_equal(sb_valid_utf8(&arena, "\xf8\x90\x80\x80"),
                        REPLACED REPLACED REPLACED REPLACED);
    assert_string_equal(sb_valid_utf8(&arena, "\xe2\x82"), REPLACED REPLACED);
}

UNIT_TEST(what_steers_a_terminal_is_spelled_out)
{
    const char reverse[] = {(char)0xe2, (char)0x80, (char)0xae, 0};
    assert_string_equal(sb_printable(&arena, "\x1b[2J\r\n\x7f\xc2\x9b"),
                        "\\x1b[2J\\x0d\\x0a\\u007f\\u009b");
    assert_string_equal(sb_printable(&arena, reverse), "\\u202e");
}
