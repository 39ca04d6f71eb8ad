/* The format is data: it is taken apart by us, and the C library sees only formats of our own. */
#include "report/printf.h"

#include "report/strings.h"
#include "report/values.h"
#include "spirv/ir/printf_format.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *integer_digits(struct sb_arena *arena, const struct sb_directive *d,
                                  uint64_t value)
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

static const char *float_digits(struct sb_arena *arena, const struct sb_directive *d, double value)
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

static void append_number(struct sb_string *text, struct sb_directive d, struct sb_number number)
{
    struct sb_arena *arena = text->arena;
    bool is_float = sb_is_float(number.kind);
    const char *sign = "";
    const char *digits = NULL;
    if (is_float != sb_converts_float(&d)) {
        /* Its bits under the wrong conversion would be a wrong value. */
        digits = sb_number_text(arena, number);
        d.zeros = false;
    } else if (is_float) {
        double value = sb_as_double(number);
        sign = signbit(value) && !isnan(value) ? "-" : d.plus;
        digits = float_digits(arena, &d, fabs(value));
        d.zeros &= isfinite(value) != 0;
    } else {
        bool is_signed = d.conversion == 'd' || d.conversion == 'i';
        /* As in C, a small unsigned integer keeps its value under %d. */
        if (number.width < 32 && number.kind != SB_SIGNED)
            number = (struct sb_number){number.kind, 32, sb_as_unsigned(number)};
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

static void append_argument(struct sb_string *text, struct sb_directive directive,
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

static void append_bytes(struct sb_string *text, const struct sb_format_piece *piece)
{
    sb_append(text, sb_format(text->arena, "%.*s", piece->length, piece->text));
}

static void append_directive(struct sb_string *text, struct sb_directive directive,
                             const struct sb_datum *argument)
{
    /* The validation layer's %ul is a 64-bit number in hexadecimal. */
    bool is_wide = (argument->parts.count ? argument->parts.items : argument)->number.width == 64;
    if (directive.ends_in_l && is_wide)
        directive.conversion = 'x';
    append_argument(text, directive, argument);
    sb_append(text, directive.ends_in_l && !is_wide ? "l" : "");
}

/* As <%c: 65>. */
static void append_unknown(struct sb_string *text, const struct sb_format_piece *piece,
                           struct sb_data arguments)
{
    sb_append(text, "<");
    append_bytes(text, piece);
    SB_EACH (argument, arguments) {
        sb_append(text, argument == arguments.items ? ": " : ", ");
        sb_append(text, sb_datum_text(text->arena, argument));
    }
    sb_append(text, ">");
}

const char *sb_format_printf(struct sb_arena *arena, const char *format, struct sb_data arguments)
{
    if (!format)
        return "<the format is not a string>";
    struct sb_string text = {.arena = arena};
    sb_append(&text, "");
    struct sb_format_pieces pieces = sb_parse_format(arena, format, arguments.count);
    size_t used = 0;
    SB_EACH (piece, pieces) {
        size_t left = arguments.count - used;
        size_t taken = piece->arguments < left ? piece->arguments : left;
        if (piece->kind == SB_PIECE_DIRECTIVE && taken)
            append_directive(&text, piece->directive, &arguments.items[used]);
        else if (piece->kind == SB_PIECE_DIRECTIVE)
            sb_append(&text, "<missing argument>");
        else if (taken)
            append_unknown(&text, piece, (struct sb_data){&arguments.items[used], taken});
        else
            append_bytes(&text, piece);
        used += taken;
    }
    return text.bytes.items;
}
