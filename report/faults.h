/* The faults of automatic checks as events, and their words and keys. */
#ifndef SB_REPORT_FAULTS_H
#define SB_REPORT_FAULTS_H

#include "report/event.h"

struct sb_events {
    struct sb_event *items;
    size_t count, capacity;
};

/* What a tally's hit stands for, in the explainer's arena. `hit` counts the payloads as its
 * samples. The last tally has no key: each of its records is a fault, and the rest of its count is
 * dropped. */
struct sb_events sb_fault_events(const struct sb_explainer *explainer, const struct sb_plan *plan,
                                 const struct sb_hit *hit, const uint32_t key[SB_KEY_WORDS],
                                 const uint32_t *const *payloads);

/* These are raw. The first says what happened, with no place or count. */
const char *sb_fault_text(struct sb_arena *arena, const struct sb_hit *hit);
/* One sample's operation with its operands, or NULL if it has none. */
const char *sb_operands_text(struct sb_arena *arena, const struct sb_fault *fault,
                             const struct sb_sample *sample);
/* Whatever a reader must know of how sure the origin is. */
struct sb_texts sb_fault_notes(struct sb_arena *arena, const struct sb_hit *hit);

/* The keys that a `catch` event has beyond a hit's. */
void sb_put_fault(struct sb_json to, const struct sb_hit *hit);

#endif
