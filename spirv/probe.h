/* The plan for watching one entry point: which sites it reaches, and where their hits go. */
#ifndef SB_SPIRV_PROBE_H
#define SB_SPIRV_PROBE_H

#include "spirv/context.h"
#include "spirv/shader.h"

struct sb_probe {
    const struct sb_entry_point *entry;
    const struct sb_stage *stage;
    SB_ARRAY(const struct sb_site *) sites; /* a site's place here is its number in the context */
    const char *obstacle;                   /* why it cannot be instrumented, or NULL */
    struct sb_context_layout layout;
    uint32_t address_spec_ids[2]; /* the context's address, low word first; free in the module */
};

/* The probe lives in the arena and points into the shader. */
void sb_plan_probe(struct sb_arena *arena, const struct sb_shader *shader,
                   const struct sb_entry_point *entry, uint32_t samples, struct sb_probe *probe);

#endif
