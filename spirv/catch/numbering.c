/* Shares out the few private words that checks may keep. Each costs a register. */
#include "spirv/catch/finder.h"

#define MAX_ACCESS_NOTES 16
#define MAX_DIGITS 7

/* A shader whose captures fit in this many words has a slot for each. The rest have fewer words,
 * since they are short of registers. */
#define ROOMY_WORDS 36
#define VALUE_WORDS 14
#define ACCESS_WORDS 12

/* One bit of each of several fields. Several codes in one word can then still be told from one, and
 * where one field is enough, from each other. */
static uint32_t code_of(size_t index, size_t count)
{
    uint32_t digits = 0;
    for (size_t room = 0; room < count && digits < MAX_DIGITS;) {
        digits++;
        room = 1;
        for (uint32_t i = 0; i < digits; i++)
            room *= SB_CODE_BITS / digits;
    }
    uint32_t code = 0;
    for (uint32_t i = 0; i < digits; i++) {
        uint32_t base = SB_CODE_BITS / digits;
        code |= 2U << (i * base + (uint32_t)(index % base));
        index /= base;
    }
    return code;
}

static void number_accesses(struct sb_finder *finder)
{
    struct sb_checks *checks = finder->checks;
    size_t count = checks->suspects[SB_ACCESSES].count;
    size_t notes = (count + SB_CODE_BITS - 1) / SB_CODE_BITS;
    notes = notes < MAX_ACCESS_NOTES ? notes : MAX_ACCESS_NOTES;
    for (size_t i = 0; notes && i < count; i++) {
        struct sb_suspect *suspect = checks->suspects[SB_ACCESSES].items[i];
        suspect->note = (uint32_t)(checks->notes.count + i % notes);
        suspect->code = code_of(i / notes, (count + notes - 1) / notes);
    }
    for (size_t i = 0; i < notes; i++)
        SB_PUSH(finder->lasting, checks->notes, (struct sb_note){.check = SB_CATCH_BOUNDS});
}

struct slot {
    uint32_t first, words;
    uint32_t last_user;
};

struct captures {
    struct sb_capture **items;
    size_t count, capacity;
};

static void gather(struct sb_finder *finder, enum sb_family family, uint32_t *numbered,
                   struct captures *captures)
{
    SB_EACH (suspect, finder->checks->suspects[family]) {
        struct sb_capture *capture = (*suspect)->capture;
        if (capture && capture->words > SB_MAX_CAPTURED_WORDS) {
            (*suspect)->capture = NULL;
        } else if (capture && !capture->number) {
            capture->number = ++*numbered;
            SB_PUSH(finder->scratch, *captures, capture);
        }
    }
}

static void share_slots(struct sb_finder *finder, struct captures captures, uint32_t room)
{
    uint32_t *taken = &finder->checks->slot_words;
    uint32_t widest = 0;
    uint64_t wanted = 0;
    SB_EACH (capture, captures) {
        widest = (*capture)->words > widest ? (*capture)->words : widest;
        wanted += 1 + (*capture)->words;
    }
    uint32_t end =
        *taken + (wanted <= ROOMY_WORDS || finder->options->suspects_all ? ROOMY_WORDS : room);
    SB_ARRAY(struct slot) slots = {0};
    if (wanted > ROOMY_WORDS) {
        SB_PUSH(finder->scratch, slots, (struct slot){*taken, .words = widest});
        *taken += 1 + widest;
    }
    SB_EACH (capture, captures) {
        uint32_t words = (*capture)->words;
        if (*taken + 1 + words <= end) {
            SB_PUSH(finder->scratch, slots, (struct slot){*taken, .words = words});
            *taken += 1 + words;
        }
        /* Neighbours are the likeliest to fail together. */
        struct slot *best = NULL;
        SB_EACH (slot, slots)
            if (slot->words >= words && (!best || slot->last_user <= best->last_user))
                best = slot;
        if (best) {
            best->last_user = (*capture)->number;
            (*capture)->slot = best->first;
        }
    }
}

void sb_number_suspects(struct sb_finder *finder)
{
    struct captures values = {0};
    struct captures accesses = {0};
    uint32_t numbered = 0;
    for (int family = 0; family < SB_SHADOWED_FAMILIES; family++) {
        size_t count = finder->checks->suspects[family].count;
        for (size_t i = 0; i < count; i++)
            finder->checks->suspects[family].items[i]->code = code_of(i, count);
        gather(finder, family, &numbered, &values);
    }
    number_accesses(finder);
    gather(finder, SB_ACCESSES, &numbered, &accesses);
    /* Apart, so that a harmless NaN never takes the place of a bad index. */
    share_slots(finder, values, VALUE_WORDS);
    share_slots(finder, accesses, ACCESS_WORDS);
}
