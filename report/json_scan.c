#include "report/json_scan.h"

#include <ctype.h>
#include <string.h>

/* Each step moves `at` past what it reads, or returns false with `at` on the first wrong byte. */
struct scan {
    struct sb_arena *arena;
    sb_json_members *members;
    const char *at;
};

static void skip_space(struct scan *scan)
{
    while (*scan->at == ' ' || *scan->at == '\t' || *scan->at == '\r')
        scan->at++;
}

static bool take(struct scan *scan, char wanted)
{
    bool found = *scan->at == wanted;
    scan->at += found;
    return found;
}

static bool take_word(struct scan *scan, const char *word)
{
    while (*word && take(scan, *word))
        word++;
    return !*word;
}

static bool take_digits(struct scan *scan)
{
    const char *start = scan->at;
    while (*scan->at >= '0' && *scan->at <= '9')
        scan->at++;
    return scan->at > start;
}

static bool take_number(struct scan *scan)
{
    take(scan, '-');
    if (!take(scan, '0') && !take_digits(scan))
        return false;
    if (take(scan, '.') && !take_digits(scan))
        return false;
    if (!take(scan, 'e') && !take(scan, 'E'))
        return true;
    if (!take(scan, '+'))
        take(scan, '-');
    return take_digits(scan);
}

static bool take_escape(struct scan *scan)
{
    if (!take(scan, 'u'))
        return *scan->at && strchr("\"\\/bfnrt", *scan->at) && take(scan, *scan->at);
    for (int i = 0; i < 4; i++, scan->at++)
        if (!isxdigit((unsigned char)*scan->at))
            return false;
    return true;
}

static bool take_string(struct scan *scan)
{
    if (!take(scan, '"'))
        return false;
    for (;;) {
        const char *at = scan->at;
        while ((unsigned char)*at >= ' ' && *at != '"' && *at != '\\')
            at++;
        scan->at = at;
        if (take(scan, '"'))
            return true;
        if (!take(scan, '\\') || !take_escape(scan))
            return false;
    }
}

static bool take_value(struct scan *scan, int depth);

static bool take_member(struct scan *scan, int depth)
{
    struct sb_json_member member = {.key = scan->at + 1};
    if (!take_string(scan))
        return false;
    member.key_size = (size_t)(scan->at - 1 - member.key);
    skip_space(scan);
    if (!take(scan, ':'))
        return false;
    skip_space(scan);
    member.value = scan->at;
    if (!take_value(scan, depth))
        return false;
    member.value_size = (size_t)(scan->at - member.value);
    if (depth == 1 && scan->members)
        SB_PUSH(scan->arena, *scan->members, member);
    return true;
}

static bool take_list(struct scan *scan, int depth, char close)
{
    if (depth >= SB_JSON_MAX_DEPTH)
        return false;
    scan->at++;
    skip_space(scan);
    if (take(scan, close))
        return true;
    do {
        skip_space(scan);
        if (!(close == '}' ? take_member(scan, depth) : take_value(scan, depth)))
            return false;
        skip_space(scan);
    } while (take(scan, ','));
    return take(scan, close);
}

static bool take_value(struct scan *scan, int depth)
{
    switch (*scan->at) {
    case '"':
        return take_string(scan);
    case '{':
        return take_list(scan, depth + 1, '}');
    case '[':
        return take_list(scan, depth + 1, ']');
    case 't':
        return take_word(scan, "true");
    case 'f':
        return take_word(scan, "false");
    case 'n':
        return take_word(scan, "null");
    default:
        return take_number(scan);
    }
}

enum sb_json_scan sb_scan_json(struct sb_arena *arena, const char *start, const char *end,
                               sb_json_members *members)
{
    struct scan scan = {arena, members, start};
    if (members)
        members->count = 0;
    skip_space(&scan);
    if (*scan.at != '{')
        return SB_JSON_WRONG;
    if (!take_value(&scan, 0))
        return scan.at == end ? SB_JSON_CUT : SB_JSON_WRONG;
    skip_space(&scan);
    return scan.at == end ? SB_JSON_WHOLE : SB_JSON_WRONG;
}
