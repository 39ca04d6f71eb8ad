/* The code of the automatic checks, as spirv/catch/ plans it. It goes between the application's
 * instructions with no branch of its own; what must branch is a call. Functions that take and give
 * numbers mean ids, and emit at the builder's cursor. */
#ifndef SB_SPIRV_SANITIZE_SANITIZER_H
#define SB_SPIRV_SANITIZE_SANITIZER_H

#include "spirv/catch/accesses.h"
#include "spirv/catch/graph.h"
#include "spirv/emit/private_words.h"
#include "spirv/emit/transport.h"

/* Private variables. */
struct sb_note_words {
    uint32_t shadow;
    uint32_t escape; /* 0 if only one writes it */
};

struct sb_sanitizer {
    struct sb_builder *b;
    struct sb_entry_inputs *inputs;
    const struct sb_transport *transport;
    const struct sb_checks *checks;
    struct sb_finder *finder;

    struct sb_note_words *notes;
    struct sb_note_words *staged; /* a geometry shader's outputs wait here for their vertex */
    uint32_t *slots;
    uint32_t range_tests[SB_REMEMBERED_RANGES]; /* functions, made when they are first needed */
    uint32_t range_search;
};

/* The steps, in their order. */
void sb_declare_notes(struct sb_sanitizer *s);
void sb_emit_shadows(struct sb_sanitizer *s);
void sb_emit_guards(struct sb_sanitizer *s);
void sb_emit_tallies(struct sb_sanitizer *s);

/* notes.c */

/* Of that type, or an unsigned integer for 0. It starts zeroed. */
uint32_t sb_new_private(struct sb_sanitizer *s, uint32_t type);
/* `note` is a place. The first escape keeps it, and later ones go to the rest. */
void sb_add_to_note(struct sb_sanitizer *s, size_t note, uint32_t shadow, uint32_t escape);
/* `words` has, in a row, those of the operands that are neither constant nor the module's. */
void sb_emit_capture(struct sb_sanitizer *s, const struct sb_capture *capture, uint32_t fires,
                     const uint32_t *words);

/* numbers.c, with no capability that the module lacks. */

/* The type of 32-bit numbers for one whose values the module can only store, or else 0. */
uint32_t sb_wide_type(struct sb_sanitizer *s, uint32_t type);
/* Between such a type and its wide one, in either direction. */
SpvOp sb_widening(struct sb_sanitizer *s, uint32_t type);
/* A value with fewer scalars repeats. */
uint32_t sb_scalar_of(struct sb_sanitizer *s, uint32_t id, uint32_t scalar);
/* An integer as 32 bits. One that needs more becomes the largest. */
uint32_t sb_word_of(struct sb_sanitizer *s, uint32_t id, uint32_t scalar);
uint32_t sb_zero_of(struct sb_sanitizer *s, uint32_t type);

/* A driver may assume that there are no NaNs, so floats are tested by their bits. */
struct sb_magnitude {
    uint32_t bits, infinity; /* unsigned; a NaN's are above an infinity's */
};

/* Of a value, or of what a copy's source points to. */
struct sb_magnitude sb_magnitude_of(struct sb_sanitizer *s, uint32_t id, uint32_t scalar);

/* domains.c: whether that scalar of the instruction's result is undefined. */
uint32_t sb_emit_outside_domain(struct sb_sanitizer *s, const struct sb_inst *inst,
                                enum sb_domain domain, uint32_t scalar);

/* live_ranges.c: whether `bytes`, a number, at the pointer lie in one buffer. */
uint32_t sb_emit_is_live(struct sb_sanitizer *s, uint32_t pointer, uint32_t bytes, uint32_t range);
/* `base`; or, unless `holds`, one from which the same steps as led to `pointer` lead to the rings.
 */
uint32_t sb_emit_safe_base(struct sb_sanitizer *s, uint32_t holds, uint32_t base, uint32_t pointer);

#endif
