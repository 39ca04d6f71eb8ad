#include "spirv/variables/mentions.h"

#include "spirv/debuginfo/tokens.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#define ALL_ARGUMENTS UINT32_MAX
#define MAX_LIST_TOKENS 256

struct file {
    const char *name;
    struct sb_tokens tokens;
};

/* What a word is anywhere in the sources. Words with the same hash share their flags. */
struct word {
    uint32_t written_arguments; /* a bit for each out parameter of a function; all for a macro */
    bool is_in_macro;
};

struct sb_source_scan {
    struct sb_arena *arena;
    SB_ARRAY(struct file) files;
    struct sb_memo words;
    bool hides_braces; /* a macro opens or closes a block */
};

static struct word *word_named(struct sb_source_scan *scan, const char *text, size_t length)
{
    return SB_MEMO(scan->arena, &scan->words, struct word, XXH32(text, length, 0));
}

static bool is_any(const struct sb_token *token, const char *const *texts)
{
    while (*texts && !sb_token_is(token, *texts))
        texts++;
    return *texts;
}
#define IS_ANY(token, ...) is_any(token, (const char *const[]){__VA_ARGS__, NULL})

static bool is_among(const struct sb_token *word, const struct sb_token *first,
                     const struct sb_token *end)
{
    for (; first < end; first++)
        if (first->length == word->length && memcmp(first->text, word->text, word->length) == 0)
            return true;
    return false;
}

static void note_macro(struct sb_source_scan *scan, const struct sb_token *name)
{
    word_named(scan, name->text, name->length)->written_arguments = ALL_ARGUMENTS;
    const struct sb_token *body = name + 1;
    if (body->text == name->text + name->length && sb_token_is(body, "(") && body->bracket &&
        body->bracket - body < 256)
        body = body->bracket;
    int depth = 0;
    for (const struct sb_token *token = body;
         token->in_directive && !(sb_token_is(token, "#") && token->line != token[-1].line);
         token++) {
        depth += sb_token_is(token, "{") - sb_token_is(token, "}");
        if (sb_is_word(token) && !sb_token_is(token - 1, ".") && !is_among(token, name + 1, body))
            word_named(scan, token->text, token->length)->is_in_macro = true;
    }
    scan->hides_braces |= depth != 0;
}

/* The bit for the item of its list that the token stands in; all of them if that is not sure. */
static uint32_t argument_bit(const struct sb_token *token)
{
    const struct sb_token *opener = token->bracket;
    uint32_t bit = 1;
    if (token - opener > MAX_LIST_TOKENS)
        return ALL_ARGUMENTS;
    for (const struct sb_token *at = opener + 1; at < token; at++) {
        /* A template's commas divide nothing, and a directive may leave some out. */
        if (sb_token_is(at, "<") || at->in_directive)
            return ALL_ARGUMENTS;
        bit <<= at->bracket == opener && sb_token_is(at, ",");
    }
    return bit ? bit : ALL_ARGUMENTS;
}

static void note_words(struct sb_source_scan *scan, const struct sb_tokens *tokens)
{
    SB_EACH (token, *tokens) {
        if (sb_token_is(token, "#") && token->line != token[-1].line &&
            sb_token_is(token + 1, "define") && token[2].length)
            note_macro(scan, token + 2);
        if (token->bracket && IS_ANY(token, "out", "inout", "ref", "__ref", "spirv_by_reference"))
            word_named(scan, token->bracket[-1].text, token->bracket[-1].length)
                ->written_arguments |= argument_bit(token);
    }
}

struct sb_source_scan *sb_scan_sources(struct sb_arena *arena, const struct sb_module *module,
                                       const struct sb_sources *sources)
{
    struct sb_source_scan *scan = sb_alloc(arena, 1, sizeof *scan);
    scan->arena = arena;
    /* Sources may share one text, and then there is more of it than module. */
    size_t left = module->word_count * sizeof *module->words;
    SB_EACH (source, sources->list) {
        const char *text = sb_source_text(arena, module, source);
        if (!text)
            continue;
        if (strlen(text) > left) {
            scan->files.count = 0;
            break;
        }
        left -= strlen(text);
        struct file file = {source->file, sb_tokenize(arena, text)};
        note_words(scan, &file.tokens);
        SB_PUSH(arena, scan->files, file);
    }
    return scan;
}

