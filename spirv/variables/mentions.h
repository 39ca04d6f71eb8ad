/* Finds in embedded GLSL, HLSL or Slang text every place that names a variable, and which of them
 * may assign to it. It reads tokens, not syntax, and errs towards finding too many writes. A macro
 * from the command line can still hide one, so what it finds is never a proof by itself. */
#ifndef SB_SPIRV_VARIABLES_MENTIONS_H
#define SB_SPIRV_VARIABLES_MENTIONS_H

#include "spirv/analysis/history.h"
#include "spirv/analysis/value_types.h"

struct sb_mention {
    uint32_t line;
    struct sb_scalar_range scalars;
    bool is_partial; /* it names only some of those scalars */
    bool reads, may_write, writes;
};

struct sb_mentions {
    bool is_constant;   /* its declaration says so */
    uint32_t block_end; /* the line of the brace that ends its scope, or 0 */
    bool known;         /* false if the text is missing, or a macro names the variable */
    SB_ARRAY(struct sb_mention) list; /* in the order of their lines */
};

/* Both results live in the arena. */
struct sb_source_scan *sb_scan_sources(struct sb_arena *arena, const struct sb_module *module,
                                       const struct sb_sources *sources);
/* From the variable's declaration on that line to the end of its scope. */
struct sb_mentions sb_find_mentions(struct sb_source_scan *scan, const char *file, uint32_t line,
                                    const char *name, const struct sb_value_type *value_type);

#endif
