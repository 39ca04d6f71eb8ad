#include "report/strings.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The length of the character at `at`, or 0 if it is not valid. The C library's decoders follow the
 * application's locale, which is not ours to set. */
static size_t decode(const unsigned char *at, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = *at < 0x80 ? 1 : *at < 0xc0 ? 0 : *at < 0xe0 ? 2 : *at < 0xf0 ? 3 : 4;
    *code = length == 1 ? *at : *at & (0xffU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3f);
    }
    bool is_surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code < least[length] || *code > 0x10ffff || is_surrogate ? 0 : length;
}

static bool controls(uint32_t code)
{
    return (code < 0x20 && code != '\t') || (code >= 0x7f && code <= 0x9f) ||
           (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
}

static const char *clean(struct sb_arena *arena, const char *bytes, bool spell_out)
{
    if (!bytes)
        return NULL;
    /* No byte grows to more than six. */
    char *text = sb_alloc(arena, strlen(bytes) + 1, 6);
    char *out = text;
    while (*bytes) {
        uint32_t code = 0;
        size_t length = decode((const unsigned char *)bytes, &code);
        if (!length)
            out += sprintf(out, "\xef\xbf\xbd");
        else if (spell_out && controls(code))
            out += sprintf(out, code < 0x20 ? "\\x%02x" : "\\u%04x", code);
        else
            out = (char *)memcpy(out, bytes, length) + length;
        bytes += length ? length : 1;
    }
    return text;
}

const char *sb_valid_utf8(struct sb_arena *arena, const char *bytes)
{
    return clean(arena, bytes, false);
}

const char *sb_printable(struct sb_arena *arena, const char *bytes)
{
    return clean(arena, bytes, true);
}

const char *sb_with_point(struct sb_arena *arena, const char *number)
{
    size_t whole = strspn(number, "+- 0123456789xX");
    const char *rest = number + whole + strcspn(number + whole, "0123456789abcdefABCDEFpP");
    return sb_format(arena, "%.*s%s%s", (int)whole, number, rest == number + whole ? "" : ".",
                     rest);
}

static const char *float_text(struct sb_arena *arena, double value, bool is_double)
{
    if (!isfinite(value))
        return isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
    char text[40];
    /* Fewer than six digits would turn 100 into 1e+02; %g drops trailing zeros anyway. */
    for (int digits = 6; digits <= (is_double ? 17 : 9); digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
        double again = is_double ? strtod(text, NULL) : (double)strtof(text, NULL);
        /* By the bits, since the application may have the processor take subnormals for 0. */
        if (memcmp(&again, &value, sizeof value) == 0) /* NOLINT(*-memory-comparison,cert-*) */
            break;
    }
    return sb_with_point(arena, text);
}

const char *sb_number_text(struct sb_arena *arena, struct sb_number number)
{
    switch (number.kind) {
    case SB_BOOL:
        return sb_as_unsigned(number) ? "true" : "false";
    case SB_UNSIGNED:
        return sb_format(arena, "%" PRIu64, sb_as_unsigned(number));
    case SB_SIGNED:
        return sb_format(arena, "%" PRId64, sb_as_signed(number));
    case SB_ADDRESS:
        return sb_format(arena, "0x%" PRIx64, number.bits);
    default:
        return float_text(arena, sb_as_double(number), number.kind == SB_DOUBLE);
    }
}

char *sb_one_line(const char *text, char *buffer, size_t size)
{
    static const char spaces[] = " \t\r\n";
    size_t length = 0;
    for (text += strspn(text, spaces); *text && length + 1 < size;) {
        size_t gap = strspn(text, spaces);
        if (!gap)
            buffer[length++] = *text++;
        else if (*(text += gap))
            buffer[length++] = ' ';
    }
    buffer[length] = 0;
    return buffer;
}
