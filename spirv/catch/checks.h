/* The automatic checks of one entry point: what is suspected, and how a fault is written down.
 *
 * There are thousands of them, so none has a site. Each suspect has a code of a few bits. A bad
 * value's shadow holds the code of the suspect that made it, and goes wherever the value goes.
 * Where the value escapes, the shadow is added to a note: a private word. As the invocation ends,
 * each note that is not 0 is counted in a tally, which is a site that the first fault of its kind
 * claims. */
#ifndef SB_SPIRV_CATCH_CHECKS_H
#define SB_SPIRV_CATCH_CHECKS_H

#include "spirv/analysis/value_types.h"

enum sb_catch {
    SB_CATCH_NAN,
    SB_CATCH_INF,
    SB_CATCH_UNDEFINED,
    SB_CATCH_BOUNDS,
    SB_CATCH_DIV,
    SB_CATCH_ADDRESS,
    SB_CATCH_COUNT,
    SB_CATCH_ANY_NAN = SB_CATCH_COUNT, /* only an option: its faults are those of SB_CATCH_NAN */
};

/* A division's fault is noted as undefined, and an address's as one of bounds. */
#define SB_NOTED_CHECKS (SB_CATCH_BOUNDS + 1)

struct sb_descriptor_count {
    uint32_t set, binding, count;
};

/* For qsort: by set, then by binding. */
int sb_compare_bindings(const void *a, const void *b);

/* Which accesses out of bounds the application has made defined. */
enum sb_robustness {
    SB_ROBUST_UNIFORM = 1,
    SB_ROBUST_STORAGE = 2,
    SB_ROBUST_IMAGES = 4,
    SB_ROBUST_NULL = 8, /* any through a null descriptor */
};

struct sb_catch_options {
    uint32_t checks;           /* a bit for each enum sb_catch */
    uint32_t robustness;       /* enum sb_robustness */
    uint32_t preserved_widths; /* of 16 | 32 | 64: those that may have SignedZeroInfNanPreserve */
    bool suspects_all;         /* plain arithmetic too, however much there is */
    struct sb_descriptor_counts {
        const struct sb_descriptor_count *items; /* sorted */
        size_t count;
    } descriptors;
};

static inline bool sb_catches(const struct sb_catch_options *options, enum sb_catch check)
{
    return options->checks >> check & 1;
}

/* The bits of a shadow or a note. */
#define SB_SHADOW_PRESENT 1U           /* so that a note with no code is not 0 */
#define SB_SHADOW_CODES 0x3ffffffeU    /* suspects' */
#define SB_SHADOW_CONSTANT 0x40000000U /* the infinity was written in the source */
#define SB_SHADOW_UNSET 0x40000000U    /* in memory that nothing has been stored to */
#define SB_SHADOW_NAN 0x80000000U      /* the suspect made a NaN, and not just an infinity */
#define SB_CODE_BITS 29

/* A suspect's code tells it from the others of its family. */
enum sb_family {
    SB_NONFINITE,
    SB_UNDEFINED,
    SB_SHADOWED_FAMILIES,
    SB_ACCESSES = SB_SHADOWED_FAMILIES,
    SB_FAMILIES,
};

static inline enum sb_family sb_family_of(enum sb_catch check)
{
    return check <= SB_CATCH_INF                                  ? SB_NONFINITE
           : check == SB_CATCH_UNDEFINED || check == SB_CATCH_DIV ? SB_UNDEFINED
                                                                  : SB_ACCESSES;
}

enum sb_suspicion {
    SB_COMPUTES,
    SB_BRINGS_IN,        /* from memory, an image, another invocation or an integer's bits */
    SB_BRINGS_IN_EITHER, /* the same, and its shadow does not tell a NaN from an infinity */
    SB_USES_CONSTANT,
    SB_READS_UNSET,
    SB_USES_UNDEF,
    SB_INDEXES,
    SB_INDEXES_DESCRIPTORS,
    SB_NAMES_TEXEL,
    SB_FOLLOWS_ADDRESS,
};

#define SB_MAX_OPERANDS 4
#define SB_MAX_CAPTURED_WORDS 24

/* The operands of an instruction's first fault in an invocation. They go to a slot of private words
 * that others may share: its number, and then those that are not constant. */
struct sb_capture {
    uint32_t number, slot; /* from 1; the slot's first word */
    uint32_t count, words;
    struct sb_captured {
        const struct sb_value_type *value_type;
        uint32_t id; /* 0 for one that the check works out */
        bool is_constant;
        uint32_t constant;
    } operands[SB_MAX_OPERANDS];
};

#define SB_MAX_BYSTANDERS 3

/* The plain arithmetic that leads to a value. It is not watched, but may overflow. */
struct sb_bystanders {
    const struct sb_inst *items[SB_MAX_BYSTANDERS];
    uint32_t count;
    bool has_more;
};

struct sb_suspect {
    const struct sb_inst *inst;
    enum sb_catch check; /* SB_CATCH_NAN stands for infinities too */
    enum sb_suspicion suspicion;
    uint32_t code;
    uint32_t note;              /* of an access */
    uint32_t subject;           /* the id of the pointer or the image that it is about, or 0 */
    struct sb_capture *capture; /* or NULL */
    struct sb_bystanders bystanders;
};

/* A write, a branch or an index. */
struct sb_escape {
    const struct sb_inst *inst;
    uint32_t subject; /* as in a suspect; 0 for a branch */
    bool is_index;
    struct sb_bystanders bystanders;
};

struct sb_note {
    enum sb_catch check;
    uint32_t escapes, escape; /* how many share it, and the number of one, from 1 */
    bool is_of_output;        /* it is of the last write alone, and counts only if that leaves */
    bool is_rest;             /* it has what found its own note taken, and knows no escape */
};

/* A tally's key is two words: this tag, and the note's value. */
enum sb_key_word {
    SB_KEY_TAG,
    SB_KEY_SHADOW,
    SB_KEY_WORDS
};
#define SB_TAG_CHECK_MASK 3U
#define SB_TAG_MARK 4U
#define SB_TAG_SHIFT 3 /* above it: the escape's number, or for an access the note's */

struct sb_checks {
    struct sb_catch_options options; /* without the descriptors */
    SB_ARRAY(struct sb_suspect *) suspects[SB_FAMILIES];
    SB_ARRAY(struct sb_escape) escapes;
    SB_ARRAY(struct sb_note) notes;
    uint32_t slot_words;
    uint32_t unchecked; /* accesses that may go wrong unseen */
    bool reads_addresses;

    /* The last sites of the plan. The very last takes what finds the others claimed. */
    uint32_t tallies;
    uint32_t keys;   /* among the counters */
    uint32_t ranges; /* there too: the address of the device's live ranges */

    /* These only while the scratch arena lasts. */
    struct sb_graph *graph;
    struct sb_checked_accesses *accesses;
};

static inline size_t sb_count_suspects(const struct sb_checks *checks)
{
    size_t count = 0;
    for (int family = 0; family < SB_FAMILIES; family++)
        count += checks->suspects[family].count;
    return count;
}

#endif
