/* Splits the text of a C-like shading language into tokens. Comments are left out. */
#ifndef SB_SPIRV_DEBUGINFO_TOKENS_H
#define SB_SPIRV_DEBUGINFO_TOKENS_H

#include "base/arena.h"

#include <stdint.h>

struct sb_token {
    const char *text; /* into the source; a word, a number, a string or an operator */
    uint32_t length;
    uint32_t line; /* after #line */
    bool in_directive;
    /* For a bracket, its partner; for any other token, the bracket that it stands in. NULL if none.
     */
    const struct sb_token *bracket;
};

/* An empty token stands before the first and after the last. */
struct sb_tokens {
    struct sb_token *items;
    size_t count, capacity;
    bool lines_are_sure; /* no #line names a file or goes backwards */
};

struct sb_tokens sb_tokenize(struct sb_arena *arena, const char *text);
bool sb_token_is(const struct sb_token *token, const char *text);
bool sb_is_word(const struct sb_token *token);

#endif