static bool may_be_written(struct sb_source_scan *scan, const struct sb_token *argument)
{
    const struct sb_token *callee = argument->bracket - 1;
    static const char *const built_in[] = {
        "modf",        "frexp",        "sincos",       "asuint",        "uaddCarry",
        "usubBorrow",  "umulExtended", "imulExtended", "sparseT",       "sparseI",
        "coopMatLoad", "coopVec",      "Interlocked",  "GetDimensions", "swap",
    };
    for (size_t i = 0; i < SB_COUNT(built_in); i++)
        if (strncmp(callee->text, built_in[i], strlen(built_in[i])) == 0)
            return true;
    /* Methods of textures have out parameters that no text declares, and a > may end a template. */
    return sb_token_is(callee, ">") ||
           (sb_is_word(callee) &&
            (sb_token_is(callee - 1, ".") ||
             word_named(scan, callee->text, callee->length)->written_arguments &
                 argument_bit(argument)));
}

/* The part that a member's name or a plain index chooses, or UINT32_MAX. Optimizers describe a
 * vector as a whole. */
static uint32_t chosen_part(const struct sb_value_type *value_type, const struct sb_token *opener)
{
    for (uint32_t i = 0; value_type->members && sb_token_is(opener, ".") && i < value_type->shown;
         i++)
        if (sb_token_is(opener + 1, value_type->members[i].name))
            return i;
    bool is_plain = value_type->form == SB_FORM_ARRAY && opener->bracket == opener + 2 &&
                    opener[1].length < 9 &&
                    strspn(opener[1].text, "0123456789") == opener[1].length;
    return is_plain ? (uint32_t)strtoul(opener[1].text, NULL, 0) : UINT32_MAX;
}

/* Steps over members and indexes, and returns the token after them. */
static const struct sb_token *follow(const struct sb_token *name,
                                     const struct sb_value_type *value_type,
                                     struct sb_mention *mention)
{
    const struct sb_token *next = name + 1;
    struct sb_scalar_range *scalars = &mention->scalars;
    *scalars = (struct sb_scalar_range){0, value_type->scalars};
    while ((sb_token_is(next, ".") && next[1].length) ||
           (sb_token_is(next, "[") && next->bracket)) {
        uint32_t index = value_type ? chosen_part(value_type, next) : UINT32_MAX;
        struct sb_part part = value_type && index < value_type->shown ? sb_part(value_type, index)
                                                                      : (struct sb_part){0};
        value_type = part.value_type;
        if (value_type)
            *scalars =
                (struct sb_scalar_range){scalars->first + part.first_scalar,
                                         scalars->first + part.first_scalar + value_type->scalars};
        next = sb_token_is(next, ".") ? next + 2 : next->bracket + 1;
    }
    mention->is_partial = !value_type;
    return next;
}

/* No operand stands next to a word, unless that word is a macro for an operator. */
static bool may_be_operator(const struct sb_token *token)
{
    return sb_is_word(token) && !token->in_directive &&
           !IS_ANY(token, "return", "case", "else", "do");
}

static struct sb_mention read_mention(struct sb_source_scan *scan, const struct sb_token *name,
                                      const struct sb_value_type *value_type, bool is_declaration)
{
    struct sb_mention mention = {.line = name->line};
    const struct sb_token *before = name - 1;
    const struct sb_token *after = follow(name, value_type, &mention);
    /* A method may change its object. */
    bool is_passed = sb_token_is(after, "(")
                         ? !sb_token_is(after - 1, "length")
                         : name->bracket && IS_ANY(before, "(", ",") && IS_ANY(after, ")", ",") &&
                               may_be_written(scan, name);
    for (; sb_token_is(before, "(") && sb_token_is(after, ")") && !sb_is_word(before - 1); before--)
        after++;
    mention.writes = IS_ANY(before, "++", "--") ||
                     IS_ANY(after, "++", "--", "=",
                            "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=");
    bool is_unclear =
        is_passed || (!is_declaration && (may_be_operator(before) || may_be_operator(after)));
    mention.may_write = mention.writes || is_unclear;
    mention.reads = !is_declaration && !is_unclear && !sb_token_is(after, "=");
    return mention;
}

