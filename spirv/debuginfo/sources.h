/* The source files that a module names, and the lines of their text. */
#ifndef SB_SPIRV_DEBUGINFO_SOURCES_H
#define SB_SPIRV_DEBUGINFO_SOURCES_H

#include "spirv/ir/module.h"

struct sb_source {
    const char *file;
    const struct sb_inst *inst; /* DebugSource, OpSource, or the OpString that an OpLine names */
};

struct sb_sources {
    SB_ARRAY(struct sb_source) list; /* a name may come more than once */
    const char *working_directory;   /* the compiler's, or NULL */
};

void sb_find_sources(struct sb_arena *arena, const struct sb_module *module,
                     struct sb_sources *sources);

/* A source's embedded text with its continuations, or NULL if there is none. */
const char *sb_source_text(struct sb_arena *arena, const struct sb_module *module,
                           const struct sb_source *source);
const char *sb_embedded_text(struct sb_arena *arena, const struct sb_module *module,
                             const struct sb_sources *sources, const char *file);

/* The line of `text` that a compiler calls file:line, after #line directives, without its line
 * end. NULL if no line is that one, or if more than one could be. */
const char *sb_source_line(struct sb_arena *arena, const char *text, const char *file,
                           uint32_t line);
/* The line that starts there, without its line end, and cut short if it is very long. */
const char *sb_shown_line(struct sb_arena *arena, const char *start);

/* `text` with each line of `file` at the number that a compiler gives it, and blank lines where
 * there is none. NULL if that cannot be known, or two lines have one number. */
const char *sb_numbered_text(struct sb_arena *arena, const char *text, const char *file);

/* True for shaderbreak.glsl and its kin, in any folder. False for NULL. */
bool sb_is_our_header(const char *file);
/* True if the scope lies in a function of such a file. */
bool sb_is_in_our_header(const struct sb_module *module, uint32_t scope);

#endif
