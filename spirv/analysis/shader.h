/* Everything that is known of a module before any pipeline uses it. Immutable once read. */
#ifndef SB_SPIRV_ANALYSIS_SHADER_H
#define SB_SPIRV_ANALYSIS_SHADER_H

#include "spirv/analysis/source_sites.h"
#include "spirv/ir/findings.h"
#include "spirv/ir/module.h"

#define SB_DEFAULT_CONSTANT_ID 2039

struct sb_spec_constant {
    const struct sb_inst *inst;
    const struct sb_inst *decoration; /* its SpecId, or NULL */
    const char *name;
};

struct sb_shader {
    struct sb_arena arena; /* owns all of the rest */
    char hash[17];         /* of the original bytes, in hexadecimal */
    char replaced[17];     /* that of the module whose place it takes, or empty */
    struct sb_findings findings;
    bool readable; /* if not, the fields below are empty */
    struct sb_module module;
    struct sb_sources sources;
    struct sb_sites sites, prints;
    SB_ARRAY(struct sb_spec_constant) spec_constants; /* the scalar ones */

    /* Set in a debug module that stands in for a stripped module; see spirv/passes/debug_module.h.
     */
    struct sb_shader *stripped; /* owned */
    const uint32_t *stripped_offsets;
    const char *debug_module_path;
};

void sb_hash_code(char hash[17], const void *code, size_t size);
/* Parses and checks any bytes, and keeps no pointer to them. NULL only when out of memory. */
struct sb_shader *sb_shader_read(const void *code, size_t size);
void sb_shader_free(struct sb_shader *shader);

/* Itself, unless it is a debug module. */
static inline const struct sb_shader *sb_shipped(const struct sb_shader *shader)
{
    return shader->stripped ? shader->stripped : shader;
}

/* Where an instruction of a function is in the application's own words, also for a debug module. */
static inline uint32_t sb_own_offset(const struct sb_shader *shader, const struct sb_inst *inst)
{
    return shader->stripped ? shader->stripped_offsets[inst - shader->module.insts.items]
                            : sb_offset(&shader->module, inst);
}

/* Which specialization constant is IsDebuggingEnabled, besides one of that name. */
struct sb_constant_rule {
    uint32_t spec_id;
    bool any_name; /* the user chose the id, so it holds whatever the constant is called */
};

bool sb_is_debug_constant(const struct sb_shader *shader, const struct sb_spec_constant *constant,
                          struct sb_constant_rule rule);
bool sb_has_debug_constant(const struct sb_shader *shader, struct sb_constant_rule rule);

#endif
