/* Numbers as text: by themselves, and through a printf's format. */
#include "report/printf.h"
#include "report/strings.h"
#include "tests/support/unit.h"

#include <stdio.h>

#define assert_number(scalar, width, bits, expected)                                               \
    assert_string_equal(sb_number_text(&arena, (struct sb_number){scalar, width, bits}), expected)

UNIT_TEST(integers_are_read_at_their_own_width)
{
    assert_number(SB_SIGNED, 8, 0xff, "-1");
    assert_number(SB_UNSIGNED, 8, 0xffff, "255");
    assert_number(SB_SIGNED, 16, 0x7fff, "32767");
    assert_number(SB_SIGNED, 64, UINT64_C(1) << 63, "-9223372036854775808");
    assert_number(SB_UNSIGNED, 64, UINT64_MAX, "18446744073709551615");
    assert_number(SB_BOOL, 32, 2, "true");
}

UNIT_TEST(every_float_encoding_is_exact)
{
    assert_number(SB_FLOAT, 32, 0x3dcccccd, "0.1");
    assert_number(SB_FLOAT, 32, 0x3dccccce, "0.10000001");
    assert_number(SB_FLOAT, 32, 1, "1.4013e-45");
    assert_number(SB_DOUBLE, 64, 0x3fb999999999999b, "0.10000000000000002");
    assert_number(SB_HALF, 16, 0x7bff, "65504");
    assert_number(SB_HALF, 16, 0x8001, "-5.9604645e-08");
    assert_number(SB_HALF, 16, 0xfc00, "-Infinity");
    assert_number(SB_BFLOAT, 16, 0xc049, "-3.140625");
    assert_number(SB_FLOAT_E4M3, 8, 0x7e, "448");
    assert_number(SB_FLOAT_E4M3, 8, 0x7f, "NaN");
    assert_number(SB_FLOAT_E4M3, 8, 0x01, "0.001953125");
    assert_number(SB_FLOAT_E5M2, 8, 0x7b, "57344");
    assert_number(SB_FLOAT_E5M2, 8, 0x7c, "Infinity");
}

UNIT_TEST(a_locale_does_not_change_the_point)
{
    assert_string_equal(sb_with_point(&arena, "-1,5e+10"), "-1.5e+10");
    assert_string_equal(sb_with_point(&arena, "0x1\xd9\xab"
                                              "ap+3"),
                        "0x1.ap+3");
    assert_string_equal(sb_with_point(&arena, "1e+10"), "1e+10");
}

static const char *printed(const char *format, struct sb_number number)
{
    struct sb_datum argument = {.form = SB_FORM_SCALAR, .number = number};
    return sb_format_printf(&arena, format, (struct sb_data){&argument, 1});
}

UNIT_TEST(formats_print_what_the_c_library_prints)
{
    static const char *const flags[] = {"", "-", "0", "+", " ", "#", "+0", "#0", "-0"};
    static const char *const sizes[] = {"", "12", ".0", "9.3"};
    static const double reals[] = {0, -0.0, 1, -2.5, 1234567.875, 1e-7, __builtin_inf()};
    static const int integers[] = {0, 7, -7, INT32_MIN};
    for (size_t style = 0; style < COUNT(flags) * COUNT(sizes); style++) {
        for (const char *conversion = "diouxXaAeEfFgG"; *conversion; conversion++) {
            const char *format = sb_format(&arena, "<%%%s%s%c>", flags[style / COUNT(sizes)],
                                           sizes[style % COUNT(sizes)], *conversion);
            bool is_integer = strchr("diouxX", *conversion);
            for (size_t i = 0; i < (is_integer ? COUNT(integers) : COUNT(reals)); i++) {
                struct sb_number number = {SB_DOUBLE, 64, 0};
                memcpy(&number.bits, &reals[i], sizeof number.bits);
                if (is_integer)
                    number = (struct sb_number){SB_SIGNED, 32, (uint32_t)integers[i]};
                assert_string_equal(printed(format, number), is_integer ? text(format, integers[i])
                                                                        : text(format, reals[i]));
            }
        }
    }
}

UNIT_TEST(a_format_that_does_not_fit_shows_no_wrong_value)
{
    const struct sb_number half = {SB_FLOAT, 32, 0x3f000000};
    const struct sb_number wide = {SB_UNSIGNED, 64, 0x100000001};
    assert_string_equal(printed("%d", half), "0.5");
    assert_string_equal(printed("%f", wide), "4294967297");
    assert_string_equal(printed("%u", wide), "4294967297");
    assert_string_equal(printed("%ul", wide), "100000001");
    assert_string_equal(printed("%ul", (struct sb_number){SB_UNSIGNED, 32, 16}), "16l");
    assert_string_equal(printed("%p", (struct sb_number){SB_ADDRESS, 64, 16}), "0x10");
    assert_string_equal(printed("%s %n %*d %1$f 100%% %", half), "<%s: 0.5> %n %*d %1$f 100% %");
    assert_string_equal(printed("%g %g", half), "0.5 <missing argument>");
    assert_int_equal(strlen(printed("%99999999999f", half)), 256);
}
