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

static bool steers(uint32_t code)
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
        else if (spell_out && steers(code))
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

static const char *float_text(struct sb_arena *arena, float value)
{
    if (!isfinite(value))
        return isnan(value) ? "NaN" : value < 0 ? "-Infinity" : "Infinity";
    char text[32];
    /* Fewer than six digits would turn 100 into 1e+02; %g drops trailing zeros anyway. */
    for (int digits = 6; digits <= 9; digits++) {
        (void)snprintf(text, sizeof text, "%.*g", digits, (double)value);
        if (strtof(text, NULL) == value)
            break;
    }
    size_t whole = strspn(text, "-0123456789");
    const char *rest = text + whole + strcspn(text + whole, "0123456789e");
    return sb_format(arena, "%.*s%s%s", (int)whole, text, rest == text + whole ? "" : ".", rest);
}

const char *sb_scalar_text(struct sb_arena *arena, enum sb_scalar scalar, uint32_t bits)
{
    if (scalar == SB_UNSIGNED)
        return sb_format(arena, "%" PRIu32, bits);
    if (scalar == SB_SIGNED)
        return sb_format(arena, "%" PRId32, (int32_t)bits);
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return float_text(arena, value);
}
