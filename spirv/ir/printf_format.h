/* The format of a DebugPrintf, taken apart. Any bytes may be a format. */
#ifndef SB_SPIRV_IR_PRINTF_FORMAT_H
#define SB_SPIRV_IR_PRINTF_FORMAT_H

#include "base/arena.h"

#include <stdint.h>

enum sb_piece_kind {
    SB_PIECE_TEXT,
    SB_PIECE_STRAY,   /* text too: a % that starts no directive */
    SB_PIECE_UNKNOWN, /* a directive that we cannot carry out, such as %s */
    SB_PIECE_DIRECTIVE,
};

struct sb_directive {
    bool left, zeros, alternate;
    const char *plus;     /* what stands for the sign of a number that is not negative */
    int width, precision; /* the precision is -1 if there is none */
    uint32_t components;  /* 0 for a scalar */
    bool is_long;         /* it has an l before its conversion */
    bool ends_in_l; /* the validation layer's %ul; the l is text unless the value has 64 bits */
    char conversion;
};

struct sb_format_piece {
    enum sb_piece_kind kind;
    const char *text; /* in the format; not terminated */
    int length;
    size_t arguments; /* how many it takes: an unknown directive has one more for each * */
    struct sb_directive directive;
};

struct sb_format_pieces {
    struct sb_format_piece *items;
    size_t count, capacity;
};

/* The number of arguments decides what a doubtful % is, such as that of "100% done". */
struct sb_format_pieces sb_parse_format(struct sb_arena *arena, const char *format,
                                        size_t arguments);

static inline bool sb_converts_float(const struct sb_directive *directive)
{
    char lower = (char)(directive->conversion | 0x20);
    return lower == 'a' || (lower >= 'e' && lower <= 'g');
}

#endif
