#include "spirv/debuginfo/tokens.h"

#include <stdlib.h>
#include <string.h>

#define WORD_START "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

bool sb_token_is(const struct sb_token *token, const char *text)
{
    return strncmp(token->text, text, token->length) == 0 && !text[token->length];
}

bool sb_is_word(const struct sb_token *token)
{
    return token->length && strchr(WORD_START, *token->text);
}

static size_t token_length(const char *at)
{
    size_t length = strspn(at, WORD_START "0123456789");
    if (length)
        return length;
    if (*at == '"')
        return length = 1 + strcspn(at + 1, "\"\r\n"), length + (at[length] == '"');
    length = strchr("+-<>", *at) && at[1] == *at ? 2 : 1;
    return length +
           (strchr("+-*/%&|^<>=!", *at) && at[length] == '=' && (length == 1 || strchr("<>", *at)));
}

/* 0 unless a comment, a space or a continued line starts here. */
static size_t gap_length(const char *at)
{
    if (strncmp(at, "//", 2) == 0)
        return strcspn(at, "\r\n");
    if (strncmp(at, "/*", 2) == 0) {
        const char *end = strstr(at + 2, "*/");
        return end ? (size_t)(end - at) + 2 : strlen(at);
    }
    if (*at == '\\' && (at[1] == '\r' || at[1] == '\n'))
        return at[1] == '\r' && at[2] == '\n' ? 3 : 2;
    return *at == ' ' || *at == '\t' || *at == '\r' || *at == '\n';
}

static void pair_brackets(struct sb_arena *arena, const struct sb_tokens *tokens)
{
    SB_ARRAY(struct sb_token *) open = {0};
    SB_EACH (token, *tokens) {
        struct sb_token *inner = open.count ? open.items[open.count - 1] : NULL;
        if (token->length == 1 && strchr("([{", *token->text)) {
            SB_PUSH(arena, open, token);
            continue;
        }
        token->bracket = inner;
        if (inner && token->length == 1 && strchr(")]}", *token->text)) {
            inner->bracket = token;
            open.count--;
        }
    }
}

/* The number of the line after the directive that starts at `first`. */
static uint32_t line_after(struct sb_tokens *tokens, size_t first, uint32_t line)
{
    const struct sb_token *directive = &tokens->items[first];
    if (tokens->count - first < 3 || !sb_token_is(directive + 1, "line"))
        return line;
    uint32_t given = (uint32_t)strtoul(directive[2].text, NULL, 10);
    /* glslang puts comments and a `#line 1` before the text. */
    tokens->lines_are_sure &= tokens->count - first == 3 && (first == 1 || given >= line);
    if (first == 1)
        tokens->count = 1;
    return given;
}

struct sb_tokens sb_tokenize(struct sb_arena *arena, const char *text)
{
    struct sb_tokens tokens = {.lines_are_sure = true};
    uint32_t line = 1;
    size_t directive = 0;
    SB_PUSH(arena, tokens, (struct sb_token){.text = ""});
    while (*text) {
        size_t gap = gap_length(text);
        size_t length = gap ? gap : token_length(text);
        for (size_t i = 0; i < gap; i++)
            line += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
        if (directive && (*text == '\n' || (*text == '\r' && text[1] != '\n'))) {
            line = line_after(&tokens, directive, line);
            directive = 0;
        }
        if (*text == '#' && !directive)
            directive = tokens.count;
        if (!gap)
            SB_PUSH(arena, tokens,
                    (struct sb_token){text, (uint32_t)length, line, directive != 0, NULL});
        text += length;
    }
    SB_PUSH(arena, tokens, (struct sb_token){.text = "", .line = UINT32_MAX});
    pair_brackets(arena, &tokens);
    return tokens;
}
