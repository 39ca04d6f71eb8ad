#include "spirv/debuginfo/outline.h"

#include "spirv/debuginfo/tokens.h"

#include <stdlib.h>
#include <string.h>

/* Between a function's parameters and its body: a semantic, or a qualifier. */
#define MAX_TOKENS_BEFORE_BODY 4

struct body {
    const struct sb_token *name;
    uint32_t last_line;
};

struct sb_outlined_file {
    const char *name;
    SB_ARRAY(struct body) bodies; /* in the order of their lines */
};

/* NULL unless `type name(...)` stands before the brace. */
static const struct sb_token *function_opened_by(const struct sb_token *brace)
{
    const struct sb_token *token = brace - 1;
    while (brace - token <= MAX_TOKENS_BEFORE_BODY &&
           (sb_is_word(token) || sb_token_is(token, ":")))
        token--;
    if (!sb_token_is(token, ")") || !token->bracket || token->in_directive)
        return NULL;
    const struct sb_token *name = token->bracket - 1;
    bool follows_type = sb_is_word(name) && (sb_is_word(name - 1) || sb_token_is(name - 1, ">") ||
                                             sb_token_is(name - 1, "]"));
    return follows_type && !name[-1].in_directive ? name : NULL;
}

static void read_file(struct sb_outline *outline, const char *name, const char *text)
{
    struct sb_tokens tokens = sb_tokenize(outline->arena, text);
    struct sb_outlined_file file = {.name = name};
    for (const struct sb_token *token = tokens.items + 1; tokens.lines_are_sure && token->length;
         token++) {
        const struct sb_token *function =
            sb_token_is(token, "{") && token->bracket ? function_opened_by(token) : NULL;
        if (function) {
            token = token->bracket;
            SB_PUSH(outline->arena, file.bodies, (struct body){function, token->line});
        }
    }
    SB_PUSH(outline->arena, outline->files, file);
}

static void read_files(struct sb_outline *outline)
{
    const struct sb_module *module = outline->module;
    outline->is_read = true;
    /* naga inlines nothing, and WGSL puts its types last. */
    if (sb_source_language(module) == SpvSourceLanguageWGSL)
        return;
    /* Sources may share one text, and then there is more of it than module. */
    size_t left = module->word_count * sizeof *module->words;
    SB_EACH (source, outline->sources->list) {
        const char *text = sb_source_text(outline->arena, module, source);
        if (text && strlen(text) > left)
            return;
        if (text) {
            left -= strlen(text);
            read_file(outline, source->file, text);
        }
    }
}

static int compare_with_body(const void *line, const void *item)
{
    const struct body *body = item;
    uint32_t number = *(const uint32_t *)line;
    return number < body->name->line ? -1 : number > body->last_line;
}

/* NULL unless just one function has the line. */
static const struct sb_token *function_at(const struct sb_outline *outline, struct sb_position at)
{
    SB_EACH (file, outline->files) {
        if (!file->bodies.count || strcmp(file->name, at.file) != 0)
            continue;
        const struct body *first = file->bodies.items;
        const struct body *body =
            bsearch(&at.line, first, file->bodies.count, sizeof *first, compare_with_body);
        bool is_shared =
            body && ((body > first && body[-1].last_line == at.line) ||
                     (body + 1 < first + file->bodies.count && body[1].name->line == at.line));
        return body && !is_shared ? body->name : NULL;
    }
    return NULL;
}

/* A method's name has its type's before it. */
static bool is_named(const char *function, const struct sb_token *name)
{
    const char *dot = strrchr(function, '.');
    const char *colon = strrchr(function, ':');
    return sb_token_is(name, dot ? dot + 1 : colon ? colon + 1 : function);
}

struct sb_position sb_outlined_position(struct sb_outline *outline, struct sb_arena *lasting,
                                        const struct sb_cursor *cursor)
{
    struct sb_position at = sb_cursor_position(lasting, outline->module, cursor);
    if (!at.file || !cursor->function || cursor->scope || cursor->definition ||
        !sb_name(outline->module, cursor->function->id))
        return at;
    if (!outline->is_read)
        read_files(outline);
    const struct sb_token *name = function_at(outline, at);
    if (name && !is_named(at.function, name)) {
        at.function = sb_format(lasting, "%.*s", (int)name->length, name->text);
        at.is_from_unknown_call = true;
    }
    return at;
}
