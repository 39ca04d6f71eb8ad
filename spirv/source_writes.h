/* Finds in embedded GLSL, HLSL or Slang text every place that may assign to a variable. It reads
 * tokens, not syntax, and errs towards finding too many. */
#ifndef SB_SPIRV_SOURCE_WRITES_H
#define SB_SPIRV_SOURCE_WRITES_H

#include "spirv/history.h"
#include "spirv/shapes.h"

struct sb_source_write {
    uint32_t line;
    struct sb_leaves leaves;
};

struct sb_source_writes {
    bool known; /* false if the text is missing, or a macro may hide a write */
    SB_ARRAY(struct sb_source_write) list; /* in the order of their lines */
};

/* Both results live in the arena. */
struct sb_source_scan *sb_scan_sources(struct sb_arena *arena, const struct sb_module *module,
                                       const struct sb_sources *sources);
/* From the variable's declaration on that line to the end of its scope. */
struct sb_source_writes sb_find_source_writes(struct sb_source_scan *scan, const char *file,
                                              uint32_t line, const char *name,
                                              const struct sb_shape *shape);

#endif
