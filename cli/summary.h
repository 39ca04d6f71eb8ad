/* What `shaderbreak info` tells of a module, before it is put as text or JSON. */
#ifndef SB_CLI_SUMMARY_H
#define SB_CLI_SUMMARY_H

#include "spirv/analysis/shader.h"

struct sb_source_summary {
    const char *file;
    bool has_text;
};

struct sb_constant_summary {
    const char *name; /* or NULL */
    const char *type;
    bool has_spec_id;
    uint32_t spec_id, value;
};

/* Strings are raw, and NULL where the module does not say. */
struct sb_summary {
    const struct sb_shader *shader;
    const char *version;
    const char *generator;
    const char *compiler, *arguments, *build_identifier;
    SB_ARRAY(struct sb_source_summary) sources; /* sorted, and each file once */
    SB_ARRAY(struct sb_constant_summary) constants;
    uint64_t findings[SB_ERROR + 1];
};

/* The summary lives in the arena and points into the shader, which must be readable. */
struct sb_summary sb_summarize(struct sb_arena *arena, const struct sb_shader *shader);

#endif
