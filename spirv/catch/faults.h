/* Turns a tally's key back into faults, and its records into their operands. Nothing in either is
 * trusted. The results are in the arena, and point to what the locator gives. */
#ifndef SB_SPIRV_CATCH_FAULTS_H
#define SB_SPIRV_CATCH_FAULTS_H

#include "spirv/catch/checks.h"
#include "spirv/catch/locations.h"

#define SB_MAX_CANDIDATES 8

/* A buffer of the application's, for the layer to fill in. */
struct sb_near_buffer {
    const char *name; /* or NULL */
    uint64_t handle;  /* 0 if none is known */
    uint64_t address, size;
    bool is_destroyed;
};

struct sb_fault {
    enum sb_catch check;
    enum sb_suspicion suspicion;
    const struct sb_location *origin; /* NULL if it is not known; see the candidates */
    const char *operation;
    struct sb_resource resource; /* that it came in by, or that was accessed */
    bool was_infinite;           /* the origin made an infinity, which became a NaN later */
    size_t origins;              /* how many surely lead to the same escape */

    const struct sb_location *escape; /* NULL if there is none, or it is not known */
    struct sb_resource target;
    enum {
        SB_WRITTEN,
        SB_BRANCHED_ON,
        SB_USED_AS_INDEX
    } use;

    /* If there are any, the origin is one of these; or, with an origin, it only passed through. */
    const struct sb_location *candidates[SB_MAX_CANDIDATES];
    size_t candidate_count;
    bool has_more_candidates;
    bool is_unwatched; /* they are plain arithmetic */

    struct sb_near_buffer buffer;
    const struct sb_suspect *suspect; /* only while the plan lasts */
};

struct sb_explainer {
    struct sb_arena *arena;
    const struct sb_shader *shader;
    const struct sb_checks *checks;
    const struct sb_location *(*locate)(const struct sb_explainer *explainer,
                                        const struct sb_inst *inst);
    void *context;
};

struct sb_faults {
    struct sb_fault *items;
    size_t count, capacity;
};

/* None if it is no key. */
struct sb_faults sb_explain_key(const struct sb_explainer *explainer,
                                const uint32_t key[SB_KEY_WORDS]);

/* `words` are a record's, after the invocation's ids. */
void sb_decode_operands(const struct sb_explainer *explainer, const struct sb_fault *fault,
                        const uint32_t *words, struct sb_sample *sample);

/* With the first sample: an origin whose operand was bad already is none. */
void sb_doubt_origin(const struct sb_explainer *explainer, struct sb_fault *fault,
                     const struct sb_sample *sample);

#endif
