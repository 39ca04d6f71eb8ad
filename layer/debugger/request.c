#include "layer/debugger/request.h"

#include <string.h>

#define QUOTED_BYTES 40

static const struct {
    const char *name;
    const char *argument; /* how it is written, if there is one */
} verbs[SB_VERB_COUNT] = {
    [SB_VERB_STATUS] = {"status", NULL},
    [SB_VERB_ENABLE] = {"enable", NULL},
    [SB_VERB_DISABLE] = {"disable", NULL},
    [SB_VERB_CONTINUE] = {"continue", NULL},
    [SB_VERB_ATTACH] = {"attach", NULL},
    [SB_VERB_TRACE] = {"trace", "[SHADER if ]CONDITION"},
    [SB_VERB_UNTRACE] = {"untrace", "the trace's text"},
    [SB_VERB_SET] = {"set", "FILE:LINE"},
    [SB_VERB_UNSET] = {"unset", "the breakpoint's text"},
    [SB_VERB_BREAK] = {"break", "FILE:LINE"},
    [SB_VERB_UNBREAK] = {"unbreak", "the breakpoint's text"},
    [SB_VERB_SOURCE] = {"source", "SHADER FILE"},
    [SB_VERB_READY] = {"ready", NULL},
};

static bool is_space(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static size_t leading_space(const char *text, size_t length)
{
    size_t count = 0;
    while (count < length && is_space(text[count]))
        count++;
    return count;
}

static bool is_blank(const char *line, size_t length)
{
    return length <= SB_MAX_REQUEST_BYTES && leading_space(line, length) == length;
}

/* Not strncasecmp, which follows the application's locale. */
static bool spells(const char *word, size_t length, const char *name)
{
    if (strlen(name) != length)
        return false;
    for (size_t i = 0; i < length; i++)
        if (word[i] != name[i] && word[i] != name[i] - 'a' + 'A')
            return false;
    return true;
}

static const char *read_argument(struct sb_arena *arena, const char *text, size_t length,
                                 struct sb_request *request)
{
    const char *form = verbs[request->verb].argument;
    if (!form)
        return length ? sb_format(arena, "'%s' takes no argument", request->name) : NULL;
    if (!length)
        return sb_format(arena, "'%s' must be followed by %s", request->name, form);
    request->argument = sb_format(arena, "%.*s", (int)length, text);
    return NULL;
}

const char *sb_parse_request(struct sb_arena *arena, const char *line, size_t length,
                             struct sb_request *request)
{
    *request = (struct sb_request){.verb = SB_VERB_COUNT};
    if (length > SB_MAX_REQUEST_BYTES + (size_t)(length && line[length - 1] == '\r'))
        return sb_format(arena, "the request is longer than %d bytes", SB_MAX_REQUEST_BYTES);
    if (length && (memchr(line, 0, length) || memchr(line, '\n', length)))
        return "the request is not a line of text";
    while (length && is_space(line[length - 1]))
        length--;
    if (!length)
        return "the request is empty";

    size_t start = leading_space(line, length);
    size_t end = start;
    while (end < length && !is_space(line[end]))
        end++;
    size_t rest = end + leading_space(line + end, length - end);
    size_t word = end - start;
    for (int verb = 0; verb < SB_VERB_COUNT; verb++)
        if (spells(line + start, word, verbs[verb].name)) {
            *request = (struct sb_request){.verb = verb, .name = verbs[verb].name};
            return read_argument(arena, line + rest, length - rest, request);
        }
    return sb_format(arena, "there is no request '%.*s%s'",
                     (int)(word < QUOTED_BYTES ? word : QUOTED_BYTES), line + start,
                     word > QUOTED_BYTES ? "..." : "");
}

static void forget(struct sb_request_lines *lines, size_t count)
{
    lines->count -= count;
    memmove(lines->bytes, lines->bytes + count, lines->count);
}

bool sb_next_request_line(struct sb_request_lines *lines, bool ended, const char **line,
                          size_t *length)
{
    while (lines->taken < lines->count) {
        const char *start = lines->bytes + lines->taken;
        size_t left = lines->count - lines->taken;
        const char *newline = memchr(start, '\n', left);
        if (!newline && !ended && left < sizeof lines->bytes)
            break;
        *line = start;
        *length = newline ? (size_t)(newline - start) : left;
        lines->taken += *length + (newline != NULL);
        bool is_rest_of_long_line = lines->skipping;
        lines->skipping = !newline;
        if (!is_rest_of_long_line && !is_blank(*line, *length))
            return true;
    }
    forget(lines, lines->taken);
    lines->taken = 0;
    return false;
}
