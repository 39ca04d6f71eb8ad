#include "spirv/ir/printf_format.h"

#include <string.h>

#define MAX_WIDTH 256 /* and precision */
#define DIGITS "0123456789"

/* What to make of a % that a space follows, or that no letter ends. */
enum reading {
    AS_IN_C, /* "% d" is a directive, and the rest are text */
    AS_TEXT,
    AS_DIRECTIVES,
    READING_COUNT,
};

static bool is_in(const char *set, char letter)
{
    return letter && strchr(set, letter);
}

static bool is_letter(char letter)
{
    return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z';
}

static int take_number(const char **at)
{
    int number = 0;
    for (; is_in(DIGITS, **at); ++*at)
        number = number > MAX_WIDTH ? number : number * 10 + **at - '0';
    return number > MAX_WIDTH ? MAX_WIDTH : number;
}

static const char *take_flags(const char *at, struct sb_directive *directive)
{
    for (; is_in("-0#+ ", *at); at++) {
        directive->left |= *at == '-';
        directive->zeros |= *at == '0';
        directive->alternate |= *at == '#';
        if (*at == '+' || (*at == ' ' && !*directive->plus))
            directive->plus = *at == '+' ? "+" : " ";
    }
    return at;
}

/* All between the flags and the conversion, in any order, as the validation layer takes it. */
static const char *take_modifiers(const char *at, struct sb_format_piece *piece)
{
    struct sb_directive *directive = &piece->directive;
    while (is_in(DIGITS ".*vhlLjzt", *at)) {
        if (is_in(DIGITS, *at)) {
            directive->width = take_number(&at);
            continue;
        }
        char modifier = *at++;
        if (modifier == '.')
            directive->precision = take_number(&at);
        else if (modifier == 'v' && is_in("234", *at))
            directive->components = (uint32_t)(*at++ - '0');
        else if (modifier != 'h' && modifier != 'l')
            piece->kind = SB_PIECE_UNKNOWN;
        directive->is_long |= modifier == 'l';
        piece->arguments += modifier == '*';
    }
    return at;
}

static struct sb_format_piece take_directive(const char *start, enum reading reading)
{
    struct sb_format_piece piece = {SB_PIECE_DIRECTIVE, start, .arguments = 1,
                                    .directive = {.plus = "", .precision = -1}};
    struct sb_directive *directive = &piece.directive;
    const char *modifiers = take_flags(start + 1, directive);
    const char *at = take_modifiers(modifiers, &piece);
    directive->conversion = *at;
    if (!is_in("diouxXaAeEfFgGp", *at))
        piece.kind = SB_PIECE_UNKNOWN;
    at += is_letter(*at);
    directive->ends_in_l = directive->conversion == 'u' && *at == 'l';
    piece.length = (int)(at - start) + directive->ends_in_l;

    bool is_doubtful = memchr(start, ' ', (size_t)(modifiers - start)) ||
                       (!is_letter(at[-1]) && !directive->components);
    bool is_text = reading == AS_TEXT || (reading == AS_IN_C && piece.kind == SB_PIECE_UNKNOWN);
    /* %2$d names its argument, which is not the next one. */
    if ((is_doubtful && is_text) || directive->conversion == '$')
        return (struct sb_format_piece){SB_PIECE_STRAY, start, .length = 1};
    return piece;
}

static struct sb_format_piece take_piece(const char **at, enum reading reading)
{
    const char *start = *at;
    bool is_escape = start[0] == '%' && start[1] == '%';
    struct sb_format_piece piece = {SB_PIECE_TEXT, start, .length = 1};
    if (*start != '%')
        piece.length = (int)strcspn(start, "%");
    else if (!is_escape)
        piece = take_directive(start, reading);
    *at += piece.length + is_escape;
    return piece;
}

static enum reading reading_that_fits(const char *format, size_t arguments)
{
    for (enum reading reading = 0; reading < READING_COUNT; reading++) {
        size_t taken = 0;
        for (const char *at = format; *at;)
            taken += take_piece(&at, reading).arguments;
        if (taken == arguments)
            return reading;
    }
    return AS_IN_C;
}

struct sb_format_pieces sb_parse_format(struct sb_arena *arena, const char *format,
                                        size_t arguments)
{
    enum reading reading = reading_that_fits(format, arguments);
    struct sb_format_pieces pieces = {0};
    while (*format)
        SB_PUSH(arena, pieces, take_piece(&format, reading));
    return pieces;
}
