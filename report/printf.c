/* The format is data: it is taken apart here, and the C library sees only formats of our own. */
#include "report/printf.h"

#include "report/strings.h"
#include "report/values.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define MAX_WIDTH 256 /* and precision */

struct directive {
    bool left, zeros, alternate;
    const char *plus;     /* what stands for the sign of a number that is not negative */
    int width, precision; /* the precision is -1 if there is none */
    char conversion;
};

static int take_number(const char **at)
{
    int number = 0;
    for (; **at >= '0' && **at <= '9'; ++*at)
        number = number > MAX_WIDTH ? number : number * 10 + **at - '0';
    return number > MAX_WIDTH ? MAX_WIDTH : number;
}

/* What follows the directive that starts after a %, or NULL if it is none. */
static const char *parse(const char *at, struct directive *directive)
{
    *directive = (struct directive){.plus = "", .precision = -1};
    for (; *at && strchr("-0#+ ", *at); at++) {
        directive->left |= *at == '-';
        directive->zeros |= *at == '0';
        directive->alternate |= *at == '#';
        if (*at == '+' || (*at == ' ' && !*directive->plus))
            directive->plus = *at == '+' ? "+" : " ";
    }
    directive->width = take_number(&at);
    if (*at == '.') {
        at++;
        directive->precision = take_number(&at);
    }
    /* The argument's own type says how wide it is and how many components it has. */
    if (*at == 'v' && at[1] >= '2' && at[1] <= '4')
        at += 2;
    at += strspn(at, "hl");
    directive->conversion = *at;
    return *at && strchr("diouxXaAeEfFgGp", *at) ? at + 1 : NULL;
}

static const char *integer_digits(struct sb_arena *arena, const struct directive *d, uint64_t value)
{
    switch (d->conversion) {
    case 'o':
        return sb_format(arena, d->alternate ? "%#.*" PRIo64 : "%.*" PRIo64, d->precision, value);
    case 'x':
        return sb_format(arena, d->alternate ? "%#.*" PRIx64 : "%.*" PRIx64, d->precision, value);
    case 'X':
        return sb_format(arena, d->alternate ? "%#.*" PRIX64 : "%.*" PRIX64, d->precision, value);
    case 'p':
        return sb_format(arena, "0x%" PRIx64, value);
    default:
        return sb_format(arena, "%.*" PRIu64, d->precision, value);
    }
}

static const char *float_digits(struct sb_arena *arena, const struct directive *d, double value)
{
    static const char conversions[] = "aAeEfFgG";
    static const char *const formats[][2] = {
        {"%.*a", "%#.*a"}, {"%.*A", "%#.*A"}, {"%.*e", "%#.*e"}, {"%.*E", "%#.*E"},
        {"%.*f", "%#.*f"}, {"%.*F", "%#.*F"}, {"%.*g", "%#.*g"}, {"%.*G", "%#.*G"},
    };
    const char *own = formats[strchr(conversions, d->conversion) - conversions][d->alternate];
    const char *digits = sb_format(arena, own, d->precision, value);
    return isfinite(value) ? sb_with_point(arena, digits) : digits;
}

static void append_number(struct sb_string *text, struct directive d, struct sb_number number)
{
    struct sb_arena *arena = text->arena;
    bool is_float = sb_is_float(number.scalar);
    const char *sign = "";
    const char *digits = NULL;
    if (is_float != (strchr("aAeEfFgG", d.conversion) != NULL)) {
        /* Its bits under the wrong conversion would be a wrong value. */
        digits = sb_number_text(arena, number);
        d.zeros = false;
    } else if (is_float) {
        double value = sb_as_double(number);
        sign = signbit(value) && !isnan(value) ? "-" : d.plus;
        digits = float_digits(arena, &d, fabs(value));
        d.zeros &= isfinite(value) != 0;
    } else {
        /* As in C, a small integer is widened before the conversion gives it a sign. */
        if (number.width < 32)
            number = (struct sb_number){number.scalar, 32,
                                        number.scalar == SB_SIGNED ? (uint64_t)sb_as_signed(number)
                                                                   : sb_as_unsigned(number)};
        bool is_signed = d.conversion == 'd' || d.conversion == 'i';
        bool is_negative = is_signed && sb_as_signed(number) < 0;
        sign = is_negative ? "-" : is_signed ? d.plus : "";
        digits = integer_digits(
            arena, &d, is_negative ? 0 - (uint64_t)sb_as_signed(number) : sb_as_unsigned(number));
        d.zeros &= d.precision < 0;
    }

    int prefix = digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X') ? 2 : 0;
    int padding = d.width - (int)(strlen(sign) + strlen(digits));
    padding = padding > 0 ? padding : 0;
    if (d.zeros && !d.left)
        sb_append(text, sb_format(arena, "%s%.*s%.*d%s", sign, prefix, digits, padding, 0,
                                  digits + prefix));
    else
        sb_append(text, sb_format(arena, "%*s%s%s%*s", d.left ? 0 : padding, "", sign, digits,
                                  d.left ? padding : 0, ""));
}

static void append_argument(struct sb_string *text, struct directive directive,
                            const struct sb_datum *datum)
{
    if (datum->unavailable || datum->form == SB_FORM_STRUCT || datum->cut) {
        sb_append(text, sb_datum_text(text->arena, datum));
    } else if (datum->form == SB_FORM_SCALAR) {
        append_number(text, directive, datum->number);
    } else {
        SB_EACH (part, datum->parts) {
            sb_append(text, part == datum->parts.items ? "" : ", ");
            append_argument(text, directive, part);
        }
    }
}

const char *sb_format_printf(struct sb_arena *arena, const char *format, struct sb_data arguments)
{
    if (!format)
        return "<the format is not a string>";
    struct sb_string text = {.arena = arena};
    size_t used = 0;
    for (;;) {
        size_t plain = strcspn(format, "%");
        sb_append(&text, sb_format(arena, "%.*s", (int)plain, format));
        format += plain;
        if (!*format)
            return text.bytes.items;
        struct directive directive;
        const char *after = parse(format + 1, &directive);
        const struct sb_datum *argument = used < arguments.count ? &arguments.items[used] : NULL;
        /* The validation layer's %ul is a 64-bit number in hexadecimal. */
        if (after && argument && directive.conversion == 'u' && *after == 'l' &&
            (argument->parts.count ? argument->parts.items : argument)->number.width == 64) {
            directive.conversion = 'x';
            after++;
        }
        if (after && argument)
            append_argument(&text, directive, &arguments.items[used++]);
        else
            sb_append(&text, after ? "<missing argument>" : "%");
        format = after ? after : format + 1 + (format[1] == '%');
    }
}