/* Looks back over the type. After a comma it finds nothing, which is the safe answer. */
static bool is_declared_constant(const struct sb_token *name)
{
    for (const struct sb_token *token = name - 1; token->length && !token->in_directive; token--) {
        if (IS_ANY(token, "const", "let"))
            return true;
        if (sb_token_is(token, "]") && token->bracket)
            token = token->bracket;
        else if (!sb_is_word(token))
            break;
    }
    return false;
}

/* NULL if the line may declare the name twice. */
static const struct sb_token *declaration_on(const struct sb_tokens *tokens, uint32_t line,
                                             const char *name)
{
    size_t low = 0;
    for (size_t high = tokens->count - 1; low < high;) {
        size_t middle = (low + high) / 2;
        if (tokens->items[middle].line < line)
            low = middle + 1;
        else
            high = middle;
    }
    const struct sb_token *found = NULL;
    for (const struct sb_token *token = &tokens->items[low]; token->length && token->line == line;
         token++) {
        if (!sb_token_is(token, name))
            continue;
        bool follows_type = may_be_operator(token - 1) || IS_ANY(token - 1, "]", ">");
        if (found && follows_type)
            return NULL;
        if (!found && (follows_type || sb_token_is(token - 1, ",")))
            found = token;
    }
    return found;
}

static const struct sb_token *find_declaration(const struct sb_source_scan *scan, const char *file,
                                               uint32_t line, const char *name)
{
    SB_EACH (each, scan->files)
        if (each->tokens.lines_are_sure && strcmp(each->name, file) == 0)
            return scan->hides_braces ? NULL : declaration_on(&each->tokens, line, name);
    return NULL;
}

/* A parameter's or a loop counter's scope is the block after its parentheses. NULL for a global. */
static const struct sb_token *find_scope_end(const struct sb_token *declaration)
{
    const struct sb_token *opener = declaration->bracket;
    if (!opener || !opener->bracket || sb_token_is(opener, "{"))
        return opener ? opener->bracket : NULL;
    const struct sb_token *token = opener->bracket + 1;
    while (token->length && !IS_ANY(token, "{", ";"))
        token = sb_token_is(token, "(") && token->bracket ? token->bracket + 1 : token + 1;
    /* A statement with no braces may go on after its semicolon. The rest of the block then counts.
     */
    if (sb_token_is(token, ";"))
        return !IS_ANY(token + 1, "else", "while") ? token
               : token->bracket                    ? token->bracket->bracket
                                                   : NULL;
    return token->length && token->bracket && !sb_token_is(token->bracket + 1, "else")
               ? token->bracket
               : NULL;
}

/* False where find_scope_end had to take more than the scope. */
static bool is_whole_scope(const struct sb_token *declaration, const struct sb_token *end)
{
    const struct sb_token *opener = declaration->bracket;
    return sb_token_is(end, ";") || end->bracket == opener || end->bracket == opener->bracket + 1;
}

struct sb_mentions sb_find_mentions(struct sb_source_scan *scan, const char *file, uint32_t line,
                                    const char *name, const struct sb_value_type *value_type)
{
    const struct sb_token *declaration = find_declaration(scan, file, line, name);
    const struct sb_token *end = declaration ? find_scope_end(declaration) : NULL;
    struct sb_mentions mentions = {
        end && is_declared_constant(declaration),
        .block_end = end && is_whole_scope(declaration, end) ? end->line : 0,
        .known = end && !word_named(scan, name, strlen(name))->is_in_macro,
    };
    for (const struct sb_token *token = declaration; mentions.known && token < end; token++) {
        mentions.known = !sb_token_is(token, "include") || !token->in_directive;
        if (sb_token_is(token, name) && !sb_token_is(token - 1, "."))
            SB_PUSH(scan->arena, mentions.list,
                    read_mention(scan, token, value_type, token == declaration));
    }
    return mentions;
}
