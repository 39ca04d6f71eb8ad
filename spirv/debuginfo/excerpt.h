/* The lines around a place in a source file, for readers who do not have the file. */
#ifndef SB_SPIRV_DEBUGINFO_EXCERPT_H
#define SB_SPIRV_DEBUGINFO_EXCERPT_H

#include "base/arena.h"

#include <stdint.h>

struct sb_excerpt {
    const char *text; /* lines, each with its newline; NULL if they are not known */
    uint32_t first_line;
    /* The lines that open parentheses or square brackets join to the place's own. */
    uint32_t statement_first, statement_last;
};

/* A file's lines, as a compiler numbers them. It lives in the arena, and is NULL if `text` is, or
 * if the numbers cannot be known. */
struct sb_split_source *sb_split_source(struct sb_arena *arena, const char *text, const char *file);
/* `source` may be NULL. */
struct sb_excerpt sb_excerpt_of(struct sb_arena *arena, struct sb_split_source *source,
                                uint32_t line);
/* Both steps, leaving only the excerpt in the arena. */
struct sb_excerpt sb_find_excerpt(struct sb_arena *arena, const char *text, const char *file,
                                  uint32_t line);

/* Some of its lines, with no final newline. */
const char *sb_excerpt_lines(struct sb_arena *arena, const struct sb_excerpt *excerpt,
                             uint32_t first, uint32_t last);

#endif
