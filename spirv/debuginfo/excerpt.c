#include "spirv/debuginfo/excerpt.h"

#include "base/strings.h"
#include "spirv/debuginfo/sources.h"
#include "spirv/debuginfo/tokens.h"

#include <string.h>

#define CONTEXT_LINES 3
#define MAX_JOINED_LINES 40 /* on each side */
#define BATCH_LINES 64

struct line {
    const char *text;
    bool is_known, goes_on;
};

struct sb_split_source {
    SB_ARRAY(struct line) lines;
};

static bool opens_list(const struct sb_token *token)
{
    return !token->in_directive && token->bracket &&
           ((sb_token_is(token, "(") && sb_token_is(token->bracket, ")")) ||
            (sb_token_is(token, "[") && sb_token_is(token->bracket, "]")));
}

/* Only the lines near a batch are read, since a hit in a large file must stay cheap. A bracket that
 * this cuts from its partner, or from the start of its comment, opens no list. */
static void join_batch(struct sb_arena *arena, struct sb_split_source *source, size_t start)
{
    struct line *lines = source->lines.items;
    size_t first = start > MAX_JOINED_LINES ? start - MAX_JOINED_LINES : 0;
    size_t end = start + BATCH_LINES;
    struct sb_string text = {.arena = arena};
    for (size_t i = first; i < end + MAX_JOINED_LINES && i < source->lines.count; i++) {
        sb_append(&text, sb_shown_line(arena, lines[i].text));
        sb_append(&text, "\n");
        lines[i].is_known |= i >= start && i < end;
    }
    struct sb_tokens tokens = sb_tokenize(arena, text.bytes.items);
    for (const struct sb_token *token = tokens.items; token < tokens.items + tokens.count;
         token++) {
        if (!opens_list(token))
            continue;
        for (size_t next = first + token->line;
             next < first + token->bracket->line && next <= end && next < source->lines.count;
             next++)
            if (next > start)
                lines[next - 1].goes_on = true;
        token = token->bracket;
    }
}

static bool goes_on(struct sb_arena *arena, struct sb_split_source *source, uint32_t line)
{
    if (!source->lines.items[line - 1].is_known)
        join_batch(arena, source, line - 1 - (line - 1) % BATCH_LINES);
    return source->lines.items[line - 1].goes_on;
}

struct sb_split_source *sb_split_source(struct sb_arena *arena, const char *text, const char *file)
{
    const char *numbered = text ? sb_numbered_text(arena, text, file) : NULL;
    if (!numbered)
        return NULL;
    struct sb_split_source *source = sb_alloc(arena, 1, sizeof *source);
    for (const char *at = numbered; *at; at = strchr(at, '\n') + 1)
        SB_PUSH(arena, source->lines, (struct line){.text = at});
    return source;
}

struct sb_excerpt sb_excerpt_of(struct sb_arena *arena, struct sb_split_source *source,
                                uint32_t line)
{
    if (!source || !line || line > source->lines.count)
        return (struct sb_excerpt){0};
    const struct line *lines = source->lines.items;
    uint32_t first = line;
    uint32_t last = line;
    while (first > 1 && line - first < MAX_JOINED_LINES && goes_on(arena, source, first - 1))
        first--;
    while (last - line < MAX_JOINED_LINES && goes_on(arena, source, last))
        last++;
    uint32_t start = first > CONTEXT_LINES ? first - CONTEXT_LINES : 1;
    struct sb_string text = {.arena = arena};
    for (size_t i = start - 1; i < last + CONTEXT_LINES && i < source->lines.count; i++) {
        sb_append(&text, sb_shown_line(arena, lines[i].text));
        sb_append(&text, "\n");
    }
    return (struct sb_excerpt){text.bytes.items, start, first, last};
}

struct search {
    struct sb_arena scratch, *arena;
    const char *text, *file;
    uint32_t line;
    struct sb_excerpt found;
};

static void search_file(void *context)
{
    struct search *search = context;
    search->found =
        sb_excerpt_of(&search->scratch,
                      sb_split_source(&search->scratch, search->text, search->file), search->line);
    search->found.text = sb_copy_string(search->arena, search->found.text);
}

struct sb_excerpt sb_find_excerpt(struct sb_arena *arena, const char *text, const char *file,
                                  uint32_t line)
{
    struct search search = {{.serves = arena}, arena, text, file, .line = line};
    bool is_done = sb_arena_run(arena, search_file, &search);
    sb_arena_free(&search.scratch);
    if (!is_done)
        sb_arena_fail(arena, arena->failure);
    return search.found;
}

const char *sb_excerpt_lines(struct sb_arena *arena, const struct sb_excerpt *excerpt,
                             uint32_t first, uint32_t last)
{
    const char *start = excerpt->text;
    const char *end = start;
    for (uint32_t line = excerpt->first_line; line <= last; line++) {
        start = line == first ? end : start;
        end = strchr(end, '\n') + 1;
    }
    return sb_format(arena, "%.*s", (int)(end - start - 1), start);
}
