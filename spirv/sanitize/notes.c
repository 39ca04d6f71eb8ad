/* What an invocation keeps of its faults until it ends. */
#include "spirv/sanitize/sanitizer.h"

#include "spirv/variables/loads.h"

uint32_t sb_new_private(struct sb_sanitizer *s, uint32_t type)
{
    struct sb_builder *b = s->b;
    uint32_t zero = type ? sb_null(b, type) : sb_uint(b, 0);
    return sb_declare_private(s->inputs, type ? type : sb_uint_type(b), zero);
}

static struct sb_note_words new_note(struct sb_sanitizer *s, const struct sb_note *note)
{
    struct sb_note_words words = {.shadow = sb_new_private(s, 0)};
    words.escape = note->escapes > 1 ? sb_new_private(s, 0) : 0;
    return words;
}

void sb_declare_notes(struct sb_sanitizer *s)
{
    const struct sb_checks *checks = s->checks;
    struct sb_arena *arena = s->b->arena;
    bool emits = s->finder->entry->model == SpvExecutionModelGeometry;
    s->notes = sb_alloc(arena, checks->notes.count, sizeof *s->notes);
    s->staged = emits ? sb_alloc(arena, checks->notes.count, sizeof *s->staged) : NULL;
    for (size_t i = 0; i < checks->notes.count; i++) {
        s->notes[i] = new_note(s, &checks->notes.items[i]);
        if (emits && checks->notes.items[i].is_of_output)
            s->staged[i] = new_note(s, &checks->notes.items[i]);
    }
    s->slots = sb_alloc(arena, checks->slot_words, sizeof *s->slots);
    for (uint32_t i = 0; i < checks->slot_words; i++)
        s->slots[i] = sb_new_private(s, 0);
}

static void replace_if(struct sb_builder *b, uint32_t condition, uint32_t variable, uint32_t value)
{
    uint32_t chosen = sb_choose(b, condition, value, sb_load_word(b, variable));
    SB_EMIT(b, SpvOpStore, variable, chosen);
}

static uint32_t is_clear(struct sb_builder *b, uint32_t variable)
{
    uint32_t word = sb_load_word(b, variable);
    return sb_test(b, SpvOpIEqual, word, sb_uint(b, 0));
}

void sb_add_to_note(struct sb_sanitizer *s, size_t note, uint32_t shadow, uint32_t escape)
{
    struct sb_builder *b = s->b;
    struct sb_note_words words = s->notes[note];
    if (!words.escape) {
        sb_add_to_word(b, words.shadow, shadow);
        return;
    }
    uint32_t is_free = is_clear(b, words.shadow);
    replace_if(b, is_free, words.shadow, shadow);
    replace_if(b, is_free, words.escape, escape);
    uint32_t rest = s->checks->graph->rest[s->checks->notes.items[note].check];
    sb_add_to_word(b, s->notes[rest - 1].shadow, shadow);
}

void sb_emit_capture(struct sb_sanitizer *s, const struct sb_capture *capture, uint32_t fires,
                     const uint32_t *words)
{
    struct sb_builder *b = s->b;
    const uint32_t *slot = s->slots + capture->slot;
    uint32_t takes = sb_test(b, SpvOpLogicalAnd, fires, is_clear(b, *slot));
    replace_if(b, takes, *slot++, sb_uint(b, capture->number));
    for (uint32_t i = 0; i < capture->count; i++) {
        const struct sb_captured *operand = &capture->operands[i];
        for (uint32_t n = 0; !operand->is_constant && n < operand->value_type->scalars; n++) {
            const struct sb_value_type *scalar = sb_find_scalar(operand->value_type, n).value_type;
            uint32_t halves[2] = {0};
            if (operand->id)
                sb_emit_words(b, scalar, sb_scalar_of(s, operand->id, n), halves);
            else if (words)
                *halves = *words++;
            for (uint32_t half = 0; half < scalar->words; half++)
                replace_if(b, takes, *slot++, halves[half]);
        }
    }
}
